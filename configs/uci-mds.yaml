description: >-
  The second paper's methods on 26 classic UCI sets, since one guessed data set proves little.
dataset:
  - uci/anneal
  - uci/audiology
  - uci/autos
  - uci/breast-cancer
  - uci/breast-w
  - uci/colic
  - uci/credit-a
  - uci/diabetes
  - uci/glass
  - uci/heart-c
  - uci/hepatitis
  - uci/hypothyroid
  - uci/ionosphere
  - uci/iris
  - uci/kr-vs-kp
  - uci/labor
  - uci/letter
  - uci/lymph
  - uci/pendigits
  - uci/segment
  - uci/sick
  - uci/sonar
  - uci/soybean
  - {name: uci/splice, keep: Instance_name}  # with all its columns, as Weka runs it
  - uci/vehicle
  - uci/vote
evaluation: {folds: 0, test_size: 0.4, repeats: 10, seed: 42}
metrics: [accuracy]
algorithm:
  # all_rows is the paper's relevance rule, predicted_class is ours, and random is a control.
  - {model: adaboost_mds, name: mds_all_rows, relevance: all_rows}
  - {model: adaboost_mds, name: mds_predicted_class, relevance: predicted_class}
  - {model: adaboost_mds, name: mds_random, relevance: random}
baselines:
  - c45
  - {model: adaboost_m1, name: adjusted_adaboost, estimator: c45, n_estimators: 10}
