"""The models that a config can name, and how each is fitted."""
