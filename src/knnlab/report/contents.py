"""Everything that a study's report has: its files, and its tables and figures in page order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from knnlab.config.description import Study
from knnlab.config.schema import naming
from knnlab.core import kinds, user_code
from knnlab.core.errors import InputError
from knnlab.report import exhibits, standard
from knnlab.report.exhibits.base import FIGURE, TABLE, Exhibit, name_of, table_files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knnlab.report.results import Frame, Results
    from knnlab.report.tables.table import Table

SECTIONS = ("", "Results", "Exhibits", "Analysis", "Tuning", "Data")
OVERVIEW = (*table_files("claims"), "report.html", "provenance.json")
FILE_NAME = re.compile(rf"\w[\w-]*\.({'|'.join(TABLE + FIGURE)})")


class Item(NamedTuple):
    section: str
    name: str
    content: Table | Figure | Frame
    files: list[str]


def files(study: Study) -> list[str]:
    """Every file name in results/<study>/."""
    names = ["report.html", "methods.md", "methods.tex", *table_files("claims")]
    for reference, exhibit in _exhibits(study):
        with user_code.running(reference):
            for name in exhibit.files(study):
                if not FILE_NAME.fullmatch(name):
                    raise InputError(f"{name!r} is no plain name of a table or figure file.")
                if name.lower() in map(str.lower, names):
                    raise InputError(f"the report has {name} already. Choose another name.")
                names.append(name)
    return names


def items(results: Results) -> Iterator[Item]:
    for reference, exhibit in _exhibits(results.study):
        with user_code.running(reference):
            due = list(exhibit.files(results.study))
            shown = list(exhibit.show(results)) if due else []
            found = [_item(exhibit.place[0], *pair, due) for pair in shown]
            if due:
                raise InputError(f"it shows nothing for {', '.join(due)}.")
        yield from found


def _item(section: str, name: str, content: Any, due: list[str]) -> Item:
    """It takes its files out of those that are `due`."""
    from matplotlib.figure import Figure

    from knnlab.report.results import Frame
    from knnlab.report.tables.table import Table

    formats = {Table: TABLE, Figure: FIGURE, Frame: ("csv",)}
    suffixes = next((formats[kind] for kind in formats if isinstance(content, kind)), ())
    if not (own := [file for suffix in suffixes if (file := f"{name}.{suffix}") in due]):
        raise InputError(
            f"it gives a {type(content).__name__} for '{name}', which fits none of its files "
            f"({', '.join(due)}). A figure must be a matplotlib Figure, and a table a Table."
        )
    due[:] = [file for file in due if file not in own]
    return Item(section, name, content, own)


def _exhibits(study: Study) -> list[tuple[str, Exhibit]]:
    """Each with the reference to its code, which is empty for the standard ones."""
    modules = (kinds.module_of(standard.__name__, n, "") for n in kinds.names(standard.__name__))
    found = [("", made()) for module in modules for made in kinds.classes_in(module, Exhibit)]
    if len(set(map(name_of, study.exhibits))) < len(study.exhibits):
        raise InputError("two exhibits have the same name. Rename one's class or function.")
    for reference, settings in study.exhibits.items():
        with naming(f"exhibits.{name_of(reference)}"):
            found.append((reference, exhibits.build(reference, settings)))
    return sorted(found, key=lambda pair: (SECTIONS.index(pair[1].place[0]), pair[1].place[1]))
