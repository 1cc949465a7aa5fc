"""The flags that say how to read a file. They are the config's keys, for every command alike."""

import argparse
import csv
import re
from typing import Any

from knnlab.core.errors import InputError


def add(parser: argparse.ArgumentParser) -> None:
    file = parser.add_argument_group("reading the file")
    file.add_argument(
        "--like-from",
        type=float,
        metavar="RATING",
        help="the lowest rating that is a preference (default: 4)",
    )
    for role in ("user", "item"):
        file.add_argument(f"--{role}-column", metavar="COLUMN", help="a name, or a number from 1")
    file.add_argument("--rating-column", metavar="COLUMN", help="the same, or none")
    file.add_argument("--combine", choices=["max", "sum"], help="a pair's values (default: max)")
    file.add_argument(
        "--where",
        action="append",
        metavar="COLUMN=A,B",
        help="keep only these rows, or with != drop them; repeat it for more columns",
    )
    file.add_argument(
        "--guest-ids", metavar="A,B", help="users to skip (default: NA,N/A,NaN,NULL); '' for none"
    )
    file.add_argument("--basket-column", metavar="COLUMN", help="the order that a row belongs to")
    file.add_argument("--sheet", metavar="NAME", help="of a workbook")
    file.add_argument("--names", metavar="FILE", help="a table of item ids and names")
    file.add_argument("--name-column", metavar="COLUMN", help="of that table")
    file.add_argument("--time-column", metavar="COLUMN", help="for a model that needs order")
    file.add_argument("--time-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    file.add_argument("--ordered", action="store_const", const=True, help="rows are oldest first")
    file.add_argument("--item-table", metavar="FILE", help="a row for each item")
    for kind in ("text", "tag"):
        file.add_argument(f"--{kind}-columns", nargs="+", metavar="COLUMN", help="of that table")
    file.add_argument("--language", help="of its text (default: english)")
    file.add_argument("--stop-words", choices=["sklearn", "none"], help="default: sklearn")
    file.add_argument(
        "--layout", choices=["rows", "lists", "baskets", "matrix"], help="default: rows"
    )
    file.add_argument("--ignore-lines", type=int, nargs="+", metavar="N", help="such as a total's")
    file.add_argument("--separator", help="such as ';', tab or space")
    file.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    file.add_argument("--header", choices=["true", "false"])
    file.add_argument("--encoding", help="default: utf-8")
    file.add_argument("--max-megabytes", type=float, metavar="MB", help="default: 1000, unpacked")


def given(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that were used, as the config would have them."""
    add(parser := argparse.ArgumentParser())
    flags = ((name, getattr(arguments, name)) for name in vars(parser.parse_args([])))
    options = {name: value for name, value in flags if value is not None}
    if "header" in options:
        options["header"] = options["header"] == "true"
    if "guest_ids" in options:
        options["guest_ids"] = cells(options["guest_ids"]) if options["guest_ids"] else []
    if "where" in options:
        options["where"] = dict(map(_condition, arguments.where))
        if len(options["where"]) < len(arguments.where):
            raise InputError("`where` names a column twice. Give its values together, as A,B.")
    return options


def cells(listed: str) -> list[str]:
    """A,B,C, with quotation marks as in CSV."""
    return [one.strip() for row in csv.reader(listed.splitlines()) for one in row] or [""]


def as_flags(message: str) -> str:
    """The readers name options as the config does."""
    return re.sub(r"`(\w+)`", lambda option: "--" + option[1].replace("_", "-"), message)


def _condition(written: str) -> tuple[str, object]:
    if not (parts := re.fullmatch(r"(.+?)(!?)==?(.*)", written, re.S)):
        raise InputError(f"`where` takes COLUMN=A,B or COLUMN!=A,B, and not '{written}'.")
    return parts[1].strip(), {"not": cells(parts[3])} if parts[2] else cells(parts[3])
