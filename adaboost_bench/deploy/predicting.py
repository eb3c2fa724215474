"""A saved model and a data file in, a CSV file of predictions out, a chunk at a time."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from adaboost_bench.datasets.table import is_number
from adaboost_bench.deploy.model import TrainedModel
from adaboost_bench.deploy.saving import load
from adaboost_bench.errors import InputError
from adaboost_bench.files import replacing, require_not_input

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. `-1` and a lone `+` are safe."""
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def predict_file(
    model_path: str | PathLike[str],
    data_path: str | PathLike[str],
    out_path: str | PathLike[str],
    keep: Sequence[str] = (),
    explain: int = 0,
    **reading: Any,
) -> int:
    """Write one row for each input row, in order, and return how many. See `predict`.

    keep : columns whose cells are copied in front of the answers.
    explain : how many reasons follow them.
    """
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
        for table in model.read(data_path, keep=keep, **reading):
            answers = model.answer(table.cells)
            reasons = model.reasons(table.cells, answers, explain) if explain else {}
            if not model.fitted.is_multilabel:
                answers["prediction"] = answers["prediction"].map(safe_classes)
            for name, cells in reasons.items():
                safe = cells if cells.dtype.kind == "f" else cells.map(spreadsheet_safe)
                answers.insert(answers.shape[1], name, safe, allow_duplicates=True)
            for place, (name, cells) in enumerate(table.copied.items()):
                if name in answers.columns:
                    raise InputError(
                        f"--keep: the output has its own column {name!r}. Rename yours"
                    )
                answers.insert(place, name, [spreadsheet_safe(cell or "") for cell in cells])
            header = [spreadsheet_safe(name) for name in answers.columns]
            answers.to_csv(file, header=not n_rows and header, index=False, lineterminator="\n")
            n_rows += len(answers)
    return n_rows
