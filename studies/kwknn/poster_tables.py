"""The readings of the poster side by side, paired differences, and what tuning chose."""

from collections.abc import Callable

import pandas as pd

from knnlab.evaluate.significance import Paired
from knnlab.report.results import Frame, Results
from knnlab.report.standard.tuning import PLAIN_VOTE
from knnlab.report.tables.table import Cell, Row, Table

from .poster_records import METHODS, READINGS, compared, reference_labels

METHOD = ["dataset", "reading", "method"]


def sensitivity(accuracy: Frame, results: Results, k: int) -> Table:
    data = accuracy.groupby(METHOD, sort=False).accuracy.agg(["mean", "std"]).reset_index()
    best = data["mean"].round(3).groupby(data.dataset).max()

    def show(row: pd.Series) -> Cell:
        is_best = bool(round(row["mean"], 3) == best[row.dataset])
        spread = "" if pd.isna(row["std"]) else f" ± {100 * row['std']:.1f}"
        return Cell(f"{100 * row['mean']:.1f}{spread}", is_best)

    notes = [
        "Mean ± standard deviation over the holdouts. The best on a dataset is bold.",
        f"As printed: raw features, k = {k}, u = d, negative weights kept. Poster: raw features, "
        f"k = {k}, u = d / d(k+1). Standardised: the same on standardised features (for text, "
        "rows of length 1). Tuned: standardised, with k chosen by leave-one-out inside each "
        "training set.",
        "The poster reading was found by searching 132 readings for one in which the poster's "
        "claim holds. It is no proof of what the authors did.",
    ]
    header = ["reading", "method", *(setup.label for setup in results.setups)]
    rows = _by_dataset(data, results, show)
    return Table("Accuracy in % under each reading", data, header, rows, notes, stub=2)


def differences(accuracy: Frame, results: Results) -> Table:
    """Each method against every earlier one of its reading; the references against tuned KNN."""
    tests = []
    for dataset, block in accuracy.groupby("dataset", sort=False):
        runs = dict(list(block.groupby(METHOD[1:], sort=False)))
        for at, ((reading, method), rows) in enumerate(runs.items()):
            baselines = [key for key in list(runs)[:at] if key[0] == reading]
            if reading == "reference":
                baselines = [("tuned", "knn")]
            for baseline in baselines:
                test = compared(rows, runs[baseline])
                figures = test.difference, test.low, test.high, test.p
                tests.append((dataset, reading, method, test.baseline, *figures))
    data = Frame(tests, columns=[*METHOD, "baseline", *Paired._fields])

    def show(row: pd.Series) -> Cell:
        text = f"{100 * row.difference:+.1f}"
        if pd.notna(row.low):
            text += f" [{100 * row.low:+.1f}, {100 * row.high:+.1f}]"
        return Cell(text.replace("-", "−"), bool(row.low > 0 or row.high < 0))

    note = (
        "Mean paired difference, with the 95% interval of Nadeau and Bengio, which allows for "
        "the rows that holdouts share. Bold: it excludes 0. References are compared with tuned "
        "plain KNN."
    )
    header = ["reading", "method", *(setup.label for setup in results.setups)]
    rows = _by_dataset(data[data.baseline == "knn"], results, show)
    title = "Difference from plain KNN, in percentage points"
    return Table(title, data, header, rows, [note], stub=2)


def choices(accuracy: Frame, results: Results) -> Table:
    """How often each value was chosen inside the training sets."""
    tuned = accuracy[accuracy.reading == "tuned"].astype({"k": int})
    kept = tuned.filter([*METHOD, "test_rows", "plain_vote"]).columns  # older records lack the last
    long = tuned.melt(kept, ["k", "kernel", "bandwidth"], var_name="parameter")
    long = long.astype({"value": str})
    long = long[(long.method == "auto") | (long.parameter == "k")]
    keys = ["dataset", "method", "parameter"]
    data = long.groupby(keys, sort=False).value.value_counts(normalize=True, sort=False)
    data = data.rename("share").reset_index()

    def commonest(block: Frame) -> str:
        top = block.sort_values(["share", "value"], ascending=[False, True]).head(3)
        return ", ".join(f"{row.value} ({row.share:.0%})" for row in top.itertuples())

    rows = [
        [
            METHODS[method],
            parameter,
            *(commonest(block[block.dataset == setup.name]) for setup in results.setups),
        ]
        for (method, parameter), block in data.groupby(keys[1:], sort=False)
    ]
    notes = ["The three commonest choices. Among settings that tie, the smallest k is chosen."]
    if "plain_vote" in tuned:
        data = data.join(_plain_vote(long, [*keys, "value"]), on=[*keys, "value"])
        # Only this method can choose a fixed bandwidth, and under `next` no weight vanishes.
        shares = _plain_vote(tuned[tuned.method == "auto"], ["dataset"])
        cells = [f"{shares[setup.name]:.1%}" for setup in results.setups]
        rows.append([METHODS["auto"], "plain vote", *cells])
        notes.append(PLAIN_VOTE)
    header = ["method", "parameter", *(setup.label for setup in results.setups)]
    return Table("What tuning chose", data, header, rows, notes, prose=len(results.setups), stub=2)


def _plain_vote(holdouts: Frame, keys: list[str]) -> pd.Series:
    """The share of each group's test rows that the plain vote decided."""
    counts = holdouts.assign(plain_rows=holdouts.plain_vote * holdouts.test_rows).groupby(keys)
    return (counts.plain_rows.sum() / counts.test_rows.sum()).rename("plain_vote")


def _by_dataset(data: Frame, results: Results, show: Callable[[pd.Series], Cell]) -> list[Row]:
    """A row per reading and method, and a column per dataset."""
    rows: list[Row] = []
    for (reading, method), block in data.groupby(METHOD[1:], sort=False):
        labels = reference_labels(results) if reading == "reference" else METHODS
        cells = {row.dataset: show(row) for _, row in block.iterrows()}
        shown = [cells.get(setup.name, Cell("not run")) for setup in results.setups]
        rows.append([READINGS[reading], labels[method], *shown])
    return rows
