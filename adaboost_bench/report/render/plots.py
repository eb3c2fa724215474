"""Draw each kind of figure from plain lists. matplotlib is imported only when one is drawn."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from io import BytesIO
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours. Markers and dashes repeat what colour says, for print in grey.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "os^DvPX<>*"
_WIDTH = 7.0
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "text.parse_math": False,
}


def render(draw: Callable[..., None], title: str, data: dict[str, Any], stamp: str) -> bytes:
    """A PNG that looks the same whatever the user's matplotlibrc says."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        figure = Figure(layout="constrained")
        figure.suptitle(title)
        draw(figure, **data)
        png = BytesIO()
        figure.savefig(png, format="png", dpi=200, metadata={"Software": None, "Comment": stamp})
    return png.getvalue()


def _legend(figure: Figure, entries: dict[str, Any]) -> None:
    n_columns = min(len(entries), 100 // (max(map(len, entries)) + 8))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=n_columns)


def spread(figure: Figure, models: list[str], panels: list[dict]) -> None:
    """panels : for each metric its `title`, and `scores` by split, then model, then fit."""
    figure.set_size_inches(_WIDTH, 1.4 + 0.36 * len(models))
    entries = {}
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, panel in zip(grid, panels, strict=True):
        for index, (split, scores) in enumerate(panel["scores"].items()):
            rows = np.arange(len(models)) + 0.3 * (index - (len(panel["scores"]) - 1) / 2)
            values = np.array(scores)
            style = {"color": _COLOURS[index], "marker": _MARKERS[index], "alpha": 0.55}
            (entries[f"{split}, one fit"],) = axes.plot(
                values.ravel(), rows.repeat(values.shape[1]), linestyle="", **style
            )
            (mean,) = axes.plot(values.mean(axis=1), rows, "k|", markersize=9, markeredgewidth=1.4)
        axes.set_xlabel(panel["title"])
        axes.locator_params(axis="x", nbins=5)
        axes.grid(axis="x")
    grid[0].set_yticks(range(len(models)), models)
    grid[0].set_ylim(len(models) - 0.5, -0.5)
    _legend(figure, entries | {"mean": mean})


def boosting(figure: Figure, boosters: list[dict]) -> None:
    """boosters : for each its `name`, the held-out `split`, a loss `curve` and `margins`."""
    figure.set_size_inches(_WIDTH, 0.7 + 2.0 * len(boosters))
    entries: dict[str, Any] = {}
    grid = figure.subplots(len(boosters), 2, squeeze=False)
    for (left, right), booster in zip(grid, boosters, strict=True):
        entries |= _losses(left, booster["curve"], booster["split"])
        left.set_title(booster["name"], loc="left", fontweight="bold")
        for (_, margins), style in zip(booster["margins"].items(), _SPLIT_STYLES, strict=False):
            right.plot(margins, np.linspace(0, 1, len(margins)), **style)
        right.axvline(0, color="#999999", linewidth=0.8)
        right.set(xlabel="Margin", ylabel="Cumulative share", xlim=(-1, 1), ylim=(0, 1))
        right.set_visible(bool(booster["margins"]))
    _legend(figure, entries)


_SPLIT_STYLES: list[dict] = [
    {"color": _COLOURS[0], "linestyle": "--"},
    {"color": _COLOURS[1]},
    {"color": "black", "linestyle": ":"},
]


def _losses(axes: Axes, curve: dict, split: str) -> dict[str, Any]:
    lines = {"train": curve["train"], split: curve["held_out"], "bound on train": curve["bound"]}
    marker = "o" if len(curve["rounds"]) < 4 else ""
    entries = {
        name: axes.plot(curve["rounds"], values, marker=marker, **style)[0]
        for (name, values), style in zip(lines.items(), _SPLIT_STYLES, strict=True)
        if not np.isnan(values).all()
    }
    # A bound starts near 1, and all of it would squash the losses against the axis.
    highest = max(2 * np.nanmax([*curve["train"], *curve["held_out"]]), 0.05)
    highest = max(highest, 1.2 * np.nanmin([*curve["bound"], 1]) * ("bound on train" in entries))
    loss = curve["loss"].replace("_", " ").capitalize()
    axes.set(xlabel="Round", ylabel=loss, ylim=(-0.02 * min(highest, 1), min(highest, 1.02)))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    return entries


def _positions(values: list) -> np.ndarray:
    return np.arange(len(values)) if isinstance(values[0], str) else np.array(values, float)


def curves(figure: Figure, label: str, values: list, panels: list[dict]) -> None:
    """panels : for each metric its `title` and `lines`: model, split, mean and std by value."""
    models = list(dict.fromkeys(line["model"] for line in panels[0]["lines"]))
    looks = dict(zip(models, zip(cycle(_COLOURS), cycle(_MARKERS)), strict=False))
    figure.set_size_inches(_WIDTH, 3.4 + 0.07 * len(panels[0]["lines"]))
    is_wide = not isinstance(values[0], str) and 0 < 50 * values[0] <= values[-1]
    x, entries = _positions(values), {}
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for line in panel["lines"]:
            colour, marker = looks[line["model"]]
            # Side by side, so that one model's bars do not hide another's.
            shift = 0.008 * (models.index(line["model"]) - (len(models) - 1) / 2)
            moved = x * (x[-1] / x[0]) ** shift if is_wide else x + shift * np.ptp(x)
            name = f"{line['model']}, {line['split']}"
            entries[name] = _curve(axes, moved if len(x) <= 10 else x, line, colour, marker)
        if is_wide:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        if len(x) <= 10 or isinstance(values[0], str):
            axes.set_xticks(x, [str(value) for value in values])
        axes.set(xlabel=label, ylabel=panel["title"])
        axes.grid(axis="y")
    _legend(figure, entries)


def _curve(axes: Axes, x: np.ndarray, line: dict, colour: str, marker: str) -> Any:
    mean, std = np.array(line["mean"]), np.nan_to_num(line["std"])
    style: dict = {"color": colour, "linestyle": "--" if line["split"] == "train" else "-"}
    if len(x) <= 10:
        axes.vlines(x, mean - std, mean + std, color=colour, linewidth=0.8, alpha=0.6)
    else:
        axes.fill_between(x, mean - std, mean + std, color=colour, alpha=0.2, linewidth=0)
    return axes.plot(x, mean, marker=marker, markevery=max(len(x) // 10, 1), **style)[0]


def surface(
    figure: Figure, labels: list[str], values: list[list], means: list[list], limits: list[float]
) -> None:
    """labels : of x, y and the metric. values : along x and y. means : by y, then x."""
    figure.set_size_inches(_WIDTH, 3.4)
    # The layout engine overlooks the labels of 3D axes, so the places are given here.
    figure.set_layout_engine("none")
    heights = np.array(means)
    colours: dict = {"cmap": "viridis", "vmin": limits[0], "vmax": limits[1]}
    solid: Any = figure.add_axes((0.04, 0.04, 0.46, 0.92), projection="3d")
    grid = np.meshgrid(range(len(values[0])), range(len(values[1])))
    solid.plot_surface(*grid, heights, edgecolor="white", linewidth=0.3, **colours)
    solid.set(zlabel=labels[2], zlim=limits)
    solid.locator_params(axis="z", nbins=4)
    solid.view_init(elev=24, azim=-128)
    solid.set_box_aspect(None, zoom=0.85)
    flat = figure.add_axes((0.57, 0.15, 0.31, 0.73))
    image = flat.imshow(heights, origin="lower", aspect="auto", **colours)
    figure.colorbar(image, figure.add_axes((0.89, 0.15, 0.015, 0.73)), label=labels[2])
    for axes in (solid, flat):
        for axis, label, along in zip((axes.xaxis, axes.yaxis), labels, values, strict=False):
            step = -(-len(along) // 6)
            axis.set_ticks(range(0, len(along), step), [str(value) for value in along[::step]])
            axis.set_label_text(label)
    if heights.shape[1] <= 6 and heights.shape[0] <= 12:
        for (row, column), height in np.ndenumerate(heights):
            ink = "black" if height > np.mean(limits) else "white"
            flat.text(column, row, f"{height:.3f}", ha="center", va="center", color=ink, size=7.5)


def critical_difference(figure: Figure, models: list[str], ranks: list[list], gap: float) -> None:
    """ranks : by data set, then model."""
    import pandas as pd
    from scikit_posthocs import critical_difference_diagram, posthoc_nemenyi_friedman

    figure.set_size_inches(_WIDTH, 1.5 + 0.14 * len(models))
    table = pd.DataFrame(ranks, columns=models)
    critical_difference_diagram(
        table.mean(),
        posthoc_nemenyi_friedman(table),
        ax=(axes := figure.subplots()),
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
        color_palette=["black"] * len(models),
        elbow_props={"linewidth": 0.8},
        crossbar_props={"color": _COLOURS[1], "linewidth": 2.5},
    )
    axes.spines["top"].set_visible(True)
    axes.set_xlabel(f"Mean rank (1 is best). Bars join models closer than CD = {gap:.2f}.")
