"""Cells, ids, tags and words are read as they were written, or are refused."""

from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from lab import CASES

import knnlab
from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.data.prepare import terms

ORDERS = "customer,sku\nann,0001\nbo,Total\nbo,0001\nbo,0002\nbo,1003\n"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text)
    return Path(name)


def workbook(name, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    hidden = book.create_sheet("lookups")
    hidden.append(["hidden", "notes"])
    hidden.sheet_state = "hidden"
    book.save(name)
    return Path(name)


def pairs(fitted):
    users, items = fitted.model.R_.nonzero()
    return {(fitted.users[u], fitted.items[i]) for u, i in zip(users, items, strict=True)}


def most_like(item, table, orders=CASES / "four_items.csv", **options):
    fitted = knnlab.fit(orders, "content", item_table=table, **options)
    return fitted.similar(item, n=1).similar.tolist()


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("tags_commas.csv", {"tag_columns": "Tags"}),
        ("tags_seq.item", {"tag_columns": "genre"}),
        ("tags_lists.jsonl", {"text_columns": "title", "tag_columns": "tags"}),
        ("titles_hindi.csv", {"text_columns": "title"}),
        ("titles_hindi.csv", {"text_columns": "title", "language": "none"}),
        ("titles_chinese.csv", {"text_columns": "title"}),
        ("body_html.csv", {"text_columns": "body"}),
        ("catalogue_variants.csv", {"text_columns": "Title"}),
    ],
)
def test_tags_and_words_are_those_that_were_meant(file, options):
    assert most_like("A", CASES / file, **options) == ["B"]


def test_lists_are_tags_in_parquet_in_a_frame_and_after_an_update():
    frame = pd.read_json(CASES / "tags_lists.jsonl", lines=True)
    frame.to_parquet("items.parquet")
    for table in frame, "items.parquet":
        assert most_like("A", table, tag_columns="tags") == ["B"]
    knnlab.fit(CASES / "four_items.csv", "content", item_table=frame, tag_columns="tags").save("m")
    new = pd.DataFrame({"sku": ["E"], "tags": [["steel", "sale"]]})
    assert knnlab.load("m").update(item_table=new).similar("C").similar.tolist() == ["E"]


def test_words():
    assert terms.words("iPhone 15_pro, <i>é</i>&amp;<style>p {x}</style>") == [
        "iphone",
        "15",
        "pro",
        "é",
    ]
    assert terms.words("猫 USB线 a < b") == ["猫", "usb", "线", "a", "b"]
    assert terms.poster_words("It's 2nd <b>") == ["it", "s", "nd", "b"]
    assert (terms.stemmer("none")("teas"), terms.stemmer("english")("teas")) == ("teas", "tea")


def test_item_text_keeps_its_stop_words():
    titles = ["bikini top", "bikini bottom", "top hat", "pan"]
    table = pd.DataFrame({"sku": list("ABCD"), "title": titles})
    fitted = knnlab.fit(CASES / "four_items.csv", "content", item_table=table, text_columns="title")
    assert fitted.similar("A").score.max() < 0.9


def test_rows_of_one_item_conflict_only_where_both_have_a_value():
    start = "sku,title,tags\nB,wool scarf,\nC,pan,steel\nA,wool hat,\n"
    columns = {"text_columns": "title", "tag_columns": "tags"}
    assert most_like("A", write("t.csv", f"{start}A,,warm\n"), **columns) == ["B"]
    with pytest.raises(InputError, match="'A' is in 2 rows that differ"):
        most_like("A", write("t.csv", f"{start}A,steel pot,\n"), **columns)


def test_a_table_takes_its_ids_from_the_column_that_the_events_name():
    orders = write("o.csv", "customer,sku\nann,1\nbo,1\nbo,2\nbo,3\ncy,3\ncy,4\n")
    table = write(
        "t.csv", "product_id,sku,title\n1,4,green tea\n2,1,dog food\n3,2,black tea\n4,3,dog lead\n"
    )
    fitted = knnlab.fit(orders, "content", item_table=table, names=table, text_columns="title")
    assert fitted.recommend("ann", n=1)[["item", "name"]].to_numpy().tolist() == [["3", "dog lead"]]
    recalled = write("r.csv", "product_id,sku,title\n4,3,dog lead\n")
    assert sorted(fitted.recommend("ann", exclude=recalled).item) == ["2", "4"]


