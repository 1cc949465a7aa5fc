"""The advice of each refusal works: with the key that it names, the same input is read."""

import re

import pandas as pd
import pytest
from lab import CASES

import knnlab
from knnlab.core.errors import InputError
from knnlab.data.read.own_classes import read_tables
from knnlab.data.settings import TableOptions


def liked(content, folder, model="pop", **options):
    """The number of preferences."""
    (path := folder / "file.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    account = knnlab.fit(path, model, quiet=True, **options).account
    return int(re.search(r"(\d+) preferences", account)[1])


def timed(*times, column="timestamp"):
    return f"user,item,{column}\n" + "".join(f"u,{n},{time}\n" for n, time in enumerate(times))


def follows(read, remedy):
    with pytest.raises(InputError, match=re.escape(f"`{next(iter(remedy))}`")):
        read()
    return read(**remedy)


@pytest.mark.parametrize(
    ("content", "remedy", "preferences"),
    [
        ("user,item,paid\na,x,3\nb,x,5\n", {"rating_column": "paid"}, 1),
        ("user,item,paid\na,x,3\nb,x,5\n", {"rating_column": "none"}, 2),
        ("user,item,qty\na,x,3\na,x,-3\nb,x,1\n", {"combine": "sum"}, 1),
        ("user,item,rating\na,x,9\nb,x,6\n", {"like_from": 7}, 1),
        ("user,item,rating\na,x,9\nb,x,6\n", {"rating_column": "none"}, 2),
        ("user,item,rating\na,x,\nb,x,\nc,x,4\n", {"rating_column": "none"}, 3),
        ("user,item,rating\na,x,5\nb,x,good\n", {"ignore_lines": [3]}, 1),
        ("user,Up,Heat\nann,4,5\n", {"layout": "matrix"}, 2),
        ("5,0,4\n0,3,0\n4,4,5\n", {"layout": "matrix"}, 5),
        ("0 31 52 84 95\n1 31 57 60 99\n", {"layout": "lists"}, 8),
        ((CASES / "adjacency.txt").read_text(), {"layout": "lists"}, None),
        ((CASES / "matrix.txt").read_text(), {"layout": "matrix"}, None),
        ((CASES / "baskets.csv").read_text(), {"layout": "baskets"}, None),
        ("user;item;rating\na;x;4,250\n", {"decimal": ","}, 1),
        ("user;item;rating\na;x;4.250\n", {"decimal": "."}, 1),
        ("wer,item\n1,2\n", {"user_column": "wer"}, 1),
        ("user,item,movie_id\n1,2,3\n", {"item_column": "movie_id"}, 1),
        ("ann,tea\nbo,jam\n", {"header": False}, 2),
        ("1,2,4,a;b\n1,3,5,c;d\n", {"separator": ","}, 2),
        ("user,item\né,x\n".encode("latin-1"), {"encoding": "cp1252"}, 1),
    ],
)
def test_on_reading_ratings(content, remedy, preferences, tmp_path):
    found = follows(lambda **options: liked(content, tmp_path, **options), remedy)
    assert found == preferences if preferences else found > 0


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (timed("1/2/2020", "3/4/2020"), {"time_format": "%d/%m/%Y"}),
        (timed("01/02/20", "31/01/20"), {"time_format": "%d/%m/%y"}),
        (timed("12:30", "12:45"), {"time_format": "%H:%M"}),
        (timed("35", "80", column="watch_time"), {"time_column": "watch_time"}),
        (
            "user,item,date,time\nu,1,2020-01-01,1:00\nu,2,2020-01-02,2:00\n",
            {"time_column": "date"},
        ),
        ("user,item,when\nu,1,2020-01-01\nu,2,2020-01-02\n", {"time_column": "when"}),
        ("user,item\nu,1\nu,2\n", {"ordered": True}),
    ],
)
def test_on_times(content, remedy, tmp_path):
    assert follows(lambda **options: liked(content, tmp_path, "markov", **options), remedy) == 2


def test_on_the_size_of_a_file(tmp_path):
    def read(max_megabytes=0.01):
        return liked("user,item\n" + "a,x\n" * 5000, tmp_path, max_megabytes=max_megabytes)

    assert follows(read, {"max_megabytes": 1}) == 1


def test_on_a_model_that_needs_an_item_table(tmp_path):
    items = pd.DataFrame({"item": ["x", "y"], "title": ["green tea", "plum jam"]})
    remedy = {"item_table": items, "text_columns": "title"}
    assert follows(lambda **more: liked("user,item\na,x\n", tmp_path, "content", **more), remedy)


def test_on_a_frame_without_names():
    frame = pd.DataFrame([[5, 0, 4, 1, 2], [0, 3, 0, 1, 2], [4, 4, 5, 1, 2]])
    remedy = {"user_column": 0, "item_column": 1, "rating_column": "none"}
    assert follows(lambda **options: knnlab.fit(frame, "pop", **options), remedy).users == [0, 4, 5]


@pytest.mark.parametrize(
    ("last_row", "remedy", "shape", "classes"),
    [
        ("3,tall,oak", {"categorical_columns": ["height"]}, (4, 2), 2),
        ("3,tall,oak", {"ignore_columns": ["height"]}, (4, 1), 2),
        ("3,4,", {"ignore_lines": [5]}, (3, 2), 2),
        ("3,4,Oak", {"label_case": "ignore"}, (4, 2), 2),
        ("3,4,Oak", {"label_case": "keep"}, (4, 2), 3),
    ],
)
def test_on_reading_a_table(last_row, remedy, shape, classes, tmp_path):
    (path := tmp_path / "trees.csv").write_text(
        f"width,height,kind\n1.5,20,oak\n0.5,20,elm\n2.5,31,oak\n{last_row}\n"
    )

    def read(**options):
        return read_tables({"main": str(path)}, TableOptions(label_column="kind", **options))

    data = follows(read, remedy)[0]["main"]
    assert (data.X.shape, len(set(data.y))) == (shape, classes)
