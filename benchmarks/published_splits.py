"""Published data, found or downloaded as the workflow does."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.data import store
from knnlab.data.prepared import Preferences
from knnlab.data.settings import RatingsData
from knnlab.evaluate.protocols.leave_one_out import LeaveOneOut
from knnlab.evaluate.splits import Split, apart_from, warm_only
from knnlab.workflow.steps import download, prepare


def prepared(source: str) -> Preferences:
    dataset = {"dataset": source, "settings": RatingsData(source=source).model_dump()}
    with TemporaryDirectory() as scratch:
        files, saved, names, record = (
            Path(scratch, name) for name in ("files", "prepared.npz", "names.json", "record.json")
        )
        download.run(files=files, **dataset)
        prepare.run(downloads=files, prepared=saved, names=names, record=record, **dataset)
        return store.load(saved)


def last_items(source: str) -> Split:
    """The test split of the study `next_item`, under "refit"."""
    data = replace(prepared(source), has_context=True)
    protocol = LeaveOneOut(kind="leave_one_out", order="time", cold_targets="drop")
    return replace(protocol.split(data, 1, 0).outer, item_table=data.item_table)


def first_fold(source: str) -> Split:
    data = prepared(source)
    fold = data.folds[0]
    return warm_only(fold.train, apart_from(fold.test, fold.train), data.all_candidates)
