import json
from pathlib import Path
from typing import Any

from knnlab.data import store
from knnlab.evaluate import grids, models, selection, splits
from knnlab.steps.fitting import naming
from knnlab.steps.io import write_rows


def run(
    inputs: list[Path],
    outputs: list[Path],
    model: str,
    grid: grids.Grid,
    top_n: int,
    seed: int,
    key: dict[str, Any],
) -> None:
    data, make, points = store.load(inputs[0]), models.load(model), grids.points(grid)
    held_out = [matrix for name, matrix in data.items() if name.startswith("inner")]
    inner = (splits.without(data["train"], hits, data.get("dislikes")) for hits in held_out)
    with naming(key):
        scores = selection.search(
            make, [models.seeded(make, p, seed) for p in points], inner, top_n
        )
    rows = (
        key
        | {"inner": n + 1, "parameters": json.dumps(point)}
        | {measure: values[n, index] for measure, values in scores.items()}
        for n in range(len(held_out))
        for index, point in enumerate(points)
    )
    write_rows(outputs[0], rows)
