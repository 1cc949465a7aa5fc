"""A study of generated ratings in MovieLens 32M's shape, through the workflow on two cores.

    python benchmarks/large.py FOLDER

The ratings stay in FOLDER for another run. Its results are made anew.
"""

import json
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import publish

from knnlab.data.generated import GENRES, STARS_BELOW
from knnlab.publish.folder import create

USERS, ITEMS, PER_USER = 200_000, 87_000, 160
CONFIG = """\
version: 1
datasets:
  generated: {kind: ratings, path: generated.csv, label: generated ratings}
algorithms:
  item_point: {model: ItemKNN, grid: {k: 100}}
  kunn_point: {model: KUNN, grid: {k_users: 400, k_items: 100}}
  learned_point: {model: LearnedKNN, grid: {k: 500}}
studies:
  large:
    datasets: [generated]
    algorithms: [item_point, kunn_point, learned_point, adaptive]
    protocol: {kind: ratio, test_share: 0.2, repeats: 1}
    measures: [ndcg@10, recall@20]
"""


def ratings() -> pd.DataFrame:
    """Each user favours one genre. The 1,000 most popular items draw most of the ratings."""
    rng = np.random.default_rng(0)
    genre, taste = np.arange(ITEMS) % len(GENRES), rng.integers(len(GENRES), size=USERS)
    popularity = (np.arange(ITEMS) + 400.0) ** -2
    shares = [np.cumsum(popularity * (1 + 3 * (genre == g))) for g in range(len(GENRES))]
    activity = 20 + (PER_USER - 20) * rng.lognormal(-0.72, 1.2, USERS).clip(max=100)
    chosen = []
    for count, favourite in zip(activity.round().astype(int), taste, strict=True):
        items, draws, bounds = np.empty(0, int), count, shares[favourite]
        while len(items) < count:
            draws *= 2
            items = pd.unique(bounds.searchsorted(bounds[-1] * rng.random(draws)))
        chosen.append(items[:count])
    user, item = np.arange(USERS).repeat(list(map(len, chosen))), np.concatenate(chosen)
    opinion = (genre[item] == taste[user]) + rng.normal(size=len(user))
    rating = np.digitize(opinion, np.quantile(opinion, STARS_BELOW)) + 1
    timestamp = rng.integers(8e8, 17e8, len(user))
    item = rng.permutation(ITEMS)[item]  # so that an id says nothing about popularity
    return pd.DataFrame({"user": user, "item": item, "rating": rating, "timestamp": timestamp})


def run(folder: Path) -> tuple[float, float]:
    """The seconds that the workflow takes, and the most bytes that its processes hold together."""
    started, peak = time.perf_counter(), 0
    workflow = psutil.Popen([sys.executable, "-m", "snakemake", "--cores", "2"], cwd=folder)
    while workflow.poll() is None:
        with suppress(psutil.Error):  # a job has just ended
            family = [workflow, *workflow.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.2)
    if workflow.returncode:
        sys.exit("The workflow failed.")
    return time.perf_counter() - started, peak


def main(folder: Path) -> None:
    if not (folder / "Snakefile").exists():
        create(folder)
    if not (folder / "generated.csv").exists():
        ratings().to_csv(folder / "unfinished.csv", index=False)
        (folder / "unfinished.csv").rename(folder / "generated.csv")
    (folder / "config.yaml").write_text(CONFIG)
    shutil.rmtree(folder / "results", ignore_errors=True)
    seconds, peak = run(folder)
    jobs = json.loads((folder / "results/provenance.json").read_text())["jobs"]
    rows = [
        [job["job"], f"{job['seconds']:.0f}", f"{job['cpu_seconds']:.0f}", f"{job['peak_mb']:,.0f}"]
        for job in jobs
    ]
    whole = f"Generated ratings: {seconds / 60:.1f} min, and at most {peak / 1e9:.1f} GB at once."
    publish("large.md", ["job", "seconds", "CPU seconds", "MB"], rows, [whole])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
