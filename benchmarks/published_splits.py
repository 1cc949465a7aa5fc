"""The first fold of a published split, found or downloaded as the workflow does."""

from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.data import store
from knnlab.data.settings import RatingsData
from knnlab.evaluate.splits import Split, apart_from, warm_only
from knnlab.workflow.steps import download, prepare


def first_fold(source: str) -> Split:
    dataset = {"dataset": source, "settings": RatingsData(source=source).model_dump()}
    with TemporaryDirectory() as scratch:
        files, saved, names, record = (
            Path(scratch, name) for name in ("files", "prepared.npz", "names.json", "record.json")
        )
        download.run(files=files, **dataset)
        prepare.run(downloads=files, prepared=saved, names=names, record=record, **dataset)
        data = store.load(saved)
    train, _, test, _ = data.folds[0]
    return warm_only(train, apart_from(test, train), data.all_candidates)
