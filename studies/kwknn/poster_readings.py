"""The readings of the poster on one holdout. One search serves every kernel, bandwidth and k."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from knnlab import KernelKNNClassifier
from knnlab.classify import kernels
from knnlab.classify.grid import SharedSearch
from knnlab.evaluate.classifiers import with_features
from knnlab.evaluate.holdouts import Holdout

KERNEL_OF = {
    "knn": "uniform",
    "gaussian": "gaussian",
    "exponential": "exponential",
    "epanechnikov": "epanechnikov",
    "tricube": "tricube",
}


class Setting(NamedTuple):
    k: int
    kernel: str
    bandwidth: kernels.Bandwidth = "next"
    truncate: bool = True


class Accuracy(NamedTuple):
    reading: str
    method: str
    setting: Setting
    accuracy: float
    plain_vote: float  # the share of test rows whose weights all vanished
    chosen: bool = True


def readings(
    data: Holdout, k: int, k_grid: Sequence[int], bandwidths: Sequence[kernels.Bandwidth]
) -> Iterator[Accuracy]:
    """Every reading's accuracy, and accuracy at each k of the grid as `curve_<features>`.

    Among settings that tie inside the training set the first wins, which has the smallest k.
    """
    codes = np.unique(np.append(data.y_train, data.y_test), return_inverse=True)[1]
    y_train, y_test = np.split(codes, [len(data.y_train)])  # numbers compare faster than text
    data = data._replace(y_train=y_train, y_test=y_test)
    for name in ("raw", "standardised"):
        seen = with_features(data, name == "standardised")
        widest = KernelKNNClassifier(max(k, *k_grid)).fit(seen.X_train, seen.y_train)
        test = partial(_tested, SharedSearch(widest, seen.X_test), y_test)
        inner = cache(partial(_accuracy, SharedSearch(widest), seen.y_train))  # by leave-one-out
        fixed = [("reference", "1nn", Setting(1, "uniform"))] if name == "raw" else []
        for method, kernel in KERNEL_OF.items():
            curve = [Setting(size, kernel) for size in k_grid]
            best = max(curve, key=inner)
            for point in curve:
                yield Accuracy(f"curve_{name}", method, point, *test(point), point == best)
            if name == "raw":
                fixed += [("as_printed", method, Setting(k, kernel, 1, truncate=False))]
                fixed += [("poster", method, Setting(k, kernel))]
            else:
                fixed += [("standardised", method, Setting(k, kernel)), ("tuned", method, best)]
        if name == "standardised":
            grid = [Setting(*point) for point in product(k_grid, kernels.KERNELS, bandwidths)]
            fixed += [("tuned", "auto", max(grid, key=inner))]
        for reading, method, setting in fixed:
            yield Accuracy(reading, method, setting, *test(setting))


def _tested(search: SharedSearch, truth: np.ndarray, setting: Setting) -> tuple[float, float]:
    predicted, is_plain = search.decide(*setting)
    return np.count_nonzero(predicted == truth) / len(truth), float(is_plain.mean())


def _accuracy(search: SharedSearch, truth: np.ndarray, setting: Setting) -> float:
    return np.count_nonzero(search.predict(*setting) == truth) / len(truth)
