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
    """a, b and c."""
    *others, last = [*words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
