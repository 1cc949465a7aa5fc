"""A large sparse catalogue and a large table to classify, both generated, on two threads."""

import sys

import numpy as np
from harness import launch, publish, report
from scipy import sparse

from knnlab import KUNN
from knnlab.recommend.matrices import as_preferences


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


def main() -> None:
    def run(*arguments: object) -> dict[str, float]:
        return launch(sys.executable, "scale.py", *arguments, threads=2)

    rows = []
    for n in (20_000, 200_000):
        top = run("catalogue", n)
        each = 1e6 * top["seconds"] / top["answer"]
        rows.append([f"KUNN's top 10 among {n:,} sparse items", f"{each:.0f} µs a user"])
    large = run("classifier", 100_000)
    work = "KernelKNNClassifier, 10,000 rows against 100,000, of 30 features"
    rows.append([work, f"{large['seconds']:.1f} s, {large['mb']:,.0f} MB"])
    publish("scale.md", ["generated data", "cost"], rows, [])


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](*sys.argv[2:])
    else:
        main()
