"""A user's function as a measure. It gets copies, and what it returns is checked."""

import inspect
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split

if TYPE_CHECKING:
    import pandas as pd

RECORD_COLUMNS = (
    *("dataset", "algorithm", "split", "run", "user"),
    *("inner", "trial", "parameters", "failure"),
)
FORMS = {
    "recommend": "(top, targets) or (top, targets, context)",
    "classify": "(truth, predicted)",
}


class MeasureContext(NamedTuple):
    """The training side of a split. Items are known by their positions in the dataset."""

    history: list[int]  # the items that the user is scored from
    counts: np.ndarray  # each item's training preferences
    items: "pd.DataFrame | None" = None
    features: sparse.csr_array | None = None
    vectors: np.ndarray | None = None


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


def takes_context(address: str, task: str) -> bool:
    """Whether the function is to get a third argument. One that cannot be called is refused."""
    if not callable(function := user_code.load(address)):
        raise InputError(f"{address} is no function, and so cannot be a measure.")
    signature = inspect.signature(function)
    # A third parameter of another name, if it has a default, is a setting of the function's own.
    is_asked = list(signature.parameters)[2:3] == ["context"] or not _takes(signature, 2)
    has_context = task == "recommend" and is_asked
    if not _takes(signature, 3 if has_context else 2):
        raise InputError(f"The measure {address} takes {signature}, and must take {FORMS[task]}.")
    return has_context


def _takes(signature: inspect.Signature, arguments: int) -> bool:
    try:
        signature.bind(*range(arguments))
    except TypeError:
        return False
    return True


def _of_lists(address: str, ranking: Ranking, k: int) -> np.ndarray:
    """function(top: list[int], targets: set[int]) for each test user, perhaps with a context."""
    function, split, values = user_code.load(address), ranking.split, []
    context = _context(split) if takes_context(address, "recommend") else None
    with user_code.running(address, f"The measure {address}"):
        for user, top in zip(split.users, ranking.test_lists(k), strict=True):
            targets = set(split.dataset_items(_row(split.hits, user)).tolist())
            if split.unreachable is not None:
                targets.update(_row(split.unreachable, user).tolist())
            arguments = [split.dataset_items(top[top >= 0]).tolist(), targets]
            if context:
                history = sorted(split.dataset_items(_row(split.known, user)).tolist())
                arguments.append(context._replace(history=history))
            values.append(_call(function, *arguments))
    return np.array(values)


def _context(split: Split) -> MeasureContext:
    """What all users share. It also covers the items that the split's matrices leave out."""
    n_items = split.shape[1] if split.unreachable is None else split.unreachable.shape[1]
    counts = np.bincount(split.dataset_items(split.train.indices), minlength=n_items)
    if not (table := split.item_table):
        return MeasureContext([], counts)
    vectors = None if table.vectors is None else table.vectors.copy()
    return MeasureContext([], counts, table.frame.copy(), table.features.copy(), vectors)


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
