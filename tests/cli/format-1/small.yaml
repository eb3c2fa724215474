dataset: iris
evaluation: {folds: 3}
algorithm: {model: decision_tree, max_depth: 2}
baselines: [naive_bayes]
