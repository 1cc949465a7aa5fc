"""The files of a study's report, known from its description alone."""

from math import prod

from knnlab.study.description import Setup, Study

OVERVIEW = ("claims.csv", "claims.md", "claims.tex", "report.html", "provenance.json")
TABLE = ("csv", "md", "tex")
FIGURE = ("pdf", "png")


def named(name: str, *suffixes: str) -> list[str]:
    return [f"{name}.{suffix}" for suffix in suffixes]


def files(study: Study) -> list[str]:
    """Every file name in results/<study>/."""
    names = generic_files(study)
    for name, settings in study.exhibits.items():
        from knnlab import papers

        exhibit = papers.load(name)
        if hasattr(exhibit, "files"):
            names += exhibit.files(study, settings)
    return names


def generic_files(study: Study) -> list[str]:
    setups = [setup for setup in study.setups if not setup.not_run]
    names = ["report.html", "table_column.tex", "methods.md", "methods.tex"]
    for table in "table", "claims", "significance", "parameters", "training_times":
        names += named(table, *TABLE)
    if not setups:
        return names
    names += [*named("filters", *TABLE), *named("splits", *TABLE), "cost_times.csv"]
    for setup in setups:
        names += named(f"cost_{setup.name}", *FIGURE)
    if len(study.labels) > 1:
        names += named("leads", "csv", *FIGURE)
    if len(study.labels) > 1 and len({setup.dataset for setup in setups}) > 1:
        names += named("mean_ranks", *TABLE, *FIGURE)
    if any(map(_may_search, setups)):
        names += named("budget", *TABLE)
        names += named("search_progress", "csv", *FIGURE)
        names += named("parameter_effects", "csv", *FIGURE)
    if study.task == "recommend":
        names += named("groups", "csv", *FIGURE)
    return names


def _may_search(setup: Setup) -> bool:
    sizes = (
        sum(prod(map(len, part.values())) for part in entrant.grid)
        for entrant in setup.entrants.values()
    )
    return setup.search["kind"] != "grid" or any(size > 1 for size in sizes)
