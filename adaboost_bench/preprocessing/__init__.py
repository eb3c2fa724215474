"""A fold's rows into a model's input."""
