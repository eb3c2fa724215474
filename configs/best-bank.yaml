description: Our best settings for Bank Marketing, chosen on its validate folds.
dataset: {name: bank, positive: "yes", group: none, order: none}
evaluation: {folds: 5, test_size: 0.2, stratify_test: false, seed: 420}
metrics: [f1, accuracy, roc_auc]
algorithm:
  - model: adaboost_mh
    n_estimators: 200
    max_depth: 8
    max_features: 0.35
    smoothing: 100
    subsample: 0.8
    threshold: f1
    preprocess: {categorical: onehot}
  - {model: autoboost, decide: f1}
baselines:
  - {model: random_forest, preprocess: {class_weight: balanced}}
  - {model: lightgbm, optional: true, preprocess: {class_weight: balanced}}
