"""One fit of SequenceKNN and every user's rank, on one thread: on Beauty, and on generated data."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import launch, publish, report
from published_splits import last_items
from scipy import sparse

from knnlab import SequenceKNN
from knnlab.data import store
from knnlab.data.events import Events
from knnlab.data.prepared import ItemTable
from knnlab.evaluate import fitting, measures
from knnlab.evaluate.splits import Split

USERS, ITEMS, PER_USER, PER_SHELF = 22_363, 12_101, 9, 300  # of Beauty's size


def generated(users: int, items: int) -> Split:
    """Users wander along a ring of items. Each item has its shelf and a brand as its two tags."""
    rng = np.random.default_rng(0)
    lengths = 4 + rng.geometric(1 / (PER_USER - 4), users)
    user = np.arange(users).repeat(lengths)
    steps = (30 * rng.standard_cauchy(len(user))).clip(-items, items).astype(int)
    item = (rng.integers(items, size=users)[user] + steps.cumsum()) % items
    events = Events(user, item).in_order_of_rows()
    events = events.where(np.unique(events.pairs(), return_index=True)[1]).oldest_first()
    is_last = np.diff(events.user, append=users) > 0
    past, shape = events.where(~is_last), (users, items)
    tags = np.c_[np.arange(items) // PER_SHELF, items + rng.integers(items // 6, size=items)]
    features = sparse.csr_array((np.ones(2 * items), tags.ravel(), 2 * np.arange(items + 1)))
    table = ItemTable(pd.DataFrame(), features, np.ones(features.shape[1], bool))
    split = Split(past.likes(shape), events.where(is_last).likes(shape), events=past)
    return replace(split, item_table=table)


def fit_and_rank(file: str, features: str) -> None:
    split, ndcg = store.load(Path(file)), measures.parse("ndcg@10", "recommend")
    report(
        lambda: fitting.results(SequenceKNN, [{"features": features}], split, 0)[0],
        lambda ranking: ndcg.of(ranking).mean(),
        3,
    )


def main() -> None:
    beauty, rows = last_items("amazon_beauty"), []
    cases = [(f"Beauty, features: {kind}", beauty, kind) for kind in ("none", "tags", "all")]
    for name, users, items in (
        ("Beauty's size", 1, 1),
        ("users", 10, 1),
        ("users and items", 10, 10),
    ):
        name = f"generated, {'ten times the ' * (users > 1)}{name}"
        cases.append((name, generated(users * USERS, items * ITEMS), "tags"))
    with TemporaryDirectory() as folder:
        for name, split, features in cases:
            store.save(file := Path(folder, "split"), split)
            run = launch(sys.executable, "sequences.py", file, features)
            figures = f"{run['seconds']:.2f}", f"{run['mb']:,.0f}", f"{run['answer']:.4f}"
            rows.append([name, f"{len(split.events):,}", *figures])
    publish("sequences.md", ["data", "training events", "CPU seconds", "MB", "nDCG@10"], rows, [])


if __name__ == "__main__":
    fit_and_rank(*sys.argv[1:]) if sys.argv[1:] else main()
