"""A saved model and a data file in, a CSV file of predictions out, a chunk at a time."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from adaboost_bench.deploy.saving import load
from adaboost_bench.deploy.trained import TrainedModel
from adaboost_bench.errors import InputError
from adaboost_bench.files import replacing, require_not_input

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. `-1` and a lone `+` are safe."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def predict_file(
    model_path: str | PathLike[str],
    data_path: str | PathLike[str],
    out_path: str | PathLike[str],
    **reading: Any,
) -> int:
    """Write one row for each input row, in order, and return how many. See `predict`."""
    model, out = load(model_path), Path(out_path)
    if not isinstance(model, TrainedModel):
        raise InputError(
            f"{model_path}: holds a bare estimator, which knows no columns. "
            "Use it from Python, or save a model with `adaboost-bench train`"
        )
    require_not_input(out, (model_path, data_path))
    safe_classes = {name: spreadsheet_safe(name) for name in model.classes}
    n_rows = 0
    with replacing(out) as file:
        for answers in model.answers_to_file(data_path, **reading):
            if not model.fitted.is_multilabel:
                answers["prediction"] = answers["prediction"].map(safe_classes)
            header = [spreadsheet_safe(name) for name in answers.columns]
            answers.to_csv(file, header=not n_rows and header, index=False, lineterminator="\n")
            n_rows += len(answers)
    return n_rows
