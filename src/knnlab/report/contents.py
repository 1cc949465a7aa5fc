"""Everything that a study's report shows, in the order of its page."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from matplotlib.figure import Figure

from knnlab import papers
from knnlab.report import comparisons, cost, datasets, groups, leads, names, scores, trials, tuning
from knnlab.report.files import generic_files
from knnlab.report.results import Frame, Results
from knnlab.report.table import Table
from knnlab.report.verdicts import Lead
from knnlab.study.description import Setup


class Item(NamedTuple):
    section: str  # of the page; "" for a file that the page does not show
    name: str  # of its files
    content: Table | Figure | Frame


def items(results: Results, claimed: list[Lead]) -> Iterator[Item]:
    made = generic_files(results.study)
    yield Item("Results", "table", scores.table(results))
    yield Item("", "table_column", scores.one_column(results))
    yield Item("Results", "significance", comparisons.significance(results, claimed))
    if "leads.csv" in made:
        shown = leads.by_panel(results)
        yield Item("", "leads", leads.frame(shown))
        yield Item("", "leads", leads.figure(results, shown))
    if "mean_ranks.csv" in made:
        from knnlab.report import mean_ranks  # scipy.stats is slow to import

        ranked = mean_ranks.rankings(results)
        yield Item("Results", "mean_ranks", mean_ranks.figure(results, ranked))
        yield Item("Results", "mean_ranks", mean_ranks.table(results, ranked))

    yield from _exhibits(results)

    times = cost.training_times(results)
    costs = cost.frame(results, times.data)
    yield Item("", "cost_times", costs)
    for setup in results.setups:
        yield Item("Analysis", f"cost_{setup.name}", cost.figure(results, setup, costs))
    yield Item("Analysis", "training_times", times)
    if "groups.csv" in made:
        grouped = groups.frame(results)
        yield Item("", "groups", grouped)
        yield Item("Analysis", "groups", groups.figure(results, grouped))

    if "budget.csv" in made:
        scored = trials.scored(results)
        progress, effects = trials.progress(scored), trials.effects(scored)
        yield Item("Tuning", "budget", tuning.budget(results))
        yield Item("", "search_progress", progress)
        yield Item("Tuning", "search_progress", trials.progress_figure(results, progress))
        yield Item("", "parameter_effects", effects)
        yield Item("Tuning", "parameter_effects", trials.effects_figure(results, effects))
    yield Item("Tuning", "parameters", tuning.parameters(results))

    if results.setups:
        yield Item("Data", "filters", datasets.filters(results))
        yield Item("Data", "splits", datasets.splits(results))


def _exhibits(results: Results) -> Iterator[Item]:
    for name, settings in results.study.exhibits.items():
        exhibit = papers.load(name)
        shown = exhibit.show(results, settings) if hasattr(exhibit, "show") else {}
        for key, content in shown.items():
            yield Item("Exhibits", key.removesuffix(".pdf").removesuffix(".png"), content)


def generated(setups: list[Setup]) -> str:
    """The label for what shows these set-ups; empty if none has generated data."""
    labels = [setup.label for setup in setups if setup.generated]
    return f"Generated data, not observed: {names.listed(labels)}." if labels else ""


def stamp(results: Results, figure: str) -> str:
    """A figure that is named after a set-up shows that one, and any other may show all."""
    own = [s for s in results.setups if figure == s.figure or figure.endswith(f"_{s.name}")]
    is_shared = f"{figure}.csv" in generic_files(results.study)
    return generated(results.setups if is_shared or not own else own)


def labelled(results: Results, table: Table) -> Table:
    shown = set(table.data.dataset) if "dataset" in table.data else set(results.dataset_labels)
    note = generated([setup for setup in results.setups if setup.name in shown])
    return replace(table, notes=[*table.notes, note]) if note and note not in table.notes else table
