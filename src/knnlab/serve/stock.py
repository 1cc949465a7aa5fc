"""Which items may be listed: `allow` and `exclude`, as ids, a DataFrame or a file."""

import warnings
from os import PathLike, fspath
from typing import TypeAlias

import numpy as np
import pandas as pd

from knnlab.core.errors import InputError
from knnlab.data.read.own_items import ids_in, read_ids
from knnlab.data.settings import RatingOptions
from knnlab.serve.frames import table_of
from knnlab.serve.ids import Id, OneOrMore, listed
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
        named = items.mask(ids := ids_of(data, given))
        if ids and not named.any():
            problem = f"No item of `{name}`, such as '{ids[0]}', is in the data."
            problem += f" Its ids look like {items.sample}."
            if isinstance(given, str):
                problem += " Give several as a list, and a file as a Path."
            if name == "allow":
                raise InputError(problem)
            warnings.warn(problem, stacklevel=4)
        else:
            items.warn_of_lost_zeros(ids, f"`{name}` has")
        mask &= named if name == "allow" else ~named
    return mask


def ids_of(data: ModelData, given: Stock) -> list[Id]:
    options = data.ledger.options if data.ledger else RatingOptions()
    if isinstance(given, pd.DataFrame):
        return [*ids_in(table_of("The DataFrame", given), options)] if len(given) else []
    return [*read_ids(fspath(given), options)] if isinstance(given, PathLike) else listed(given)
