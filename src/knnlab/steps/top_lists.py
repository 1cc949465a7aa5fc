import time
from pathlib import Path
from typing import Any

import numpy as np

from knnlab.data import store
from knnlab.evaluate import models
from knnlab.recommend.base import best_items
from knnlab.steps.fitting import naming
from knnlab.steps.io import read_json, write_json

WARM_UP_USERS = 50


def run(
    inputs: list[Path],
    outputs: list[Path],
    model: str,
    top_n: int,
    seed: int,
    key: dict[str, Any],
    **_: Any,
) -> None:
    R, make = store.load(inputs[0])["train"], models.load(model)
    point = models.seeded(make, read_json(inputs[1])[0]["parameters"], seed)  # HR@N's
    users, n = np.flatnonzero(np.diff(R.indptr)), min(top_n, R.shape[1])
    with naming(key):
        if hasattr(
            make, "rank_grid"
        ):  # ours load compiled code on first use, which is not training
            make(**point).fit(R[:WARM_UP_USERS, :WARM_UP_USERS])
        fitted, started = make(**point), time.process_time()
        fitted.fit(R.copy())
        seconds = time.process_time() - started
        items, _scores = best_items(fitted, R, users, n)
    listed = items[items >= 0]
    measures = {
        f"coverage@{top_n}": len(np.unique(listed)) / R.shape[1],
        f"popularity@{top_n}": float(R.sum(axis=0)[listed].mean(dtype=float) / R.shape[0]),
    }
    write_json(outputs[0], key | measures | {"fit_seconds": seconds})
