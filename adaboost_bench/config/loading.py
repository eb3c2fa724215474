"""From a file, a shipped name or a mapping to a validated Config."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adaboost_bench.config import yaml_text
from adaboost_bench.config.overrides import assign, plain
from adaboost_bench.config.schema import Config, Entry, PublishedRow, folder_name
from adaboost_bench.datasets import DatasetSpec
from adaboost_bench.errors import InputError, blaming, suggestion
from adaboost_bench.models.registry import find_model, models_within

_PACKAGE = Path(__file__).parents[1]


def shipped_configs() -> dict[str, Path]:
    """The configs that come with the package: inside it in a wheel, beside it in a checkout."""
    folder = (
        _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
    )
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_config(
    source: str | PathLike[str] | Mapping[str, Any],
    *,
    overrides: Iterable[str] = (),
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    imports: Iterable[str] = (),
) -> Config:
    """Read and validate a config. Estimators' parameters are left to `check_models`.

    overrides : `KEY=VALUE` with a dotted key. Setting a swept key takes it out of the sweep.
    only, skip : names of entries.
    imports : the packages whose classes an entry may name as `package.module:Class`.
    """
    label, folder, written = _read(source)
    imports = tuple(imports)
    if imports and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    # `models.*` imports each entry's class, so permission is settled before any key is set.
    with blaming(label):
        _require_permission(written, imports)
    for override in overrides:
        _override(written, override, imports)
    config = validate(written, label, folder)
    _check_published(config)
    return _selected(config, tuple(only), tuple(skip))


def validate(written: dict[str, Any], source: str, folder: Path) -> Config:
    """Turn a config's mapping into a Config, whose paths start at `folder`."""
    try:
        config = Config.model_validate(written)
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error, written)}") from None
    config._source, config._folder, config._written = source, folder, written
    config.dataset = [spec.relative_to(folder) for spec in config.dataset]
    labels = [spec.label for spec in config.dataset]
    if len(set(labels)) < len(labels):
        repeated = max(labels, key=labels.count)
        raise config.error("dataset", f"two are called {repeated!r}. Give one another `name`")
    for entry in config.all_entries:
        with blaming(source, f"models.{entry.name}"):
            _check_entry(entry)
    return config


def _read(source: str | PathLike[str] | Mapping[str, Any]) -> tuple[str, Path, dict[str, Any]]:
    if isinstance(source, Mapping):
        label, folder, written = "config", Path(), dict(source)
    else:
        path = _locate(Path(source))
        label, folder, written = str(path), path.parent, yaml_text.read(path)
        if not isinstance(written, dict):
            found = "is empty" if written is None else "is not a YAML mapping"
            raise InputError(f"{label}: {found}. A config needs `dataset:` and `algorithm:`")
        written = {"name": folder_name(path.stem), **written}
    with blaming(label):
        try:
            return label, folder, plain(written)
        except RecursionError:
            raise InputError("it is nested too deeply") from None


def _locate(path: Path) -> Path:
    shipped = shipped_configs()
    try:
        if path.exists() and not path.is_dir():
            return path
    except (OSError, ValueError):
        pass  # Not a possible file name.
    if str(path) in shipped:
        return shipped[str(path)]
    hint = f" Shipped configs go by their bare names. {suggestion(path.stem, shipped)}"
    raise InputError(f"{path}: no such config file.{hint if shipped else ''}")


def _override(written: dict[str, Any], override: str, imports: tuple[str, ...]) -> None:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not (key and equals):
        raise InputError(f"--set {override}: write it as KEY=VALUE, such as evaluation.folds=3")
    value = yaml_text.parse_value(key, text)
    with blaming(f"--set {key}"):
        assign(written, key, value)
        _require_permission(written, imports)
    _drop_what_no_longer_applies(written, key)


