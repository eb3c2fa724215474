"""A file into a table, with a module for each format."""
