"""What the rules `pack`, `verify` and `reference` take from the plan of a run."""

from pathlib import Path

from knnlab.publish.contents import source_files
from knnlab.publish.git import commit_of
from knnlab.publish.manifest import ARCHIVED, MANIFEST
from knnlab.workflow.plan import Plan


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
        self.commit, self.anonymous = commit_of(folder), plan.config.anonymous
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
    """The default studies, and any other that has been run."""

    def __init__(self, plan: Plan) -> None:
        files = [file for name in studies_run(plan) for file in plan.report(name)]
        self.results, self.run = sorted({*plan.everything(), *files}), plan.out
        self.watch: list[str] = []


def _existing_tables(files: list[str]) -> list[str]:
    return [file for file in files if file.endswith(".csv") and Path(file).exists()]
