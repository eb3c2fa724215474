"""AutoBoost: the recommended model, a module for each of its stages."""
