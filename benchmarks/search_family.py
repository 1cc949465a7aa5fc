"""A coordinate search of the family for HR@10, on inner splits of MovieLens's first outer split.

It found the region that the grid of `family` in config.yaml covers. It never sees that split's
test items.
"""

from typing import Any

import numpy as np
from movielens import SEED, first_split, held_out

from knnlab import UnifiedKNN
from knnlab.evaluate import measures
from knnlab.evaluate.fitting import results
from knnlab.evaluate.seeds import derived

INNER_SPLITS, ROUNDS = 2, 2
HR = measures.parse("hr@10", "recommend")
MOVES: dict[str, list[Any]] = {
    "p_v": [-0.5, -0.75, -1, -1.25],
    "p_j": [-0.25, -0.5, -0.75, -1],
    "p_i": [-0.1, -0.25, -0.4, -0.5, -0.65],
    "user_side": [{"u": 1}, {"u": 1, "v": 0.5}, {"v": 1}],
    "item_side": [{"i": 1}, {"i": 1, "j": 1}, {"j": 1}],
    "rescale": ["none", "u", "v", "i", "j"],
    "local": ["R_uj R_vj R_vi", "R_vi"],
    "p_g": [1, 0],
}
SIZES = [(k_users, k_items) for k_users in (50, 150, 400) for k_items in (10, 40, 150)]
ITEM_WEIGHTS = (0.1, 0.3, 1, 3)


def points(state: dict[str, Any], sizes: list[tuple[int, int]]) -> list[dict[str, Any]]:
    """The state at every size and weight of the item part, which cost next to nothing."""
    fixed = {name: value for name, value in state.items() if not name.endswith("_side")}
    return [
        fixed
        | {"neighbourhoods": state["user_side"] | items, "k_users": k_users, "k_items": k_items}
        for weight in ITEM_WEIGHTS
        for items in [{role: weight * w for role, w in state["item_side"].items()}]
        for k_users, k_items in sizes
    ]


def main() -> None:
    R = first_split().train
    inner = [held_out(R, derived(SEED, n)) for n in range(INNER_SPLITS)]
    tried: dict[str, tuple[float, dict[str, Any]]] = {}

    def hit_rate(state: dict[str, Any]) -> float:
        if repr(state) not in tried:
            # With an S, sizes share no work, so only the best so far is tried.
            leader = max(tried.values(), key=lambda result: result[0])[1] if tried else {}
            sizes = (
                SIZES if state["rescale"] == "none" else [(leader["k_users"], leader["k_items"])]
            )
            grid = points(state, sizes)
            means = np.mean(
                [[HR.of(r).mean() for r in results(UnifiedKNN, grid, s, 0)] for s in inner], axis=0
            )
            tried[repr(state)] = means.max(), grid[np.argmax(means)]
            print(f"{means.max():.4f}", tried[repr(state)][1], flush=True)
        return tried[repr(state)][0]

    state = {name: values[0] for name, values in MOVES.items()} | {"p_j": -0.5, "p_i": -0.5}
    for _ in range(ROUNDS):
        for name, values in MOVES.items():
            state = max((state | {name: value} for value in values), key=hit_rate)
    print("best:", *tried[repr(state)])


if __name__ == "__main__":
    main()
