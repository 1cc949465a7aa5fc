"""Exhibit: every reading of the poster, on the study's own holdouts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from knnlab.errors import InputError
from knnlab.papers import figure_files, table_files
from knnlab.schema import Section
from knnlab.study.description import Settings, Setup, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knnlab.papers.material import Material
    from knnlab.report.results import Frame, Results
    from knnlab.report.table import Table


class Options(Section):
    k: PositiveInt  # of the readings that do not tune it
    k_grid: Annotated[list[PositiveInt], Field(min_length=1)]
    bandwidths: Annotated[list[Literal["next", "range"] | PositiveFloat], Field(min_length=1)]

    @field_validator("k_grid", "bandwidths")
    @classmethod
    def _in_order(cls, values: list[str | float]) -> list[str | float]:
        """Of settings that tie the first wins, so the order in the config must not matter."""
        return sorted(set(values), key=lambda value: (not isinstance(value, str), value))


def files(study: Study, settings: Settings) -> list[str]:
    Options.model_validate(settings)
    setups = [setup for setup in study.setups if not setup.not_run]
    if any("accuracy" not in setup.measures for setup in setups):
        raise InputError(f"The exhibit `readings` needs accuracy among {study.name}'s measures.")
    if not setups:
        return []
    figures = [*map(_boxes_name, setups), *(f"k_{s.name}" for s in setups if s.kind == "text")]
    tables = table_files("sensitivity", "differences", "choices")
    return [*tables, *figure_files(*figures), "accuracy.csv", "accuracy_by_k.csv"]


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    return None if setup.not_run else []


def record(material: Material, settings: Settings, folder: Path) -> None:
    from knnlab.papers.poster_readings import readings
    from knnlab.steps.io import write_rows

    options = Options.model_validate(settings)
    rows = [
        {"dataset": material.setup.name, "reading": reading, "method": method, "holdout": number}
        | {"accuracy": accuracy, "test_rows": len(split.y_test), "overlap": split.overlap}
        | {"chosen": int(chosen), "k": setting.k, "kernel": setting.kernel}
        | {"bandwidth": setting.bandwidth}
        for number, split in material.holdouts()
        for reading, method, setting, accuracy, chosen in readings(split, **dict(options))
    ]
    write_rows(folder / "holdouts.csv", rows)


def show(results: Results, settings: Settings) -> dict[str, Table | Figure | Frame]:
    import pandas as pd

    from knnlab.papers import poster_figures, poster_records, poster_tables

    if not results.setups:
        return {}
    k = Options.model_validate(settings).k
    accuracies, curves = [], []
    shown: dict[str, Table | Figure | Frame] = {}
    for setup in results.setups:
        accuracies.append(poster_records.accuracy(results, setup))
        curves.append(poster_records.by_k(results, setup))
        shown[_boxes_name(setup)] = poster_figures.boxes(accuracies[-1], setup.label, k)
        if setup.kind == "text":
            shown[f"k_{setup.name}"] = poster_figures.k_curves(curves[-1], setup.label, k)
    accuracy = pd.concat(accuracies, ignore_index=True)
    return shown | {
        "sensitivity": poster_tables.sensitivity(accuracy, results, k),
        "differences": poster_tables.differences(accuracy, results),
        "choices": poster_tables.choices(accuracy, results),
        "accuracy": accuracy[["dataset", "reading", "method", "holdout", "accuracy"]],
        "accuracy_by_k": pd.concat(curves, ignore_index=True),
    }


def _boxes_name(setup: Setup) -> str:
    return setup.figure or f"accuracy_{setup.name}"
