"""Writes peers.json. Run it with scikit-learn 1.5, and with Java and Debian's weka installed."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

N_TRAIN = 400
SAMME_R = {"n_estimators": 10, "learning_rate": 0.5}
WEKA = """
import weka.core.Instances;
public class Peer {
    public static void main(String[] args) throws Exception {
        Instances rows = new Instances(new java.io.FileReader(args[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        var model = new weka.classifiers.meta.LogitBoost();
        model.buildClassifier(new Instances(rows, 0, 400));
        for (int row = 400; row < rows.numInstances(); row++)
            System.out.println(java.util.Arrays.toString(
                model.distributionForInstance(rows.instance(row))));
    }
}
"""


def problem(n_classes):
    """Noisy classes on values that float32 holds exactly."""
    rng = np.random.RandomState(0)
    X = rng.normal(size=(N_TRAIN + 20, 5)).astype(np.float32).astype(float)
    scores = X @ rng.normal(size=(5, n_classes)) + 2 * rng.normal(size=(len(X), n_classes))
    return X, scores.argmax(axis=1)


def samme_r(X, y):
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=20)
    model = AdaBoostClassifier(tree, algorithm="SAMME.R", **SAMME_R).fit(X[:N_TRAIN], y[:N_TRAIN])
    methods = ("decision_function", "predict_proba")
    answers = {method: getattr(model, method)(X[N_TRAIN:]) for method in methods}
    return answers | {"errors": model.estimator_errors_}


def logitboost(X, y):
    columns = "".join(f"@attribute x{at} numeric\n" for at in range(X.shape[1]))
    header = f"@relation r\n{columns}@attribute y {set(y.tolist())}\n@data"
    with TemporaryDirectory() as folder:
        source, data = Path(folder, "Peer.java"), Path(folder, "rows.arff")
        source.write_text(WEKA)
        np.savetxt(data, np.column_stack([X, y]), "%.17g", ",", header=header, comments="")
        printed = subprocess.check_output(["java", "-cp", "/usr/share/java/weka.jar", source, data])
    return np.array([json.loads(line) for line in printed.splitlines()])


if __name__ == "__main__":
    peers = {"SAMME.R": samme_r, "LogitBoost": logitboost}
    answers = {f"{name} {k}": peer(*problem(k)) for name, peer in peers.items() for k in (2, 4)}
    text = json.dumps(answers, default=lambda array: array.round(9).tolist())
    Path(__file__).with_name("peers.json").write_text(text + "\n")
