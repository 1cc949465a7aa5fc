from pathlib import Path
from typing import Any

import numpy as np

from knnlab.evaluate import grids, models, selection
from knnlab.steps.fitting import naming, outer_split
from knnlab.steps.io import read_rows, write_json, write_rows


def run(
    inputs: list[Path],
    outputs: list[Path],
    model: str,
    grid: grids.Grid,
    top_n: int,
    seed: int,
    key: dict[str, Any],
) -> None:
    make, points, searched = models.load(model), grids.points(grid), read_rows(inputs[2])
    measures = [name for name in searched[0] if name not in (*key, "inner", "parameters")]
    best = {
        name: selection.best(np.reshape([float(row[name]) for row in searched], (-1, len(points))))
        for name in measures
    }
    split, needed = outer_split(*inputs[:2]), sorted(set(best.values()))
    with naming(key):
        refits = [models.seeded(make, points[index], seed) for index in needed]
        values = selection.evaluate(make, refits, split, top_n)
    # Users appear by position, and items not at all, so that no data can be rebuilt from this.
    columns = {name: values[name][needed.index(best[name])].round(10).tolist() for name in measures}
    columns = {"user": split.users.tolist(), **columns}
    rows = (
        key | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    )
    write_rows(outputs[0], rows)
    chosen = []
    for name, index in best.items():
        edges = ", ".join(selection.edges(make, points, points[index], split.train.shape))
        chosen.append(key | {"measure": name, "parameters": points[index], "edges": edges})
    if on_edge := [f"{row['measure']}: {row['edges']}" for row in chosen if row["edges"]]:
        print(
            f"Warning: {key['algorithm']} on {key['dataset']} is on an edge of its grid:",
            "; ".join(on_edge),
        )
    write_json(outputs[1], chosen)
