"""Exhibit: every reading of the poster, on the study's own holdouts."""

from typing import Annotated, Literal

import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from knnlab.config.description import Setup, Study
from knnlab.core.errors import InputError
from knnlab.extend import Exhibit, figure_files, table_files
from knnlab.report.exhibits.base import Shown
from knnlab.report.material import Material
from knnlab.report.results import Results

from . import poster_records, poster_tables


class Readings(Exhibit):
    record_file = "holdouts.csv"

    k: PositiveInt  # of the readings that do not tune it
    k_grid: Annotated[list[PositiveInt], Field(min_length=1)]
    bandwidths: Annotated[list[Literal["next", "range"] | PositiveFloat], Field(min_length=1)]

    @field_validator("k_grid", "bandwidths")
    @classmethod
    def _in_order(cls, values: list[str | float]) -> list[str | float]:
        """Of settings that tie the first wins, so the order in the config must not matter."""
        return sorted(set(values), key=lambda value: (not isinstance(value, str), value))

    def files(self, study: Study) -> list[str]:
        if any("accuracy" not in setup.measures for setup in study.run):
            raise InputError("it needs accuracy among the study's measures.")
        curves = (f"k_{setup.name}" for setup in study.run if setup.kind == "text")
        tables = table_files("sensitivity", "differences", "choices")
        figures = figure_files(*map(_boxes_name, study.run), *curves)
        return [*tables, *figures, "accuracy.csv", "accuracy_by_k.csv"] if study.run else []

    def needs(self, study: Study, setup: Setup) -> list[str]:
        return []

    def record(self, material: Material) -> list[dict[str, object]]:
        from .poster_readings import readings  # scikit-learn is slow to import

        return [
            {"dataset": material.setup.name, "reading": reading, "method": method, "holdout": n}
            | {"accuracy": accuracy, "test_rows": len(split.y_test), "overlap": split.overlap}
            | {"chosen": int(chosen), "k": setting.k, "kernel": setting.kernel}
            | {"bandwidth": setting.bandwidth, "plain_vote": plain}
            for n, split in material.holdouts()
            for reading, method, setting, accuracy, plain, chosen in readings(split, **dict(self))
        ]

    def show(self, results: Results) -> Shown:
        from . import poster_figures  # only here, so that a change of style records nothing again

        accuracies, curves = [], []
        for setup in results.setups:
            accuracies.append(poster_records.accuracy(results, setup))
            curves.append(poster_records.by_k(results, setup))
            yield _boxes_name(setup), poster_figures.boxes(accuracies[-1], setup.label, self.k)
            if setup.kind == "text":
                yield f"k_{setup.name}", poster_figures.k_curves(curves[-1], setup.label, self.k)
        accuracy = pd.concat(accuracies, ignore_index=True)
        yield "sensitivity", poster_tables.sensitivity(accuracy, results, self.k)
        yield "differences", poster_tables.differences(accuracy, results)
        yield "choices", poster_tables.choices(accuracy, results)
        yield "accuracy", accuracy[["dataset", "reading", "method", "holdout", "accuracy"]]
        yield "accuracy_by_k", pd.concat(curves, ignore_index=True)


def _boxes_name(setup: Setup) -> str:
    return setup.figure or f"accuracy_{setup.name}"
