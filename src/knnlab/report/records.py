"""Loading the records of a run. Each names its own dataset, algorithm and split."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

Frame: TypeAlias = pd.DataFrame
RUN = ["dataset", "algorithm", "split"]
TEXT = ("dataset", "algorithm", "baseline", "method", "recommended", "because", "bandwidth")


class Labels(NamedTuple):
    """Display names, in display order."""

    datasets: dict[str, str]
    algorithms: dict[str, str]


def read_csv(path: Path) -> Frame:
    return pd.read_csv(path, dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=[""])


def _frames(paths: Iterable[Path], kind: str) -> Iterable[Frame]:
    for path in paths:
        if path.name.startswith(kind) and path.suffix == ".csv":
            yield read_csv(path)
        elif path.name.startswith(kind):
            content = json.loads(path.read_bytes())
            yield Frame(content if isinstance(content, list) else [content])


def load(paths: Iterable[Path], kind: str) -> Frame:
    """The rows of the files whose names start with `kind`, in the order given."""
    frames = list(_frames(paths, kind))
    return pd.concat(frames, ignore_index=True) if frames else Frame({"dataset": []})


def per_user(paths: Iterable[Path]) -> Frame:
    """One row per dataset, algorithm, split, user and measure."""
    frames = [frame.melt([*RUN, "user"], var_name="measure") for frame in _frames(paths, "users")]
    return pd.concat(frames, ignore_index=True)


def over_splits(rows: Frame) -> Frame:
    """The mean of `value`, and its sample standard deviation over the outer splits."""
    keys = ["dataset", "measure", "algorithm"]
    per_split = rows.groupby([*keys, "split"], sort=False).value.mean()
    return per_split.groupby(keys, sort=False).agg(["mean", "std"]).reset_index()
