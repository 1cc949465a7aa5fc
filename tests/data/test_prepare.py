"""From a user's files to prepared data. The files in cases/ are invented."""

import json
import re
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from lab import CASES
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.prepare.preferences import core
from knnlab.data.prepare.sniff import entry_for
from knnlab.data.settings import RatingsData
from knnlab.workflow.steps import prepare


@pytest.fixture
def run(tmp_path, capsys):
    """Prepares a case, or the text of a file. The result also holds the record, names and log."""

    def file(role, value):
        if "\n" not in value:
            return str(CASES / value)
        (tmp_path / f"{role}.csv").write_text(value)
        return str(tmp_path / f"{role}.csv")

    def run(path=None, fingerprint=None, **settings):
        known = [fingerprint] if fingerprint else []
        settings["path"] = path
        for role in ("path", "train", "validation", "test", "names"):
            settings[role] = settings.get(role) and file(role, settings[role])
        paths = {name: tmp_path / f"{name}.npz" for name in ("prepared", "names", "record")}
        prepare.run(**paths, dataset="shop", settings=settings, fingerprints=known)
        data = store.load(paths["prepared"])
        data = SimpleNamespace(**data._asdict()) if isinstance(data, tuple) else data
        data.record, data.names = (json.loads(paths[n].read_text()) for n in ("record", "names"))
        data.log = capsys.readouterr().out
        return data

    return run


@pytest.mark.parametrize(
    ("case", "layout", "shape", "preferences", "said"),
    [
        ("updated_rating.csv", None, (2, 3), 3, "ratings in 'updated_rating'"),
        ("liked.csv", None, (2, 3), 3, "2 dislikes"),
        ("matrix.txt", "matrix", (8, 6), 21, "8 × 6 matrix"),
        ("adjacency.txt", "lists", (5, 6), 17, "5 lists"),
        ("reviews.jsonl", None, (2, 3), 4, "columns ignored: 'reviewText'"),
        ("ones.tsv", None, (2, 3), 5, "rated 1 or more: 100.0%"),
        ("orders_guest.csv", None, (2, 3), 5, "rows skipped: 1 without a user"),
        ("scale4.txt", None, (3, 4), 1, "rated 4 or more: 14.3%"),
    ],
)
def test_ratings_cases(run, case, layout, shape, preferences, said):
    data = run(case, layout=layout)
    assert (data.likes.shape, data.likes.nnz) == (shape, preferences)
    assert said in "\n".join(data.record["account"])
    assert ("Only the highest rating" in str(data.record["warnings"])) == (case == "scale4.txt")


@pytest.mark.parametrize("separator", [None, "space"])
@pytest.mark.parametrize(("case", "layout"), [("matrix.txt", "matrix"), ("adjacency.txt", "lists")])
def test_a_line_per_user_needs_layout(run, case, layout, separator):
    with pytest.raises(InputError, match=f"`layout` to {layout}"):
        run(case, separator=separator)


def test_sample_ids_are_logged_but_stay_out_of_the_record(run):
    data = run("item_first.csv")
    assert "users in column 1 (such as 'B0EXAMPLE1', 'B0EXAMPLE2')" in data.log
    assert "set `user_column` to 2 and `item_column` to 1" in data.log
    assert "EXAMPLE" not in str(data.record)
    assert run("item_first.csv", user_column=2, item_column=1).likes.shape == (6, 2)
    assert "Brien" not in str(run("user,item\nO'Brien,a) Brien\n").record)


def test_names_from_an_export_of_orders(run):
    data = run("orders.csv", names="orders.csv")
    assert data.names == ["Blue kettle", "Oak tray", "Linen cloth"]
    assert "names in 'Description'" in data.log
    assert run("orders.csv", names="orders.csv", name_column="OrderNo").names[2] == "9002"


def test_a_row_number_is_left_out(run):
    data = run("rownum.data", kind="table", label_column=4)
    assert data.X.shape == (40, 2) and data.X.max() < 10
    assert "left out column 1: it numbers the rows" in data.log


