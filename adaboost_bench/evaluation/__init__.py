"""One model on one split, into scores."""
