"""The settings of AdaBoost.MH and MR that scored best. `benchmarks/quality.py` measures them."""

from typing import Any

from adaboost_bench.boosting.inputs import Training


def tuned_settings(training: Training) -> dict[str, Any]:
    return {
        "learning_rate": 0.1,
        "max_depth": 5,
        "max_features": 0.3,
        "max_bins": 64,
        "smoothing": 1.0,
        "subsample": 1.0,
    }
