"""What one classifier said of a split's test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Predictions:
    truth: np.ndarray
    predicted: np.ndarray
    seconds: float = 0.0  # of fitting
    classes: np.ndarray | None = None  # that the classifier knows, if a measure reads `beliefs`
    beliefs: np.ndarray | None = None  # rows × those: probabilities, or else decision values
    is_plain: np.ndarray | None = None  # for each row, whether a kernel's weights all vanished

    def belief_in(self, label: object) -> np.ndarray:
        """For each row. It is 0 for a class that training lacked."""
        assert self.beliefs is not None
        return self.beliefs[:, self.classes == label].sum(axis=1)

    def without(self, row: int) -> "Predictions":
        return Predictions(np.delete(self.truth, row), np.delete(self.predicted, row))

    @cached_property
    def by_class(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each class in either: the rows predicted rightly, its rows, and those predicted."""
        classes, codes = np.unique(np.append(self.truth, self.predicted), return_inverse=True)
        true, predicted = codes.reshape(2, -1)
        right, n = true[true == predicted], len(classes)
        return (
            np.bincount(right, None, n),
            np.bincount(true, None, n),
            np.bincount(predicted, None, n),
        )

    def arrays(self) -> dict[str, np.ndarray]:
        kept = {"predicted": self.predicted, "classes": self.classes, "beliefs": self.beliefs}
        kept["is_plain"] = self.is_plain
        return {name: array for name, array in kept.items() if array is not None}
