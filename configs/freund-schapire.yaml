description: >-
  Table 2 of Freund and Schapire (1996): C4.5 and stumps, alone and boosted for 100 rounds, on 20 of
  its 27 data sets.
# Plain cross-validation, as in the paper: repeated rows may fall in different folds.
dataset:
  - &plain {name: uci/labor, group: none, order: none}
  - {<<: *plain, name: uci/iris}
  - {<<: *plain, name: uci/hepatitis}
  - {<<: *plain, name: uci/sonar}
  - {<<: *plain, name: uci/glass}
  - {<<: *plain, name: uci/audiology}  # the paper's audiology.stand
  - {<<: *plain, name: uci/heart-c}  # the paper's cleve
  - {<<: *plain, name: uci/soybean}  # the paper's soybean-large
  - {<<: *plain, name: uci/ionosphere}
  - {<<: *plain, name: uci/vote}  # the paper's house-votes-84
  - {<<: *plain, name: uci/vote, title: votes1, drop: physician-fee-freeze}
  - {<<: *plain, name: uci/credit-a}  # the paper's crx
  - {<<: *plain, name: uci/breast-w}  # the paper's breast-cancer-w
  - {<<: *plain, name: uci/diabetes}  # the paper's pima-indians-di
  - {<<: *plain, name: uci/vehicle}
  - {<<: *plain, name: german}
  - {<<: *plain, name: uci/segment}  # the paper's segmentation
  - {<<: *plain, name: uci/splice}
  - {<<: *plain, name: uci/kr-vs-kp}
  - {<<: *plain, name: uci/letter}  # the paper's letter-recognit
evaluation:
  folds: 10
  test_size: 0
  # The paper has ten repeats. Larger sets vary less and cost more, so they get fewer.
  repeats: 3
  per_dataset:
    uci/labor: {repeats: 10}
    uci/iris: {repeats: 10}
    uci/hepatitis: {repeats: 10}
    uci/sonar: {repeats: 10}
    uci/glass: {repeats: 10}
    uci/audiology: {repeats: 10}
    uci/heart-c: {repeats: 10}
    uci/segment: {repeats: 2}
    uci/splice: {repeats: 2}
    uci/kr-vs-kp: {repeats: 2}
    uci/soybean: {folds: 0, test_after: 307}
    uci/letter: {folds: 0, test_after: 16000, repeats: 1}
metrics: [error]
algorithm:
  - model: adaboost_m1
    name: c45_boosted
    # The paper's C4.5 predates release 8, which brought the penalty on numeric attributes.
    estimator: &early_c45 {model: c45, mdl_correction: false}
    n_estimators: 100
    resample: true
baselines:
  - *early_c45
  - {model: bagging, name: c45_bagged, estimator: *early_c45, n_estimators: 100}
  # On one-hot columns a stump tests for one value of a nominal attribute, as the paper's does.
  - {model: decision_tree, name: stump, max_depth: 1, preprocess: &one_hot {categorical: onehot}}
  - {model: adaboost_m1, name: stump_boosted, max_depth: 1, n_estimators: 100, preprocess: *one_hot}
  - {model: adaboost_m2, name: stump_boosted_m2, max_depth: 1, n_estimators: 100, preprocess: *one_hot}
