"""Repeated unstratified holdouts, as in the poster."""

import numpy as np

from knnlab.evaluate.holdouts import drawn_for_test
from knnlab.evaluate.protocols.base import Repeats, RowsProtocol, Share, counted, percent


class RepeatedHoldout(RowsProtocol):
    repeats: Repeats = 80
    test_share: Share = 0.2

    def test_rows(self, y: np.ndarray, number: int, seed: int) -> np.ndarray:
        return drawn_for_test(len(y), number, self.test_share, seed)

    def describe(self) -> str:
        return (
            f"A random {percent(self.test_share)} of the rows are held out for testing, without "
            f"stratifying ({counted(self.repeats, 'holdout')})."
        )
