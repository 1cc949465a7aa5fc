"""The first fold of a published split, from data/ or KNNLAB_DATA."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.data import prepared
from knnlab.data.origins import origins
from knnlab.data.settings import RatingsData
from knnlab.evaluate.splits import Split, apart_from, warm_only
from knnlab.steps import prepare


def first_fold(source: str) -> Split:
    settings = RatingsData(source=source)
    if any(origin.is_remote for origin in origins(settings).values()):
        sys.exit(f"The files of {source} are missing. Put them in data/, or set KNNLAB_DATA.")
    with TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.json") for name in ("names", "record")}
        saved = Path(scratch, "prepared.npz")
        prepare.run(prepared=saved, **files, dataset=source, settings=settings.model_dump())
        data = prepared.load(saved)
    train, _, test = data.folds[0]
    return warm_only(train, apart_from(test, train), data.all_candidates)
