description: Our best settings for Dry Bean, chosen on its validate folds.
dataset: {name: drybean, group: none}
evaluation: {folds: 5, test_size: 0.2, stratify_test: false, seed: 42, fold_seed: 420}
metrics: [accuracy, f1]
algorithm:
  model: adaboost_mh
  n_estimators: 150
  learning_rate: 0.2
  max_depth: 4
  max_features: 0.6
  smoothing: 100
  subsample: 0.8
baselines:
  - svm
  - {model: lightgbm, optional: true}
