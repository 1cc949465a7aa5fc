"""What a protocol, search, judge or exhibit of your own needs. Every name here is a promise."""

from knnlab.evaluate.protocols._events import EventProtocol
from knnlab.evaluate.protocols.base import RowsProtocol
from knnlab.evaluate.search.base import Sampling
from knnlab.evaluate.spaces import point_at
from knnlab.report.exhibits.base import Exhibit, figure_files, table_files
from knnlab.report.tables.table import Table
from knnlab.report.verdicts import FAILS, HOLDS, NOISE, Verdict

__all__ = [
    "FAILS",
    "HOLDS",
    "NOISE",
    "EventProtocol",
    "Exhibit",
    "RowsProtocol",
    "Sampling",
    "Table",
    "Verdict",
    "figure_files",
    "point_at",
    "table_files",
]
