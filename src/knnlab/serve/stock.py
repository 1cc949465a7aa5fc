"""Which items may be listed: `allow` and `exclude`, as ids, a DataFrame or a file."""

import warnings
from collections.abc import Sequence
from os import PathLike, fspath
from typing import TypeAlias

import numpy as np
import pandas as pd

from knnlab.core.errors import InputError
from knnlab.data.read.alike import require_zeros_kept
from knnlab.data.read.own_items import ids_in, read_ids, with_ids
from knnlab.data.settings import Reading
from knnlab.serve.frames import table_of
from knnlab.serve.ids import Id, Ids, OneOrMore, listed, text
from knnlab.serve.model_data import ModelData

Stock: TypeAlias = OneOrMore | pd.DataFrame | PathLike[str] | None


def offered(data: ModelData, allow: Stock, exclude: Stock) -> np.ndarray | None:
    """Marks the items, or is None for all. A stock list may hold ids that the data lacks."""
    if allow is None and exclude is None:
        return None
    items, mask = data.items, np.ones(len(data.items), bool)
    for name, given in ("allow", allow), ("exclude", exclude):
        if given is None:
            continue
        named = items.mask(ids := ids_of(data, given, in_stock=name == "allow"))
        strangers = [text(one) for one in ids if items.find(one) is None]
        require_zeros_kept(strangers, items.texts, f"`{name}`")
        if ids and not named.any():
            problem = _none_known(ids, items, f"`{name}`")
            if isinstance(given, str):
                raise InputError(f"{problem} Give several as a list, and a file as a Path.")
            if name == "allow":
                raise InputError(problem)
            warnings.warn(problem, stacklevel=4)
        mask &= named if name == "allow" else ~named
    return mask


def ids_of(data: ModelData, given: Stock, in_stock: bool) -> list[Id]:
    """With `in_stock`, a table's column of stock leaves out the items that have none."""
    reading, items = data.ledger.reading if data.ledger else Reading(), data.items.texts
    if isinstance(given, PathLike):
        name, ids = fspath(given), read_ids(fspath(given), reading, items, in_stock)
    elif not isinstance(given, pd.DataFrame):
        return listed(given)
    elif given.empty:
        return []
    else:
        name = "the DataFrame"
        ids = ids_in(with_ids(table_of("The DataFrame", given), reading, items), in_stock)
    require_zeros_kept(ids, items, name)
    if ids and not data.items.mask(ids).any():  # so it has been misread, or is the wrong file
        raise InputError(_none_known(ids, data.items, name))
    return [*ids]


def _none_known(ids: Sequence[Id], items: Ids, whose: str) -> str:
    return (
        f"No item of {whose}, such as '{ids[0]}', is in the data. Its ids look like {items.sample}."
    )
