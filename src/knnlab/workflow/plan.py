"""What a run consists of: its studies, the jobs behind them, and the files that they lead to."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from knnlab.config import checks, joining
from knnlab.config.description import Settings, Study
from knnlab.config.layers import Layers, Values, merged, study_folders
from knnlab.config.narrow import Selection
from knnlab.config.resolve import require_known, resolve
from knnlab.config.schema import naming, validate
from knnlab.core.errors import InputError
from knnlab.data.sources import addresses
from knnlab.data.sources.origins import origins
from knnlab.publish import old_archives
from knnlab.publish.manifest import ARCHIVED, FORMAT_VERSION, MANIFEST, read_manifest
from knnlab.report import contents
from knnlab.workflow import check, jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests
from knnlab.workflow.work import Work

MAIN, DEMO, REDRAWN = "results", "results/demo", "results/redrawn"


NOT_OF_A_RUN = "against", "anonymous", "demo"  # keys of the config that change none of its results


class Drawing:
    """Studies under the root `out`, as far as they are drawn from records."""

    out: str
    studies: dict[str, Study]
    default: list[str]

    def __init__(self, folders: dict[str, Path], digests: Digests) -> None:
        self.folders, self._digests = folders, digests

    def _name_files(self) -> None:
        """Snakemake must know every rule's outputs before it says which target it wants."""
        for name, study in self.studies.items():
            state = study.model_dump(mode="json")
            sources = ["knnlab:report", *jobs.own_files([], list(study.exhibits))]
            with naming(f"studies.{name}"):
                ask = partial(contents.files, study)
                study.files = remembered(ask, state, sources, self._digests)

    def records(self, study: str) -> list[str]:
        """The study's description, then its folders of records."""
        raise NotImplementedError

    def provenance(self, studies: list[str]) -> Settings:
        """Where a page on these studies gets its provenance from."""
        raise NotImplementedError

    def report(self, study: str) -> list[str]:
        return [f"{self.out}/{study}/{name}" for name in self.studies[study].files]

    def overview(self) -> list[str]:
        return [f"{self.out}/{name}" for name in contents.OVERVIEW]

    def section(self, study: str) -> str:
        return f"{self.out}/work/sections/{study}.json"

    def report_job(self, name: str) -> jobs.ReportJob:
        study, (description, *folders) = self.studies[name], self.records(name)
        found = self.folders[name].glob("printed.csv") if name in self.folders else []
        printed = [os.path.relpath(file) for file in found]  # Snakemake would expand a {x} above
        return jobs.ReportJob(
            study=study.model_dump(mode="json"),
            provenance=self.provenance([name]),
            description=description,
            records=[folder for folder in folders if "." not in Path(folder).name],
            exhibits=[folder for folder in folders if "." in Path(folder).name],
            printed=printed[0] if printed else None,
            watch=jobs.own_files([], study.reporting()),
        )


class Plan(Drawing):
    """A run that computes."""

    def __init__(self, layers: Layers, out: str, digests: Digests) -> None:
        super().__init__(layers.folders, digests)
        self.out, self._layers = out, layers
        self.config = config = validate(layers.values, "demo" if out == DEMO else "")
        require_known(config.default, config.studies, "default")
        joining.adjust(config, layers)
        wanted = config.default if out == DEMO else config.studies
        self._resolved = {name: resolve(name, config, layers) for name in wanted}
        for name, found in self._resolved.items():
            check.require_free_name(name)
            if not found.study.is_shipped:
                checks.check_claims(found.study)
        self._selection = Selection(config, [found.study for found in self._resolved.values()])
        narrowed = [self._selection.narrowed(found.study) for found in self._resolved.values()]
        self.studies = {study.name: study for study in narrowed if _can_run(study)}
        for study in self.studies.values():
            study.may_validate = check.may_validate(study)
            if study.exhibits:
                checks.require_own_figures(study)
        self.default = [name for name in config.default if name in self.studies]
        self._name_files()
        self.work = Work(out, _archived_fingerprints() if out == MAIN else {}, digests)
        self._records: dict[str, list[str]] = {}

    @property
    def targets(self) -> list[str]:
        """Every study's name, also of those that `only` and `skip` leave empty."""
        return list(self._resolved)

    @property
    def resource_names(self) -> set[str]:
        """Of all that any algorithm asks for, as a rule must name its resources beforehand."""
        asked = (own for found in self._resolved.values() for own in found.resources.values())
        return {name for own in asked for name in own}

    def records(self, study: str) -> list[str]:
        """A study's jobs are planned when a target first asks for these."""
        if study not in self._records:
            self._records[study] = self.work.add(self.studies[study], self._resolved[study])
        return [f"{self.out}/records/{study}/study.json", *self._records[study]]

    def job(self, kind: str, key: str) -> object:
        """One that is asked for by its file, as on a cluster, is looked for study by study."""
        for study in self.studies:
            if key not in getattr(self.work, kind):
                with suppress(InputError):  # a study's fault stops no other
                    self.records(study)
        if key not in getattr(self.work, kind):
            raise InputError(f"no study that can run has the job {key}.")
        return getattr(self.work, kind)[key]

    def provenance(self, studies: list[str]) -> Settings:
        return {"config": self.resolved(studies)}

    def made_by(self, studies: Iterable[str]) -> list[str]:
        """The files of the studies that a target asks for."""
        asked = [self._resolved[name].study for name in studies]
        self._selection.require_honoured(asked, set(studies) == set(self.config.default))
        return [file for name in studies if name in self.studies for file in self.report(name)]

    def everything(self) -> list[str]:
        if not (made := self.made_by(self.config.default)):
            raise InputError("nothing is left to run. Check `only`, `skip` and `default`.")
        return [*made, *self.overview()]

    def report_job(self, name: str) -> jobs.ReportJob:
        """Checked only now, so that a missing file stops no study but its own."""
        study = self.studies[name]
        for setup in study.setups:
            for origin in origins(self._resolved[name].data[setup.dataset]).values():
                if not origin.is_remote and not Path(origin.location).exists():
                    raise InputError(f"datasets.{setup.dataset}: {origin.location} does not exist.")
        return super().report_job(name)

    def resolved(self, studies: Iterable[str]) -> Values:
        """A config under which the default target runs exactly these studies again."""
        values, chosen = self._layers.values, [self.studies[name] for name in studies]
        datasets = {setup.dataset for study in chosen for setup in study.setups}
        models = {name for study in chosen for name in study.labels}
        used: Values = {"version": values["version"], "seed": values["seed"]}
        for section, names in (
            ("datasets", datasets),
            ("algorithms", models),
            ("classifiers", models),
        ):
            used[section] = {
                name: values[section][name] for name in sorted(names & values[section].keys())
            }
        config = merged(self._layers.written, used) | {"default": [study.name for study in chosen]}
        config |= {"only": self.config.only, "skip": self.config.skip}
        if self.out == DEMO:  # its datasets replace the others
            setups = {setup.name for study in chosen for setup in study.setups}
            config |= {"only": sorted(setups | models), "skip": []}
        return addresses.in_config({k: v for k, v in config.items() if k not in NOT_OF_A_RUN})

    def own_files(self, studies: Iterable[str]) -> list[str]:
        """The user's code, `files`, `requirements` and study folders behind these studies."""
        found = set()
        for name in studies:
            study = self.studies[name]
            entrants, measures = study.computing()
            found |= set(jobs.own_files(entrants, measures + study.reporting()))
            found |= {e.requirements for e in entrants if isinstance(e.requirements, str)}
            if name in self.folders and not study.is_shipped:
                folder = self.folders[name]
                found |= {
                    str(f) for f in (folder / "study.yaml", folder / "printed.csv") if f.exists()
                }
        return sorted(found)

    def data_locations(self) -> list[str]:
        entries = [*self.config.datasets.values()]
        entries += [data for found in self._resolved.values() for data in found.data.values()]
        return sorted({origin.location for data in entries for origin in origins(data).values()})


