"""What an exhibit is: some tables and figures of a study's report."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from knnlab.core.section import Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knnlab.config.description import Setup, Study
    from knnlab.report.material import Material
    from knnlab.report.results import Frame, Results
    from knnlab.report.tables.table import Table

Shown: TypeAlias = Iterator[tuple[str, "Table | Figure | Frame"]]
Variation: TypeAlias = tuple[str, dict[str, Any]]  # an algorithm, and changes to its parameters
TABLE, FIGURE = ("csv", "md", "tex"), ("pdf", "png")


class Exhibit(Section):
    """Some tables and figures of a study's report. A subclass's fields are its settings."""

    # Its section of the page, and its order there. The page leaves out the section "".
    place: ClassVar[tuple[str, int]] = "Exhibits", 0
    record_file: ClassVar[str] = "rows.json"

    @abstractmethod
    def files(self, study: Study) -> list[str]:
        """The names of the files that it adds to the study's folder, known before any job runs."""

    @abstractmethod
    def show(self, results: Results) -> Shown:
        """Each name with its Table, its Figure, or a DataFrame for a CSV file alone."""

    def check(self, study: Study) -> None:
        """Refuse settings that do not fit the study, which `only` and `skip` have not narrowed."""

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        """The algorithms whose outcomes `record` reads here, or None if it records nothing."""
        return None

    def variations(self, setup: Setup) -> list[Variation]:
        """Further tests that `record` reads here, each at the chosen parameters but for some."""
        return []

    def record(self, material: Material) -> Iterable[dict[str, object]]:
        """Rows computed from the data of one set-up, for `show`. It sees no printed figure."""
        return []


def name_of(reference: str) -> str:
    """What an exhibit's records are kept under.

    >>> name_of("auc.py:AucReading")
    'auc_reading'
    """
    return re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", reference.rpartition(":")[2]).lower()


def table_files(*names: str) -> list[str]:
    """The CSV, Markdown and LaTeX files of these tables.

    Parameters
    ----------
    names
        The tables' names, without an ending.
    """
    return [f"{name}.{suffix}" for name in names for suffix in TABLE]


def figure_files(*names: str) -> list[str]:
    """The PDF and PNG files of these figures.

    Parameters
    ----------
    names
        The figures' names, without an ending.
    """
    return [f"{name}.{suffix}" for name in names for suffix in FIGURE]
