"""A study with every default filled in. Reports are written from this and from its records."""

from typing import Literal

from pydantic import JsonValue

from knnlab.core.section import Section

Settings = dict[str, JsonValue]
ExhibitSettings = Settings | list[Settings]
ALL = "all"  # among a claim's datasets, one verdict for them together


class Entrant(Section):
    """An algorithm as it runs on one set-up."""

    model: str
    grid: list[dict[str, list[JsonValue]]]
    space: Settings | None = None  # None: the model's own, or else the grid's values
    features: Literal["raw", "standardised"] = "standardised"  # for classifiers
    files: list[str] = []
    requirements: list[str] | str | None = None  # as written: lines for pip, or a file of them


class Setup(Section):
    """A dataset under one protocol. Its name is the `dataset` column of every table."""

    name: str
    label: str
    dataset: str
    kind: Literal["ratings", "table", "text"]
    source: str | None = None  # None for a user's own data
    generated: bool = False
    has_names: bool = False
    group: str | None = None  # set-ups of a group are reported apart from the others
    figure: str | None = None
    not_run: str | None = None  # the reason, such as "needs a licence"
    protocol: Settings
    search: Settings
    seeds: int = 1
    measures: list[str]
    select_by: list[str]  # each chooses for itself, and the first for all other measures
    entrants: dict[str, Entrant]


class Claim(Section):
    name: str
    says: str
    winner: list[str] = []
    over: list[str] = []
    datasets: list[str] | None = None  # of set-ups; None: all
    measures: list[str] | None = None  # None: all that can be tested
    judge: str | None = None  # `module:function` or `file.py:function`; None: winner beats rivals
    settings: Settings = {}


class Study(Section):
    name: str
    title: str
    notes: list[str] = []
    task: Literal["recommend", "classify"]
    seed: int
    ours: str | None = None
    variants: list[str] = []  # of ours, which are no rivals
    is_shipped: bool = True
    max_gigabytes: float | None = None
    labels: dict[str, str]  # of the algorithms that run, in the order shown
    setups: list[Setup]
    claims: list[Claim] = []
    exhibits: dict[str, ExhibitSettings] = {}  # by a file of report/exhibits/, or `file.py:Name`
    may_validate: bool = False  # whether a model's code may call `context.validate`
    files: list[str] = []  # of its report

    @property
    def run(self) -> list[Setup]:
        """The set-ups that have their data."""
        return [setup for setup in self.setups if not setup.not_run]

    def reporting(self) -> list[str]:
        """What its report calls: judges, exhibits, and the protocols and searches it describes."""
        kinds = [str(part["kind"]) for s in self.setups for part in (s.protocol, s.search)]
        return [*(claim.judge for claim in self.claims if claim.judge), *self.exhibits, *kinds]

    def computing(self) -> tuple[list[Entrant], list[str]]:
        """Its algorithms and its measures."""
        entrants = [entrant for setup in self.setups for entrant in setup.entrants.values()]
        return entrants, [name for s in self.setups for name in (*s.measures, *s.select_by)]


def span(numbers: list[int]) -> str:
    """A batch of splits in the name of a file, as `3` or `1-80`."""
    return f"{numbers[0]}-{numbers[-1]}" if numbers[1:] else str(numbers[0])
