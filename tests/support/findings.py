"""A page of findings, and the committed results that its figures must agree with."""

import math
import re
from functools import cache

import pandas as pd
from lab import ROOT

NUMBER = r"[+−]?\d*\.?\d+"
FIGURE = re.compile(r"\d*\.\d+|\d+%")  # a bare whole number is mostly a count or a setting
NOT_FIGURES = [
    r"```.*?```|`[^`]*`|(?<=\])\([^)]*\)",  # code and the targets of links
    r"(?:Section|Python|arXiv) [\d.]+(?: to [\d.]+)?|p (?:<|below) \.\d+|95% interval",
]


@cache
def _read(study, table):
    return pd.read_csv(ROOT / f"results/reference/{study}/{table}.csv")


def rows(study, table, **cells):
    """Those of a table of the reference that have these cells, or one of a list."""
    found = _read(study, table)
    for column, wanted in cells.items():
        found = found[found[column].isin(wanted if isinstance(wanted, list) else [wanted])]
    return found


def cell(study, table, column, **cells):
    """NaN if there is no such row."""
    values = rows(study, table, **cells)[column].unique()
    assert len(values) <= 1, f"{study}/{table}.csv has several rows with {cells}"
    return values[0] if len(values) else math.nan


def up(value, digits):
    """For a bound, as in "within .002"."""
    return math.ceil(abs(value) * 10**digits) / 10**digits


class Page:
    """Each check strikes out the figures that it has compared, and none may be left at the end."""

    def __init__(self, path):
        self._text = re.sub("|".join(NOT_FIGURES), "", (ROOT / path).read_text(), flags=re.S)
        self._faults = []

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        left = [line for line in self._text.splitlines() if FIGURE.search(line)]
        faults = self._faults + [f"not compared: {line}" for line in left]
        assert error or not faults, "\n".join(faults)

    def says(self, words, *values):
        """Each # in the words stands for a figure, which is its value to the digits shown."""
        if found := self._strike(words):
            for shown, value in zip(found.groups(), values, strict=True):
                self._compare(shown, value, words)

    def quotes(self, *phrases):
        """These have figures that are no results of ours, or that the reference does not hold."""
        for words in phrases:
            self._strike(words)

    def table(self, corner, value, down, across):
        """Its cells are `value(row, column)`, and a key of None passes over a row or column."""
        [table] = re.findall(rf"^\| ?{re.escape(corner)} \|.*\n(?:\|.*\n)+", self._text, re.M)
        self._text = self._text.replace(table, "")
        for row, line in zip(down, table.splitlines()[2:], strict=True):
            for column, text in zip(across, line.split("|")[2:-1], strict=True):
                if row is not None and column is not None:
                    self._compare_cell(text, value(row, column), f"{row}, {column}")

    def _compare_cell(self, text, values, where):
        shown = re.findall(f"{NUMBER}%?", text)
        values = [v for v in (values if isinstance(values, tuple) else [values]) if pd.notna(v)]
        if len(shown) != len(values):
            self._faults.append(f"{where}: the page has '{text}', and the reference {values}")
        for figure, value in zip(shown, values, strict=False):
            self._compare(figure, value, where)

    def _strike(self, words):
        pattern = re.escape(words).replace(r"\ ", r"\s+").replace(r"\#", f"({NUMBER}%?)")
        if found := re.search(pattern, self._text):
            self._text = self._text.replace(found[0], re.sub(r"\d", "_", found[0]), 1)
        else:
            self._faults.append(f"the page lacks '{words}'")
        return found

    def _compare(self, shown, value, where):
        number = shown.removesuffix("%").replace("−", "-")
        value = 100 * value if shown.endswith("%") else value
        half_a_digit = 0.50001 * 10 ** -len(number.partition(".")[2])
        if not abs(float(number) - value) <= half_a_digit:
            self._faults.append(f"{where}: the page has {shown}, and the reference {value:.5g}")
