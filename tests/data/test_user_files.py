"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import zipfile

import pandas as pd
import pytest

from knnlab.core.errors import InputError
from knnlab.data.datasets import NumberedRatings, require_classes
from knnlab.data.prepare.preferences import binarise
from knnlab.data.read.own_classes import read_corpus, read_tables
from knnlab.data.read.own_items import read_names
from knnlab.data.read.own_ratings import read_ratings
from knnlab.data.settings import RatingOptions, TableOptions, TextOptions

RATINGS = "user,item,rating\nann,007,4.5\nann,7,2\nbo,NA,5\nbo,1e3,3.5\ncy,7,4\n"
TABLE = "width,height,kind\n1.5,20,oak\n2.25,31,elm\n0.5,12.5,oak\n4,8,elm\n"


def cells(change):
    return lambda text: "".join(
        ",".join(map(change, line.split(","))) + "\n" for line in text.splitlines()
    )


def header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


SAVED = {
    "semicolons": lambda t: t.replace(",", ";"),
    "tabs": lambda t: t.replace(",", "\t"),
    "double colons": lambda t: t.replace(",", "::"),
    "spaces": lambda t: t.replace(",", "   "),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "quoted decimal commas": cells(lambda cell: f'"{cell.replace(".", ",")}"'),
    "byte-order mark": lambda t: "\ufeff" + t,
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "quotes": cells(lambda cell: f'"{cell}"'),
    "spaces around cells": cells(lambda cell: f" {cell} "),
    "header in capitals": header(lambda line: line.upper().replace(",", " , ")),
    "empty rows": lambda t: "\n" + t.replace("\n", "\n\n,,\n  \n"),
    "title": lambda t: "My export, December\n\n" + t,
    "padded title": lambda t: "My export,,\n,,\n" + t,
    "Excel's separator line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "trailing separators": lambda t: t.replace("\n", ",\n"),
    "row numbers": lambda t: "".join(
        f"{n or ''},{line}\n" for n, line in enumerate(t.splitlines())
    ),
    "no final newline": str.rstrip,
    "repeated header": lambda t: t + t.partition("\n")[0],
    "rows reversed": lambda t: "\n".join([t.splitlines()[0], *t.splitlines()[:0:-1]]),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="file.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return write


def ratings(path, **options):
    data = NumberedRatings.of(read_ratings(path, RatingOptions(**options))[0])
    return {(data.users[u], data.items[i]): r for u, i, r in zip(*data.train, strict=True)}


def table(path, **options):
    data = read_tables({"main": path}, TableOptions(**{"label_column": "kind"} | options))[0]
    data = data["main"].sorted()
    return data.X.tolist(), data.y.tolist()


CLEAN_RATINGS = {
    ("ann", "007"): 4.5,
    ("ann", "7"): 2,
    ("bo", "NA"): 5,
    ("bo", "1e3"): 3.5,
    ("cy", "7"): 4,
}
CLEAN_TABLE = [[2.25, 31], [4, 8], [0.5, 12.5], [1.5, 20]], ["elm", "elm", "oak", "oak"]


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(save, way):
    assert ratings(save(SAVED[way](RATINGS))) == CLEAN_RATINGS
    assert table(save(SAVED[way](TABLE))) == CLEAN_TABLE


@pytest.mark.parametrize(
    "way", ["semicolons", "decimal commas", "double colons", "title", "empty rows"]
)
def test_ways_of_saving_without_a_header(save, way):
    assert ratings(save(SAVED[way](RATINGS.partition("\n")[2]))) == CLEAN_RATINGS
    assert table(save(SAVED[way](TABLE.partition("\n")[2])), label_column=3) == CLEAN_TABLE


@pytest.mark.parametrize(
    "names",
    ["userId,movieId,rating", "User ID,movie_id,Stars", "user_id:token,item_id:token,rating:float"],
)
def test_usual_names(save, names):
    assert ratings(save(header(lambda _: names)(RATINGS))) == CLEAN_RATINGS


def test_named_columns_in_any_order(save):
    path = save("when,Note,Film,Wer\n2020,4,a,b\n")
    assert ratings(path, user_column="wer", item_column="Film", rating_column=2) == {("b", "a"): 4}


def test_containers(save, tmp_path):
    pd.read_csv(save(RATINGS), dtype={"item": str}, na_filter=False).to_parquet(
        tmp_path / "r.parquet"
    )
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        for name in ("../../ml/ratings.csv", "ml/other.csv", "__MACOSX/ml/._ratings.csv"):
            archive.writestr(name, RATINGS)
    save(gzip.compress(RATINGS.encode()), "r.csv.gz")
    before = set(tmp_path.parent.rglob("*"))
    for name in ("r.parquet", "r.csv.gz", "r.zip", "r.zip#other.csv"):
        assert ratings(f"{tmp_path}/{name}") == CLEAN_RATINGS
    assert set(tmp_path.parent.rglob("*")) == before
    assert ratings(save(RATINGS.encode("utf-16")), encoding="utf-16") == CLEAN_RATINGS


def test_repeats_are_counted_and_the_highest_rating_wins(save):
    data = NumberedRatings.of(
        read_ratings(save("user,item,rating\na,x,2\na,x,5\na,x,3\n"), RatingOptions())[0]
    )
    assert (data.train.rating.tolist(), data.repeats) == ([5], 2)
    assert "dropped 2 repeated rows" in data.summary()


def test_plain_interactions_are_all_preferences(save):
    data = NumberedRatings.of(
        read_ratings(save("user,item,timestamp\na,x,1\nb,y,2\n"), RatingOptions())[0]
    )
    assert binarise(data.train, (2, 2), None, None, "")[0].nnz == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Title\n\n" + RATINGS + "\ndi,7,good\n",
            r"file.csv, line 10, column 'rating': 'good' is not a number",
        ),
        (RATINGS + "di,7,inf\n", "line 7, column 'rating': 'inf' is not"),
        (RATINGS + "di,,4\ndi,7,x\n", "line 8, column 'rating': 'x' is not"),
        ("user,item,rating\na,x,\nb,x,\nc,x,4\n", "most of its 3 rows are incomplete"),
        ("user,item,paid\na,x,3\n", "'paid' could hold ratings"),
        ("user,item,paid\na,x,true\n", "'paid' could hold ratings"),
        ("user,item,sentiment\na,x,positive\n", "'sentiment' could hold ratings"),
        ("user,item,candidate_score\na,x,3\n", "'candidate_score' could hold ratings"),
        ("user,item,avg_rating\na,x,3\n", "'avg_rating' could hold ratings"),
        ("user,item,my_rating\na,x,good\n", "'good' is not a number"),
        ("user,Up,Heat\nann,4,5\n", "set `layout` to matrix"),
        ("5,0,4\n0,3,0\n4,4,5\n", "Set `layout` to matrix"),
        ("0 31 52 84 95\n1 31 57 60 99\n", r"Set `layout` .* lists"),
        ('[{"user": 1, "item": 2}]', "not JSON lines"),
        ("@relation r\n@attribute user string\n@data\nann\n", "ARFF"),
        (RATINGS + "di,7\n", "line 7, column 'rating': the value is missing"),
        (RATINGS + "di,7,4,5\n", "line 7 has 4 cells"),
        (RATINGS + 'di,7,"4\ned,7,3\n', "line 7: a quotation mark"),
        ("user;item;rating\na;x;4,5\nb;x;3.5\n", "line 3, column 'rating'.*decimal mark"),
        ("user;item;rating\na;x;1,250\n", "decimal or thousands. Set `decimal`"),
        ("user;item;rating\na;x;1.250\n", "decimal or thousands. Set `decimal`"),
        ("wer,was,note\n1,2,3\n", "Set `user_column` to one of: wer, was, note"),
        ("user,item,note\n1,2,3\n", "'note' could hold ratings. Set `rating_column`"),
        ("user,item,movie_id\n1,2,3\n", "could both be meant. Set `item_column`"),
        ("ann,tea\nbo,jam\n", "header or data. Set `header`"),
        ("1,2,4,a;b\n1,3,5,c;d\n", "Set `separator`"),
        ("user,item,rating\n", "no rows"),
        ("", "empty"),
        ("user,item\né,x\n".encode("latin-1"), "set `encoding`"),
        (b"PAR1 broken", "not a readable Parquet"),
    ],
)
def test_faults_in_ratings_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        ratings(save(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + "3,tall,oak\n", "line 6, column 'height': 'tall' is not a number"),
        (TABLE.replace("20", "20 cm").replace("31", "31 cm"), "'20 cm' is not a number"),
        (TABLE + "3,4,\n", "line 6, column 'kind': the value is missing"),
        (TABLE + "3,4,Oak\n", "line 6.*'Oak' and 'oak' could be one class"),
        (TABLE.replace("kind", "kinds"), "no column 'kind'. The nearest valid one is 'kinds'"),
    ],
)
def test_faults_in_tables_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        table(save(content))


