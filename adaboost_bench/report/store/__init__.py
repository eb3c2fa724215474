"""The results folder: writing it, and checking a rerun against it."""
