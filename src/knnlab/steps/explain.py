from pathlib import Path

import numpy as np

from knnlab.data import store
from knnlab.evaluate.models import load
from knnlab.steps.io import read_json, write_rows

EXAMPLES, REASONS = 3, 4
READABLE_PROFILE = range(8, 21)  # preferences


def run(inputs: list[Path], outputs: list[Path], models: list[dict[str, str]], seed: int) -> None:
    """The first recommendation for a few random users, at the parameters chosen for HR@N."""
    R, names = store.load(inputs[0])["train"], read_json(inputs[1])
    counts, rows = np.diff(R.indptr), []
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(counts))
    users = sorted(shuffled, key=lambda user: int(counts[user]) not in READABLE_PROFILE)[:EXAMPLES]
    for entry, file in zip(models, inputs[2:], strict=True):
        chosen = read_json(file)[0]
        model = load(entry["model"])(**chosen["parameters"]).fit(R)
        for example, user in enumerate(users, 1):
            item = model.recommend([user], n=1)[0, 0]
            shares = model.explain(user, item) if item >= 0 else {}
            reasons = [(names[j], share / sum(shares.values())) for j, share in shares.items()]
            rows += [
                {"dataset": chosen["dataset"], "example": example, "algorithm": chosen["algorithm"]}
                | {"rank": rank, "recommended": names[item] if shares else "nothing"}
                | {"because": because, "share": share}
                for rank, (because, share) in enumerate(reasons[:REASONS] or [("nothing", 0)], 1)
            ]
    write_rows(outputs[0], sorted(rows, key=lambda row: row["example"]))
