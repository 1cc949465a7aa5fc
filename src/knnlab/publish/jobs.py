"""What the rules `pack`, `verify` and `reference` take from the plan of a run."""

from pathlib import Path

from knnlab.errors import InputError
from knnlab.publish.contents import source_files
from knnlab.publish.git import commit_of
from knnlab.publish.manifest import ARCHIVED, MANIFEST
from knnlab.study.plan import Plan


def studies_run(plan: Plan) -> list[str]:
    """The studies that have a table on disk."""
    return [name for name in plan.studies if _existing_tables(plan.report(name))]


class Pack:
    """The default studies, and any other that has been run."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        studies = list(dict.fromkeys([*plan.default, *studies_run(plan)]))
        files = [file for name in studies for file in (*plan.report(name), *plan.records(name))]
        self.results = sorted({*plan.everything(), *files})
        self.run, self.folder, self.config = plan.out, str(folder), plan.resolved(studies)
        self.own, self.data = plan.own_files(studies), plan.data_locations()
        self.commit = commit_of(folder)
        self.watch = [str(path) for path in source_files(folder, self.own, self.data).values()]


class Verify:
    """The tables that exist. No study is run for the first time."""

    def __init__(self, plan: Plan) -> None:
        files = [file for name in plan.studies for file in plan.report(name)]
        self.tables = _existing_tables([*files, *(plan.overview() if plan.default else [])])
        usual = ARCHIVED if Path(MANIFEST).exists() else f"{plan.out}/reference"
        self.run, self.against = plan.out, plan.config.against or usual
        self.watch: list[str] = []


class Reference:
    """The default studies, any other that has been run, and `extended` along with its paper."""

    def __init__(self, plan: Plan) -> None:
        studies = {*studies_run(plan), *(["extended"] if "kunn" in plan.default else [])}
        files = [file for name in studies & plan.studies.keys() for file in plan.report(name)]
        self.results, self.run = sorted({*plan.everything(), *files}), plan.out
        self.watch: list[str] = []


def archived_snakefile(folder: Path) -> str:
    """The workflow that an archive of format 1 came with. Only that can read its records."""
    if not Path(MANIFEST).exists():
        raise InputError(f"`redraw` runs in an unpacked archive, and there is no {MANIFEST} here.")
    if folder.resolve() == Path.cwd():
        raise InputError(
            "an archive of format 1 is redrawn by its own Snakefile and source. "
            "Unpack it whole into an empty folder, and run `snakemake redraw` there."
        )
    return "Snakefile"


def _existing_tables(files: list[str]) -> list[str]:
    return [file for file in files if file.endswith(".csv") and Path(file).exists()]
