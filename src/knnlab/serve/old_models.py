"""All that reads a saved model of an earlier format.

Format 1 holds no rows, and so cannot be updated. Format 2 holds the options that were given, and
not what reading the first file settled. That is recovered here from its rows and its account.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from knnlab.data.read.columns import ITEM_CODES, ITEMS
from knnlab.data.read.dialect import key
from knnlab.data.read.scale import top_of

NO_UPDATE = (
    "This model was saved in format 1, which lacks the rows that an update needs. "
    "Fit it once more to all its rows. That one can be updated."
)
COLUMN = r"(?:'([^\n]*?)'|(\d+))"
IN_ACCOUNT = {
    "user_column": rf"^users in column {COLUMN} \(such as ",
    "item_column": rf"^users in .*\), items in {COLUMN} \(such as ",
    "rating_column": rf"^(?:ratings|quantities) in {COLUMN}; ",
    "time_column": rf"; times in {COLUMN}; ",
}


def migrated(manifest: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The manifest in today's format."""
    if manifest["format_version"] != 2 or not (ledger := manifest.get("ledger")):
        return manifest
    reading = ledger.pop("options")
    ledger["item_id_column"] = _item_ids(ledger["item_header"] or [], reading["item_column"])
    for option, pattern in IN_ACCOUNT.items():
        if found := re.search(pattern, manifest["account"], re.M):
            reading[option] = found[1] or int(found[2])
            reading["has_header"] = reading.get("has_header", bool(found[1]))
    for name in "time", "basket":
        if name not in ledger["events"] and reading["layout"] in (None, "rows"):
            reading[f"{name}_column"] = "none"
    is_rated = "value" in ledger["events"] and reading["combine"] != "sum"
    if is_rated and reading["like_from"] is None:
        reading["top_rating"] = top_of(arrays["events/value"])
        reading["like_from"] = 1.0 if reading["top_rating"] == 1 else 4.0
    return manifest | {"ledger": ledger | {"reading": reading}}


def _item_ids(header: list[str], item_column: object) -> int:
    """The first column with the best of the usual names, or else the first of all."""
    tiers = {key(str(item_column))}, ITEMS, ITEM_CODES, {"id"}
    return next((at for usual in tiers for at, name in enumerate(header) if key(name) in usual), 0)