def test_otherwise_it_takes_the_one_that_holds_the_events_items():
    table, orders = CASES / "catalogue_id_and_sku.csv", CASES / "orders_by_id.csv"
    assert most_like("11", table, orders, text_columns="Name") == ["12"]
    rows = "12,11,wool hat\n11,12,wool scarf\n14,13,pan\n"
    with pytest.raises(
        InputError, match=r"'id', 'sku' could each .* call the right one 'product_id'"
    ):
        most_like("11", write("t.csv", f"id,sku,name\n{rows}"), orders, text_columns="name")
    table = write("t.csv", f"id,product_id,name\n{rows}")
    assert most_like("11", table, orders, text_columns="name") == ["12"]


@pytest.fixture
def shop():
    return knnlab.fit(write("o.csv", ORDERS))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sku,title\n0002,Plum jam, large\n1003,Tea\n", "line 2 has 3 cells|same columns"),
        ("0002,Plum jam, large\n1003\n", "cells|same columns|missing"),
        ("sku\nA-1\nA-2\n", "No item of x.csv"),
        ("sku\n2\n1003\n", "leading zeros"),
    ],
)
def test_a_list_that_would_let_an_excluded_item_through_is_refused(shop, text, message):
    with pytest.raises(InputError, match=message):
        shop.recommend("ann", exclude=write("x.csv", text))


def test_a_last_row_is_a_total_only_if_it_is_no_item(shop):
    excluded = write("x.csv", "sku,title\n0002,Jam\nTotal,Total toothpaste\n")
    assert shop.recommend("ann", exclude=excluded).item.tolist() == ["1003"]
    table = write("t.csv", "sku,title\n0001,green tea\n0002,black tea\nTotal (2 items),\n")
    assert (
        knnlab.fit("o.csv", "content", item_table=table, text_columns="title").items == shop.items
    )


def test_ids_whose_zeros_a_workbook_only_shows_are_refused(shop):
    book = workbook("x.xlsx", [["sku", "title"], [2, "black tea"], [1003, "dog food"]])
    with pytest.raises(InputError, match="leading zeros"):
        shop.recommend("ann", exclude=book)
    with pytest.raises(InputError, match="leading zeros"):
        knnlab.fit("o.csv", "content", item_table=book, text_columns="title")


@pytest.mark.parametrize(
    "text",
    [
        "sku,stock\n0002,0\n1003,4\nTotal,-1\n",
        'sku,stock\n0002,"0,00"\n1003,"1,200"\n',
        "sku;stock\n0002;-1.200\n1003;1 200\n",
        "SKU;In stock?\n0002;no\n1003;yes\n",
        "sku,Variant Inventory Qty\n0002,0\n1003,0\n1003,2\n",
        "sku,stock_status\n0002,outofstock\n1003,\n",
    ],
)
def test_an_item_without_stock_is_not_allowed(shop, text):
    assert shop.recommend("ann", allow=write("s.csv", text)).item.tolist() == ["1003"]
    assert not {"0002", "1003"} & {*shop.recommend("ann", exclude=Path("s.csv")).item}


def test_merged_cells_are_filled_and_a_hidden_sheet_forces_no_choice():
    rows = [["Orders"], ["customer", "sku"], ["ann", "a"], [None, "b"], ["bo", "a"], [None, "c"]]
    book = workbook("m.xlsx", rows, merged=["A1:B1", "A3:A4", "A5:A6"])
    assert pairs(knnlab.fit(book)) == {("ann", "a"), ("ann", "b"), ("bo", "a"), ("bo", "c")}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["cy", "tea", "#DIV/0!"], "'#DIV/0!' is not a number"),
        (["cy", "#REF!", 5], "'#REF!' is a spreadsheet's error"),
        (["#N/A", "tea", 5], "'#N/A' is a spreadsheet's error"),
    ],
)
def test_error_cells_are_refused_in_a_workbook_as_in_csv(row, message):
    rows = [["user", "item", "rating"], ["ann", "tea", 5], row, ["bo", "jam", 4]]
    text = "".join(",".join(map(str, cells)) + "\n" for cells in rows)
    for file in workbook("e.xlsx", rows), write("e.csv", text):
        with pytest.raises(InputError, match=f"line 3, .*{message}"):
            knnlab.fit(file)


