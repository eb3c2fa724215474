description: Our best settings for Yelp, chosen on folds of its training rows.
dataset: yelp
evaluation: {folds: 5, seed: 420}
metrics: [accuracy, f1, ranking_loss]
# The defaults scored best. The rows differ only in what their threshold is fitted for.
algorithm:
  - {model: adaboost_mh, name: mh_for_accuracy, threshold: hamming}
  - {model: adaboost_mh, name: mh_for_f1, threshold: f1}
baselines:
  - {model: lightgbm, optional: true}
