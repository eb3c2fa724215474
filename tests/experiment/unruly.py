"""Classifiers that dawdle or die, for configs to import."""

import os
import time
from itertools import count
from pathlib import Path
from uuid import uuid4

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


def _claims(path):
    """Only one process can make a folder. By counting files, two could get the same turn."""
    try:
        path.mkdir()
    except FileExistsError:
        return False
    return True


class Unruly(ClassifierMixin, BaseEstimator):
    """A tree that notes each fit and its process in `folder`, where files also steer it.

    While `hold.N` exists, fits after the Nth wait.
    While `die` exists, a fit ends its process; `die-once` is used up in doing so.
    """

    def __init__(self, folder=".", random_state=None):
        self.folder = folder
        self.random_state = random_state

    def fit(self, X, y):
        folder = Path(self.folder)
        position = next(turn for turn in count(1) if _claims(folder / f"turn-{turn}"))
        (folder / f"fit-{os.getpid()}-{uuid4().hex}").touch()
        try:
            (folder / "die-once").rename(folder / f"died-{os.getpid()}")
            os._exit(9)
        except FileNotFoundError:
            pass
        if (folder / "die").exists():
            os._exit(9)
        while any(position > int(hold.suffix[1:]) for hold in folder.glob("hold.*")):
            time.sleep(0.02)
        self.tree_ = DecisionTreeClassifier(max_features=2, random_state=self.random_state)
        self.classes_ = self.tree_.fit(X, y).classes_
        return self

    def predict(self, X):
        return self.tree_.predict(X)
