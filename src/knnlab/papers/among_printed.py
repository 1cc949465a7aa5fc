"""Exhibit: our results beside and among those that papers printed, from the study's printed.csv."""

from __future__ import annotations

from typing import TYPE_CHECKING

from knnlab.papers import table_files
from knnlab.schema import Section
from knnlab.study.description import Settings, Study

if TYPE_CHECKING:
    from knnlab.report.results import Results
    from knnlab.report.table import Table


class Options(Section):
    reproduces: dict[str, str] = {}  # our algorithm: the printed one whose parameters it has
    reproduces_on: dict[str, dict[str, str]] = {}  # by set-up, where the printed names differ
    rank_of: list[str] = []  # default: the study's `ours`
    unranked: list[str] = []  # variants that take no place among those run
    notes: list[str] = []

    def printed_names(self, setup: str) -> dict[str, str]:
        return self.reproduces | self.reproduces_on.get(setup, {})


def files(study: Study, settings: Settings) -> list[str]:
    Options.model_validate(settings)
    return table_files("standing", "among_printed", "reproduced")


def show(results: Results, settings: Settings) -> dict[str, Table]:
    from knnlab.papers import printed_tables

    options = Options.model_validate(settings)
    printed_names = {s.name: options.printed_names(s.name) for s in results.study.setups}
    ranked = options.rank_of or [results.ours]
    return {
        "standing": printed_tables.standing(results, printed_names, ranked, options.unranked),
        "among_printed": printed_tables.among_printed(results, printed_names, options.notes),
        "reproduced": printed_tables.reproduced(results, printed_names, options.notes),
    }
