"""The units of work. A path holds a digest of the settings, so studies that agree share it."""

from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from knnlab.config.description import Entrant, Settings, Setup, Study, span
from knnlab.config.schema import DataEntry, Offered
from knnlab.core.places import PACKAGE
from knnlab.data.sources.origins import origins
from knnlab.evaluate import measures, search
from knnlab.evaluate.environments import requirements
from knnlab.evaluate.grids import Point
from knnlab.workflow import imports
from knnlab.workflow.runner.digests import of_value
from knnlab.workflow.runner.seals import OURS
from knnlab.workflow.vetting import Demands

SPLITS_PER_JOB = {"recommend": 1, "classify": 80}  # starting a job costs more than ten holdouts
# About how many times as much memory such a file takes to read as CSV of the same size.
PACKING = dict.fromkeys((".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xls"), 4)
USUAL_DEPTH = {"recommend": 100, "classify": 0}  # of what is kept, unless a measure reads more
WITHOUT_ANSWERS = {"names", "item_table", "stop_words", "attributes", "products", "titles"}
WITHOUT_ANSWERS |= {"encoder"}
MOST_THREADS = 8  # which any cluster's nodes have


def _key(name: str, *settings: object) -> str:
    return f"{name}-{of_value(settings, 10)}"


def own_files(entrants: list[Entrant], references: list[str]) -> list[str]:
    """The user's files behind these algorithms, and behind whatever else a study names."""
    named = [e.model for e in entrants if not requirements.adapter_of(e.model)]
    named += [name for name in references if ":" in name]
    code = {str(path) for name in named for path in imports.behind(name.partition("@")[0])}
    return sorted(code | {file for entrant in entrants for file in entrant.files})


class Traits(NamedTuple):
    """What a model's class means for its jobs."""

    varies_with_seed: bool
    is_built_in: bool
    needs: list[str] | None  # None if it takes no context
    requirements: list[str] | None = None  # if it has an environment of its own
    demands: Demands | None = None  # which planning could then not check


class EnvironmentJob:
    """The environment of all the models with these requirements."""

    def __init__(self, out: str, lines: list[str]) -> None:
        self.key, self.requirements = requirements.key(lines), lines
        self.pins = requirements.archived_pins(lines)
        self.record = f"{out}/work/environments/{self.key}.json"
        self.watch: list[str] = []


class DataJob:
    """A dataset, read and filtered. Without `has_core`, the k-core is left to the protocol."""

    def __init__(
        self, out: str, name: str, entry: DataEntry, fingerprints: list[str], has_core: bool
    ) -> None:
        self.out, self.dataset, self.fingerprints = out, name, fingerprints
        unset = entry.model_dump(exclude=set(Offered.model_fields), exclude_defaults=True)
        self.settings = unset | {"kind": entry.kind}
        self.has_core = has_core or not self.settings.keys() & {"min_per_user", "min_per_item"}
        self.key = _key(name, self.settings, self.has_core)
        files = origins(entry).values()
        self.watch = [origin.location for origin in files if not origin.is_remote]
        folder = f"{out}/work/data/{self.key}"
        self.downloads = f"{folder}/downloads" if any(o.is_remote for o in files) else None
        self.prepared, self.names = f"{folder}/prepared.pickle", f"{folder}/names.json"
        self.record = f"{folder}/record.json"
        self.encoder, self.encoder_revision = entry.encoder, entry.encoder_revision
        if entry.encoder:  # later jobs read what the rule `encode` makes of those
            self.unencoded, self.unencoded_record = self.prepared, self.record
            self.prepared, self.record = f"{folder}/encoded.pickle", f"{folder}/encoded.json"
        # Where a model could find the answers: the user's files, and any copy of a download.
        answers = [o for role, o in origins(entry).items() if role not in WITHOUT_ANSWERS]
        self.answers = [o.local_name if o.is_remote else o.location for o in answers]
        self.answers += [
            f"{folder}/downloads/{role}"
            for role in sorted(origins(entry).keys() - WITHOUT_ANSWERS)
            if self.downloads
        ]
        local = [path for path in map(Path, self.watch) if path.is_file()]
        sizes = [path.stat().st_size * PACKING.get(path.suffix.lower(), 1) for path in local]
        self.megabytes = sum(sizes) / 1e6


class SplitJob:
    """Some outer splits of a set-up, each with its inner splits.

    Given the `plain` job's test file, it makes the same splits with the context that models need.
    """

    def __init__(
        self, data: DataJob, setup: Setup, seed: int, numbers: list[int], plain: str | None = None
    ) -> None:
        self.plain, self.data_files = plain, data.answers
        self.out, self.prepared, self.setup, self.seed = data.out, data.prepared, setup.name, seed
        self.protocol = {key: value for key, value in setup.protocol.items() if key != "repeats"}
        self.numbers, self.megabytes = numbers, data.megabytes
        self.watch = own_files([], [str(setup.protocol["kind"])])
        self.family = _key(setup.name, data.key, self.protocol, seed)
        self.span = span(numbers)
        self.key = f"{self.family}/{self.span}" + ("-context" if plain else "")
        folder = f"{self.out}/work/splits/{self.key}"
        self.train, self.test = f"{folder}/train.pickle", f"{folder}/test.pickle"
        self.counts = f"{folder}/counts.json"


