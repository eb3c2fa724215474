description: Our best settings for Yeast, chosen on folds of its training rows.
dataset: yeast
evaluation: {folds: 5, stratify_folds: false, seed: 420}
metrics: [accuracy, f1, ranking_loss]
# The two rows of AdaBoost.MH differ only in their threshold.
algorithm:
  - &booster
    model: adaboost_mh
    name: mh_for_accuracy
    n_estimators: 1500
    learning_rate: 0.2
    max_depth: 12
    max_bins: 8
    subsample: 0.7
    threshold: sign
  - {<<: *booster, name: mh_for_f1, threshold: f1}
  - autoboost
baselines:
  - {model: lightgbm, optional: true}
