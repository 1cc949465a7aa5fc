"""What one classifier said of a split's test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Predictions:
    truth: np.ndarray
    predicted: np.ndarray
    seconds: float = 0.0  # of fitting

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
        return {"predicted": self.predicted}
