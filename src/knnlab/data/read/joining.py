"""The rows of several files as one, and what can be checked only of them all."""

from collections.abc import Sequence

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows
from knnlab.data.read.alike import lookalikes
from knnlab.data.settings import RatingOptions

Portion = tuple[str, RatingRows, str]  # its name, its rows, and the account of reading it


def joined(parts: Sequence[Portion], options: RatingOptions) -> RatingRows:
    """In the order given. There are times only if every part has them."""
    warnings = [line for _, rated, _ in parts for line in rated.warnings]
    if not (named := {name: rated for name, rated, _ in parts if len(rated.users.codes)}):
        raise InputError(" ".join([f"No row is left: {parts[0][2]}.", *warnings]))
    if len({name for name, *_ in parts}) < len(parts):
        raise InputError(f"A file is named twice among {', '.join(name for name, *_ in parts)}.")
    whole = _end_to_end(named, options) if len(named) > 1 else next(iter(named.values()))
    if whole.times is not None and whole.times.min() == whole.times.max():
        why = f"{', '.join(named)}: every row has the same time. Set `time_column` to another."
        whole = whole._replace(times=None, no_times=why)
    warnings += [
        *lookalikes(whole.users.values, "users"),
        *lookalikes(whole.items.values, "items"),
    ]
    return whole._replace(warnings=tuple(warnings))


def _end_to_end(named: dict[str, RatingRows], options: RatingOptions) -> RatingRows:
    parts = list(named.values())
    for field in "ratings", "baskets":
        has = {getattr(rated, field) is not None: name for name, rated in named.items()}
        if len(has) > 1:
            raise InputError(f"There are {field} in {has[True]}, and none in {has[False]}.")
    users, items = Column.joined([p.users for p in parts]), Column.joined([p.items for p in parts])
    if options.layout == "baskets":  # each part has numbered its own from 1
        users = users._replace(values=[str(n + 1) for n in range(len(users.values))])
    ratings, times = (
        [v for p in parts if (v := getattr(p, f)) is not None] for f in ("ratings", "times")
    )
    baskets = [part.baskets for part in parts if part.baskets]
    return RatingRows(
        users,
        items,
        np.concatenate(ratings) if ratings else None,
        np.concatenate(times) if len(times) == len(parts) else None,
        next((part.no_times for part in parts if part.times is None), ""),
        baskets=Column.joined(baskets) if baskets else None,
        is_summed=parts[0].is_summed,
    )
