"""Exhibit: should I weight my neighbours, and with what?

It reads algorithms named <reading>_<kernel>, and compares each with its reading's <reading>_knn.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from knnlab.papers import table_files
from knnlab.schema import Section
from knnlab.study.description import Settings, Study

if TYPE_CHECKING:
    from knnlab.report.results import Results
    from knnlab.report.table import Table


class Options(Section):
    answer_from: str | None = None  # the group of set-ups that the answer rests on; None: all


def files(study: Study, settings: Settings) -> list[str]:
    Options.model_validate(settings)
    return table_files("weighting")


def show(results: Results, settings: Settings) -> dict[str, Table]:
    from knnlab.papers.weighting_table import table

    return {"weighting": table(results, Options.model_validate(settings).answer_from)}
