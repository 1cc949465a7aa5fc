"""Paired tests between recommenders, and the parameters that the search chose."""

import json
from collections import Counter
from itertools import combinations
from typing import Any

from knnlab.evaluate.significance import Paired, holm, paired
from knnlab.report import names
from knnlab.report.records import Frame, Labels
from knnlab.report.table import Cell, Row, Table

LEVEL = 0.05


def significance(users: Frame, labels: Labels) -> Table:
    """Every pair of algorithms. A user's splits are averaged first: one user, one observation."""
    first, *others = labels.algorithms
    tests = []
    rows: list[Row] = []
    for (dataset, measure), block in users.groupby(["dataset", "measure"], sort=False):
        means = block.groupby(["user", "algorithm"]).value.mean().unstack()
        pairs = list(combinations(labels.algorithms, 2))
        results = [paired((means[a] - means[b]).to_numpy()) for a, b in pairs]
        adjusted = holm(Frame(results, columns=Paired._fields).p.to_numpy(float))
        shown = []
        for (a, b), result, p in zip(pairs, results, adjusted, strict=True):
            tests.append((dataset, measure, a, b, len(means), *result, p))
            if a == first:
                text = f"{names.short(result.difference, 4, '+')} ({names.p_value(p)})"
                shown.append(Cell(text, bool(p < LEVEL)))
        rows.append([labels.datasets[dataset], names.measure(measure), *shown])
    columns = ["dataset", "measure", "algorithm", "baseline", "users", *Paired._fields, "p_holm"]
    header = ["dataset", "measure", *(labels.algorithms[name] for name in others)]
    note = (
        "Mean difference, and p of a paired t-test over users with Holm's correction for all "
        f"pairs of algorithms on that dataset and measure. Bold: p below {LEVEL}. The CSV file "
        "has every pair."
    )
    title = f"{labels.algorithms[first]} minus each other algorithm"
    return Table(title, Frame(tests, columns=columns), header, rows, [note])


def parameters(chosen: Frame, labels: Labels) -> Table:
    data = chosen.assign(parameters=chosen.parameters.map(_describe))
    data = data[["dataset", "algorithm", "measure", "split", "parameters", "edges"]]
    rows = [
        [
            labels.datasets[dataset],
            labels.algorithms[algorithm],
            names.measure(measure),
            _tally(block.parameters),
            _tally(block.edges),
        ]
        for (dataset, algorithm, measure), block in data.groupby(list(data.columns[:3]), sort=False)
        if any(block.parameters)
    ]
    header = [
        "dataset",
        "algorithm",
        "measure",
        "chosen (× splits)",
        "warning: on an edge of the grid",
    ]
    note = "A warning means that a wider grid might find a better value."
    return Table("Chosen parameters", data, header, rows, [note], keys=2, prose=2)


def _describe(point: dict[str, Any]) -> str:
    return ", ".join(f"{name}={json.dumps(value)}" for name, value in point.items()).replace(
        '"', ""
    )


def _tally(texts: Any) -> str:
    counts = Counter(filter(None, texts)).most_common()
    return "; ".join(text + f" (×{count})" * (len(texts) > 1) for text, count in counts)