def test_an_id_that_is_too_long_for_a_workbook_is_refused():
    rows = [["user", "item"], ["ann", 123456789012345], ["bo", 7]]
    assert knnlab.fit(workbook("a.xlsx", rows)).items == ["7", "123456789012345"]
    with pytest.raises(InputError, match="has lost digits"):
        knnlab.fit(workbook("a.xlsx", [*rows, ["cy", 12345678901234567]]))


@pytest.mark.parametrize(
    "users",
    [
        pa.array([12345678901.0, float("nan"), 7.0, 7.0], from_pandas=False),
        pa.array([Decimal("12345678901.00"), None, Decimal("7.00"), Decimal("7.00")]),
        pa.array(["12345678901.0", "NA", "7.0", "7"]),
    ],
)
def test_whole_numbers_stay_whole_as_ids(users):
    pq.write_table(pa.table({"user": users, "item": list("abcd")}), "r.parquet")
    assert knnlab.fit("r.parquet").users == ["7", "12345678901"]


def test_dates_in_json_stay_as_written():
    rows = [("ann", "2026-01-01", "2026-02-01"), ("bo", "2026-01-08", "2026-02-02")]
    pd.DataFrame(rows, columns=["user", "item", "sent"]).to_json(
        "r.jsonl", orient="records", lines=True
    )
    assert pairs(knnlab.fit("r.jsonl", where={"sent": "2026-02-01"})) == {("ann", "2026-01-01")}


def test_a_value_under_where_matches_as_it_was_written_or_is_refused():
    file = write("o.csv", "customer,sku,store\nann,a,010\nbo,a,008\ncy,a,10\ndi,a,3.0\n")

    def kept(written):
        where = yaml.safe_load(f"store: [{written}]")
        return knnlab.fit(file, rating_column="none", where=where).users

    for written in "010", "10":
        with pytest.raises(InputError, match="put each value in quotes, as in '010'"):
            kept(written)
    assert (kept("'010'"), kept("'10'"), kept("3")) == (["ann"], ["cy"], ["di"])


def test_a_status_on_an_orders_first_line_holds_whatever_other_orders_lack():
    rows = (
        "1,ann,a,paid\n1,ann,b,\n2,bo,a,refunded\n2,bo,c,\n3,cy,a,paid\n3,cy,c,refunded\n4,cy,b,\n"
    )
    file = write("o.csv", f"order,customer,sku,status\n{rows}")
    with pytest.warns(UserWarning, match="keeps 1 rows that are empty"):
        fitted = knnlab.fit(file, where={"status": {"not": "refunded"}})
    assert pairs(fitted) == {("ann", "a"), ("ann", "b"), ("cy", "a"), ("cy", "b")}


def users_after(*flags):
    main(["fit", *map(str, flags), "--model", "pop", "--output", "m.knnlab"])
    return knnlab.load("m.knnlab").users


def test_guests_without_an_id_are_refused_with_advice_that_works():
    with pytest.raises(SystemExit, match="put '' in --guest-ids"):
        users_after(CASES / "guests_blank.csv")
    assert len(users_after(CASES / "guests_blank.csv", "--guest-ids", "")) == 2


def test_a_placeholder_with_far_more_rows_than_anyone_is_refused_with_advice_that_works():
    with pytest.raises(SystemExit, match=r"set --guest-ids to 0. .* set --guest-ids to ''"):
        users_after(CASES / "guests_zero.csv")
    assert "0" not in users_after(CASES / "guests_zero.csv", "--guest-ids", "0")
    assert "0" in users_after(CASES / "guests_zero.csv", "--guest-ids", "")


def test_times_that_would_be_taken_for_items_are_refused_with_advice_that_works():
    flags = CASES / "clicks_headless.dat", "--rating-column", "none"
    with pytest.raises(
        SystemExit, match=r"column 2 holds times.*--item-column, and --time-column to 2"
    ):
        users_after(*flags)
    users_after(*flags, "--item-column", 3, "--time-column", 2)
    assert knnlab.load("m.knnlab").items[0] == "70000100"


def test_a_missing_order_is_refused_with_advice_that_works():
    file = write("o.csv", "order_id,user,item\n1,ann,a\n,bo,a\n")
    with pytest.raises(InputError, match=r"line 3.*set `basket_column` to none"):
        knnlab.fit(file)
    assert knnlab.fit(file, basket_column="none").users == ["ann", "bo"]
