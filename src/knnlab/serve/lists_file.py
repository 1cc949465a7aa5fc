"""Lists as a file: CSV for people, Parquet or JSON lines for programs."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from knnlab.recommend.neighbours.model import POPULARITY
from knnlab.report.escape import spreadsheet
from knnlab.serve.ids import Id, text
from knnlab.serve.model_data import ModelData
from knnlab.serve.output import require_replaceable, write_rows

ItemNames = Mapping[Id, str]
Fields = dict[str, Any]
IDS = ("user", "item", "similar")
RECOMMENDATIONS, SIMILAR_ITEMS = "recommendations", "similar items"
PREDICTIONS = "predictions"
# For each kind of list, the columns that it always has, and those that it may have.
COLUMNS = {
    RECOMMENDATIONS: (["user", "rank", "item", "score", "basis"], {"name", "because"}),
    SIMILAR_ITEMS: (["item", "rank", "similar", "score"], {"name", "basis"}),
    PREDICTIONS: (["row", "predicted", "share"], {"because"}),
}
LONGEST_LINE = 10**7


def require_free(path: Path, kind: str, force: bool) -> None:
    """That lists of this kind may be written there."""

    def is_own(path: Path) -> bool:
        required, optional = COLUMNS[kind]
        return [name for name in _columns_in(path) if name not in optional] == required

    require_replaceable(path, is_own, f"knnlab's {kind}", force)


def _columns_in(path: Path) -> list[str]:
    from pyarrow import parquet

    with suppress(ValueError):  # which is also what JSON and Arrow raise
        with path.open("rb") as file:
            first = file.readline(LONGEST_LINE)
        if first.startswith(b"PAR1"):
            return parquet.read_schema(path).names
        line = first.decode("utf-8-sig").strip()
        return list(json.loads(line)) if line.startswith("{") else line.split(",")
    return []


def write(path: Path, cells: dict[str, list[Any]], names: ItemNames, data: ModelData) -> None:
    """Cells by column, in the format that the file's ending names, or else as CSV."""
    columns = list(cells)
    named = (dict(zip(columns, row, strict=True)) for row in zip(*cells.values(), strict=True))
    exact, for_people = _exact(named, columns, data), (_for_people(row, names) for row in named)
    write_rows(path, columns, exact, for_people, partial(_parquet, columns=columns, data=data))


def in_words(shares: Iterable[tuple[Id, float]], names: ItemNames, digits: int) -> list[str]:
    return [f"{names.get(item, text(item))} {share:z.{digits}%}" for item, share in shares]


def _for_people(row: Fields, names: ItemNames) -> Fields:
    cells = row | {key: text(row[key]) for key in IDS if row.get(key) is not None}
    cells["score"] = "" if math.isnan(row["score"]) else f"{row['score']:.6g}"
    cells["because"] = "; ".join(in_words(row.get("because", {}).items(), names, 1))
    return {key: spreadsheet(value) for key, value in cells.items()}


def _are_numbers(ids: Iterable[Id]) -> bool:
    return all(type(one) is int and abs(one) < 2**63 for one in ids if one is not None)


def _exact(rows: Iterable[Fields], columns: list[str], data: ModelData) -> Iterator[Fields]:
    def exact(one: Id, is_number: bool) -> Id:
        return (
            one
            if one is None or isinstance(one, str) or (is_number and type(one) is int)
            else text(one)
        )

    of_users, of_items = _are_numbers(data.users.values), _are_numbers(data.items.values)
    for row in rows:
        row |= {
            key: exact(row[key], of_users if key == "user" else of_items)
            for key in IDS
            if key in row
        }
        row["score"] = None if math.isnan(row["score"]) else row["score"]
        shares = ((None if j == POPULARITY else j, s) for j, s in row.get("because", {}).items())
        row["because"] = [{"item": exact(item, of_items), "share": share} for item, share in shares]
        yield {column: row[column] for column in columns}


def _parquet(path: Path, rows: list[Fields], columns: list[str], data: ModelData) -> None:
    """The types do not depend on the rows, so that one day's file reads like another's."""
    import pyarrow as pa
    from pyarrow import parquet

    table = {column: [row[column] for row in rows] for column in columns}
    item = pa.int64() if _are_numbers(data.items.values) else pa.string()
    types = {"item": item, "similar": item, "rank": pa.int64(), "score": pa.float64()}
    types["because"] = pa.list_(pa.struct({"item": item, "share": pa.float64()}))
    if _are_numbers([*data.users.values, *table.get("user", ())]):  # an unknown one need be none
        types["user"] = pa.int64()
    elif "user" in table:
        table["user"] = [user if user is None else text(user) for user in table["user"]]
    schema = pa.schema({column: types.get(column, pa.string()) for column in columns})
    parquet.write_table(pa.table(table, schema), path)
