"""Checks before any fit, for what would make held-out scores better than they should be."""