@pytest.mark.parametrize(
    ("read", "content", "line", "clean"),
    [
        (ratings, RATINGS.replace("\n", "\nid,id,stars\n", 1), 2, CLEAN_RATINGS),
        (ratings, RATINGS + "Total,5,19\n", 7, CLEAN_RATINGS),
        (table, TABLE.replace("\n", "\nm,cm,\n", 1), 2, CLEAN_TABLE),
        (table, TABLE.replace("\n", "\n(m),(cm),-\n", 1), 2, CLEAN_TABLE),
        (table, TABLE + "8.25,71.5,Total\n", 6, CLEAN_TABLE),
        (table, TABLE + "8.25,71.5,\n", 6, CLEAN_TABLE),
    ],
)
def test_rows_of_units_and_totals_are_named_and_can_be_ignored(save, read, content, line, clean):
    with pytest.raises(InputError, match=f"line {line}.*`ignore_lines`"):
        read(save(content))
    assert read(save(content), ignore_lines=[line]) == clean


def test_empty_columns_and_columns_of_ids_or_times_are_no_ratings(save):
    assert ratings(save("ann,tea,,4\nbo,jam,,2\n")) == {("ann", "tea"): 4, ("bo", "jam"): 2}
    path = save("orderid,user,item,note,created,OrderDate\n7,a,x,,1500000000,20200101\n")
    rated, account = read_ratings(path, RatingOptions())
    assert rated.ratings is None
    assert "'OrderDate'; baskets in 'orderid'; columns ignored: 'note', 'created'" in account


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("user,tea,jam\nann,4,\nbo,0,2.5\n", {}),
        (";tea;jam\r\nann;4;NA\r\nbo;0,0;2,5\r\n", {}),
        ("NumberedRatings\nwho,tea,jam\nann,4,\nbo,,2.5\n", {"ignore_lines": [1]}),
    ],
)
def test_a_matrix_with_ids(save, content, options):
    expected = {("ann", "tea"): 4, ("bo", "jam"): 2.5}
    assert ratings(save(content), layout="matrix", **options) == expected


