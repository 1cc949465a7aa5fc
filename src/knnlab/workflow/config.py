"""The schema of config.yaml. Every mistake is named before a job starts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PositiveFloat,
    PositiveInt,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)

from knnlab.data.catalogue import SOURCES
from knnlab.errors import InputError, nearest
from knnlab.evaluate import grids

VERSION = 1
MAX_GRID_POINTS = 2000
KINDS = ("ratings", "table", "text")


def _grid(value: Any) -> grids.Grid:
    parts = value if isinstance(value, list) else [value or {}]
    if not parts or not all(isinstance(part, dict) for part in parts):
        raise ValueError("a grid maps each parameter to a list of values")
    grid = grids.canonical(grids.with_numbers(parts))
    if empty := [name for part in grid for name, values in part.items() if not values]:
        raise ValueError(f"'{empty[0]}' has no value")
    if grids.size(grid) > MAX_GRID_POINTS:
        raise ValueError(f"it has {grids.size(grid):,} points; the limit is {MAX_GRID_POINTS:,}")
    return grid


def _name(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*", str(value), re.ASCII):
        raise ValueError("a name is a letter, then letters, digits, _ or -. `label` takes any text")
    return str(value)


Grid = Annotated[grids.Grid, BeforeValidator(_grid)]
Name = Annotated[str, BeforeValidator(_name)]
Names = Annotated[
    list[str], BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v or [])
]
ColumnName = int | str


class Section(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {nearest(key, cls.model_fields)}")
        return values


class Dataset(Section):
    kind: str
    label: str | None = None
    source: str | None = None
    path: str | None = None
    url: Annotated[str, Field(pattern="^https?://")] | None = None
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None
    terms: str | None = None
    separator: Annotated[str, Field(min_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    encoding: str | None = None
    max_megabytes: PositiveFloat | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        known = [name for name, source in SOURCES.items() if source.kind == self.kind]
        if self.source is not None and self.source not in known:
            raise ValueError(f"unknown source '{self.source}'. {nearest(self.source, known)}")
        if (self.path and self.url) or not (self.source or self.path or self.url):
            raise ValueError("give either `path` or `url`")
        return self


class RatingsData(Dataset):
    kind: Literal["ratings"] = "ratings"
    test: str | None = None
    names: str | None = None
    user_column: ColumnName | None = None
    item_column: ColumnName | None = None
    rating_column: ColumnName | None = None
    like_from: float | None = None
    dislike_up_to: float | None = None
    grids: dict[str, Grid] = {}

    @model_validator(mode="after")
    def _thresholds_are_apart(self) -> Self:
        like, dislike = self.like_from, self.dislike_up_to
        if like is not None and dislike is not None and dislike >= like:
            raise ValueError("`dislike_up_to` must be below `like_from`")
        return self


class ClassData(Dataset):
    label_column: ColumnName | None = None
    label_case: Literal["keep", "ignore"] | None = None
    holdouts: Annotated[int, Field(ge=2)] = 80
    figure: Annotated[str, Field(pattern=r"^figure\d+$")] | None = None


class TableData(ClassData):
    kind: Literal["table"] = "table"
    ignore_columns: list[ColumnName] = []


class TextData(ClassData):
    kind: Literal["text"] = "text"
    text_column: ColumnName | None = None
    classes: list[Annotated[str, BeforeValidator(str)]] = []
    per_class: PositiveInt | None = None
    language: str = "english"
    stop_words: Literal["nltk", "sklearn", "none"] = "nltk"


def _kind(entry: Any) -> str:
    if not isinstance(entry, dict):
        return getattr(entry, "kind", "ratings")
    source = SOURCES.get(str(entry.get("source")))
    return str(entry.get("kind") or (source.kind if source else "ratings"))


AnyData = Annotated[
    Annotated[RatingsData, Tag("ratings")]
    | Annotated[TableData, Tag("table")]
    | Annotated[TextData, Tag("text")],
    Discriminator(_kind),
]


class Model(Section):
    model: str
    label: str | None = None
    grid: Grid = [{}]


class Algorithm(Model):
    extended: bool = False


class Classifier(Model):
    features: Literal["raw", "standardised"] = "standardised"


class Kunn(Section):
    splits: PositiveInt
    inner_splits: PositiveInt
    top_n: PositiveInt


class Kwknn(Section):
    test_share: Annotated[float, Field(gt=0, lt=1)]
    k: PositiveInt
    k_grid: Annotated[list[PositiveInt], Field(min_length=1)]
    bandwidths: Annotated[list[Literal["next", "range"] | PositiveFloat], Field(min_length=1)]
    inner_folds: Annotated[int, Field(ge=2)]

    @field_validator("k_grid", "bandwidths")
    @classmethod
    def _in_order(cls, values: list[Any]) -> list[Any]:
        return sorted(set(values), key=lambda value: (not isinstance(value, str), value))


class Config(Section):
    version: int
    seed: int
    only: Names
    skip: Names
    kunn: Kunn
    kwknn: Kwknn
    datasets: dict[Name, AnyData]
    algorithms: dict[Name, Algorithm]
    classifiers: dict[Name, Classifier]
    demo: dict[str, Any] = {}
    against: str | None = None


def validate(values: dict[str, Any], prefix: str = "") -> Config:
    if str(values.get("version")) != str(VERSION):
        raise InputError(
            f"version is {values.get('version')}; this knnlab reads version {VERSION}."
        )
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise InputError(prefix + _explain(error.errors()[0])) from None


def _explain(problem: Any) -> str:
    location = list(problem["loc"])
    if location[:1] == ["datasets"]:
        del location[2:3]  # the kind
    where = ".".join(str(part) for part in location if "[" not in str(part)) or "top level"
    value, context = problem["input"], problem.get("ctx", {})
    if problem["type"] == "value_error":
        return f"{where}: {str(context['error']).rstrip('.')}."
    if problem["type"] == "missing":
        return f"{where} is missing."
    if problem["type"] == "union_tag_invalid":
        return f"{where}.kind is '{context['tag']}'. {nearest(context['tag'], KINDS)}"
    if problem["type"] == "literal_error":
        valid = re.findall(r"'(.*?)'", context["expected"])
        return f"{where} is {value!r}. {nearest(value, valid)}"
    return f"{where} is {value!r}. {problem['msg']}."
