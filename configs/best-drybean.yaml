description: Our best settings for Dry Bean, chosen on its validate folds.
dataset: {name: drybean, group: none}
evaluation: {folds: 5, test_size: 0.2, stratify_test: false, seed: 42, fold_seed: 420}
metrics: [accuracy, f1]
algorithm:
  - model: adaboost_mh
    n_estimators: 400
    max_depth: 3
    max_features: 0.4
    smoothing: 100
    # The measurements are nearly collinear, so the classes part at a slant to them.
    preprocess: {extra_components: 8}
  - autoboost
baselines:
  - svm
  - {model: lightgbm, optional: true}
