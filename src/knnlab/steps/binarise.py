from pathlib import Path

from knnlab.data import store
from knnlab.data.datasets import Entries
from knnlab.data.preferences import binarise, summary


def run(
    inputs: list[Path],
    outputs: list[Path],
    dataset: str,
    like_from: float | None,
    dislike_up_to: float | None,
) -> None:
    data = store.load(inputs[0])
    matrices = {}
    for prefix, where in ("", dataset), ("test_", f"{dataset}'s test file"):
        if f"{prefix}rating" in data:
            entries = Entries(*(data[prefix + field] for field in Entries._fields))
            likes, dislikes = binarise(
                entries, tuple(data["shape"]), like_from, dislike_up_to, where
            )
            print(f"{where}: {summary(entries, likes, dislikes)}")
            matrices[f"{prefix}likes"], matrices[f"{prefix}dislikes"] = likes, dislikes
    store.save(outputs[0], **matrices)
