description: "The first paper's table 2: AdaBoost on Bank Marketing."
# The column `duration` is known only after the call. The paper keeps it, and so do we.
dataset: {name: bank, positive: "yes", group: none}
preprocess: {scale: none, class_weight: balanced, categorical: ordinal}
evaluation: {folds: 5, test_size: 0.2, stratify_test: false, seed: 420}
metrics: [accuracy, f1]
algorithm: {model: adaboost, n_estimators: 50, max_depth: 7}
baselines:
  # On unscaled columns it never converges, so its scores move a little between processors.
  - {model: logistic_regression, max_iter: 1000, tolerance: 0.01}
  - svm
  - {model: decision_tree, max_depth: 7}
  - {model: random_forest, n_estimators: 100, max_depth: 7}
published:
  source: Nguyễn, Đinh and Trần (2024), table 2
  models:
    logistic_regression:
      train: [0.793, 0.474]
      validate: [0.792, 0.472]
      test: [0.790, 0.472]
    svm:
      train: [0.778, 0.421]
      validate: [0.777, 0.417]
      test: [0.781, 0.431]
    decision_tree:
      train: [0.842, 0.555]
      validate: [0.833, 0.524]
      test: [0.835, 0.535]
    random_forest:
      train: [0.827, 0.544]
      validate: [0.821, 0.528]
      test: [0.824, 0.539]
    adaboost:
      train: [0.925, 0.753]
      validate: [0.873, 0.586]
      test: [0.877, 0.588]
