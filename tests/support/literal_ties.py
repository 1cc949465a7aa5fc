"""The classifiers' order of neighbours, as the docs print it."""

import math


def nearest(rows, x):
    golden = (math.sqrt(5) - 1) / 2
    return sorted(range(len(rows)), key=lambda i: (sum((rows[i] - x) ** 2), i * golden % 1))
