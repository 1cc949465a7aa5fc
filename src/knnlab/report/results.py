"""A study's records as tidy frames. Claims, tables, figures and exhibits all start here."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from knnlab.config.description import Setup, Study
from knnlab.core.errors import InputError
from knnlab.data.sources.catalogue import SOURCES
from knnlab.evaluate.measures import Measure, parse, sign_of
from knnlab.evaluate.significance import LEVEL, paired

Frame: TypeAlias = pd.DataFrame
RUN = ["dataset", "algorithm", "split"]
SCORE = ["dataset", "measure", "algorithm"]
PRINTED = ["source", "dataset", "measure", "algorithm", "printed", "std"]
TEXT = (
    "source",
    "dataset",
    "algorithm",
    "baseline",
    "measure",
    "parameters",
    "bandwidth",
    "failure",
)


class Comparison(NamedTuple):
    """An algorithm minus a baseline: the mean difference, its 95% interval and its plain p."""

    dataset: str
    measure: str
    algorithm: str
    baseline: str
    users: int  # the observations; for classifiers, the splits or one split's test rows
    difference: float
    low: float
    high: float
    p: float
    runs: int = 0  # the fewest of a model that takes a seed, or 0 if neither does

    @property
    def lead(self) -> float:
        """The difference, turned so that above 0 is ahead."""
        return self.difference * sign_of(self.measure)

    def sign(self, p: float | None = None) -> int:
        """1 if significantly ahead, −1 if behind, and else 0. One run of a seeded model is 0."""
        is_significant = (self.p if p is None else p) < LEVEL and self.runs != 1
        return int(np.sign(self.lead)) * is_significant


class NotRun(LookupError):
    """Algorithms were to be compared on a set-up where one of them has no results."""


def read_csv(path: Path) -> Frame:
    """A record. Names stay text, even "NA" or "007"."""
    kinds = dict.fromkeys(TEXT, str)
    return pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=["", "nan"])


class Results:
    """Frames are in the study's order: by set-up, then algorithm, then split."""

    def __init__(
        self,
        study: Study,
        records: Sequence[Path],
        exhibits: Sequence[Path] = (),
        printed: Path | None = None,
    ) -> None:
        self.study = study
        self.setups = study.run
        self.labels = study.labels
        self.dataset_labels = {setup.name: _label(setup) for setup in study.setups}
        self._records = {folder.name: folder for folder in records}
        self._exhibits = {folder.name: folder for folder in exhibits}
        self._printed = printed
        self._parse = cache(partial(parse, task=study.task))
        self.compared: list[Comparison] = []  # so far, which shows what a judge relied on
        self._observations: dict[str, dict[tuple[str, str], np.ndarray]] = {}

    def setup(self, name: str) -> Setup | None:
        return next((setup for setup in self.study.setups if setup.name == name), None)

    def exhibit(self, name: str, setup: Setup | str) -> Path:
        """The folder that an exhibit recorded on a set-up."""
        return self._exhibits[f"{setup if isinstance(setup, str) else setup.name}.{name}"]

    def recorded(self, name: str, columns: list[str], setup: Setup | None = None) -> Frame:
        """The rows that an exhibit recorded, on one set-up or on all."""
        keys = [f"{part.name}.{name}" for part in ([setup] if setup else self.setups)]
        folders = [self._exhibits[key] for key in keys if key in self._exhibits]
        return _joined((file for folder in folders for file in folder.glob("[!.]*")), columns)

    def printed_figure(self, dataset: str, measure: str, algorithm: str) -> float:
        """NaN where the paper has none."""
        rows = self.printed[(self.printed.dataset == dataset) & (self.printed.measure == measure)]
        return float(rows.set_index("algorithm").printed.get(algorithm, np.nan))

    def measures(self, setup: Setup) -> list[Measure]:
        return [self._parse(name) for name in setup.measures]

    def selectors(self, setup: Setup) -> list[Measure]:
        return [self._parse(name) for name in setup.select_by]

    def tested(self, setup: Setup) -> list[str]:
        """The measures on which algorithms are compared."""
        return [m.name for m in self.measures(setup) if m.selects and m.per_user]

    def headline(self, setup: Setup) -> str:
        """The one measure that stands for a set-up: its first `select_by` that is reported."""
        reported = [measure.name for measure in self.measures(setup)]
        chosen = [measure.name for measure in self.selectors(setup) if measure.name in reported]
        return [*chosen, *self.tested(setup), *reported][0]

    @cached_property
    def measure_labels(self) -> dict[str, str]:
        return {
            measure.name: measure.label
            for setup in self.study.setups
            for measure in [*self.measures(setup), *self.selectors(setup)]
        }

    def label_of(self, measure: str) -> str:
        """The label of a measure in the records, which the study itself may not name."""
        return self.measure_labels.get(measure) or self._parse(measure).label

    def entered(self, setup: Setup) -> list[str]:
        return [name for name in self.labels if name in setup.entrants]

    def ran(self, setup: Setup) -> list[str]:
        """The algorithms that have results on a set-up."""
        if setup.not_run:
            return []
        return [name for name in self.entered(setup) if not self.models[setup.name, name].not_run]

    def of_class(self, setup: Setup, built_in: str) -> list[str]:
        """The algorithms that ran on a set-up as this class of ours, whatever their names."""
        spellings = built_in, f"knnlab.{built_in}", f"knnlab:{built_in}"
        return [name for name in self.ran(setup) if setup.entrants[name].model in spellings]

    @property
    def ours(self) -> str:
        """The algorithm that the others are compared with."""
        return self.study.ours or next(iter(self.labels), "")

    @cached_property
    def about(self) -> dict[str, dict[str, Any]]:
        """Each set-up's dataset.json."""
        return {
            setup.name: json.loads((self._records[setup.name] / "dataset.json").read_bytes())
            for setup in self.setups
        }

    @cached_property
    def models(self) -> dict[tuple[str, str], "ModelRecord"]:
        """Each model.json, by set-up and algorithm."""
        found = {}
        for setup in self.setups:
            for name in self.entered(setup):
                record = json.loads((self._records[setup.name] / name / "model.json").read_bytes())
                found[setup.name, name] = ModelRecord(**record)
        return found

    def environment(self, setup: Setup, algorithm: str) -> dict[str, Any] | None:
        """The requirements and versions of a model that ran in an environment of its own."""
        file = self._records[setup.name] / algorithm / "environment.json"
        return json.loads(file.read_bytes()) if file.exists() else None

    @cached_property
    def counts(self) -> Frame:
        folders = [self._records[setup.name] for setup in self.setups]
        return _load(folders, "counts", ["dataset", "split"])

    @cached_property
    def users(self) -> Frame:
        """dataset, algorithm, split, run, user, and a column per measure."""
        return self._of_algorithms("users", [*RUN, "user"], run=1)

    @cached_property
    def lists(self) -> Frame:
        return self._of_algorithms("lists", [*RUN, "fit_seconds"], run=1)

    @cached_property
    def chosen(self) -> Frame:
        return self._of_algorithms("chosen", [*RUN, "measure", "parameters", "edges"])

    @cached_property
    def grid(self) -> Frame:
        return self._of_algorithms("grid", [*RUN, "inner", "trial", "parameters"], failure=np.nan)

    @cached_property
    def curves(self) -> Frame:
        """A row for each trial's fit in which `context.validate` was called, with its scores."""
        columns = [*RUN, "inner", "trial", "is_chosen", "measure", "scores"]
        return self._of_algorithms("curves", columns)

    @cached_property
    def groups(self) -> Frame:
        return self._of_algorithms(
            "groups",
            [*RUN, "by", "group", "size", "measure", "value"],
            fewest=np.nan,
            most=np.nan,
            error=np.nan,
        )

    @cached_property
    def printed(self) -> Frame:
        """Figures that a paper printed. They are shown, and never computed with."""
        if self._printed is None:
            return Frame(columns=PRINTED).astype({"printed": float, "std": float})
        rows = read_csv(self._printed)
        if missing := [name for name in PRINTED[:-1] if name not in rows]:
            raise InputError(f"{self._printed} lacks the columns {', '.join(missing)}.")
        # A user's own data, in a study of ours, is not the data that the paper had.
        setups = self.study.setups if self.study.is_shipped else []
        own = [s.name for s in setups if s.dataset in SOURCES and s.source != s.dataset]
        return rows[~rows.dataset.isin(own)].reindex(columns=PRINTED).reset_index(drop=True)

    @cached_property
    def per_run(self) -> Frame:
        """dataset, measure, algorithm, split, run, value: the mean over a split's users."""
        keys = [*RUN, "run"]
        means = self.users.drop(columns="user").groupby(keys, sort=False).mean().reset_index()
        rows = []
        for setup in filter(self.ran, self.setups):
            for measure in self.measures(setup):
                source = means if measure.per_user else self.lists
                block = source.loc[source.dataset == setup.name, [*keys, measure.name]]
                rows += [(d, measure.name, *rest) for d, *rest in block.itertuples(index=False)]
        return Frame(rows, columns=[*SCORE, "split", "run", "value"]).astype({"value": float})

    @cached_property
    def means(self) -> Frame:
        """dataset, measure, algorithm, mean, and the sample std over the splits and their runs."""
        return self.per_run.groupby(SCORE, sort=False).value.agg(["mean", "std"]).reset_index()

    def runs(self, setup: Setup, measure: str, algorithm: str) -> np.ndarray:
        """A seeded model's mean in each run. It is one if the seed is fixed, and none without."""
        seed = self.models[setup.name, algorithm].seed
        if seed == "none" or self.study.task == "classify":  # whose test is over the runs already
            return np.empty(0)
        return self._by_run[setup.name, measure, algorithm][: 1 if seed == "fixed" else None]

    @cached_property
    def _by_run(self) -> dict[object, np.ndarray]:
        return {key: values.to_numpy() for key, values in self.per_run.groupby(SCORE).value}

    def scores(self, setup: Setup, measure: str) -> Frame:
        """The mean and std of one measure on one set-up, indexed by algorithm."""
        rows = self.means[(self.means.dataset == setup.name) & (self.means.measure == measure)]
        return rows.set_index("algorithm")[["mean", "std"]]

    def merits(self, setup: Setup, measure: str) -> pd.Series:
        """The means, turned so that higher is better."""
        return self.scores(setup, measure)["mean"] * sign_of(measure)

    def opened_data(self, setup: Setup) -> list[str]:
        """The algorithms that could see the answers there."""
        return [name for name in self.ran(setup) if self.models[setup.name, name].opened_data]

    def compare(self, setup: Setup, measure: str, algorithm: str, baseline: str) -> Comparison:
        """A paired test over users and runs, over a classifier's splits, or over its one's rows."""
        if not {algorithm, baseline} <= set(self.ran(setup)):
            raise NotRun(setup, [algorithm, baseline])
        if setup.name not in self._observations:
            rows = self.users[self.users.dataset == setup.name].drop(
                columns=["dataset", "split", "run"]
            )
            # A user's splits and runs are averaged first: one user, one observation.
            means = rows.groupby(["user", "algorithm"]).mean().unstack()
            self._observations[setup.name] = dict(zip(means, means.to_numpy().T, strict=True))
        values = self._observations[setup.name]
        differences = values[measure, algorithm] - values[measure, baseline]
        differences = differences[~np.isnan(differences)]
        runs = [self.runs(setup, measure, name) for name in (algorithm, baseline)]
        result = paired(differences, self._overlaps.get(setup.name, 0), runs)
        fewest = min(filter(None, map(len, runs)), default=0)
        found = Comparison(
            setup.name, measure, algorithm, baseline, len(differences), *result, fewest
        )
        self.compared.append(found)
        return found

    @cached_property
    def tested_by_row(self) -> list[str]:
        """The set-ups on which classifiers have one split, and are compared over its test rows."""
        if self.study.task == "recommend":
            return []
        splits = self.counts.dataset.value_counts()
        return [setup.name for setup in self.setups if splits[setup.name] == 1]

    @cached_property
    def _overlaps(self) -> dict[str, float]:
        if self.study.task == "recommend":
            return {}
        rows = self.counts.groupby("dataset")[["test_rows", "train_rows"]].sum()
        return (rows.test_rows / rows.train_rows).drop(self.tested_by_row).to_dict()

    def _of_algorithms(self, kind: str, columns: list[str], **defaults: float) -> Frame:
        """`defaults` fill the columns that older records lack."""
        folders = [self._records[s.name] / name for s in self.setups for name in self.ran(s)]
        rows = _load(folders, kind, columns)
        return rows.assign(**{name: v for name, v in defaults.items() if name not in rows})


class ModelRecord(NamedTuple):
    explains: bool
    exact: bool
    not_run: str | None
    warnings: list[str]
    seed: str = "none"  # as in Outcome
    space: Mapping[str, Any] = {}
    opened_data: bool = False


def _label(setup: Setup) -> str:
    is_unmarked = setup.generated and "generated" not in setup.label.lower()
    return f"{setup.label} (generated)" if is_unmarked else setup.label


def _load(folders: list[Path], kind: str, columns: list[str]) -> Frame:
    def first_split(path: Path) -> int:
        return int(path.stem.removeprefix(kind).partition("-")[0])

    batches = (sorted(folder.glob(f"{kind}[0-9]*"), key=first_split) for folder in folders)
    return _joined(chain.from_iterable(batches), columns)


def _joined(paths: Iterable[Path], columns: list[str]) -> Frame:
    """`columns` are those of the result if there is no row."""
    frames = [
        read_csv(p) if p.suffix == ".csv" else Frame(json.loads(p.read_bytes())) for p in paths
    ]
    frames = [frame for frame in frames if len(frame)]
    return pd.concat(frames, ignore_index=True) if frames else Frame(columns=columns)
