"""What the exhibit `readings` recorded, as frames."""

import pandas as pd

from knnlab.config.description import Setup
from knnlab.core.errors import InputError
from knnlab.evaluate.significance import paired
from knnlab.report.results import Comparison, Frame, Results

POSTER_METHODS = {
    "knn": "plain KNN",
    "gaussian": "Gaussian",
    "exponential": "exponential",
    "epanechnikov": "Epanechnikov",
    "tricube": "tricube",
}
METHODS = POSTER_METHODS | {"auto": "kernel and bandwidth tuned"}
READINGS = {
    "as_printed": "as printed",
    "poster": "poster",
    "standardised": "standardised",
    "tuned": "tuned",
    "reference": "reference",
}
ONE_NN = "1nn"


def recorded(results: Results, setup: Setup) -> Frame:
    if (rows := results.recorded("readings", [], setup)).empty:
        raise InputError("The poster's claims need its readings among the study's exhibits.")
    return rows


def compared(first: Frame, second: Frame) -> Comparison:
    """Nadeau and Bengio's test between the rows of two methods on one set-up's holdouts."""
    a, b = (rows.sort_values("holdout") for rows in (first, second))
    test = paired(a.accuracy.to_numpy() - b.accuracy.to_numpy(), a.overlap.mean())
    return Comparison(
        a.dataset.iloc[0], "accuracy", a.method.iloc[0], b.method.iloc[0], len(a), *test
    )


def reference_labels(results: Results) -> dict[str, str]:
    """The methods of the reading `reference`. They are apart from METHODS, whatever their names."""
    others = {_method(name): results.labels[name] for name in _references(results)}
    return {ONE_NN: "1-NN, raw features"} | others


def accuracy(results: Results, setup: Setup) -> Frame:
    """One row per reading, method and holdout. The study's own classifiers are references."""
    rows = recorded(results, setup)
    parts = [
        rows[(rows.reading == reading) & (rows.method == method)]
        for reading in READINGS
        for method in [*METHODS, ONE_NN]
    ]
    holdouts = rows[["dataset", "holdout", "test_rows", "overlap"]].drop_duplicates()
    for name in _references(results):
        if name in results.ran(setup):
            own = results.per_run.query("algorithm == @name and measure == 'accuracy'")
            own = holdouts.merge(own.rename(columns={"split": "holdout", "value": "accuracy"}))
            # Records are rounded. Without this, equal accuracies would differ in the last digits.
            exact = (own.accuracy * own.test_rows).round() / own.test_rows
            part = own[holdouts.columns].assign(reading="reference", method=_method(name))
            parts.append(part.assign(accuracy=exact))
    return pd.concat(parts, ignore_index=True)


def by_k(results: Results, setup: Setup) -> Frame:
    """Mean test accuracy at each k, and the share of holdouts in which tuning chose that k."""
    rows = recorded(results, setup)
    curves = rows[rows.reading.str.startswith("curve_")]
    curves = curves.assign(features=curves.reading.str.removeprefix("curve_"))
    grouped = curves.groupby(["dataset", "features", "method", "k"], sort=False)
    return grouped[["accuracy", "chosen"]].mean().reset_index()


def _references(results: Results) -> list[str]:
    """The study's algorithms, but for those that the `poster` reading already has."""
    return sorted(results.labels.keys() - {f"poster_{method}" for method in POSTER_METHODS})


def _method(algorithm: str) -> str:
    return f"{algorithm} (own)" if algorithm == ONE_NN else algorithm