def test_a_matrix_keeps_its_numbering_and_asks_about_a_numeric_header(save):
    assert ratings(save("4,,\n,,\n,,5\n"), layout="matrix") == {("0", "0"): 4, ("2", "2"): 5}
    pivoted = save(",10,20\n7,4,\n8,,5\n")
    with pytest.raises(InputError, match="Set `header`"):
        ratings(pivoted, layout="matrix")
    assert ratings(pivoted, layout="matrix", header=True) == {("7", "10"): 4, ("8", "20"): 5}


def test_lists(save):
    pairs = ratings(save("user,items\nann,green tea,jam\nbo,jam,\ncy\n"), layout="lists")
    assert set(pairs) == {("ann", "green tea"), ("ann", "jam"), ("bo", "jam")}
    for content, message in ("1\t2,3\n2\t3\n", "one separator"), ("1 7\n2 7 8\n1 9\n", "count"):
        with pytest.raises(InputError, match=message):
            ratings(save(content), layout="lists")


def test_text_features_are_coded_whatever_the_order_and_ids_are_left_out(save):
    rows = [f"{n * n},tree {n},{['red', 'blue', ''][n % 3]},{n % 2},{n // 6}" for n in range(12)]
    for order in rows, rows[::-1]:
        path = save("\n".join(["TreeId,name,colour,plot,kind", *order]))
        options = TableOptions(label_column=5, categorical_columns=[4])
        tables, account = read_tables({"main": path}, options)
        data = tables["main"]
        assert data.categorical == (0, 1)
        assert str(data.sorted().X[:6, 0].tolist()) == "[0.0, 0.0, 1.0, 1.0, nan, nan]"
        assert "left out column 'TreeId'" in account and "left out column 'name'" in account


