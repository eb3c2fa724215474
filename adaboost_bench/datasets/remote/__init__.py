"""Data that is named and not on disk: the catalog, downloads and services."""
