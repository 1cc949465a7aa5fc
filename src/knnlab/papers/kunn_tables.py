"""Exhibit: Tables 1 to 3 of the KUNN paper, and KUNN's grid on each set-up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from knnlab.papers import figure_files, table_files
from knnlab.study.description import Settings, Setup, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knnlab.report.results import Results
    from knnlab.report.table import Table


def files(study: Study, settings: Settings) -> list[str]:
    grids = [f"grid_{setup.name}" for setup in _with_kunn(study)]
    return table_files("table1", "table2", "table3") + figure_files(*grids)


def show(results: Results, settings: Settings) -> dict[str, Table | Figure]:
    from knnlab.papers import kunn_figures, paper_tables
    from knnlab.papers.family_table import family_table

    shown: dict[str, Table | Figure] = {
        "table3": paper_tables.table3(results),
        "table1": family_table(),
        "table2": paper_tables.table2(results),
    }
    trials = results.grid[results.grid.algorithm == "kunn"]
    for setup in _with_kunn(results.study):
        searched = results.selectors(setup)
        reported = [measure for measure in searched if measure.name in results.tested(setup)]
        measures = {measure.name: measure.label for measure in reported or searched}
        scores = trials[trials.dataset == setup.name]
        shown[f"grid_{setup.name}"] = kunn_figures.grid(scores, measures, setup.label)
    return shown


def _with_kunn(study: Study) -> list[Setup]:
    return [setup for setup in study.setups if not setup.not_run and "kunn" in setup.entrants]
