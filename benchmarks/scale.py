"""Time and memory on generated data of 1, 3 and 10 times MovieLens's size, on two threads."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import launch, publish, report
from our_tasks import GRID, hit_rates
from scipy import sparse

from knnlab import KUNN
from knnlab.data import generated, store
from knnlab.data.datasets import Ratings
from knnlab.data.preferences import binarise
from knnlab.evaluate.splits import hold_out, without
from knnlab.recommend.matrices import as_preferences

SIZES = {"1×": (6_040, 3_706), "3×": (18_000, 6_000), "10×": (60_000, 10_000)}
RATINGS_PER_USER = 168


def read(folder: str) -> None:
    from knnlab.data.own_ratings import RatingOptions, read_ratings

    def save(data: Ratings) -> int:
        likes, _ = binarise(data.train, (len(data.users), len(data.items)), 4, 2, "")
        store.save(Path(folder, "likes.npz"), likes=likes)
        return len(data.train.user)

    report(lambda: Ratings.of(read_ratings(f"{folder}/ratings.csv", RatingOptions())[0]), save, 1)


def grid(folder: str) -> None:
    likes = store.load(Path(folder, "likes.npz"))["likes"]
    split = without(likes, hold_out(likes, 0))
    points = [{"k_users": k_users, "k_items": k_items} for k_users, k_items in GRID]
    visits = sum(float(np.sum(split.train.sum(axis=axis, dtype=float) ** 2)) for axis in (0, 1))
    KUNN().fit(np.eye(2))  # loads the compiled kernels
    report(lambda: hit_rates(points, split), lambda _: visits, 1)


def catalogue(n_items: str) -> None:
    """Top 10s where every user has ten preferences and every item about five."""
    n, rng = int(n_items), np.random.default_rng(0)
    pairs = np.arange(n // 2).repeat(10), rng.integers(n, size=5 * n)
    R = as_preferences(sparse.coo_array((np.ones(5 * n), pairs), shape=(n // 2, n)))
    model, users = KUNN().fit(R), np.arange(10_000)
    report(lambda: model.recommend(users), len)


def classifier(n_rows: str) -> None:
    from knnlab import KernelKNNClassifier

    X = np.random.default_rng(0).normal(size=(int(n_rows) + 10_000, 30))
    model, y = KernelKNNClassifier(15), X[:, 0] > 0
    report(lambda: model.fit(X[10_000:], y[10_000:]).predict(X[:10_000]), len, 1)


def main(folder: str) -> None:
    import pandas as pd

    def run(*arguments: object) -> dict[str, float]:
        return launch(sys.executable, "scale.py", *arguments, threads=2)

    rows = []
    for name, shape in SIZES.items():
        entries = generated.ratings(*shape, RATINGS_PER_USER).train
        pd.DataFrame(entries._asdict()).sample(frac=1, random_state=0).to_csv(
            f"{folder}/ratings.csv", index=False
        )
        reading, search = run("read", folder), run("grid", folder)
        costs = [f"{task['seconds']:.1f} s, {task['mb']:,.0f} MB" for task in (reading, search)]
        counts = [f"{count:,}" for count in (*shape, reading["answer"])]
        rows.append([f"generated, {name}", *counts, f"{search['answer']:.2g}", *costs])
    notes = []
    for n in (20_000, 200_000):
        top = run("catalogue", n)
        each = 1e6 * top["seconds"] / top["answer"]
        notes.append(f"Top 10 among {n:,} generated sparse items: {each:.0f} µs a user.")
    large = run("classifier", 100_000)
    notes.append(
        "KernelKNNClassifier, 100,000 generated training rows of 30 features and 10,000 test rows: "
        f"{large['seconds']:.1f} s, {large['mb']:,.0f} MB."
    )
    header = [
        "data",
        "users",
        "items",
        "ratings",
        "co-occurrences",
        "reading the CSV",
        "KUNN's 25-point grid",
    ]
    publish("scale.md", header, rows, notes)


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](*sys.argv[2:])
    else:
        with TemporaryDirectory() as scratch:
            main(scratch)
