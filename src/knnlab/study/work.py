"""The jobs of a run, each once however many studies need it."""

from collections.abc import Iterator
from dataclasses import dataclass

from knnlab import papers
from knnlab.evaluate import measures
from knnlab.study import jobs
from knnlab.study.config import naming
from knnlab.study.description import Setup, Study
from knnlab.study.resolve import Resolved

LIST_DEPTH = 100  # of the top lists that are kept, unless a measure needs longer ones


class Work:
    """Each mapping is by the wildcard that names the job."""

    def __init__(self, out: str, fingerprints: dict[str, str]) -> None:
        self._out, self._fingerprints = out, fingerprints
        self.data: dict[str, jobs.Data] = {}
        self.batch: dict[str, jobs.Batch] = {}
        self.fit: dict[str, jobs.Fit] = {}
        self.records: dict[str, jobs.Records] = {}
        self.exhibit: dict[str, jobs.Exhibit] = {}

    def add(self, study: Study, resolved: Resolved) -> list[str]:
        """Plan a study's jobs, and give the folders of records that they end in."""
        keys = []
        for setup in [setup for setup in study.setups if not setup.not_run]:
            expected = self._fingerprints.get(setup.dataset)
            data = jobs.Data(self._out, setup.dataset, resolved.data[setup.dataset], expected)
            self.data[data.key] = data
            batches = [
                jobs.Batch(self._out, data, setup, study.seed, numbers)
                for numbers in jobs.batches(study.task, resolved.splits[setup.name])
            ]
            self.batch |= {batch.key: batch for batch in batches}
            planned = SetupJobs(setup, data, batches, self._fits(study, setup, batches))
            key = f"{study.name}/{setup.name}"
            self.records[key] = planned.records()
            exhibits = {f"{key}.{job.exhibit}": job for job in planned.exhibits(study)}
            self.exhibit |= exhibits
            keys += [key, *exhibits]
        return [f"{self._out}/records/{key}" for key in keys]

    def _fits(self, study: Study, setup: Setup, batches: list[jobs.Batch]) -> list[jobs.Fit]:
        parsed = [measures.parse(name, study.task) for name in (*setup.measures, *setup.select_by)]
        depth = max([LIST_DEPTH, *(m.cutoff or 0 for m in parsed if m.needs_lists)])
        fits = []
        for algorithm in setup.entrants:
            for batch in batches:
                chooser = batches[0] if setup.search.get("first_split_only") else batch
                fit = jobs.Fit(self._out, study, setup, algorithm, batch, chooser)
                fit = self.fit.setdefault(fit.key, fit)
                fit.depth = max(fit.depth, depth)
                fits.append(fit)
        return fits


@dataclass
class SetupJobs:
    """The jobs up to the fits on one set-up, from which follow those that record."""

    setup: Setup
    data: jobs.Data
    batches: list[jobs.Batch]
    fits: list[jobs.Fit]

    def records(self) -> jobs.Records:
        return jobs.Records(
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

    def exhibits(self, study: Study) -> Iterator[jobs.Exhibit]:
        for name, settings in study.exhibits.items():
            with naming(f"studies.{study.name}.exhibits.{name}"):
                needs = getattr(papers.load(name), "needs", None)
                algorithms = needs(study, self.setup, settings) if needs else None
            if algorithms is None:
                continue
            entrants = {algorithm: self.setup.entrants[algorithm] for algorithm in algorithms}
            yield jobs.Exhibit(
                exhibit=name,
                settings=settings,
                setup=self.setup.model_copy(update={"entrants": entrants}).model_dump(mode="json"),
                seed=study.seed,
                prepared=self.data.prepared,
                names=self.data.names,
                train=[batch.train for batch in self.batches],
                test=[batch.test for batch in self.batches],
                outcomes=[fit.outcome for fit in self.fits if fit.algorithm in entrants],
                watch=jobs.own_files(list(entrants.values()), []),
                megabytes=self.data.megabytes,
            )