def test_missing_features_are_counted(run):
    data = run("gap.csv", kind="table")
    assert (data.X.shape, data.X[np.isnan(data.X[:, 1]), 0].tolist()) == ((13, 2), [2.2])
    assert "missing values, to be imputed from training rows: 1" in data.log


def test_arff(run):
    data = run("pebbles.arff", kind="table")
    assert (data.X.shape, set(data.y), data.X[0].tolist()) == (
        (12, 2),
        {"flat", "round"},
        [1.5, 1.1],
    )
    start = "@RELATION r\n@attribute a real\n@attribute b {1,2}\n@attribute play {yes,no}\n@data\n"
    data = run(start + "1.5,2,yes\n?,1,no\n" * 5, kind="table")
    assert (data.categorical.tolist(), np.isnan(data.X).sum()) == ([False, True], 5)


@pytest.mark.parametrize(
    ("case", "entry"),
    [
        ("liked.csv", {"kind": "ratings"}),
        ("ones.tsv", {"kind": "ratings"}),
        ("reviews.jsonl", {"kind": "ratings"}),
        ("gap.csv", {"kind": "table"}),
        ("pebbles.arff", {"kind": "table"}),
        ("rownum.data", {"kind": "table", "label_column": 4}),
    ],
)
def test_the_entry_for_a_file(case, entry):
    assert entry_for([str(CASES / case)], {})[0] == entry | {"path": str(CASES / case)}


def test_no_entry_is_guessed(tmp_path):
    (tmp_path / "numbers").write_text("".join(f"{n}.5,2.5,{n % 2}\n" for n in range(20)))
    (tmp_path / "tens").write_text("user,item,rating\na,x,9\n")
    for path, setting in [
        (CASES / "matrix.txt", "`layout`"),
        (CASES / "adjacency.txt", "`layout`"),
        (tmp_path / "numbers", "`label_column`"),
        (tmp_path / "tens", "`like_from`"),
    ]:
        with pytest.raises(InputError, match=setting):
            entry_for([str(path)], {})


def timed(*times, column="timestamp"):
    return f"user,item,{column}\n" + "".join(f'u,{n},"{time}"\n' for n, time in enumerate(times))


DAYS = [datetime(2020, *day, tzinfo=UTC).timestamp() for day in ((2, 1), (1, 31))]


@pytest.mark.parametrize(
    ("times", "time_format"),
    [
        (("1580515200", "1580428800"), None),
        (("1580515200000", "1580428800000"), None),
        (("2020-02-01", "2020-01-31T01:00:00+01:00"), None),
        (("2020/02/01 00:00", "2020/01/31 00:00"), None),
        (("20200201", "20200131"), None),
        (("1/2/2020", "31/1/2020"), None),
        (("01.02.2020 00:00", "31.01.2020 00:00"), None),
        (("2/1/2020 12:00 AM", "1/31/2020 12:00 AM"), None),
        (("Feb 1, 2020", "31 January 2020"), None),
        (("01/02/20", "31/01/20"), "%d/%m/%y"),
    ],
)
def test_times(run, times, time_format):
    assert run(timed(*times), time_format=time_format).events.time.tolist() == DAYS


def test_times_from_parquet(run, tmp_path):
    frame = pd.DataFrame({"user": 1, "item": [1, 2], "rated_at": pd.to_datetime(DAYS, unit="s")})
    frame.to_parquet(tmp_path / "r.parquet")
    assert run(str(tmp_path / "r.parquet")).events.time.tolist() == DAYS


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (timed("1/2/2020", "3/4/2020"), "ambiguous.*`time_format`"),
        (timed("13/2/2020", "2/13/2020"), "ambiguous.*`time_format`"),
        (timed("01/02/20", "31/01/20"), "`time_format`"),
        (timed("12:30", "12:45"), "`time_format`"),
        (timed("2020-02-30", "2020-01-31"), "line 2.*not a date"),
        (timed("0", "0"), "same time"),
        (timed("1580515200", ""), "line 3.*missing"),
        (timed("1580515200", "1580428800000"), "another unit"),
        (timed("35", "80", column="watch_time"), "Set `time_column`"),
        ("user,item,date,time\nu,1,2020-01-01,1:00\nu,2,2020-01-02,2:00\n", "Set `time_column`"),
        ("user,item\nu,1\nu,2\n", "Set `time_column`"),
    ],
)
def test_bad_times_do_not_stop_the_data(run, content, why):
    data = run(content)
    assert (data.likes.nnz, data.events.time) == (2, None)
    assert re.search(why, data.events.no_times)


