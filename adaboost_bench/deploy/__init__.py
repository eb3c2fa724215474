"""One model: train, save, load and predict."""
