"""The exhibit that takes a link's weight apart."""

import numpy as np
import pytest
from lab import ROOT

from knnlab.core import user_code


def test_the_factors_recover_a_formulas_exponents_although_the_counts_go_together():
    factors = user_code.load(f"{ROOT}/studies/weights/learnt_weights.py:factors")
    rng = np.random.default_rng(0)
    source, target = np.round(2 ** rng.uniform(4, 9, (2, 20_000)))
    common = np.ceil((source * target) ** 0.6 / 20 * rng.uniform(0.7, 1.3, len(source)))
    counts = {"common": common, "source": source, "target": target}
    lines = factors(common * source**-0.8 * target**-0.3, counts)
    for axis, exponent in zip(counts, (1, -0.8, -0.3), strict=True):
        count, _, factor = np.transpose(lines[axis])
        assert np.polyfit(np.log(count), np.log(factor), 1)[0] == pytest.approx(exponent, abs=0.02)
