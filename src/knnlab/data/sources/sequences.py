"""The published sequences and baskets: their authors' formats, and what each file must hold."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows, fingerprint
from knnlab.data.sources.catalogue import SOURCES
from knnlab.data.sources.published import parsed

PINS = {
    "Beauty.txt": "af7f58b8eb7bf52647612c3c0d66c7f0",
    "Beauty_item2attributes.json": "531882727387f0f918eecc4e3766c263",
    "datamaps.json": "0b34d22742abd7b363f4c05b9928a691",
    "item_id_to_int.json": "18ba0fd03f54c6bdd8d5a7d970b0f751",
    "products_lookup.csv": "a71a231284fb890fa18ef31fe7ec220d",
    "Sports_and_Outdoors.txt": "e5673c5649d30b0bac52afa5c90ccf20",
    "Sports_and_Outdoors_item2attributes.json": "777eb357ae7b022685d652812ddd4a69",
    "Toys_and_Games.txt": "d7a7fb2f741f1eacfb345f7457b82e81",
    "Toys_and_Games_item2attributes.json": "340b4efb9a86b01842b309651924d920",
    "tafeng_history.json": "25c57d8906b8fef5014eff2fa3c0efc2",
    "tafeng_future.json": "2bb29f1235cb1c1413d674c7d50c780d",
}
PADDING = [-1]


def content(source: str, part: str, path: Path) -> dict[str, Any]:
    """What the file says of each user or item, if that is what the published one says."""
    found = parsed(lambda path: _read(part, path), path, source)
    if fingerprint(sorted(found.items()))[:32] != PINS[part]:
        raise InputError(f"the content of {path} is not that of the published {source}/{part}.")
    return found


def _read(part: str, path: Path) -> dict[str, Any]:
    lines = path.read_text("utf-8").splitlines(keepends=True)
    if part.endswith(".txt"):
        return {user: items for user, *items in filter(None, map(str.split, lines))}
    if part.endswith(".csv"):
        return {row["global_product_id"]: row["name"] for row in csv.DictReader(lines)}
    if not isinstance(found := json.loads("".join(lines)), dict):
        raise ValueError("it is no JSON object")
    return found["id2item"] if part == "datamaps.json" else found  # the rest names reviewers


def _contents(source: str, files: Mapping[str, str], *roles: str) -> list[dict[str, Any]]:
    names = SOURCES[source].files
    return [content(source, names[role].rpartition("/")[2], Path(files[role])) for role in roles]


def events(source: str, files: Mapping[str, str]) -> RatingRows:
    """Each user's events, oldest first."""
    if not SOURCES[source].has_baskets:
        [lists] = _contents(source, files, "lists")
        users = np.repeat(list(lists), list(map(len, lists.values())))
        return RatingRows(Column.of(users), Column.of([i for own in lists.values() for i in own]))
    earlier, latest = _contents(source, files, "earlier", "latest")
    baskets = [(u, own) for u in earlier for own in earlier[u] + latest[u] if own != PADDING]
    rows = [(user, item, n) for n, (user, items) in enumerate(baskets) for item in items]
    user, item, basket = map(Column.of, zip(*rows, strict=True))
    return RatingRows(user, item, baskets=basket)


def item_table(source: str, files: Mapping[str, str]) -> pa.Table:
    """Each item's id, its brand and categories as numbers and, where there is one, its title."""
    [tags] = _contents(source, files, "attributes")
    table = {"id": list(tags), "attributes": ["|".join(map(str, own)) for own in tags.values()]}
    if "title" in SOURCES[source].item_columns:
        asins, products, titles = _contents(source, files, "asins", "products", "titles")
        table["title"] = [titles.get(str(products.get(asins[item])), "") for item in tags]
    return pa.table(table)
