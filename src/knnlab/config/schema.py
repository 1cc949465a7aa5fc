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

from knnlab.config.description import ExhibitSettings, Settings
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
    """The name that tables show."""
    grids: dict[str, WrittenGrid] = {}
    """Grids by algorithm, which replace the usual ones on this dataset."""
    holdouts: Annotated[int, Field(ge=2)] | None = None
    """For classifiers, the number of holdouts, in place of 80."""
    figure: Annotated[str, Field(pattern=r"^figure\d+$")] | None = None
    """For the poster's figures, a fixed file name such as `figure1`."""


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
    """A built-in class, `library:Model`, `file.py:Class` or `package.Class`."""
    label: Text | None = None
    """The name that tables show."""
    grid: WrittenGrid = [{}]
    """The values to try for each parameter, or a list of such mappings."""
    space: Annotated[Settings | None, BeforeValidator(_space)] = None
    """The ranges or choices that a `random` or `tpe` search draws from."""
    files: Names = []
    """Files or folders that the model reads. An edit reruns it, and the archive holds them."""
    requirements: list[str] | str | None = None
    """A list of packages for pip, or a file of them. The model then runs in an environment of its
    own. For `library:Model`, they replace the library's pins."""
    features: Literal["raw", "standardised"] = "standardised"
    """For a classifier, whether the features are standardised first."""
    resources: Annotated[dict[str, int | str], AfterValidator(_resources)] = {}
    """What its jobs ask Snakemake for, such as `{threads: 4, mem_mb: 8000, gpu: 1}`."""


class ClaimEntry(Section):
    says: Text
    """The claim in words."""
    name: Name | None = None
    """Its name in `claims.csv`. The default is `claim1`, `claim2` and so on."""
    winner: Names = []
    """The algorithms that are said to win. The default is the study's `ours`."""
    over: Names = []
    """Their rivals. Every winner must beat every rival."""
    datasets: Names | None = None
    """Where it is judged. The default is everywhere, and `[all]` gives one verdict for the
    study."""
    measures: Names | None = None
    """The measures that it is judged on. The default is all that can be tested."""
    judge: str | None = None
    """A function, `file.py:function`, that decides a claim of another form."""
    settings: Settings = {}
    """What that function is given."""


class Method(Section):
    """What a study sets for all its datasets, and can change for one."""

    protocol: Kind | None = None
    """How the data is split. The default is `given` for a given split, and else `leave_one_out`,
    or `holdout` for classifiers."""
    protocols: dict[Name, Kind] = {}
    """Several protocols by name, each of which may have its own `measures`, `select_by` and
    `seeds`. A dataset runs under each that it can serve, as `<dataset>_<name>` if that is more than
    one."""
    measures: Names = []
    """What is reported. The default depends on the protocol."""
    select_by: Names = []
    """The measures that choose parameters. Each chooses for itself, and the first also for all
    other measures. The default is every accuracy measure in `measures`."""
    search: Kind = {"kind": "grid"}
    """How parameters are searched: `grid`, `random`, `tpe` or `file.py:Class`."""
    seeds: Annotated[int, Field(ge=1, le=100)] = 1
    """How often a recommender that takes a seed, or whose fits differ, is fitted on each split, at
    most 100."""
    group: Text | None = None
    """A name under which some datasets are ranked apart from the others."""
    skip: Names = []
    """Algorithms that do not run on a dataset."""


class StudyEntry(Method):
    datasets: Changes
    """The datasets' names, or a mapping from each to what this study changes in it."""
    algorithms: Changes
    """The same for the algorithms, in the order of the tables."""
    title: Text | None = None
    """The report's heading."""
    notes: list[Text] = []
    """Paragraphs under it."""
    ours: str | None = None
    """The algorithm that the report compares with the others. The default is the first."""
    variants: Names = []
    """Other forms of `ours`, such as an untuned one, which do not count as its best rival."""
    claims: list[ClaimEntry] = []
    """What the study sets out to test."""
    exhibits: Annotated[dict[str, ExhibitSettings], BeforeValidator(_with_changes)] = {}
    """Further tables and figures: `sensitivity`, `among_printed`, `repeats` or `file.py:Name`, with
    any settings."""
    max_gigabytes: PositiveFloat | None = None
    """A built-in model that needs more memory is reported as not run."""
    open_to: Literal["algorithms", "classifiers"] | None = None
    """Your own `algorithms` or `classifiers` that no study names join this study, and so do such
    datasets, and whatever `only` names. The papers' studies are open."""


class Config(Section):
    version: int
    """The format of the config, which is 1."""
    seed: int
    """Every split and model derives its seed from this and from its own names."""
    default: Names = []
    """The studies of the default target: your own if you have any, and otherwise both papers."""
    only: Names = []
    """Run only these datasets, set-ups, algorithms or classifiers. It narrows just the kinds that
    it names, so `[coat]` keeps every algorithm."""
    skip: Names = []
    """Names to leave out."""
    datasets: dict[Name, AnyData] = {}
    """The datasets on offer, by name."""
    algorithms: dict[Name, Algorithm] = {}
    """The recommenders on offer, by name."""
    classifiers: dict[Name, Algorithm] = {}
    """The classifiers on offer, by name."""
    studies: dict[Name, StudyEntry] = {}
    """The studies, by name."""
    demo: dict[str, JsonValue] = {}
    """Changes to all of the above, for the target `demo`."""
    against: str | None = None
    """The results or archive that `verify` compares with."""
    anonymous: bool = False
    """Whether `archive` makes one for double-blind review, without authors, commit, remote or
    host."""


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
