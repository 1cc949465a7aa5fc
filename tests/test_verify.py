import json
import shutil

import pytest

from knnlab.errors import InputError
from knnlab.publish.comparison import compare

TABLE = """dataset,measure,algorithm,mean,std,paper_mean
movielens,hr@10,kunn,0.2,0.01,0.217
movielens,hr@10,wrmf,0.3,0.01,0.217
yahoo_user,hr@10,kunn,0.4,0.01,0.378
"""


@pytest.fixture
def folder(tmp_path):
    def write(name, table):
        (tmp_path / name / "kunn").mkdir(parents=True)
        (tmp_path / name / "kunn/table3.csv").write_text(table)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("old", "new", "differences", "not_run"),
    [
        ("0.2,", "0.20005,", 0, 0),
        ("0.2,", "0.2002,", 1, 0),
        ("0.3,", "0.301,", 0, 0),
        ("0.3,", "0.303,", 1, 0),
        ("0.2,", ",", 1, 0),
        ("0.2,", "nan,", 1, 0),
        ("0.4,0.01", ",", 0, 1),
        ("movielens,hr@10,wrmf,0.3,0.01,0.217\n", "", 0, 1),
    ],
)
def test_cells_are_compared_within_tolerance(folder, old, new, differences, not_run):
    outcome = compare(folder("run", TABLE.replace(old, new)), folder("reference", TABLE))
    assert (len(outcome.differences), len(outcome.not_run)) == (differences, not_run)


def test_nothing_to_compare_is_no_pass(folder, tmp_path):
    with pytest.raises(InputError, match="no result in common"):
        compare(tmp_path, folder("reference", TABLE))


def test_archives_of_format_1_open_and_later_ones_are_refused(folder, tmp_path):
    run, root = folder("run", TABLE), folder("archive/archived", TABLE).parent
    (root / "archive.json").write_text(json.dumps({"format_version": 1}))
    shutil.make_archive(tmp_path / "packed", "zip", root)
    assert compare(run, root).cells == compare(run, tmp_path / "packed.zip").cells == 9
    (root / "archive.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade knnlab"):
        compare(run, root)