published:
  source: Freund and Schapire (1996), table 2
  models:
    c45_boosted: &release_8
      note: >-
        Ours is C4.5 release 8 without its penalty on numeric attributes, which is not quite the
        paper's earlier release, and the folds differ.
    c45: *release_8
    c45_bagged:
      note: >-
        Ours bags C4.5 release 8 and averages the trees' probabilities, where the paper counts
        the votes of an earlier release.
    stump: &gini
      note: The paper's stump minimises the error, and ours the Gini impurity.
    stump_boosted: *gini
    stump_boosted_m2:
      note: Our discrete Hamming stump is not the paper's learner, and the folds differ.
  per_dataset:
    uci/labor:
      c45_boosted: {validate: 0.131}
      c45: {validate: 0.158}
      c45_bagged: {validate: 0.113}
      stump: {validate: 0.251}
      stump_boosted: {validate: 0.088}
    uci/iris:
      c45_boosted: {validate: 0.050}
      c45: {validate: 0.059}
      c45_bagged: {validate: 0.050}
      stump: {validate: 0.352}
      stump_boosted: {validate: 0.047}
      stump_boosted_m2: {validate: 0.048}
    uci/hepatitis:
      c45_boosted: {validate: 0.163}
      c45: {validate: 0.212}
      c45_bagged: {validate: 0.175}
      stump: {validate: 0.197}
      stump_boosted: {validate: 0.186}
    uci/sonar:
      c45_boosted: {validate: 0.190}
      c45: {validate: 0.289}
      c45_bagged: {validate: 0.243}
      stump: {validate: 0.259}
      stump_boosted: {validate: 0.165}
    uci/glass:
      c45_boosted: {validate: 0.227}
      c45: {validate: 0.317}
      c45_bagged: {validate: 0.257}
      stump: {validate: 0.515}
      stump_boosted: {validate: 0.511}
      stump_boosted_m2: {validate: 0.294}
    uci/audiology:
      c45_boosted: {validate: 0.162}
      c45: {validate: 0.231}
      c45_bagged: {validate: 0.201}
      stump: {validate: 0.535}
      stump_boosted: {validate: 0.535}
      stump_boosted_m2: {validate: 0.236}
    uci/heart-c:
      c45_boosted: {validate: 0.217}
      c45: {validate: 0.266}
      c45_bagged: {validate: 0.209}
      stump: {validate: 0.278}
      stump_boosted: {validate: 0.188}
    uci/soybean:
      c45_boosted: {test: 0.068}
      c45: {test: 0.133}
      c45_bagged: {test: 0.122}
      stump: {test: 0.648}
      stump_boosted: {test: 0.645}
      stump_boosted_m2: {test: 0.098}
    uci/ionosphere:
      c45_boosted: {validate: 0.058}
      c45: {validate: 0.089}
      c45_bagged: {validate: 0.062}
      stump: {validate: 0.178}
      stump_boosted: {validate: 0.085}
    uci/vote:
      c45_boosted: {validate: 0.051}
      c45: {validate: 0.035}
      c45_bagged: {validate: 0.036}
      stump: {validate: 0.044}
      stump_boosted: {validate: 0.037}
    votes1:
      c45_boosted: {validate: 0.104}
      c45: {validate: 0.103}
      c45_bagged: {validate: 0.092}
      stump: {validate: 0.127}
      stump_boosted: {validate: 0.089}
    uci/credit-a:
      c45_boosted: {validate: 0.138}
      c45: {validate: 0.158}
      c45_bagged: {validate: 0.136}
      stump: {validate: 0.145}
      stump_boosted: {validate: 0.144}
    uci/breast-w:
      c45_boosted: {validate: 0.033}
      c45: {validate: 0.050}
      c45_bagged: {validate: 0.032}
      stump: {validate: 0.084}
      stump_boosted: {validate: 0.044}
    uci/diabetes:
      c45_boosted: {validate: 0.257}
      c45: {validate: 0.284}
      c45_bagged: {validate: 0.244}
      stump: {validate: 0.261}
      stump_boosted: {validate: 0.244}
    uci/vehicle:
      c45_boosted: {validate: 0.226}
      c45: {validate: 0.299}
      c45_bagged: {validate: 0.261}
      stump: {validate: 0.643}
      stump_boosted: {validate: 0.644}
      stump_boosted_m2: {validate: 0.261}
    german:
      c45_boosted: {validate: 0.250}
      c45: {validate: 0.294}
      c45_bagged: {validate: 0.246}
      stump: {validate: 0.300}
      stump_boosted: {validate: 0.249}
    uci/segment:
      c45_boosted: {validate: 0.014}
      c45: {validate: 0.036}
      c45_bagged: {validate: 0.027}
      stump: {validate: 0.758}
      stump_boosted: {validate: 0.758}
      stump_boosted_m2: {validate: 0.042}
    uci/splice:
      c45_boosted: {validate: 0.049}
      c45: {validate: 0.058}
      c45_bagged: {validate: 0.052}
      stump: {validate: 0.370}
      stump_boosted: {validate: 0.092}
      stump_boosted_m2: {validate: 0.044}
    uci/kr-vs-kp:
      c45_boosted: {validate: 0.003}
      c45: {validate: 0.005}
      c45_bagged: {validate: 0.006}
      stump: {validate: 0.328}
      stump_boosted: {validate: 0.044}
    uci/letter:
      c45_boosted: {test: 0.033}
      c45: {test: 0.138}
      c45_bagged: {test: 0.068}
      stump: {test: 0.929}
      stump_boosted: {test: 0.929}
      stump_boosted_m2: {test: 0.341}
