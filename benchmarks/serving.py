"""CPU time to load a saved model of MovieLens 1M, and to give someone new an explained list."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import publish

import knnlab
from knnlab.data.sources import local

VISITORS, LOADS = 200, 5


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def measure(ratings: Path, name: str, file: Path) -> list[str]:
    knnlab.fit(ratings, name).save(file)
    loading = [milliseconds(partial(knnlab.load, file)) for _ in range(LOADS)]
    fitted = knnlab.load(file)
    R, items = fitted.model.R_, fitted.items
    users = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(R.indptr)))[:VISITORS]
    histories = [[items[at] for at in R[[user]].indices] for user in users]
    ask = partial(fitted.recommend, n=10, explain=True)
    first, *lists = (milliseconds(partial(ask, items=liked)) for liked in [items[:5], *histories])
    figures = np.median(loading), first, np.median(lists), np.percentile(lists, 95)
    return [name, f"{file.stat().st_size / 1e6:.0f}", *(f"{ms:.1f}" for ms in figures)]


def main() -> None:
    ratings = local.find("ml-1m.zip") or sys.exit("ml-1m.zip is missing. Run `snakemake kunn`.")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.knnlab")
        rows = [measure(ratings, name, file) for name in ("KUNN", "ItemKNN", "LearnedKNN")]
    header = ["Model", "File, MB", "Load, ms", "First list, ms", "List, median ms", "List, 95%, ms"]
    notes = [
        f"CPU time of all threads, after imports. Load: the median of {LOADS}.",
        f"List: ten explained items as a DataFrame, for the histories of {VISITORS} random users.",
    ]
    publish("serving.md", header, rows, notes)


if __name__ == "__main__":
    main()
