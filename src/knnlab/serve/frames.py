"""Answers as DataFrames."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from knnlab.serve.ids import Id


def frame_of(
    rows: Iterable[tuple], columns: Sequence[str], named: str, names: Mapping[Id, str] | None
) -> pd.DataFrame:
    """With `names`, the column name follows the column `named`."""
    frame = pd.DataFrame(list(rows), columns=list(columns))
    if names is not None:
        ids = frame[named].tolist()
        frame.insert(columns.index(named) + 1, "name", [names.get(one) for one in ids])
    return frame
