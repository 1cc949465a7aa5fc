"""Read a dataset, and write it ready to be split, with an account of what was done."""

import json
from collections.abc import Sequence
from pathlib import Path

from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.prepare import classes, ratings
from knnlab.data.prepare.account import Account, without_examples
from knnlab.data.prepared import Labelled, Preferences
from knnlab.data.settings import (
    CLASS_READING,
    Dataset,
    RatingsData,
    Reading,
    TableData,
    TextData,
    parse,
)
from knnlab.data.sources.addresses import in_config, public
from knnlab.data.sources.catalogue import SOURCES
from knnlab.data.sources.origins import Origin, origins


def run(
    *,
    downloads: Path | None = None,
    prepared: Path,
    names: Path,
    record: Path,
    dataset: str,
    settings: dict[str, object],
    fingerprints: Sequence[str] = (),
    has_core: bool = True,
) -> None:
    data, account = parse(settings), Account(dataset)
    found = origins(data)
    files = {role: _location(origin, role, downloads) for role, origin in found.items()}
    try:
        result = _prepare(data, files, account, has_core)
    except InputError as error:
        message = str(error)
        for role, origin in found.items():
            if origin.is_remote and not origin.source and files[role] in message:
                kept = origin.keep_in / origin.file_name
                message += f" It was downloaded to {kept}: remove that to download it again."
        raise InputError(message) from error
    if fingerprints and account.fingerprint not in fingerprints:
        raise InputError(
            f"{dataset} is not the data that the archive was made from: its fingerprint is "
            f"{account.fingerprint}, and the archive's is {' or '.join(fingerprints)}."
        )
    lines = [_by_address(line, found, downloads) for line in account.lines]
    print(*lines, *(f"Warning: {warning}" for warning in account.warnings), sep="\n")
    source = SOURCES[data.source] if data.source else None
    written = data.paths or [data.url or getattr(data, "train", "")]
    about = {
        "dataset": dataset,
        "address": source.url if source else ", ".join(map(public, written)),
        "terms": data.terms or (source.terms if source else "Not stated."),
        "fingerprint": account.fingerprint,
        "generated": bool(source and source.generated),
        "ordered": getattr(data, "is_ordered", False),
        "account": [without_examples(line) for line in lines],
        "warnings": [without_examples(_by_address(w, found, downloads)) for w in account.warnings],
        "filters": account.filters,
    }
    about |= _for_the_methods(result, data)
    if isinstance(data, RatingsData):
        reading = (account.reading or Reading.of(data)).model_dump(exclude_defaults=True)
        reading |= data.model_dump(include={"names", "item_table"}, exclude_defaults=True)
        about["reading"] = in_config(reading, is_of_data=True)
    else:
        about["reading"] = in_config(_class_reading(data), is_of_data=True)
    store.save(prepared, result)
    names.write_text(json.dumps(account.item_names))
    record.write_text(json.dumps(about))


def _prepare(
    data: Dataset, files: dict[str, str], account: Account, has_core: bool
) -> Preferences | Labelled:
    if isinstance(data, RatingsData):
        return ratings.prepare(data, files, account, has_core)
    if isinstance(data, TableData):
        return classes.table(data, files, account)
    assert isinstance(data, TextData)
    return classes.text(data, files, account)


def _for_the_methods(prepared: Preferences | Labelled, data: Dataset) -> dict[str, object]:
    """What the data turned out to have, where that decides how it is treated."""
    if isinstance(prepared, Labelled):
        has_validation = prepared.roles is not None and "validation" in prepared.roles
        rows = "terms" if sparse.issparse(prepared.X) else "numbers"
        rows = "vectors" if prepared.form == "vectors" else rows
        return {"facts": {"has_validation": has_validation}, "rows_are": rows}
    folds, table = prepared.folds, prepared.item_table
    events = folds[0].events if folds else prepared.events
    has_moments = events.ties_are_baskets and events.time is not None
    facts = {
        "has_validation": bool(folds) and folds[0].validation is not None,
        "has_order": events.clock is not None,
        "has_baskets": events.basket is not None or has_moments,
    }
    items = "features" if table and table.features.shape[1] else "columns of training preferences"
    items = "vectors" if data.encoder or (table and table.vectors is not None) else items
    return {"facts": facts, "items_are": items}


def _class_reading(data: Dataset) -> dict[str, object]:
    """For `knnlab fit`, which has other defaults for text. A source's classes are its own."""
    keys = {*CLASS_READING} - ({"classes", "per_class"} if data.source else set())
    always = data.model_dump(include={"kind", "stop_words", "term_weights"})
    return data.model_dump(include=keys, exclude_defaults=True) | always


def _location(origin: Origin, role: str, downloads: Path | None) -> str:
    path = str(origin.downloaded(downloads, role)) if downloads and origin.is_remote else None
    location = path or origin.location
    return f"{location}#{origin.member}" if origin.member else location


def _by_address(line: str, found: dict[str, Origin], downloads: Path | None) -> str:
    """The line with each file named as it may be published, which is the same in every run."""
    for role, origin in found.items():
        if downloads and origin.is_remote:
            line = line.replace(str(origin.downloaded(downloads, role)), origin.location)
        line = line.replace(origin.location, public(origin.location))
    return line
