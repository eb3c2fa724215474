"""The Dry Bean table as a plain scikit-learn script would make it. Argument: the xlsx file.

scikit-learn has no AdaBoost.M1, so SAMME, whose rounds cost the same, fills both boosters' rows.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

beans = pd.read_excel(sys.argv[1])
X, y = beans.drop(columns="Class").to_numpy(), pd.factorize(beans["Class"], sort=True)[0]
X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
models = {
    "adaboost_m1": AdaBoostClassifier(DecisionTreeClassifier(max_depth=7)),
    "adaboost_samme": AdaBoostClassifier(DecisionTreeClassifier(max_depth=7)),
    "svm": SVC(),
    "decision_tree": DecisionTreeClassifier(max_depth=7),
    "random_forest": RandomForestClassifier(max_depth=7),
}
for name, model in models.items():
    scores = []
    for train, validate in StratifiedKFold(5, shuffle=True, random_state=420).split(X, y):
        scale = StandardScaler().fit(X[train]).transform
        model.fit(scale(X[train]), y[train], compute_sample_weight("balanced", y[train]))
        for rows, truth in ((X[train], y[train]), (X[validate], y[validate]), (X_test, y_test)):
            predicted = model.predict(scale(rows))
            scores += [
                accuracy_score(truth, predicted),
                f1_score(truth, predicted, average="micro"),
            ]
    print(name, np.reshape(scores, (5, -1)).mean(axis=0).round(3))
