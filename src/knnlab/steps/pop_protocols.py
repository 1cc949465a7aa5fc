from pathlib import Path

from scipy import sparse

from knnlab.evaluate.measures import measure
from knnlab.recommend.popularity import Popularity
from knnlab.recommend.ranks import rank_targets
from knnlab.steps.fitting import outer_split
from knnlab.steps.io import write_rows


def run(inputs: list[Path], outputs: list[Path], setup: str, top_n: int) -> None:
    rows = []
    for split in map(outer_split, inputs[::2], inputs[1::2]):
        model = Popularity().fit(split.train)
        for known_items, hidden in (
            ("excluded", split.train),
            ("ranked", sparse.csr_array(split.train.shape)),
        ):
            values = measure(rank_targets(model, hidden, split.targets), split, top_n)
            means = {name: per_user.mean() for name, per_user in values.items()}
            rows.append({"dataset": setup, "known_items": known_items, **means})
    write_rows(outputs[0], rows)
