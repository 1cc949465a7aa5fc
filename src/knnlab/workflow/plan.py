"""What one run consists of: the selected datasets and algorithms, and the files they lead to."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from knnlab.data.catalogue import SOURCES
from knnlab.publish.layout import ARCHIVED, read_manifest
from knnlab.workflow import check
from knnlab.workflow.config import ClassData, Config, RatingsData, validate
from knnlab.workflow.origins import origins

MAIN, DEMO, REDRAWN = "results", "results/demo", "results/redrawn"
HOLDOUTS_PER_JOB = 40  # starting a job costs more than ten holdouts
EXPLAINED = ("kunn", "user_based")
TABLES = {
    "kunn": [
        *("kunn/table1", "kunn/table2", "kunn/table3", "kunn/significance", "kunn/parameters"),
        *("kunn/pop_protocols", "kunn/explanations"),
    ],
    "kwknn": ["kwknn/sensitivity", "kwknn/differences", "kwknn/choices"],
    "extended": [
        *("extended/table", "extended/significance", "extended/parameters"),
        "extended/training_times",
    ],
    "claims": ["claims"],
}
# Tables follow the papers' order, then the alphabet: never the order in the config.
PAPERS_ORDER = (
    *("movielens", "yahoo", "coat", "ionosphere", "seeds", "wine", "bbc"),
    *("kunn", "wrmf", "bprmf", "ub_ib", "item_based", "user_based", "pop"),
)


class Setup(NamedTuple):
    dataset: str
    random_selected: bool


class Plan:
    def __init__(self, config: Config, out: str, archived: str | None = None) -> None:
        """A run under `out`. It draws from the records of an archive, if one is named."""
        self.config, self.out, self.archived = config, out, archived
        self.records = f"{archived or out}/records"
        every = {name: config.datasets[name] for name in _in_order(config.datasets)}
        setups = [pair for name, data in every.items() for pair in _setups(name, data)]
        tables = {name: data for name, data in every.items() if isinstance(data, ClassData)}
        check.require_unique([*(name for name, _ in setups), *tables], "name")
        known = [*every, *dict(setups), *config.algorithms, *config.classifiers]
        check.require_known([*config.only, *config.skip], known, "only or skip")

        data_names = [*every, *dict(setups)]
        self.setups = {n: s for n, s in setups if self._wants({n, s.dataset}, data_names)}
        self.class_data = {n: data for n, data in tables.items() if self._wants({n}, data_names)}
        self.all_algorithms = self._selected(config.algorithms)
        self.algorithms = [n for n in self.all_algorithms if not config.algorithms[n].extended]
        self.classifiers = self._selected(config.classifiers)
        self.datasets = _in_order({s.dataset for s in self.setups.values()} | set(self.class_data))
        self.runnable = [name for name, s in self.setups.items() if self._is_at_hand(s.dataset)]
        self.ranked = [name for name in self.runnable if not self.setups[name].random_selected]
        self.figures = {d.figure or f"accuracy_{n}": n for n, d in self.class_data.items()}
        check.require_unique([d.figure for d in self.class_data.values() if d.figure], "figure")

    def _wants(self, names: set[str], of_kind: Iterable[str]) -> bool:
        only = set(self.config.only) & set(of_kind)
        return not names & set(self.config.skip) and (not only or bool(names & only))

    def _selected(self, entries: dict[str, Any]) -> list[str]:
        return [name for name in _in_order(entries) if self._wants({name}, entries)]

    def _is_at_hand(self, dataset: str) -> bool:
        if self.archived:
            return Path(self.records, "datasets", f"{dataset}.json").exists()
        data = self.config.datasets[dataset]
        return data.source != "yahoo" or "main" in origins(data)

    def ratings(self, setup: str) -> RatingsData:
        data = self.config.datasets[self.setups[setup].dataset]
        assert isinstance(data, RatingsData)
        return data

    def splits(self, setup: str) -> range:
        return range(1, 2 if self.setups[setup].random_selected else self.config.kunn.splits + 1)

    def explained(self) -> list[str]:
        """The set-ups that get worked explanations: those whose items have names."""
        data = {setup: self.ratings(setup) for setup in self.ranked}
        named = [
            s for s, d in data.items() if d.names or (d.source and SOURCES[d.source].has_names)
        ]
        return named if set(EXPLAINED) <= set(self.algorithms) else []

    def resolved(self) -> dict[str, Any]:
        """The config of exactly this run, which gives the same run on top of the defaults."""
        values = self.config.model_dump(exclude={"demo", "against"}, exclude_none=True)
        values["datasets"] = {name: values["datasets"][name] for name in self.datasets}
        models = {*self.config.algorithms, *self.config.classifiers}
        values["only"] = [*self.setups, *self.class_data, *sorted(models & set(self.config.only))]
        values["skip"] = sorted(models & set(self.config.skip))
        return values

    # Records: what the models measured. Everything further down is drawn from these.

    def kunn_records(self, extended: bool = False) -> list[str]:
        files = []
        for setup in self.runnable if self.algorithms or extended else ():
            folder = f"{self.records}/kunn/{setup}"
            kinds = ["users{}.csv", "chosen{}.json"]
            kinds += ["lists{}.json"] * (extended and setup in self.ranked)
            files += [
                f"{folder}/{algorithm}/{kind.format(split)}"
                for algorithm in (self.all_algorithms if extended else self.algorithms)
                for split in self.splits(setup)
                for kind in kinds
            ]
            if not extended:
                files += [f"{folder}/counts1.json"]
                files += [f"{folder}/pop_protocols.csv"] * (setup in self.ranked)
                files += [f"{folder}/explanations.csv"] * (setup in self.explained())
        return files

    def kwknn_records(self) -> list[str]:
        return [
            file
            for name, data in self.class_data.items()
            for method in ["", *self.classifiers]
            for file in _batches(Path(self.records, "kwknn", name, method), data.holdouts)
        ]

    def grid_records(self, setup: str, algorithms: Iterable[str]) -> list[str]:
        folder = f"{self.records}/kunn/{setup}"
        return [f"{folder}/{a}/grid{split}.csv" for a in algorithms for split in self.splits(setup)]

    def dataset_records(self) -> list[str]:
        return [f"{self.records}/datasets/{n}.json" for n in self.datasets if self._is_at_hand(n)]

    # Targets.

    def kunn(self) -> list[str]:
        if not (self.runnable and self.algorithms):
            return []
        figures = [f"kunn/grid_{setup}" for setup in self.runnable if "kunn" in self.algorithms]
        figures += [f"kunn/explanations_{setup}" for setup in self.explained()]
        return self._files("kunn", figures)

    def kwknn(self) -> list[str]:
        if not self.class_data:
            return []
        figures = [f"kwknn/{figure}" for figure in self.figures]
        figures += [f"kwknn/k_{n}" for n, data in self.class_data.items() if data.kind == "text"]
        raw = [f"{self.out}/kwknn/{name}.csv" for name in ("accuracy", "accuracy_by_k")]
        return self._files("kwknn", figures) + raw

    def extended(self) -> list[str]:
        figures = [f"extended/cost_{setup}" for setup in self.ranked]
        return self._files("extended", figures) if self.runnable and self.all_algorithms else []

    def everything(self) -> list[str]:
        page = [f"{self.out}/report.html", f"{self.out}/provenance.json"]
        return [*self.kunn(), *self.kwknn(), *self._files("claims"), *page]

    def evidence(self) -> list[str]:
        wanted = ("kunn/significance.csv", "kwknn/differences.csv", "kwknn/accuracy_by_k.csv")
        return [file for file in self.kunn() + self.kwknn() if file.endswith(wanted)]

    def page_parts(self) -> list[str]:
        parts = ["claims", *["kunn"] * bool(self.kunn()), *["kwknn"] * bool(self.kwknn())]
        figures = [file for file in self.kunn() + self.kwknn() if file.endswith(".png")]
        tables = [f"{self.out}/work/{part}_tables.json" for part in parts]
        return [*tables, *figures, *self.dataset_records()]

    def has_extended(self) -> bool:
        return Path(self.archived or self.out, "extended/table.csv").exists()

    def publishable(self) -> list[str]:
        """The files of an archive: results and records, and nothing from `work`."""
        files = [*self.everything(), *self.kunn_records(), *self.kwknn_records()]
        algorithms = self.algorithms
        if self.has_extended():
            files += [*self.extended(), *self.kunn_records(extended=True)]
            algorithms = self.all_algorithms
        files += [file for setup in self.runnable for file in self.grid_records(setup, algorithms)]
        return sorted({*files, *self.dataset_records()})

    def existing_tables(self) -> list[str]:
        files = self.everything() + self.extended()
        return [file for file in files if file.endswith(".csv") and Path(file).exists()]

    def _files(self, part: str, figures: Iterable[str] = ()) -> list[str]:
        names = [f"{name}.{suffix}" for name in TABLES[part] for suffix in ("csv", "md", "tex")]
        names += [f"{name}.{suffix}" for name in figures for suffix in ("pdf", "png")]
        return [f"{self.out}/{name}" for name in names]


def make_plans(values: dict[str, Any]) -> dict[str, Plan]:
    """The checked plans of the main run and the demo, and of an archive unpacked here."""
    config = validate(values)
    demo = _merged(values, config.demo) | {"datasets": config.demo.get("datasets", {})}
    plans = {MAIN: Plan(config, MAIN), DEMO: Plan(validate(demo, "demo."), DEMO)}
    for plan in plans.values():
        check.check_models(plan.config, [*plan.all_algorithms, *plan.classifiers])
    if Path(ARCHIVED).is_dir():
        read_manifest(Path())
        recorded = json.loads(Path(ARCHIVED, "provenance.json").read_text())["config"]
        plans[REDRAWN] = Plan(validate(recorded), REDRAWN, ARCHIVED)
    else:  # an archive opens without its data
        check.require_files(config, plans[MAIN].datasets)
    return plans


def redrawn(plans: dict[str, Plan]) -> list[str]:
    if REDRAWN not in plans:
        return [f"{ARCHIVED}/provenance.json"]  # for Snakemake to name as missing
    plan = plans[REDRAWN]
    return plan.everything() + (plan.extended() if plan.has_extended() else [])


def _setups(name: str, data: Any) -> list[tuple[str, Setup]]:
    """Ratings with a random-selected test file run in both of the paper's set-ups."""
    if not isinstance(data, RatingsData):
        return []
    if data.test or (data.source and SOURCES[data.source].has_test):
        return [(f"{name}_user", Setup(name, False)), (f"{name}_random", Setup(name, True))]
    return [(name, Setup(name, False))]


def _batches(folder: Path, holdouts: int) -> Iterator[str]:
    """Files that cover holdouts 1 to n. Existing ones are kept, so only new holdouts run."""
    first = 1
    while first <= holdouts:
        ends = [int(path.stem.partition("-")[2]) for path in folder.glob(f"holdouts{first}-*.csv")]
        usual = min(first + HOLDOUTS_PER_JOB - 1, holdouts)
        last = max((end for end in ends if end <= holdouts), default=usual)
        yield str(folder / f"holdouts{first}-{last}.csv")
        first = last + 1


def _in_order(names: Iterable[str]) -> list[str]:
    return [name for name in PAPERS_ORDER if name in names] + sorted(set(names) - set(PAPERS_ORDER))


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {name: _merged(base.get(name), value) for name, value in changes.items()}