def _drop_what_no_longer_applies(written: dict[str, Any], key: str) -> None:
    """Published cells and claims speak of the rows, metrics and sweep that the file had."""
    sweep = written.get("sweep")
    was_swept = isinstance(sweep, dict) and sweep.pop(key, None) is not None
    new_rows = re.fullmatch(r"(algorithm|baselines)(\.\d+)?(\.model|\.name)?|models\..*\.name", key)
    if new_rows or key.startswith("metrics"):
        written.pop("published", None)
    if new_rows or was_swept or key == "sweep":
        written.pop("claims", None)


def _require_permission(value: Any, imports: tuple[str, ...], key: str = "") -> None:
    """Refuse `module:Class` wherever a model can be named, sweeps and `tune` included."""
    if isinstance(value, dict):
        for inner_key, part in value.items():
            _require_permission(part, imports, inner_key)
    elif isinstance(value, list):
        for part in value:
            _require_permission(part, imports, key)
    elif isinstance(value, str) and ":" in value and _names_a_model(key):
        module, _, name = value.partition(":")
        if not name.isidentifier():
            raise InputError(f"model {value!r} should look like package.module:Class")
        if not any(f"{module}.".startswith(f"{package}.") for package in imports):
            raise InputError(
                f"model {value!r} would run code from outside. "
                f"If you trust it, pass --import {module.partition('.')[0]}"
            )


def _names_a_model(key: str) -> bool:
    last = key.rstrip(".0123456789").rpartition(".")[2]
    return last in ("model", "algorithm", "baselines")


def _check_entry(entry: Entry) -> None:
    for name in models_within({"model": entry.model, **entry.parameters}):
        model = find_model(name)
        if not (entry.optional or model.is_installed):
            raise InputError(
                f"{model.library} is not installed. "
                "Install it, or give the entry `optional: true` to run without it"
            )
    if fixed := [key for key in entry.tune if key in entry.parameters]:
        raise InputError(f"{fixed[0]!r} has both a value and a list under `tune`. Remove one")


def _check_published(config: Config) -> None:
    wanted = config.score_names
    for name, row in (config.published.models if config.published else {}).items():
        for split, cells in row.cells.items():
            if len(cells) != len(wanted):
                problem = f"give one number, or null, for each of {', '.join(wanted)}"
                raise config.error(f"published.models.{name}.{split}", problem)


def _selected(config: Config, only: tuple[str, ...], skip: tuple[str, ...]) -> Config:
    names = [entry.name for entry in config.all_entries]
    for option, chosen in (("--only", only), ("--skip", skip)):
        for name in chosen:
            if name not in names:
                raise config.error(option, f"no model is named {name!r}. {suggestion(name, names)}")
    return config.select(only, skip)


def _explain(error: ValidationError, written: dict[str, Any]) -> str:
    """Word the first problem, with its dotted key as the user wrote it."""
    problems = error.errors(include_url=False)
    # Of a union's alternatives, the one that got deepest is the one that the user meant.
    alike = [problem for problem in problems if problem["loc"][:2] == problems[0]["loc"][:2]]
    problem = max(alike, key=lambda each: len(each["loc"]))
    place, kind = problem["loc"], problem["type"]
    if kind == "value_error":
        message = str(problem["ctx"]["error"])
    elif kind == "missing":
        message = f"the key {place[-1]!r} is required"
    elif kind == "extra_forbidden":
        fields = (DatasetSpec if place[0] == "dataset" else PublishedRow).model_fields
        known = [field.alias or name for name, field in fields.items()]
        place, message = (
            place[:-1],
            f"unknown key {place[-1]!r}. {suggestion(str(place[-1]), known)}",
        )
    elif kind == "model_type":
        message = f"expected keys and values, not {problem['input']!r:.60}"
    else:
        message = f"{problem['msg'].replace(' after validation', '')}; got {problem['input']!r:.60}"
    key = ".".join(_steps_taken(written, place))
    return f"{key}: {message}" if key else message


def _steps_taken(node: Any, place: Iterable[str | int]) -> Iterator[str]:
    """Leave out pydantic's own steps: a union's alternative, or the list made of one item."""
    for step in place:
        if (isinstance(node, dict) and step in node) or (
            isinstance(node, list) and isinstance(step, int)
        ):
            node = node[step]  # type: ignore[index]
            yield str(step)
