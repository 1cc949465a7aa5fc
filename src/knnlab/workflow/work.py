"""The jobs of a run, each once however many studies need it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from knnlab.config.description import Setup, Study
from knnlab.config.resolve import Resolved
from knnlab.core import user_code
from knnlab.report import exhibits
from knnlab.report.exhibits.base import name_of
from knnlab.workflow import jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests


class Work:
    """Each mapping is by the wildcard that names the job."""

    def __init__(self, out: str, fingerprints: dict[str, str], digests: Digests) -> None:
        self._out, self._fingerprints, self._digests = out, fingerprints, digests
        self.data: dict[str, jobs.DataJob] = {}
        self.batch: dict[str, jobs.SplitJob] = {}
        self.fit: dict[str, jobs.FitJob] = {}
        self.records: dict[str, jobs.MeasureJob] = {}
        self.exhibit: dict[str, jobs.ExhibitJob] = {}

    def add(self, study: Study, resolved: Resolved) -> list[str]:
        """Plan a study's jobs, and give the folders of records that they end in."""
        keys = []
        for setup in study.run:
            expected = self._fingerprints.get(setup.dataset)
            data = jobs.DataJob(self._out, setup.dataset, resolved.data[setup.dataset], expected)
            self.data[data.key] = data
            batches = [
                jobs.SplitJob(self._out, data, setup, study.seed, numbers)
                for numbers in jobs.batches(study.task, resolved.splits[setup.name])
            ]
            self.batch |= {batch.key: batch for batch in batches}
            planned = SetupJobs(setup, data, batches, self._fits(study, setup, batches))
            key = f"{study.name}/{setup.name}"
            self.records[key] = planned.records()
            found = planned.exhibits(study, self._digests)
            self.exhibit |= (recorded := {f"{key}.{name_of(job.exhibit)}": job for job in found})
            keys += [key, *recorded]
        return [f"{self._out}/records/{key}" for key in keys]

    def _fits(self, study: Study, setup: Setup, batches: list[jobs.SplitJob]) -> list[jobs.FitJob]:
        fits = []
        for algorithm in setup.entrants:
            for batch in batches:
                chooser = batches[0] if setup.search.get("first_split_only") else batch
                fits.append(fit := jobs.FitJob(self._out, study, setup, algorithm, batch, chooser))
                self.fit.setdefault(fit.search_key, fit)
                self.fit[fit.key] = fit
        return fits


@dataclass
class SetupJobs:
    """The jobs up to the fits on one set-up, from which follow those that record."""

    setup: Setup
    data: jobs.DataJob
    batches: list[jobs.SplitJob]
    fits: list[jobs.FitJob]

    def records(self) -> jobs.MeasureJob:
        return jobs.MeasureJob(
            setup=self.setup.model_dump(mode="json"),
            about=self.data.record,
            train=[batch.train for batch in self.batches],
            test=[batch.test for batch in self.batches],
            counts=[batch.counts for batch in self.batches],
            outcomes=[fit.outcome for fit in self.fits],
            trials=list(dict.fromkeys(fit.trials for fit in self.fits if fit.trials)),
            watch=jobs.own_files([], self.setup.measures),
            megabytes=self.data.megabytes,
        )

    def exhibits(self, study: Study, digests: Digests) -> Iterator[jobs.ExhibitJob]:
        for name, settings in study.exhibits.items():
            state = name, self.setup.name, study.model_dump(mode="json")
            sources = ["knnlab:report", *jobs.own_files([], [name])]
            ask = partial(self._needs, study, name)
            if (algorithms := remembered(ask, state, sources, digests)) is None:
                continue
            entrants = {algorithm: self.setup.entrants[algorithm] for algorithm in algorithms}
            yield jobs.ExhibitJob(
                exhibit=name,
                settings=settings,
                setup=self.setup.model_copy(update={"entrants": entrants}).model_dump(mode="json"),
                seed=study.seed,
                prepared=self.data.prepared,
                names=self.data.names,
                train=[batch.train for batch in self.batches],
                test=[batch.test for batch in self.batches],
                outcomes=[fit.outcome for fit in self.fits if fit.algorithm in entrants],
                watch=jobs.own_files(list(entrants.values()), [name]),
                megabytes=self.data.megabytes,
            )

    def _needs(self, study: Study, name: str) -> list[str] | None:
        exhibit = exhibits.build(name, study.exhibits[name])
        with user_code.running(name):
            return exhibit.needs(study, self.setup)
