"""The keys of a config and the values that each may take."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from adaboost_bench.datasets.spec import DatasetSpec
from adaboost_bench.errors import InputError, suggestion
from adaboost_bench.metrics import FIT_SECONDS, METRICS

SplitName = Literal["train", "validate", "test"]
SPLITS: tuple[SplitName, ...] = ("train", "validate", "test")


def as_list(value: Any) -> list:
    """Let one item stand for a list of one, and nothing for an empty list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def folder_name(text: str) -> str:
    """The nearest thing to `text` that is one folder's name on every platform."""
    name = re.sub(r'[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|]', "-", text)
    name = name.encode()[:200].decode(errors="ignore").strip(". ")
    is_device = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name)
    return f"_{name}" if is_device or not name else name


def _known_metric(name: str) -> str:
    if name not in (known := [*METRICS, FIT_SECONDS]):
        raise ValueError(f"unknown metric {name!r}. {suggestion(name, known)}")
    return name


def _distinct(values: list) -> list:
    if repeated := [text for text, count in Counter(map(repr, values)).items() if count > 1]:
        raise ValueError(f"{repeated[0]} is listed twice")
    return values


Listed = BeforeValidator(as_list)
Distinct = AfterValidator(_distinct)
Prose = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
MetricName = Annotated[str, AfterValidator(_known_metric)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Choices = Annotated[list[Any], Field(min_length=1), Listed, Distinct]
Grid = Annotated[dict[str, Choices], BeforeValidator(lambda grid: {} if grid is None else grid)]


class Section(BaseModel):
    """A mapping that refuses unknown keys by naming the nearest known one."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if isinstance(value, dict) and cls.model_config["extra"] == "forbid":
            for key in value:
                if key not in cls.model_fields:
                    raise ValueError(
                        f"unknown key {key!r}. {suggestion(str(key), cls.model_fields)}"
                    )
        return {} if value is None else value


class Preprocess(Section):
    """What is fitted on each training fold before the model. `multilabel: None` is "not asked"."""

    scale: Literal["auto", "zscore", "none"] = "auto"
    class_weight: Literal["none", "balanced"] | dict[str, Annotated[float, Field(gt=0)]] = "none"
    categorical: Literal["auto", "onehot", "ordinal"] = "auto"
    multilabel: Literal["per_label", "pt5"] | None = None
    top_features: Annotated[int, Field(ge=1)] | None = None
    extra_components: Annotated[int, Field(ge=0, strict=True)] = 0

    @field_validator("top_features", mode="before")
    @classmethod
    def _all_is_no_limit(cls, value: Any) -> Any:
        return None if value == "all" else value


class Evaluation(Section):
    """How rows are split. `test_size: None` is the standard test set, or else 0.2 of the rows."""

    folds: Annotated[int, Field(ge=0)] = 5
    test_size: Annotated[float, Field(ge=0, lt=1)] | None = None
    repeats: Annotated[int, Field(ge=1)] = 1
    stratify_test: bool = True
    stratify_folds: bool = True
    seed: Seed = 42
    fold_seed: Seed | None = None
    tune_folds: Annotated[int, Field(ge=2)] = 3

    @model_validator(mode="after")
    def _holds_rows_out(self) -> Self:
        if self.folds == 1:
            raise ValueError("folds must be 2 or more, or 0 for only a train and a test set")
        if self.folds == 0 and self.test_size == 0:
            raise ValueError("folds and test_size are both 0, so no row would be held out")
        return self


class Entry(Section):
    """One row of the table. Keys not named here are the estimator's `parameters`.

    optional : leave the entry out, with a notice, if its library is not installed.
    """

    model_config = ConfigDict(extra="allow")

    model: str
    name: Annotated[str, Field(min_length=1, max_length=100)]
    preprocess: Preprocess = Preprocess()
    tune: Grid = {}
    tolerance: Annotated[float, Field(ge=0)] | None = None
    optional: bool = False

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_model(cls, value: Any) -> Any:
        entry = {"model": value} if isinstance(value, str) else value
        if isinstance(entry, dict) and "model" in entry:
            return {"name": entry["model"], **entry}
        return entry

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class PublishedRow(BaseModel):
    """A model's published cells. Read them with `cells`: a number or None for each metric."""

    model_config = ConfigDict(extra="forbid", serialize_by_alias=True)

    train: Annotated[list[float | None], Listed] = []
    # BaseModel already has a method called `validate`.
    validation: Annotated[list[float | None], Listed] = Field([], alias="validate")
    test: Annotated[list[float | None], Listed] = []
    note: Prose = ""

    @property
    def cells(self) -> dict[SplitName, list[float | None]]:
        """The splits that have numbers, each in the order of `Config.score_names`."""
        rows = zip(SPLITS, (self.train, self.validation, self.test), strict=True)
        return {split: values for split, values in rows if values}


class Published(Section):
    source: Prose = ""
    models: dict[str, PublishedRow] = {}


class Claim(Section):
    """A sentence, and the comparison of mean scores that decides whether it held.

    kind : `beats`: each of `models` is better than each of `than`, in every setting.
        `rises`, `falls`: the metric of each of `models` does so along the swept key `over`.
        `changes_least`: along `over`, each of `models` moves less than each of `than`.
    than : by default, all the other models.
    metric : by default, the config's first. It may be `fit_seconds`.
    split : by default, test if there is one and otherwise validate.
    """

    text: str
    kind: Literal["beats", "rises", "falls", "changes_least"] = "beats"
    models: Annotated[list[str], Field(min_length=1), Listed]
    than: Annotated[list[str], Listed] = []
    metric: MetricName | None = None
    split: SplitName | None = None
    over: str | None = None


class Config(Section):
    """One experiment, as `load_config` returns it. `model_dump(mode="json")` gives it in full."""

    name: str = "experiment"
    description: Prose = ""
    dataset: Annotated[list[DatasetSpec], Field(min_length=1), Listed]
    preprocess: Preprocess = Preprocess()
    evaluation: Evaluation = Evaluation()
    metrics: Annotated[list[MetricName], Listed, Distinct] = ["accuracy", "f1"]
    algorithm: Annotated[list[Entry], Field(min_length=1), Listed]
    baselines: Annotated[list[Entry], Listed] = []
    published: Published | None = None
    sweep: Grid = {}
    claims: Annotated[list[Claim], Listed] = []

    _source: str = PrivateAttr("config")
    _folder: Path = PrivateAttr(default_factory=Path)
    _written: dict[str, Any] = PrivateAttr(default_factory=dict)
    _left_out: frozenset[str] = PrivateAttr(frozenset())

    @property
    def source(self) -> str:
        """The file that the config came from, for messages."""
        return self._source

    @property
    def files(self) -> list[Path]:
        """The config's own file and the data files that it names."""
        data = (path for spec in self.dataset for path in (spec.path, spec.test_path) if path)
        return [Path(self.source), *data]

    @property
    def all_entries(self) -> list[Entry]:
        return [*self.algorithm, *self.baselines]

    @property
    def entries(self) -> list[Entry]:
        """The algorithms and then the baselines that `only` and `skip` have left in."""
        return [entry for entry in self.all_entries if entry.name not in self._left_out]

    @property
    def left_out(self) -> list[str]:
        """The names that `only` and `skip` have removed. With any, the table is partial."""
        return [entry.name for entry in self.all_entries if entry.name in self._left_out]

    @property
    def score_names(self) -> list[str]:
        """The metrics that go into the CSV files: all but `fit_seconds`."""
        return [name for name in self.metrics if name != FIT_SECONDS]

    def select(self, only: Iterable[str] = (), skip: Iterable[str] = ()) -> Self:
        """Narrow the entries by name. Names that this config lacks are passed over."""
        names = {entry.name for entry in self.all_entries}
        narrowed = self.model_copy()
        narrowed._left_out = self._left_out | (names - set(only or names)) | (names & set(skip))
        return narrowed

    def preprocess_for(self, entry: Entry) -> Preprocess:
        """The config's preprocessing with the entry's own keys on top."""
        return self.preprocess.model_copy(update=entry.preprocess.model_dump(exclude_unset=True))

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self.source}: {key}: {problem}")

    @field_validator("name")
    @classmethod
    def _one_folder_name(cls, name: str) -> str:
        if name != folder_name(name):
            raise ValueError(
                f"{name[:80]!r} cannot be the name of a results folder. "
                "Use letters, digits, spaces, '-' and '_'"
            )
        return name

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if not self.score_names:
            raise ValueError("metrics: name at least one score, such as accuracy")
        names = Counter(entry.name for entry in self.all_entries)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"two models are named {repeated[0]!r}. Give one another `name`")
        for name in self.published.models if self.published else ():
            _require("published.models", name, names)
        for claim in self.claims:
            for name in (*claim.models, *claim.than):
                _require("claims", name, names)
            if claim.kind != "beats" and claim.over is None:
                raise ValueError(f"claims: `{claim.kind}` needs a swept key as `over`")
            if claim.over is not None and claim.over not in self.sweep:
                raise ValueError(f"claims: {claim.over!r} is not a key of `sweep`")
        return self


def _require(key: str, name: str, names: Iterable[str]) -> None:
    if name not in names:
        raise ValueError(f"{key}: no model is named {name!r}. {suggestion(name, names)}")
