"""The jobs of a run, each once however many studies need it."""

import sys

from knnlab.config.description import Setup, Study
from knnlab.config.resolve import Resolved
from knnlab.config.schema import naming
from knnlab.core import user_code
from knnlab.data.settings import RatingsData
from knnlab.evaluate.grids import Point
from knnlab.report import exhibits
from knnlab.report.exhibits.base import Variation, name_of
from knnlab.workflow import check, jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests


class Work:
    """Each mapping is by the wildcard that names the job."""

    def __init__(self, out: str, fingerprints: dict[str, list[str]], digests: Digests) -> None:
        self.out, self.fingerprints, self._digests = out, fingerprints, digests
        self.data: dict[str, jobs.DataJob] = {}
        self.batch: dict[str, jobs.SplitJob] = {}
        self.environment: dict[str, jobs.EnvironmentJob] = {}
        self.fit: dict[str, jobs.FitJob] = {}
        self.records: dict[str, jobs.MeasureJob] = {}
        self.exhibit: dict[str, jobs.ExhibitJob] = {}

    def add(self, study: Study, resolved: Resolved) -> list[str]:
        """Plan a study's jobs, and give the folders of records that they end in."""
        keys = []
        for setup in study.run:
            planner = SetupPlanner(study, setup, resolved, self, self._digests)
            keys.append(key := f"{study.name}/{setup.name}")
            self.records[key] = planner.measure_job()
            for name in study.exhibits:
                if job := planner.exhibit_job(name):
                    keys.append(f"{key}.{name_of(name)}")
                    self.exhibit[keys[-1]] = job
        return [f"{self.out}/records/{key}" for key in keys]


class SetupPlanner:
    """Adds the data, splits and fits of one set-up to the work, and gives what is made of them."""

    def __init__(
        self, study: Study, setup: Setup, resolved: Resolved, work: Work, digests: Digests
    ) -> None:
        self._study, self._setup, self._resolved = study, setup, resolved
        self._work, self._digests = work, digests
        entry, protocol = resolved.data[setup.dataset], resolved.protocols[setup.name]
        for warning in protocol.warnings():
            print(f"Warning: {study.name}, on {setup.name}: {warning}", file=sys.stderr)
        expected = work.fingerprints.get(setup.dataset, [])
        self._data = jobs.DataJob(work.out, setup.dataset, entry, expected, not protocol.takes_core)
        work.data[self._data.key] = self._data
        self._plain = [
            jobs.SplitJob(self._data, setup, study.seed, numbers)
            for numbers in jobs.batches(study.task, protocol.count(entry))
        ]
        self._with_context = [
            jobs.SplitJob(self._data, setup, study.seed, batch.numbers, batch.test)
            for batch in self._plain
        ]
        work.batch |= {batch.key: batch for batch in (*self._plain, *self._with_context)}
        self._traits = {name: self._checked(name) for name in setup.entrants}
        self._fits = {name: self._add_fits(name) for name in setup.entrants}

    def measure_job(self) -> jobs.MeasureJob:
        fits = [fit for own in self._fits.values() for fit in own]
        return jobs.MeasureJob(self._setup, self._data, self._batches(self._setup.measures), fits)

    def exhibit_job(self, name: str) -> jobs.ExhibitJob | None:
        """None if the exhibit records nothing here."""
        study, setup = self._study, self._setup
        with naming(f"studies.{study.name}.exhibits.{name_of(name)}"):
            needed, variations = self._asked_by(name)
            varied = [fit for pair in variations for fit in self._add_varied(*pair)]
        if needed is None:
            return None
        narrowed = setup.model_copy(update={"entrants": {a: setup.entrants[a] for a in needed}})
        batches = self._batches(setup.measures, *(self._traits[a] for a in needed))
        fits = [fit for algorithm in narrowed.entrants for fit in self._fits[algorithm]]
        return jobs.ExhibitJob(study, name, narrowed, self._data, batches, fits + varied)

    def _checked(self, algorithm: str, changes: Point | None = None) -> jobs.Traits:
        return check.traits(
            self._study, self._setup, algorithm, self._resolved, self._digests, changes
        )

    def _batches(self, measures: list[str], *models: jobs.Traits) -> list[jobs.SplitJob]:
        """The splits, with a context only if one of these measures or models reads it."""
        entry = self._resolved.data[self._setup.dataset]
        has_items = isinstance(entry, RatingsData) and not entry.lacks("items")
        with naming(f"studies.{self._study.name}"):
            reads_items = check.needs_items(measures, self._study.task, self._digests) and has_items
        is_read = reads_items or any(traits.needs is not None for traits in models)
        return self._with_context if is_read else self._plain

    def _add_fits(self, algorithm: str) -> list[jobs.FitJob]:
        traits, work = self._traits[algorithm], self._work
        if traits.requirements is not None:
            environment = jobs.EnvironmentJob(work.out, traits.requirements)
            work.environment[environment.key] = environment
        batches = self._batches(self._setup.select_by, traits)
        fits = jobs.fits(self._study, self._setup, algorithm, traits, batches)
        for fit in fits:
            if own := self._resolved.resources[algorithm]:
                fit.resources |= own
                fit.group = None  # a group asks for the sum of its parallel jobs' resources
            work.fit.setdefault(fit.search_key, fit)
            work.fit[fit.key] = fit
        return fits

    def _add_varied(self, algorithm: str, changes: Point) -> list[jobs.FitJob]:
        batches = self._batches([], self._checked(algorithm, changes))
        by_first_split = {batch.numbers[0]: batch for batch in batches}
        fits = [f.varied(changes, by_first_split[f.numbers[0]]) for f in self._fits[algorithm]]
        self._work.fit |= {fit.key: fit for fit in fits}
        return fits

    def _asked_by(self, name: str) -> tuple[list[str] | None, list[Variation]]:
        """The algorithms that an exhibit needs here, and the variations of them."""
        study, whole, setup = self._study, self._resolved.study, self._setup

        def ask() -> tuple[list[str] | None, list[Variation]]:
            exhibit = exhibits.build(name, study.exhibits[name])
            with user_code.running(name):
                exhibit.check(whole)
                return exhibit.needs(study, setup), exhibit.variations(setup)

        state = name, setup.name, study.model_dump(mode="json"), whole.model_dump(mode="json")
        sources = ["knnlab:report", *jobs.own_files([], [name])]
        return remembered(ask, state, sources, self._digests)
