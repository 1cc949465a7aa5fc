"""What the filters and the splits left of the data."""

import pandas as pd

from knnlab.config.description import Setup, Study
from knnlab.evaluate import protocols
from knnlab.report.exhibits.base import Exhibit, Shown, table_files
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Row, Table

SPLIT_COUNTS = {
    "users": "users",
    "test_users": "test users",
    "items": "items",
    "cold_users": "cold users",
    "cold_items": "cold items",
    "overlap": "pairs in both files",
    "new_items": "hidden items",
    "cold_targets": "cold targets dropped",
    "repeats": "repeats dropped",
    "tied": "targets tied in time (%)",
    "train_rows": "training rows",
    "test_rows": "test rows",
    "duplicates": "of them duplicates",
}


class Sizes(Exhibit):
    place = "Data", 1

    def files(self, study: Study) -> list[str]:
        return table_files("filters", "splits") if study.run else []

    def show(self, results: Results) -> Shown:
        yield "filters", filters(results)
        yield "splits", splits(results)


def _whole(value: float) -> str:
    return "" if pd.isna(value) else f"{value:,.1f}".removesuffix(".0")


def filters(results: Results) -> Table:
    steps = [
        {"dataset": setup.name} | step
        for setup in results.setups
        for step in results.about[setup.name]["filters"]
    ]
    data = Frame(steps or {"dataset": [], "step": []}).convert_dtypes()
    rows: list[Row] = [
        [results.dataset_labels[dataset], step, *map(_whole, counts)]
        for dataset, step, *counts in data.itertuples(index=False)
    ]
    accounts = {
        about["dataset"]: f"{results.dataset_labels[name]}: {'; '.join(about['account'])}."
        for name, about in results.about.items()
        if about["account"]
    }
    title = "The data, before and after each filter"
    return Table(title, data, list(data.columns), rows, list(accounts.values()))


def splits(results: Results) -> Table:
    data = results.counts.convert_dtypes()
    data = data[["dataset", "split", *data.columns.drop(["dataset", "split"])]]
    shown = [name for name in SPLIT_COUNTS if name in data]
    rows: list[Row] = [
        [
            results.dataset_labels[name],
            str(len(block)),
            *(_whole(block[c].mean() * (100 if c == "tied" else 1)) for c in shown),
        ]
        for name, block in data.groupby("dataset", sort=False)
    ]
    note = "Means over the splits."
    if "cold_users" in shown:
        note += " A cold user or item has test data but no training data."
    header = ["dataset", "splits", *(SPLIT_COUNTS[name] for name in shown)]
    return Table("The splits", data, header, rows, [note])


def duplicates(results: Results, setup: Setup) -> str:
    """How many test rows equal a training row, if any does."""
    counts = results.counts[results.counts.dataset == setup.name]
    if "duplicates" not in counts or not counts.duplicates.any():
        return ""
    mean = counts.duplicates.mean()
    how_many = _whole(mean) if len(counts) == 1 else f"on average {mean:,.2f}"
    test_rows = _whole(counts.test_rows.mean())
    return f"a training row is duplicated by {how_many} of {test_rows} test rows"


def warnings(results: Results) -> list[str]:
    """Those of the datasets, of the protocols and of the models."""
    where = results.dataset_labels
    lines = [
        f"{where[name]}: {w}" for name, about in results.about.items() for w in about["warnings"]
    ]
    for setup in results.setups:
        lines += [f"{where[setup.name]}: {w}" for w in protocols.build(setup.protocol).warnings()]
        # Under `together`, only rows that are equal by chance are on both sides.
        if setup.protocol.get("duplicates") != "together" and (text := duplicates(results, setup)):
            line = f"{where[setup.name]}: {text}, which can flatter a classifier."
            if "duplicates" in setup.protocol:  # a given split cannot be changed
                line += " Set the protocol's `duplicates` to together, to keep copies on one side."
            lines.append(line)
    return lines + [
        f"{results.labels[name]} on {where[setup]}: {line}"
        for (setup, name), model in results.models.items()
        for line in model.warnings
    ]


def sources(results: Results) -> list[dict[str, str]]:
    """Where each dataset came from, for the provenance."""
    keys = "dataset", "address", "terms", "fingerprint"
    found = {
        about["dataset"]: {key: about[key] for key in keys} for about in results.about.values()
    }
    return list(found.values())
