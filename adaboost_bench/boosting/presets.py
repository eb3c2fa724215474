"""The settings of AdaBoost.MH and MR that scored best. docs/performance.md says on what."""

from math import ceil
from typing import Any

from adaboost_bench.boosting.inputs import Training

_FOR_CLASSES = {"max_depth": 8, "max_bins": 255, "smoothing": 20.0, "subsample": 0.7}
_FOR_LABEL_SETS = {"max_depth": 6, "max_bins": 64, "smoothing": 10.0, "subsample": 1.0}
# With fewer, trees could seldom see how features interact.
_LEAST_FEATURES = 4


def tuned_settings(training: Training) -> dict[str, Any]:
    settings, share = (_FOR_LABEL_SETS, 0.2) if training.y.ndim == 2 else (_FOR_CLASSES, 0.4)
    n_features = max(_LEAST_FEATURES, ceil(share * training.X.shape[1]))
    return settings | {"learning_rate": 0.1, "max_features": n_features}
