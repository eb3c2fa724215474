"""scikit-learn's two AdaBoost classes, with its parameters, attributes, errors and results."""
