"""Writes generated events in which order matters: python examples/make_visits.py"""

from pathlib import Path

import numpy as np

USERS, SERIES, EPISODES, DAY = 300, 15, 10, 86400

rng, rows = np.random.default_rng(0), ["user,item,timestamp"]
for user in range(USERS):
    time, item = 1_700_000_000, rng.integers(SERIES * EPISODES)
    for _ in range(rng.integers(8, 25)):
        rows.append(f"{user},{item},{time}")
        goes_on = rng.random() < 0.7 and (item + 1) % EPISODES  # to the next of the same series
        item = item + 1 if goes_on else rng.integers(SERIES * EPISODES)
        time += rng.integers(1, 9 * DAY)
Path("data").mkdir(exist_ok=True)
Path("data/generated_visits.csv").write_text("\n".join(rows) + "\n")
