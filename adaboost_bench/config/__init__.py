"""YAML into a checked config."""
