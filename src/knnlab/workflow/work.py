"""The jobs of a run, each once however many studies need it."""

import sys

from knnlab.config.description import Setup, Study
from knnlab.config.resolve import Resolved
from knnlab.core import user_code
from knnlab.report import exhibits
from knnlab.report.exhibits.base import name_of
from knnlab.workflow import check, jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests


class Work:
    """Each mapping is by the wildcard that names the job."""

    def __init__(self, out: str, fingerprints: dict[str, list[str]], digests: Digests) -> None:
        self._out, self._fingerprints, self._digests = out, fingerprints, digests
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
            entry, expected = (
                resolved.data[setup.dataset],
                self._fingerprints.get(setup.dataset, []),
            )
            protocol = resolved.protocols[setup.name]
            for warning in protocol.warnings():
                print(f"Warning: {study.name}, on {setup.name}: {warning}", file=sys.stderr)
            data = jobs.DataJob(self._out, setup.dataset, entry, expected, not protocol.takes_core)
            self.data[data.key] = data
            batches = [
                jobs.SplitJob(data, setup, study.seed, numbers)
                for numbers in jobs.batches(study.task, protocol.count(entry))
            ]
            with_context = [
                jobs.SplitJob(data, setup, study.seed, b.numbers, b.test) for b in batches
            ]
            self.batch |= {batch.key: batch for batch in (*batches, *with_context)}
            fits = []
            for algorithm in setup.entrants:
                traits = check.traits(study, setup, algorithm, resolved, self._digests)
                if traits.requirements is not None:
                    environment = jobs.EnvironmentJob(self._out, traits.requirements)
                    self.environment[environment.key] = environment
                splits = batches if traits.needs is None else with_context
                fits += jobs.fits(study, setup, algorithm, traits, splits)
            for fit in fits:
                if own := resolved.resources[fit.algorithm]:
                    fit.resources |= own
                    fit.group = None  # a group asks for the sum of its parallel jobs' resources
                self.fit.setdefault(fit.search_key, fit)
                self.fit[fit.key] = fit
            keys.append(key := f"{study.name}/{setup.name}")
            self.records[key] = jobs.MeasureJob(setup, data, batches, fits)
            for name in study.exhibits:
                if narrowed := self._as_needed(study, setup, name):
                    keys.append(f"{key}.{name_of(name)}")
                    self.exhibit[keys[-1]] = jobs.ExhibitJob(
                        study, name, narrowed, data, batches, fits
                    )
        return [f"{self._out}/records/{key}" for key in keys]

    def _as_needed(self, study: Study, setup: Setup, name: str) -> Setup | None:
        """The set-up with the algorithms that an exhibit needs, if it records anything there."""

        def ask() -> list[str] | None:
            exhibit = exhibits.build(name, study.exhibits[name])
            with user_code.running(name):
                return exhibit.needs(study, setup)

        state = name, setup.name, study.model_dump(mode="json")
        sources = ["knnlab:report", *jobs.own_files([], [name])]
        if (needed := remembered(ask, state, sources, self._digests)) is None:
            return None
        return setup.model_copy(update={"entrants": {a: setup.entrants[a] for a in needed}})
