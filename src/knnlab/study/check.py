"""What the schema cannot see: that names refer to something, and that models take their grids."""

from pathlib import Path

from knnlab.errors import InputError
from knnlab.evaluate import grids, measures, models, search, spaces
from knnlab.study import jobs
from knnlab.study.config import naming
from knnlab.study.description import Entrant, Study
from knnlab.study.digests import Digests, of_value
from knnlab.study.resolve import require_known
from knnlab.study.seals import PACKAGE

PASSED = Path(".snakemake/knnlab/checked")
METHODS = {"recommend": "scores", "classify": "predict"}
# Targets, rules and folders of results/, which a study's name would collide with.
TAKEN = {
    *("all", "demo", "archive", "redraw", "verify", "reference", "download", "prepare", "split"),
    *("search", "test", "measure", "exhibit", "describe", "overview", "pack"),
    *("work", "logs", "records", "redrawn", "benchmarks"),
}


def require_free_name(name: str) -> None:
    if name in TAKEN or name.startswith(("report_", "overview_")):
        raise InputError(f"studies.{name}: the workflow uses this name. Choose another.")


def require_own_figures(study: Study) -> None:
    figures = [setup.figure for setup in study.setups if setup.figure]
    for figure in {figure for figure in figures if figures.count(figure) > 1}:
        raise InputError(f"two datasets would both have the figure '{figure}'.")


def check_claims(study: Study) -> None:
    """A mistyped name would otherwise give the verdict "not run"."""
    with naming(f"studies.{study.name}"):
        require_known(filter(None, [study.ours]), study.labels, "ours")
        reported = {name for setup in study.setups for name in setup.measures}
        testable = {name for name in reported if measures.parse(name, study.task).per_user}
        if len({claim.name for claim in study.claims}) < len(study.claims):
            raise InputError("two claims have the same `name`.")
        for claim in study.claims:
            if claim.judge:
                continue
            where = f"the claim '{claim.says}'"
            if not (claim.winner and claim.over) or set(claim.winner) & set(claim.over):
                raise InputError(f"{where} needs a `winner`, and other algorithms in `over`.")
            require_known([*claim.winner, *claim.over], study.labels, where)
            require_known(claim.datasets or [], [setup.name for setup in study.setups], where)
            require_known(claim.measures or [], testable, f"{where} needs measures of each user")


def check_models(study: Study, digests: Digests) -> None:
    """Importing a model takes a second, so a pass is remembered until its code or grid changes."""
    built_in = [digests(PACKAGE / folder) for folder in ("recommend", "classify")]
    for setup in study.setups:
        for name, entrant in setup.entrants.items():
            own = [digests(file) for file in jobs.own_files([entrant], [])]
            state = entrant.model_dump(), setup.search["kind"], study.task, own, built_in
            passed = PASSED / of_value(state, 24)
            if not passed.exists():
                section = "classifiers" if study.task == "classify" else "algorithms"
                with naming(f"{section}.{name}"):
                    _check(entrant, search.build(setup.search), METHODS[study.task])
                PASSED.mkdir(parents=True, exist_ok=True)
                passed.touch()


def _check(entrant: Entrant, searcher: search.Search, method: str) -> None:
    for file in entrant.files:
        if not Path(file).exists():
            raise InputError(f"{file}, which is in its `files`, does not exist.")
    if refusal := searcher.refuses(entrant.grid, entrant.space):
        raise InputError(refusal)
    shipped = getattr(models.load(entrant.model), "space", None)
    domain = searcher.domain(entrant.grid, entrant.space, shipped)
    points = grids.points(domain.grid) if domain.grid else _corners(domain.space)
    for point in points:
        built = models.build(models.load(entrant.model), point)
        if not (hasattr(built, "fit") and hasattr(built, method)):
            raise InputError(f"{entrant.model} needs the methods `fit` and `{method}`.")


def _corners(space: spaces.Space) -> list[grids.Point]:
    """Points that between them have each parameter at both its ends, or at each of its choices."""
    middle = spaces.point_at(space, dict.fromkeys(space, 0.5))
    ends = {n: [v.low, v.high] if isinstance(v, spaces.Range) else v for n, v in space.items()}
    return [middle, *(middle | {name: value} for name in ends for value in ends[name])]
