from pathlib import Path
from typing import Any

from knnlab.data import store
from knnlab.evaluate.holdouts import holdout
from knnlab.evaluate.readings import readings
from knnlab.steps.io import write_rows


def run(
    inputs: list[Path],
    outputs: list[Path],
    dataset: str,
    numbers: list[int],
    test_share: float,
    seed: int,
    **grid: Any,
) -> None:
    data, rows = store.load(inputs[0]), []
    for number in numbers:
        split = holdout(data["X"], data["y"], number, test_share, seed)
        rows += [
            {"dataset": dataset, "reading": reading, "method": method, "holdout": number}
            | {"accuracy": accuracy, "overlap": split.overlap, "chosen": int(chosen)}
            | {"k": setting.k, "kernel": setting.kernel, "bandwidth": setting.bandwidth}
            for reading, method, setting, accuracy, chosen in readings(split, **grid)
        ]
    write_rows(outputs[0], rows)
