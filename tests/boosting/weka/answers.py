"""Tables that need no download, and Weka's answers for them in answers.json.

To write that file again: python -m tests.boosting.weka.answers /usr/share/java/weka.jar
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import arff
import numpy as np
import pandas as pd
from sklearn import datasets

ANSWERS = Path(__file__).with_name("answers.json")


def bundled(name):
    bunch = getattr(datasets, f"load_{name}")()
    return pd.DataFrame(bunch.data).add_prefix("x").assign(y=pd.Categorical(bunch.target))


def generated(seed, n_numeric, n_nominal, n_classes, missing):
    random = np.random.RandomState(seed)  # unlike a Generator's, its stream never changes
    n_rows, columns = 400, {}
    scores = random.normal(0, 0.7, (n_rows, n_classes))
    for index in range(n_numeric):
        column = columns[f"x{index}"] = pd.Series(random.normal(size=n_rows).round(index))
        scores += np.outer(column, random.normal(size=n_classes))
    for index in range(n_nominal):
        codes = random.randint(2 + index, size=n_rows)
        # The last value is declared but never used, which gives empty leaves.
        columns[f"c{index}"] = pd.Series(pd.Categorical(codes, range(3 + index)))
        scores += random.normal(size=(2 + index, n_classes))[codes]
    frame = pd.DataFrame(columns).mask(random.rand(n_rows, len(columns)) < missing)
    return frame.assign(y=pd.Categorical((scores - scores.mean(axis=0)).argmax(axis=1)))


TABLES = {name: partial(bundled, name) for name in ("iris", "wine", "breast_cancer", "digits")} | {
    "nominal": partial(generated, 0, 0, 6, 2, missing=0),
    "nominal_missing": partial(generated, 1, 0, 6, 3, missing=0.1),
    "numeric_missing": partial(generated, 2, 5, 0, 2, missing=0.15),
    "mixed": partial(generated, 3, 3, 4, 4, missing=0),
    "mixed_missing": partial(generated, 4, 3, 4, 3, missing=0.1),
    # With more missing, boosting can leave rows at exactly 0.5, where rounding picks the class.
    "mixed_many_missing": partial(generated, 5, 4, 3, 2, missing=0.3),
}


def train_and_test(name):
    frame = TABLES[name]()
    is_train = np.arange(len(frame)) % 5 < 3
    return frame[is_train], frame[~is_train]


def as_arff(frame):
    attributes = [
        (name, list(map(str, column.cat.categories)) if column.dtype == "category" else "REAL")
        for name, column in frame.items()
    ]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return arff.dumps({"relation": "table", "attributes": attributes, "data": rows})


def record(weka_jar):
    with TemporaryDirectory() as folder:
        files = []
        for name in TABLES:
            for part in train_and_test(name):
                files.append(Path(folder, f"{len(files)}.arff"))
                files[-1].write_text(as_arff(part), "utf-8")
        command = ["java", "-cp", weka_jar, ANSWERS.with_name("WekaAnswers.java"), *files]
        lines = subprocess.check_output(command, text=True).splitlines()
    entries = (f"{json.dumps(name)}: {line}" for name, line in zip(TABLES, lines, strict=True))
    ANSWERS.write_text("{\n" + ",\n".join(entries) + "\n}\n", "utf-8")


if __name__ == "__main__":
    record(sys.argv[1])
