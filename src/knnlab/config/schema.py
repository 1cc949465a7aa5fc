"""The schema of the config. Every mistake is named before a job starts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    JsonValue,
    PositiveFloat,
    Tag,
    ValidationError,
)
from pydantic_core import ErrorDetails

from knnlab.config.compat.keys import PaperKeys
from knnlab.config.description import Settings
from knnlab.core.errors import InputError, nearest
from knnlab.core.section import Section, Text
from knnlab.data.settings import RatingsData, TableData, TextData, kind_of
from knnlab.evaluate import grids, spaces

VERSION = 1
MAX_GRID_POINTS = 2000
KINDS = ("ratings", "table", "text")


def _grid(value: object) -> grids.Grid:
    parts = value if isinstance(value, list) else [value or {}]
    if not parts or not all(isinstance(part, dict) for part in parts):
        raise ValueError("a grid maps each parameter to a list of values")
    grid = grids.canonical(grids.with_numbers(parts))
    if empty := [name for part in grid for name, values in part.items() if not values]:
        raise ValueError(f"'{empty[0]}' has no value")
    if grids.size(grid) > MAX_GRID_POINTS:
        raise ValueError(f"it has {grids.size(grid):,} points; the limit is {MAX_GRID_POINTS:,}")
    return grid


def _space(value: object) -> object:
    space = grids.with_numbers(value)
    if space is not None:
        spaces.parse(space)
    return space


def _resources(values: dict[str, int | str]) -> dict[str, int | str]:
    for name, value in values.items():
        if not re.fullmatch(r"[a-zA-Z]\w*", name, re.ASCII) or name in ("mem", "mem_mib"):
            raise ValueError(f"'{name}' is no name for a resource. Memory is `mem_mb`")
        if name in ("threads", "mem_mb") and (isinstance(value, str) or value < 1):
            raise ValueError(f"`{name}` takes a whole number from 1, not {value!r}")
    return values


def _name(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*", str(value), re.ASCII):
        raise ValueError("a name is a letter, then letters, digits, _ or -. `label` takes any text")
    return str(value)


def _several(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value or []


def _with_changes(value: object) -> object:
    """A list of names, or a mapping from names to what this study changes in them."""
    if isinstance(value, dict):
        return {name: changes or {} for name, changes in value.items()}
    names = _several(value)
    return {str(name): {} for name in names} if isinstance(names, list) else names


def _with_kind(value: object) -> object:
    return {"kind": value} if isinstance(value, str) else value


WrittenGrid = Annotated[grids.Grid, BeforeValidator(_grid)]
Name = Annotated[str, BeforeValidator(_name)]
Names = Annotated[list[str], BeforeValidator(_several)]
Changes = Annotated[dict[Name, Settings], BeforeValidator(_with_changes), Field(min_length=1)]
Kind = Annotated[Settings, BeforeValidator(_with_kind)]


class Offered(Section):
    """What a dataset's entry holds beside the settings for reading it."""

    label: Text | None = None
    grids: dict[str, WrittenGrid] = {}
    holdouts: Annotated[int, Field(ge=2)] | None = None
    figure: Annotated[str, Field(pattern=r"^figure\d+$")] | None = None


class OfferedRatings(RatingsData, Offered): ...


class OfferedTable(TableData, Offered): ...


class OfferedText(TextData, Offered): ...


DataEntry = OfferedRatings | OfferedTable | OfferedText
AnyData = Annotated[
    Annotated[OfferedRatings, Tag("ratings")]
    | Annotated[OfferedTable, Tag("table")]
    | Annotated[OfferedText, Tag("text")],
    Discriminator(lambda e: kind_of(e) if isinstance(e, dict) else getattr(e, "kind", "ratings")),
]


class Algorithm(Section):
    model: str
    label: Text | None = None
    grid: WrittenGrid = [{}]
    space: Annotated[Settings | None, BeforeValidator(_space)] = None
    files: Names = []
    features: Literal["raw", "standardised"] = "standardised"
    resources: Annotated[dict[str, int | str], AfterValidator(_resources)] = {}
    extended: bool | None = None


class ClaimEntry(Section):
    says: Text
    name: Name | None = None
    winner: Names = []
    over: Names = []
    datasets: Names | None = None
    measures: Names | None = None
    judge: str | None = None
    settings: Settings = {}


class Method(Section):
    """What a study sets for all its datasets, and can change for one."""

    protocol: Kind | None = None
    protocols: dict[Name, Kind] = {}
    measures: Names = []
    select_by: Names = []
    search: Kind = {"kind": "grid"}
    group: Text | None = None
    skip: Names = []


class StudyEntry(Method):
    datasets: Changes
    algorithms: Changes
    title: Text | None = None
    notes: list[Text] = []
    ours: str | None = None
    variants: Names = []
    seeds: Annotated[int, Field(ge=1, le=100)] = 1
    claims: list[ClaimEntry] = []
    exhibits: Annotated[dict[str, Settings], BeforeValidator(_with_changes)] = {}
    max_gigabytes: PositiveFloat | None = None


class Config(PaperKeys):
    version: int
    seed: int
    default: Names = []
    only: Names = []
    skip: Names = []
    datasets: dict[Name, AnyData] = {}
    algorithms: dict[Name, Algorithm] = {}
    classifiers: dict[Name, Algorithm] = {}
    studies: dict[Name, StudyEntry] = {}
    demo: dict[str, JsonValue] = {}
    against: str | None = None


def validate(values: dict[str, Any], where: str = "") -> Config:
    if str(values.get("version")) != str(VERSION):
        raise InputError(
            f"version is {values.get('version')}; this knnlab reads version {VERSION}."
        )
    with naming(where):
        return Config.model_validate(values)


@contextmanager
def naming(where: str) -> Iterator[None]:
    """Say where in the config a mistake is."""
    try:
        yield
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], where)) from None
    except InputError as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from None


def _explain(problem: ErrorDetails, prefix: str) -> str:
    location = list(problem["loc"])
    if location[:1] == ["datasets"]:
        del location[2:3]  # the kind
    parts = [str(part) for part in (prefix, *location) if part != "" and "[" not in str(part)]
    where, value, context = ".".join(parts) or "top level", problem["input"], problem.get("ctx", {})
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
