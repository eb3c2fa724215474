"""Choose a run's few figures, and draw only those whose numbers have changed."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from importlib.resources import files
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from adaboost_bench.experiment.results import Results
from adaboost_bench.report.analysis import significance
from adaboost_bench.report.analysis.cases import Case, by_dataset, leaks, titled
from adaboost_bench.report.render import plots
from adaboost_bench.report.render.escaping import visible

_MOST_PANELS = 3
_MOST_DATASETS = 4  # with more, the ranks say it better than two figures for each
_PNG_END = b"IEND\xaeB`\x82"
_AXIS_LABELS = {"evaluation.test_size": "Training share (%)", "preprocess.top_features": "Features"}


@dataclass(frozen=True)
class Figure:
    """`data` holds the arguments of `draw`, as plain lists and dicts."""

    file: str
    title: str
    caption: str
    draw: Callable[..., None]
    data: dict[str, Any]

    def png(self, folder: Path) -> bytes:
        """The file in `folder` if it is stamped with these numbers and code, else a new one."""
        code = files(plots.__package__).joinpath("plots.py").read_text("utf-8")
        stamp = sha256(json.dumps([self.title, self.data, code]).encode()).hexdigest()
        with suppress(OSError):
            earlier = (folder / self.file).read_bytes()
            if stamp.encode() in earlier and earlier.endswith(_PNG_END):
                return earlier
        return plots.render(self.draw, self.title, self.data, stamp)


def choose_figures(results: Results, cases: list[Case], ranks: pd.DataFrame | None) -> list[Figure]:
    groups = by_dataset(case for case in cases if case.models)
    figures = [] if ranks is None or ranks.shape[1] < 3 else [_ranks(results, ranks)]
    for number, group in enumerate(groups, 1):
        tag = f"-{number}-{_slug(group[0].data.name)}" if len(groups) > 1 else ""
        if len(results.sweep_keys) == 1:
            figures.append(_curves(results, group, tag))
        elif len(results.sweep_keys) == 2:
            figures += _surfaces(results, group, tag)
        elif not results.sweep_keys and len(groups) <= _MOST_DATASETS:
            figures += [_spread(results, group[0], tag), *_boosting(group[0], tag)]
    return figures


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40].strip("-")


def _label(value: Any, most: int = 32) -> Any:
    """Text as it fits on a figure; a number as it is."""
    if not isinstance(value, str):
        return value
    text = visible(value)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _title(case: Case, subject: str) -> str:
    return titled(f"{_label(case.data.name)}: {subject}", case.data.leaks_targets)


def _metrics(results: Results, case: Case) -> dict[str, str]:
    names = results.config.score_names[:_MOST_PANELS]
    return {name: _label(case.data.metric_titles[name]) for name in names}


def _spread(results: Results, case: Case, tag: str) -> Figure:
    panels = [
        {
            "title": title,
            "scores": {
                split: [case.values(model, split, metric).tolist() for model in case.models]
                for split in case.splits[1:]
            },
        }
        for metric, title in _metrics(results, case).items()
    ]
    data = {"models": list(map(_label, case.models)), "panels": panels}
    caption = "The score of every fit on held-out rows."
    return Figure(f"scores{tag}.png", _title(case, "scores"), caption, plots.spread, data)


def _boosting(case: Case, tag: str) -> Iterator[Figure]:
    boosters = [
        {
            "name": _label(model),
            "split": found.split,
            "curve": asdict(found.curve),
            "margins": {s: found.margins[s] for s in ("train", found.split) if s in found.margins},
        }
        for model in case.models
        if (found := case.fits[model][0].diagnostics) and found.curve
    ]
    caption = (
        "Left: the loss by round, and the theoretical bound on the training loss, which is "
        "weighted by any class weights. Right: the margins. With one class a row, those below 0 "
        "are wrongly classified; for label sets, a margin is the mean over a row's labels."
    )
    if boosters:
        title = _title(case, "boosting on the first split")
        yield Figure(f"boosting{tag}.png", title, caption, plots.boosting, {"boosters": boosters})


def _axis(key: str, cases: list[Case]) -> tuple[str, dict[Any, Any]]:
    """A swept key's label, and what is shown for each of its values, in the order of the axis."""
    values = list(dict.fromkeys(case.setting[key] for case in cases))
    label = _label(key.removeprefix("models.").removeprefix("*."))
    if isinstance(values[0], str):
        return label, {value: _label(value, 16) for value in values}
    if key == "evaluation.test_size":
        shares = {value: round(100 - 100 * value, 6) for value in sorted(values, reverse=True)}
        return _AXIS_LABELS[key], {k: int(v) if v == int(v) else v for k, v in shares.items()}
    return _AXIS_LABELS.get(key, label), {value: value for value in sorted(values)}


def _curves(results: Results, cases: list[Case], tag: str) -> Figure:
    (key,) = results.sweep_keys
    label, shown = _axis(key, cases)
    by_value = {case.setting[key]: case for case in cases}
    splits = ["train"] * (len(results.models) <= 2) + [cases[0].held_out]

    def line(model: str, split: str, metric: str) -> dict:
        scores = [by_value[value].scores.get((model, split, metric), (nan, nan)) for value in shown]
        mean, std = zip(*scores, strict=True)
        return {"model": _label(model), "split": split, "mean": mean, "std": std}

    panels = [
        {"title": title, "lines": [line(m, s, metric) for m in results.models for s in splits]}
        for metric, title in _metrics(results, cases[0]).items()
    ]
    data = {"label": label, "values": list(shown.values()), "panels": panels}
    title = _title(cases[0], "mean ± standard deviation")
    return Figure(f"curves{tag}.png", title, f"Scores along {key}.", plots.curves, data)


def _surfaces(results: Results, cases: list[Case], tag: str) -> Iterator[Figure]:
    (x_label, xs), (y_label, ys) = (_axis(key, cases) for key in results.sweep_keys)
    metric, metric_title = next(iter(_metrics(results, cases[0]).items()))
    split = cases[0].held_out
    by_setting = {tuple(case.setting.values()): case for case in cases}

    def mean(model: str, *setting: Any) -> float:
        return by_setting[setting].mean(model, split, metric) if setting in by_setting else nan

    grids = {m: [[mean(m, x, y) for x in xs] for y in ys] for m in results.models}
    grids = {model: grid for model, grid in grids.items() if not np.isnan(grid).all()}
    for number, (model, means) in enumerate(grids.items(), 1):
        heights = list(grids.values())
        data = {
            "labels": [x_label, y_label, metric_title],
            "values": [list(xs.values()), list(ys.values())],
            "means": means,
            "limits": [float(np.nanmin(heights)) - 1e-3, float(np.nanmax(heights)) + 1e-3],
        }
        title = _title(cases[0], f"{_label(model)}, mean on {split} rows")
        caption = f"The surface of {model}. All models share one scale."
        file = f"surface{tag}-{number}-{_slug(model)}.png"
        yield Figure(file, title, caption, plots.surface, data)


def _ranks(results: Results, ranks: pd.DataFrame) -> Figure:
    data = {
        "models": [visible(model) for model in ranks.columns],
        "ranks": ranks.to_numpy().tolist(),
        "gap": round(significance.critical_difference(ranks.shape[1], len(ranks)), 6),
    }
    subject = f"Ranks in {results.config.score_names[0]} over {len(ranks)} data sets"
    caption = "The critical-difference diagram, by Nemenyi's test at the 5% level."
    title = titled(subject, leaks(results))
    return Figure("ranks.png", title, caption, plots.critical_difference, data)
