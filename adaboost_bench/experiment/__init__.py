"""From a config to scores: splits, one task per model and fold, the fold cache, saved models."""

from adaboost_bench.experiment.config import SPLITS, Claim, Config, Entry
from adaboost_bench.experiment.metrics import FIT_SECONDS, METRICS, Metric
from adaboost_bench.experiment.results import (
    DataSummary,
    Diagnostics,
    Fit,
    HeavyRow,
    LossCurve,
    ModelSummary,
    Progress,
    Results,
)

__all__ = [
    "FIT_SECONDS",
    "METRICS",
    "SPLITS",
    "Claim",
    "Config",
    "DataSummary",
    "Diagnostics",
    "Entry",
    "Fit",
    "HeavyRow",
    "LossCurve",
    "Metric",
    "ModelSummary",
    "Progress",
    "Results",
]
