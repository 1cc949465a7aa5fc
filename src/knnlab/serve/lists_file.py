"""Lists as a file: CSV for people, Parquet or JSON lines for programs."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from knnlab.core.files import replacing
from knnlab.report.escape import spreadsheet
from knnlab.serve.ids import Id, Ids, text
from knnlab.serve.model_data import ModelData
from knnlab.serve.output import require_writable

ItemNames = Mapping[Id, str]
Fields = dict[str, Any]
IDS = ("user", "item", "similar")


def write(path: Path, cells: dict[str, list[Any]], names: ItemNames, data: ModelData) -> None:
    """Cells by column, in the format that the file's ending names, or else as CSV."""
    require_writable(path)
    columns = list(cells)
    named = (dict(zip(columns, row, strict=True)) for row in zip(*cells.values(), strict=True))
    with replacing(path) as [partial]:
        if (ending := path.suffix.lower()) == ".parquet":
            _parquet(partial, list(_exact(named, columns, data)), columns)
            return
        with partial.open("w", newline="", encoding="utf-8") as file:
            if ending in (".jsonl", ".ndjson"):
                exact = _exact(named, columns, data)
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in exact)
                return
            writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(_for_people(row, names) for row in named)


def in_words(shares: Iterable[tuple[Id, float]], names: ItemNames, digits: int) -> list[str]:
    return [f"{names.get(item, text(item))} {share:z.{digits}%}" for item, share in shares]


def _for_people(row: Fields, names: ItemNames) -> Fields:
    cells = row | {key: text(row[key]) for key in IDS if row.get(key) is not None}
    cells["score"] = "" if row.get("basis") == "popular" else f"{row['score']:.6g}"
    cells["because"] = "; ".join(in_words(row.get("because", {}).items(), names, 1))
    return {key: spreadsheet(value) for key, value in cells.items()}


def _exact(rows: Iterable[Fields], columns: list[str], data: ModelData) -> Iterator[Fields]:
    def are_numbers(ids: Ids) -> bool:
        return all(type(one) is int and abs(one) < 2**63 for one in ids.values if one is not None)

    def exact(one: Id, is_number: bool) -> Id:
        return (
            one
            if one is None or isinstance(one, str) or (is_number and type(one) is int)
            else text(one)
        )

    of_users, of_items = are_numbers(data.users), are_numbers(data.items)
    for row in rows:
        row |= {
            key: exact(row[key], of_users if key == "user" else of_items)
            for key in IDS
            if key in row
        }
        row["score"] = None if row.get("basis") == "popular" else row["score"]
        shares = row.get("because", {}).items()
        row["because"] = [{"item": exact(item, of_items), "share": share} for item, share in shares]
        yield {column: row[column] for column in columns}


def _parquet(path: Path, rows: list[Fields], columns: list[str]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    table = {column: [row[column] for row in rows] for column in columns}
    if len({type(user) for user in table.get("user", ())}) > 1:  # an unknown one need be no number
        table["user"] = [user if user is None else text(user) for user in table["user"]]
    parquet.write_table(pa.table(table), path)
