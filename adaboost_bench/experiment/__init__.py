"""From a config to scores: splits, one task per model and fold, the fold cache, saved models."""

from adaboost_bench.experiment.cache import cache_usage, clear_cache
from adaboost_bench.experiment.checks import check_models
from adaboost_bench.experiment.config import SPLITS, Claim, Config, Entry
from adaboost_bench.experiment.defaults import default_config, default_config_text
from adaboost_bench.experiment.files import replacing, require_not_input
from adaboost_bench.experiment.loading import load_config, shipped_configs
from adaboost_bench.experiment.metrics import FIT_SECONDS, METRICS, Metric
from adaboost_bench.experiment.models import MODELS, Model
from adaboost_bench.experiment.predicting import predict_file, spreadsheet_safe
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
from adaboost_bench.experiment.runner import run_experiment
from adaboost_bench.experiment.saving import load, save
from adaboost_bench.experiment.trained import TrainedModel, train

__all__ = [
    "FIT_SECONDS",
    "METRICS",
    "MODELS",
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
    "Model",
    "ModelSummary",
    "Progress",
    "Results",
    "TrainedModel",
    "cache_usage",
    "check_models",
    "clear_cache",
    "default_config",
    "default_config_text",
    "load",
    "load_config",
    "predict_file",
    "replacing",
    "require_not_input",
    "run_experiment",
    "save",
    "shipped_configs",
    "spreadsheet_safe",
    "train",
]
