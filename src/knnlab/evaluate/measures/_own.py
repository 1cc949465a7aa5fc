"""A user's function as a measure. It gets copies, and what it returns is checked."""

from collections.abc import Callable
from functools import partial
from numbers import Real

import numpy as np
from scipy import sparse

from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.ranking import Ranking

RECORD_COLUMNS = (
    *("dataset", "algorithm", "split", "run", "user"),
    *("inner", "trial", "parameters", "failure"),
)


def own_measure(address: str, task: str) -> Measure:
    """The file is not run until the measure is."""
    file, _, name = address.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise InputError(f"Name a measure of your own as 'file.py:function', not '{address}'.")
    if name in RECORD_COLUMNS and task == "classify":  # any other's name ends in a cut-off
        raise InputError(f"{address} has the name of a column of the records. Rename the function.")
    user_code.locate(address)
    if task == "classify":
        formula = partial(_of_predictions, address)
        return Measure(name, name, formula, task, takes_cutoff=False, file=file)
    return Measure(name, name, partial(_of_lists, address), needs_lists=True, file=file)


def _of_lists(address: str, ranking: Ranking, k: int) -> np.ndarray:
    """function(top: list[int], targets: set[int]) for each test user."""
    function, split, values = user_code.load(address), ranking.split, []
    lists = dict(zip(split.listed, ranking.lists(k), strict=True))
    with user_code.running(address, f"The measure {address}"):
        for user in split.users:
            top = lists.get(user, np.empty(0, int))
            targets = set(split.dataset_items(_row(split.hits, user)).tolist())
            if split.unreachable is not None:
                targets.update(_row(split.unreachable, user).tolist())
            values.append(_call(function, split.dataset_items(top[top >= 0]).tolist(), targets))
    return np.array(values)


def _of_predictions(address: str, predictions: Predictions) -> float:
    """function(truth, predicted), both arrays of classes."""
    function = user_code.load(address)
    with user_code.running(address, f"The measure {address}"):
        return _call(function, predictions.truth.copy(), predictions.predicted.copy())


def _row(matrix: sparse.csr_array, user: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[user] : matrix.indptr[user + 1]]


def _call(function: Callable[..., object], *arguments: object) -> float:
    value = function(*arguments)
    if not isinstance(value, Real | np.bool_) or not np.isfinite(float(value)):
        raise InputError(f"It returned {value!r:.60}, and must return one finite number.")
    return float(value)
