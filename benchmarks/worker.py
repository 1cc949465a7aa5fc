"""What a worker adds to a job on a split of MovieLens 1M, on one thread.

The worker runs under this same Python, so that the libraries are alike and only the worker differs.
"""

import json
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import HERE, launch, publish
from movielens import first_split

from knnlab.core import processes
from knnlab.data import store
from knnlab.evaluate import fitting, measures, models

MODEL, REPEATS = f"{HERE.parent}/examples/svd.py:PureSVD", 3
JOBS = {"A test: two fits, with top lists": (2, 100), "A search of 20 trials": (20, 0)}


def job(file: str, place: str, fits: str, depth: str) -> None:
    """From loading the model to its last score. Every fit ranks all the items for every user."""
    split, ndcg = store.load(Path(file)), measures.parse("ndcg@10", "recommend")
    cpu, wall = processes.cpu_seconds(), time.perf_counter()
    if place == "worker":
        from knnlab.evaluate.environments import proxy

        make = proxy.load(MODEL, Path(sys.executable))
    else:
        make = models.load(MODEL)
    rankings = fitting.results(make, [{}] * int(fits), split, 0, int(depth))
    del make  # which ends the worker
    times = {"cpu": processes.cpu_seconds() - cpu, "wall": time.perf_counter() - wall}
    print(json.dumps(times | {"answer": ndcg.of(rankings[-1]).mean()}))


def main() -> None:
    rows = []
    with TemporaryDirectory() as folder:
        store.save(file := Path(folder, "split"), first_split())
        for name, size in JOBS.items():
            pairs = [
                [launch(sys.executable, "worker.py", file, at, *size) for at in ("job", "worker")]
                for _ in range(REPEATS)
            ]
            assert len({run["answer"] for pair in pairs for run in pair}) == 1
            for clock in "cpu", "wall":
                here, apart = (
                    median(run[clock] for run in runs) for runs in zip(*pairs, strict=True)
                )
                added = f"{apart - here:.1f} ({apart / here - 1:.0%})"
                rows.append([name, clock, f"{here:.1f}", f"{apart:.1f}", added])
    header = ["job", "clock", "seconds in the job", "in a worker", "added"]
    publish("worker.md", header, rows, [f"PureSVD at its defaults; medians of {REPEATS} runs"])


if __name__ == "__main__":
    job(*sys.argv[1:]) if sys.argv[1:] else main()