class FitJob:
    """An algorithm on a batch of splits: its search, and the test of what that chose."""

    def __init__(
        self,
        study: Study,
        setup: Setup,
        algorithm: str,
        traits: Traits,
        run: int,
        batch: SplitJob,
        chooser: SplitJob,
    ) -> None:
        entrant = setup.entrants[algorithm]
        self.setup, self.algorithm, self.entrant = setup.name, algorithm, entrant.model_dump()
        self.numbers, self.run, self.seed = batch.numbers, run, batch.seed
        self.train, self.test, self.data_files = batch.train, batch.test, batch.data_files
        self.search, self.select_by = setup.search, setup.select_by
        parsed = [measures.parse(name, study.task) for name in (*setup.measures, *setup.select_by)]
        usual = USUAL_DEPTH[study.task]
        self.depth = max(usual, *(measure.depth for measure in parsed))
        self.max_gigabytes = study.max_gigabytes
        self.demands, self.environment = traits.demands, None
        if traits.requirements is not None:
            self.environment = EnvironmentJob(batch.out, traits.requirements).record
        has_choice = search.build(setup.search).is_needed(entrant.grid, entrant.space)
        has_choice = has_choice or "validation" in (traits.needs or ()) or bool(self.demands)
        searched = self.search if has_choice else None
        settings = self.entrant, searched, self.select_by, self.max_gigabytes, self.demands
        name = _key(algorithm, *settings)
        self.search_key = f"{batch.family}/{name}/{chooser.span}"
        longer = f"-top{self.depth}" if self.depth > usual else ""
        again = f"-run{run}" if run > 1 else ""
        self.key = f"{batch.family}/{name}/{batch.span}{longer}{again}"
        self.trials = f"{batch.out}/work/fits/{self.search_key}/trials.json" if has_choice else None
        self.outcome = f"{batch.out}/work/fits/{self.key}/outcome.pickle"
        choosing = [*setup.select_by, str(setup.search["kind"])] if has_choice else []
        self.watch, self.megabytes = own_files([entrant], choosing), batch.megabytes
        if adapter := requirements.adapter_of(entrant.model):
            self.watch.append(f"{OURS}{adapter.relative_to(PACKAGE)}")
        self.group: str | None = "fit"  # a cluster gets a search and its tests as one submission
        self.checked: str | None = None  # the outcome that shows whether this run is needed
        self.resources: dict[str, int | str] = {
            "mem_mb": int(1000 + max(8 * self.megabytes, 1000 * (self.max_gigabytes or 0))),
            "threads": min(1 + int(self.megabytes / 50), MOST_THREADS),
        }
        self.changes: Point = {}

    def varied(self, changes: Point, batch: SplitJob) -> Self:
        """The same test with some parameters changed, for which it may need a context."""
        job = copy(self)
        job.changes, job.test, job.group = changes, batch.test, None
        job.key = _key(f"{self.key}-with", changes)
        job.outcome = f"{batch.out}/work/fits/{job.key}/outcome.pickle"
        return job


class MeasureJob:
    """What one study measures on one set-up."""

    def __init__(
        self, setup: Setup, data: DataJob, batches: list[SplitJob], fits: list[FitJob]
    ) -> None:
        self.setup, self.about = setup.model_dump(mode="json"), data.record
        self.test, self.counts = [b.test for b in batches], [b.counts for b in batches]
        self.outcomes = [fit.outcome for fit in fits]
        self.trials = list(dict.fromkeys(fit.trials for fit in fits if fit.trials))
        self.watch, self.megabytes = own_files([], setup.measures), data.megabytes


class ExhibitJob:
    """What an exhibit records on a set-up, which has only the algorithms that it needs."""

    def __init__(
        self,
        study: Study,
        name: str,
        setup: Setup,
        data: DataJob,
        batches: list[SplitJob],
        fits: list[FitJob],
    ) -> None:
        self.exhibit, self.settings, self.seed = name, study.exhibits[name], study.seed
        self.setup, self.names = setup.model_dump(mode="json"), data.names
        self.train, self.test = batches[0].train, [batch.test for batch in batches]
        self.outcomes = [fit.outcome for fit in fits if fit.run == 1 or fit.changes]
        self.environments = sorted({f.environment for f in fits if f.environment})
        self.watch = own_files([*setup.entrants.values()], [name, *setup.measures])
        self.megabytes = data.megabytes


@dataclass
class ReportJob:
    """A study's tables, figures and page."""

    study: Settings
    provenance: Settings
    description: str
    records: list[str]
    exhibits: list[str]
    printed: str | None
    watch: list[str]


def batches(task: str, splits: int) -> list[list[int]]:
    numbers, size = list(range(1, splits + 1)), SPLITS_PER_JOB[task]
    return [numbers[first : first + size] for first in range(0, splits, size)]


def fits(
    study: Study, setup: Setup, algorithm: str, traits: Traits, batches: list[SplitJob]
) -> list[FitJob]:
    """Whether a user's model varies without a seed shows only in its first run."""
    chooser = batches[0] if setup.search.get("first_split_only") else None
    is_steady = traits.is_built_in and not traits.varies_with_seed
    jobs = [
        FitJob(study, setup, algorithm, traits, run, batch, chooser or batch)
        for batch in batches
        for run in range(1, 1 + (1 if is_steady else setup.seeds))
    ]
    for job in jobs:
        if job.run > 1 and not traits.varies_with_seed:
            job.checked = jobs[0].outcome
    return jobs
