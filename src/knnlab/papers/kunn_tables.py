"""Exhibit: Tables 1 to 3 of the KUNN paper, and KUNN's grid on each set-up."""

from knnlab.papers import figure_files, table_files
from knnlab.study.description import Settings, Setup, Study


def files(study: Study, settings: Settings) -> list[str]:
    grids = [f"grid_{setup.name}" for setup in _with_kunn(study)]
    return table_files("table1", "table2", "table3") + figure_files(*grids)


def _with_kunn(study: Study) -> list[Setup]:
    return [setup for setup in study.setups if not setup.not_run and "kunn" in setup.entrants]


def show(results, settings):
    raise NotImplementedError