def test_a_row_number_with_gaps_must_be_settled(save):
    path = save("".join(f"{n * n},{n % 5}.5,{'oak' if n < 6 else 'elm'}\n" for n in range(12)))
    with pytest.raises(InputError, match=r"could be a row number.*`keep_columns`"):
        table(path, label_column=3)
    assert len(table(path, label_column=3, keep_columns=[1])[0][0]) == 2
    assert len(table(path, label_column=3, ignore_columns=[1])[0][0]) == 1


@pytest.mark.parametrize(
    "content",
    ["1,2003,Up\n2,2004,Heat\n", "name,item,what\nann,1,Up\nbo,1,Up\ncy,2,Heat\nd,2,Heat\n"],
)
def test_an_unclear_column_of_names_must_be_chosen(save, content):
    with pytest.raises(InputError, match="Set `name_column`"):
        read_names(save(content), RatingOptions(), ())
    assert read_names(save(content), RatingOptions(name_column=3), ())[0] == {
        "1": "Up",
        "2": "Heat",
    }


def test_data_that_cannot_be_used_is_named(save):
    with pytest.raises(InputError, match="single class, 'oak'"):
        require_classes(["oak"] * 20, "trees.csv")
    for rating, message in (2, "no preference at all"), (9, "Set `like_from`"):
        data = NumberedRatings.of(
            read_ratings(save(f"user,item,rating\na,x,{rating}"), RatingOptions())[0]
        )
        with pytest.raises(InputError, match=message):
            binarise(data.train, (1, 1), None, None, "")


def test_size_limits(save, tmp_path):
    large = RATINGS * 1000
    with zipfile.ZipFile(tmp_path / "r.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("r.csv", large)
    for path in save(large), save(gzip.compress(large.encode()), "r.gz"), str(tmp_path / "r.zip"):
        with pytest.raises(InputError, match=r"more than 0\.01 MB"):
            ratings(path, max_megabytes=0.01)


@pytest.mark.parametrize(
    "content",
    [
        'movieId,genres,title\n1,A|B,"Up, Up"\n2,C,Heat\n',
        "1::Up, Up::A|B\n2::Heat::C\n",
        "1|Up, Up|0\n2|Heat|1\n",
    ],
)
def test_item_names(save, content):
    assert read_names(save(content), RatingOptions(), ())[0] == {"1": "Up, Up", "2": "Heat"}


def test_text_as_folders_a_zip_or_a_table(save, tmp_path):
    expected = [("news", "One, two;\nthree"), ("sport", "Goal")]
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        for name, text in [
            *((f"{label}/1.txt", text) for label, text in expected),
            ("README.txt", ""),
        ]:
            archive.write(save(text, f"texts/{name}"), f"texts/{name}")
    as_table = save('Label,Text\nsport,Goal\nnews,"One, two;\nthree"\n')
    for path in f"{tmp_path}/texts", f"{tmp_path}/texts.zip", as_table:
        assert read_corpus(path, TextOptions())[0].documents == expected
