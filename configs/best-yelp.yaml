description: Our best settings for Yelp, chosen on folds of its training rows.
dataset: yelp
evaluation: {folds: 5, seed: 420}
metrics: [accuracy, f1, ranking_loss]
# The defaults scored best. The two rows of AdaBoost.MH differ only in their threshold.
algorithm:
  - {model: adaboost_mh, name: mh_for_accuracy, threshold: sign}
  - {model: adaboost_mh, name: mh_for_f1, threshold: f1}
  - autoboost
baselines:
  - {model: lightgbm, optional: true}
