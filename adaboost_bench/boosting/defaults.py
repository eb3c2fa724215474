"""The settings of AdaBoost.MH and MR that scored best. `benchmarks/quality.py` measures them."""

from typing import Any


def tuned_settings(n_rows: int, n_features: int, is_label_sets: bool) -> dict[str, Any]:
    return {
        "learning_rate": 0.1,
        "max_depth": 5,
        "max_features": 0.3,
        "max_bins": 64,
        "smoothing": 1.0,
        "subsample": 1.0,
    }
