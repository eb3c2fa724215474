"""The compiled weak learners: prepared columns -> flat arrays -> predictions."""