class Redrawing(Drawing):
    """The studies of the archive that is unpacked here, from their records alone."""

    def __init__(self, folders: dict[str, Path], digests: Digests) -> None:
        super().__init__(folders, digests)
        self.out = REDRAWN
        described = sorted(Path(ARCHIVED).glob("records/*/study.json"))
        self.studies = {
            file.parent.name: Study.model_validate(
                old_archives.migrated(json.loads(file.read_bytes()))
            )
            for file in described
        }
        self._name_files()
        recorded: dict[str, Any] = json.loads(Path(ARCHIVED, "provenance.json").read_bytes())
        self.default = recorded["config"]["default"]

    def records(self, study: str) -> list[str]:
        root = Path(ARCHIVED, "records", study)
        folders = sorted(str(path) for path in root.iterdir() if path.is_dir())
        return [str(root / "study.json"), *folders]

    def provenance(self, studies: list[str]) -> Settings:
        return {"archived": f"{ARCHIVED}/provenance.json"}

    def everything(self) -> list[str]:
        return [*(file for name in self.studies for file in self.report(name)), *self.overview()]


class Refused(Drawing):
    """In place of a plan whose config is wrong. Whatever is asked of it raises that error."""

    def __init__(self, out: str, error: InputError) -> None:
        self.out, self._error = out, error
        self.studies, self.default = {}, []
        self.targets, self.resource_names = list[str](), set[str]()

    def __getattr__(self, name: str) -> Any:
        raise self._error


def make_plans(written: Values, home: Path, digests: Digests | None = None) -> dict[str, Any]:
    """By root, the plans of the main run and the demo, and of an archive unpacked here."""
    digests, archive_format = digests or Digests(), _manifest().get("format_version", 0)
    plans: dict[str, Drawing]
    try:
        layers = Layers.of(written, home)
        plans = {MAIN: Plan(layers, MAIN, digests), DEMO: Plan(layers.of_demo(), DEMO, digests)}
    except InputError as error:
        if not archive_format:
            raise
        plans = {out: Refused(out, error) for out in (MAIN, DEMO)}  # `redraw` needs no config
    if archive_format > 1:
        plans[REDRAWN] = Redrawing(study_folders(home), digests)
    return plans


def _manifest() -> dict[str, Any]:
    """Of the archive that is unpacked here, if one is."""
    return read_manifest(Path()) if Path(MANIFEST).exists() else {}


def _can_run(study: Study) -> bool:
    has_work = bool(study.labels or (study.exhibits and study.task == "classify"))
    return has_work and bool(study.run)


def _archived_fingerprints() -> dict[str, list[str]]:
    """A dataset has several if studies read it in different ways. Each format has its own."""
    manifest, found = _manifest(), dict[str, list[str]]()
    if manifest.get("format_version") == FORMAT_VERSION:
        for data in manifest["datasets"]:
            found.setdefault(data["dataset"], []).append(data["fingerprint"])
    return found
