"""The flags that say how to read a file. They are the config's keys, for every command alike."""

import argparse
import csv
import re
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from knnlab.config import docstrings
from knnlab.config.schema import naming
from knnlab.core.errors import InputError
from knnlab.data.settings import RatingOptions, RatingsData, TableData, TextData
from knnlab.serve.output import log

FILES = "names", "item_table"
KEYS = *RatingOptions.model_fields, *FILES
FIELDS = TableData.model_fields | TextData.model_fields | RatingsData.model_fields
HELP = (
    docstrings.of_keys(TableData) | docstrings.of_keys(TextData) | docstrings.of_keys(RatingsData)
)
CLASS_KEYS = tuple(key for key in FIELDS if key not in RatingsData.model_fields)
# These are written otherwise than in the config.
OWN_FORMS: dict[str, dict[str, Any]] = {
    "where": {
        "action": "append",
        "metavar": "COLUMN=A,B",
        "help": "Keep only these rows, or with != drop them. Repeat it for more columns.",
    },
    "guest_ids": {
        "metavar": "A,B",
        "help": "Users whose rows are skipped, in place of NA,N/A,NaN,NULL. '' is an empty id.",
    },
}


def add(parser: argparse.ArgumentParser) -> None:
    add_keys(parser.add_argument_group("reading the file"), KEYS)


def add_for_classes(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a labelled table or text")
    text = "what the file holds"
    group.add_argument("--kind", choices=["ratings", "table", "text"], help=text)
    add_keys(group, CLASS_KEYS)


def add_keys(group: argparse._ActionsContainer, keys: Iterable[str]) -> None:
    for key in keys:
        group.add_argument(as_flags(f"`{key}`"), **(OWN_FORMS.get(key) or _form(key)))


def _form(key: str) -> dict[str, Any]:
    """argparse's settings for a key, from its type and its docstring."""
    field = FIELDS[key]
    form: dict[str, Any] = {"help": HELP[key].replace("`", "").replace("%", "%%")}
    if field.annotation is bool:
        return form | {"action": "store_const", "const": True}
    form["metavar"] = "FILE" if key in FILES else key.rpartition("_")[2].upper()
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal:
            form |= {"choices": get_args(kind), "metavar": None}
        if get_origin(kind) is list:
            form["nargs"] = "+"
    return form


def given(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that were used, as the config would have them."""
    options = used(arguments, KEYS)
    files = {key: options.pop(key) for key in FILES if key in options}
    if "guest_ids" in options:
        options["guest_ids"] = cells(options["guest_ids"])
    if "where" in options:
        options["where"] = dict(map(_condition, arguments.where))
        if len(options["where"]) < len(arguments.where):
            raise InputError("`where` names a column twice. Give its values together, as A,B.")
    with naming(""):
        return RatingOptions.model_validate(options).model_dump(exclude_unset=True) | files


def used(arguments: argparse.Namespace, keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(arguments, key)) is not None}


def given_with_classes(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments) | used(arguments, ["kind", *CLASS_KEYS])


def cells(listed: str) -> list[str]:
    """A,B,C, with quotation marks as in CSV."""
    return [one.strip() for row in csv.reader(listed.splitlines()) for one in row] or [""]


def as_flags(message: str) -> str:
    """The readers name options as the config does."""
    return re.sub(r"`(\w+)`", lambda option: "--" + option[1].replace("_", "-"), message)


def log_with_flags(line: str) -> None:
    log(as_flags(line))


def _condition(written: str) -> tuple[str, object]:
    if not (parts := re.fullmatch(r"(.+?)(!?)==?(.*)", written, re.S)):
        raise InputError(f"`where` takes COLUMN=A,B or COLUMN!=A,B, and not '{written}'.")
    return parts[1].strip(), {"not": cells(parts[3])} if parts[2] else cells(parts[3])
