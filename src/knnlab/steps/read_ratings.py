from pathlib import Path
from typing import Any

from knnlab.data import published, store
from knnlab.data.datasets import Ratings
from knnlab.steps.io import write_json


def run(
    inputs: list[Path],
    outputs: list[Path],
    source: str | None,
    files: dict[str, str],
    options: dict[str, Any],
    about: dict[str, str],
) -> None:
    ratings = published.load(source, files.get("main")) if source else _own(files, options)
    print(f"{about['dataset']}: {ratings.summary()}")
    tested = {f"test_{k}": v for k, v in ratings.test._asdict().items()} if ratings.test else {}
    shape = len(ratings.users), len(ratings.items)
    store.save(outputs[0], shape=shape, **ratings.train._asdict(), **tested)
    write_json(outputs[1], [ratings.names.get(item, item) for item in ratings.items])
    write_json(outputs[2], about | {"fingerprint": ratings.fingerprint()})


def _own(files: dict[str, str], settings: dict[str, Any]) -> Ratings:
    from knnlab.data.own_ratings import RatingOptions, read_names, read_ratings

    options, parts = RatingOptions(**settings), []
    for role in [role for role in ("main", "test") if role in files]:
        rated, summary = read_ratings(files[role], options, role)
        print(summary)
        parts.append(rated)
    ratings = Ratings.of(*parts)
    if "names" in files:
        ratings.names = read_names(files["names"], options)
        print(f"{len(ratings.names.keys() & ratings.items):,} items have names in {files['names']}")
    return ratings
