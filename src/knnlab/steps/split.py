from pathlib import Path

import numpy as np
from scipy import sparse

from knnlab.data import store
from knnlab.errors import InputError
from knnlab.evaluate import splits
from knnlab.evaluate.seeds import derived
from knnlab.steps.io import write_json


def run(
    inputs: list[Path],
    outputs: list[Path],
    setup: str,
    random_selected: bool,
    inner_splits: int,
    seed: int,
) -> None:
    data = store.load(inputs[0])
    likes, dislikes = data["likes"], data["dislikes"] if random_selected else None
    try:
        if random_selected:
            outer = splits.random_selected(likes, data["test_likes"], data["test_dislikes"])
        else:
            outer = splits.without(likes, splits.hold_out(likes, seed))
        R = outer.train
        inner = {f"inner{n}": splits.hold_out(R, derived(seed, n)) for n in range(inner_splits)}
        splits.without(R, inner["inner0"], dislikes)  # fail here, and not in every search
    except InputError as error:
        raise InputError(f"{setup}: {error}") from error
    store.save(outputs[0], train=R, dislikes=dislikes, **inner)
    store.save(outputs[1], hits=outer.hits, dislikes=outer.dislikes)
    counts = {
        "dataset": setup,
        "users": R.shape[0],
        "test_users": len(outer.users),
        "items": R.shape[1],
    }
    for name, matrix in ("preferences", R), ("hits", outer.hits), ("dislikes", outer.dislikes):
        counts |= {} if matrix is None else _per_user(name, matrix)
    write_json(outputs[2], counts)


def _per_user(name: str, matrix: sparse.csr_array) -> dict[str, float]:
    """Over the users who have any."""
    counts = np.diff(matrix.indptr)
    counts = counts[counts > 0]
    return {f"{name}_mean": counts.mean(), f"{name}_std": counts.std(ddof=min(1, len(counts) - 1))}
