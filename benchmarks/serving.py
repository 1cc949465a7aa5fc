"""The time to load a saved model and serve someone new, and to fit and update a large shop's."""

import os
import subprocess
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

VISITORS, LOADS, CUSTOMERS = 200, 5, 41_000  # who have a million order lines
RSS_BYTES = 1 if sys.platform == "darwin" else 1024
MAKE_ORDERS = Path(__file__).parents[1] / "examples/make_orders.py"
FIT = (
    "fit data/generated_orders.csv --model sequence --combine sum --where status!=refunded "
    "--basket-column order --item-table data/generated_products.csv --text-columns title "
    "--tag-columns kind --output shop.knnlab"
)
UPDATE = "update shop.knnlab data/generated_today.csv --item-table data/generated_new_products.csv"


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def serving(name: str, file: Path) -> list[str]:
    loading = [milliseconds(partial(knnlab.load, file)) for _ in range(LOADS)]
    fitted = knnlab.load(file)
    R, items = fitted.model.R_, fitted.items
    users = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(R.indptr)))[:VISITORS]
    histories = [[items[at] for at in R[[user]].indices] for user in users]
    ask = partial(fitted.recommend, n=10, explain=True)
    first, *lists = (milliseconds(partial(ask, items=liked)) for liked in [items[:5], *histories])
    figures = np.median(loading), first, np.median(lists), np.percentile(lists, 95)
    return [name, f"{file.stat().st_size / 1e6:.0f}", *(f"{ms:.1f}" for ms in figures)]


def command(line: str, folder: str) -> list[str]:
    """The wall time and the peak memory of a whole knnlab command, from start to exit."""
    started = time.perf_counter()
    script = "from knnlab.cli import main; main()"
    process = subprocess.Popen([sys.executable, "-c", script, *line.split()], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"knnlab {line} failed.")
    seconds = time.perf_counter() - started
    return [line.split()[0], f"{seconds:.1f}", f"{usage.ru_maxrss * RSS_BYTES / 1e9:.2f}"]


def main() -> None:
    ratings = local.find("ml-1m.zip") or sys.exit("ml-1m.zip is missing. Run `snakemake kunn`.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, MAKE_ORDERS, str(CUSTOMERS)], cwd=folder, check=True)
        commands = [command(line, folder) for line in (FIT, UPDATE)]
        rows = [serving("SequenceKNN, generated shop", Path(folder, "shop.knnlab"))]
        for name in "KUNN", "ItemKNN", "LearnedKNN":
            knnlab.fit(ratings, name).save(file := Path(folder, "model.knnlab"))
            rows.append(serving(f"{name}, MovieLens 1M", file))
    header = ["Model", "File, MB", "Load, ms", "First list, ms", "List, median ms", "List, 95%, ms"]
    notes = [
        f"CPU time of all threads, after imports. Load: the median of {LOADS}.",
        f"List: ten explained items as a DataFrame, for the histories of {VISITORS} random users.",
    ]
    publish("serving.md", header, rows, notes)
    note = "SequenceKNN, on a million generated order lines. Wall time, on all threads."
    publish("shop.md", ["Command", "Seconds", "Peak memory, GB"], commands, [note])


if __name__ == "__main__":
    main()