def test_times_follow_their_pairs_through_repeats_thresholds_and_the_core(run):
    rows = ["a,x,5,30", "a,x,5,20", "a,x,2,10", "a,y,4,40", "b,w,1,1", "b,x,4,50", "b,y,5,60"]
    rows += ["b,z,5,70", "c,z,5,80"]
    for order in rows, rows[::-1]:
        content = "\n".join(["user,item,rating,timestamp", *order])
        data = run(content, min_per_user=2, min_per_item=2, test="c,x,5\nb,x,3\na,y,5\n")
        assert (data.names, sorted(data.events.time)) == (["x", "y"], [10, 20, 30, 40, 50, 60])
        assert data.test_likes.toarray().tolist() == [[0, 1], [0, 0]]
        assert data.test_rated.toarray().tolist() == [[0, 1], [1, 0]]
        assert [list(step.values())[1:] for step in data.record["filters"]] == [
            [3, 4, 7],
            [3, 3, 6],
            [2, 2, 4],
        ]
    with pytest.raises(InputError, match=r"nothing is left.*`min_per_user`"):
        run(content, min_per_user=4)
    assert run(content, min_per_user=3).likes.nnz == 3


@given(arrays(bool, (7, 6), fill=st.nothing()), st.integers(1, 3), st.integers(1, 3))
def test_the_core_is_what_removing_pairs_one_at_a_time_leaves(liked, per_user, per_item):
    left = liked.copy()
    while weak := [
        (u, i)
        for u, i in np.argwhere(left)
        if left[u].sum() < per_user or left[:, i].sum() < per_item
    ]:
        left[weak[0]] = False
    users, items = core(sparse.csr_array(liked.astype(np.float32)), per_user, per_item)
    assert (users.tolist(), items.tolist()) == (left.any(1).tolist(), left.any(0).tolist())


def test_a_given_split_has_one_numbering(run):
    data = run(train="7 1 2\n8 2\n", validation="8 1\n", test="7 2 10\n9 1\n", layout="lists")
    assert [matrix.toarray().tolist() for matrix in (*data.folds[0][:3], data.likes)] == [
        [[1, 1, 0], [0, 1, 0], [0, 0, 0]],
        [[0, 0, 0], [1, 0, 0], [0, 0, 0]],
        [[0, 1, 1], [0, 0, 0], [1, 0, 0]],
        [[1, 1, 1], [1, 1, 0], [1, 0, 0]],
    ]
    data = run(train="a,x,5\na,y,2\n", test="a,z,4\nb,x,1\n", candidates="all")
    train, validation, test, *_ = data.folds[0]
    assert (train.nnz, validation, test.nnz, data.all_candidates) == (1, None, 1, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": "a"}, "both `train` and `test`"),
        ({"path": "a", "validation": "b"}, "both `train` and `test`"),
        ({"train": "a", "test": "b", "path": "c"}, "takes the place of"),
        ({"source": "gowalla", "min_per_user": 5}, "is fixed"),
    ],
)
def test_settings_that_cannot_hold_together(settings, message):
    with pytest.raises(ValueError, match=message):
        RatingsData(**settings)


def test_other_data_than_an_archives_is_refused(run):
    fingerprint = run("liked.csv").record["fingerprint"]
    assert run("liked.csv", fingerprint=fingerprint).likes.nnz == 3
    with pytest.raises(InputError, match="shop is not the data that the archive was made from"):
        run("updated_rating.csv", fingerprint=fingerprint)


def test_other_times_are_other_data(run):
    rows = "user,item,timestamp\nann,tea,978300760\nann,jam,{}\nbo,tea,978300900\n"
    fingerprint = run(rows.format(978300800)).record["fingerprint"]
    with pytest.raises(InputError, match="shop is not the data"):
        run(rows.format(978300100), fingerprint=fingerprint)
