"""How numbers and lists are written."""

import math
from collections.abc import Iterable


def short(value: float, digits: int = 3, sign: str = "") -> str:
    """.217, as papers print it."""
    if math.isnan(value):
        return ""
    text = f"{value:{sign}.{digits}f}".replace("-", "−")
    return text.replace("0.", ".", 1) if abs(value) < 1 else text


def spread(mean: float, std: float, digits: int = 3) -> str:
    text = short(mean, digits)
    return text if math.isnan(std) else f"{text} ± {short(std, digits)}"


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else short(p)


def listed(words: Iterable[str]) -> str:
    """a, b and c. Semicolons part words that have commas of their own.

    >>> listed(["KNN, tuned", "SVM", "pop"]), listed(["1,000 users", "2 items", "3 pairs"])
    ('KNN, tuned; SVM; and pop', '1,000 users, 2 items and 3 pairs')
    """
    *others, last = [*words] or [""]
    if others and any(", " in word for word in (*others, last)):
        return f"{'; '.join(others)}; and {last}"
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
