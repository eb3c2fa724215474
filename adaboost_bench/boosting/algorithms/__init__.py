"""The published algorithms, a module each."""
