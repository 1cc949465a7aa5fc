"""Shops' exports and other files that were once misread give the right value."""

import json
import uuid
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import yaml
from lab import CASES
from pyarrow import parquet

import knnlab
from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.read.own_classes import read_tables
from knnlab.data.read.own_items import read_ids, read_names
from knnlab.data.read.own_ratings import read_ratings
from knnlab.data.settings import RatingOptions, TableOptions
from knnlab.evaluate import protocols
from knnlab.workflow.steps import prepare


def rows(file, **options):
    files = [str(CASES / name) for name in (file if isinstance(file, list) else [file])]
    rated, account = read_ratings(files, RatingOptions(**options))
    users, items = ([values[at] for at in codes] for codes, values in rated[:2])
    return list(zip(users, items, strict=True)), account, rated


def liked(file, **options):
    fitted = knnlab.fit(CASES / file, "pop", quiet=True, **options)
    return {(fitted.users[u], fitted.items[i]) for u, i in np.argwhere(fitted.model.R_.toarray())}


def saved(folder, text, name="file.csv"):
    (folder / name).write_text(text)
    return folder / name


def prepared(folder, path, fingerprints=(), **settings):
    files = {name: folder / name for name in ("prepared", "names", "record")}
    settings = {"kind": "ratings", "path": path if isinstance(path, list) else str(path)} | settings
    prepare.run(**files, dataset="x", settings=settings, fingerprints=fingerprints)
    return store.load(files["prepared"]), json.loads(files["record"].read_text())


def test_guests_are_skipped_and_counted_unless_a_setting_keeps_them(tmp_path):
    pairs, account, _ = rows("guests_na.csv")
    assert {user for user, _ in pairs} == {"u1", "u2", "u3"} and "5 of guests" in account
    assert len(rows("guests_na.csv", guest_ids=[])[0]) == 10
    mostly = saved(tmp_path, "user,item\nnull,a\nn/a,a\nNaN,b\n0,c\nann,NA\n")
    assert rows(mostly)[0] == [("0", "c"), ("ann", "NA")]
    assert rows(mostly, guest_ids=[0, None, "N/A", "nan"])[0] == [("ann", "NA")]
    with pytest.warns(UserWarning, match="Skipped 3"):
        assert knnlab.fit(pd.read_csv(mostly, dtype=str).fillna({"item": "x"})).users == [
            "0",
            "ann",
        ]


def test_a_line_can_be_a_basket(tmp_path):
    pairs = rows("baskets.csv", layout="baskets")[0]
    assert (len({user for user, _ in pairs}), len(pairs), pairs[0]) == (6, 14, ("1", "tea"))
    assert rows(["baskets.csv", saved(tmp_path, "oil\n")], layout="baskets")[0][-1] == ("7", "oil")
    with pytest.raises(InputError, match=r"`layout` to lists.*`layout` to baskets"):
        rows("baskets.csv")


@pytest.mark.parametrize("seen", [False, True])
def test_repeats_after_a_cut_are_counted_or_are_targets(tmp_path, seen):
    data = prepared(tmp_path, CASES / "repeat_orders.csv")[0]
    protocol = protocols.build({"kind": "time", "date": "2024-06-01", "include_seen": seen})
    split = protocol._at(data.events.time < protocol.date.timestamp(), data, data.events)
    assert (split.facts["repeats"], split.hits.nnz) == ((0, 16) if seen else (12, 4))
    assert len(split.users) == (12 if seen else 4)


def test_no_row_after_a_cut_changes_a_pair_before_it(tmp_path):
    returned = (
        "user,item,qty,date\nann,tea,1,2020-03-01\nann,jam,1,2020-04-01\nbo,tea,1,2020-05-01\n"
    )
    returned += "bo,jam,1,2021-02-01\nann,tea,-1,2021-06-01\n"
    for file, more in (
        (CASES / "rated_again.csv", {}),
        (saved(tmp_path, returned), {"combine": "sum"}),
    ):
        data = prepared(tmp_path, file, **more)[0]
        split = protocols.build({"kind": "time"})._at(
            data.events.time < 1609459200, data, data.events
        )
        assert split.train.toarray().tolist() == [[1, 1], [0, 1]]
        assert split.hits.toarray().tolist() == [[0, 0], [1, 0]]


def test_a_zone_keeps_its_sign():
    hours = rows("zones.csv")[2].times % 86400 / 3600
    assert hours.tolist() == [10, 11, 17]


def test_long_and_binary_ids_stay_as_written(tmp_path):
    assert [user for user, _ in rows("long_ids.jsonl")[0]] == [
        f"1844674407370955100{n}" for n in (1, 2)
    ]
    ids = [uuid.UUID(int=2**127 + n) for n in range(2)]
    for kind in pa.uuid(), pa.binary(16):
        users = pa.array([one.bytes for one in ids], kind)
        table = {"user": users, "item": [12345678901.0, 7.0], "photo": [b"\xff\xd8", None]}
        parquet.write_table(pa.table(table), tmp_path / "a.parquet")
        assert rows(tmp_path / "a.parquet")[0] == [(str(ids[0]), "12345678901"), (str(ids[1]), "7")]


def test_a_stray_quotation_mark_swallows_nothing(tmp_path):
    with_commas = saved(tmp_path, (CASES / "quoted_log.tsv").read_text().replace("\t", ","))
    for file in "quoted_log.tsv", with_commas:
        pairs = rows(file)[0]
        assert (len(pairs), len(dict(pairs)), pairs[0][1]) == (8, 5, '"Morning blend')
    names = read_names(str(CASES / "quoted_names.tsv"), RatingOptions(), ())[0]
    assert (len(names), names["tea"], names["nails"]) == (6, '"Morning" Blend', 'Nails 2"')
    with pytest.raises(InputError, match="line 1: a quotation mark joins"):
        rows(saved(tmp_path, 'a,"b\nc,d\ne,f"\n'), layout="baskets")
    quoted = saved(tmp_path, 'user\titem\tnote\nann\t"tea"\t"two\nlines"\nbo\tjam\t\n')
    assert rows(quoted)[0] == [("ann", "tea"), ("bo", "jam")]


def test_an_id_is_found_however_its_accent_was_typed():
    fitted = knnlab.fit(CASES / "decomposed.csv", "item_based")
    for form in "caf\u00e9", "cafe\u0301":
        assert fitted.recommend(items=[form]).item[0] == "tea"
        assert fitted.recommend("u1", exclude=[form]).item.tolist() == ["jam"]


def test_ids_that_look_alike_are_pointed_out():
    with pytest.warns(UserWarning, match=r"2 items count as different.*green\\xa0tea"):
        knnlab.fit(CASES / "nbsp_log.csv")


def test_of_several_names_the_most_common_counts():
    assert read_names(str(CASES / "two_names.csv"), RatingOptions(), ())[0]["tea"] == "Green tea"


def test_where_leaves_rows_out():
    everything = {
        ("v1", "tea"),
        ("v1", "jam"),
        ("v2", "tea"),
        ("v2", "scone"),
        ("v3", "jam"),
        ("v3", "scone"),
    }
    assert liked("events.csv", where={"Event": {"not": "REMOVE_from_cart"}}) == everything - {
        ("v1", "jam")
    }
    assert liked("events.csv", where={"event": ["purchase"]}) == {("v2", "tea"), ("v3", "scone")}
    with pytest.raises(InputError, match=r"(?s)No row is left.*other values \(such as 'view'"):
        liked("events.csv", where={"event": "bought"})
    with pytest.raises(InputError, match=r"no column 'evnt'.*event"):
        liked("events.csv", where={"evnt": "view"})


def test_where_takes_values_as_yaml_gives_them(tmp_path):
    file = saved(
        tmp_path, "user,item,paid,shop,note\na,x,Yes,1.0,\nb,x,no,1,\nc,x,yes,2,\nd,x,yes,1,late\n"
    )
    where = yaml.safe_load("{paid: yes, shop: [1], note: [null]}")
    assert rows(file, where=where, rating_column="none")[0] == [("a", "x")]


def test_a_status_on_an_orders_first_row_holds_for_the_order():
    paid = {("a", "TEA-1"), ("a", "JAM-1"), ("c", "SCO-1"), ("c", "TEA-1")}
    for wanted in ["paid"], {"not": ["refunded"]}:
        options = {"where": {"Financial Status": wanted}, "combine": "sum"}
        found = liked("shop_export.csv", basket_column="Name", **options)
        assert {(user[0], item) for user, item in found} == paid
        with pytest.warns(UserWarning, match="2 rows that are empty.*`basket_column`"):
            liked("shop_export.csv", **options)


def test_a_return_cancels_its_purchase(tmp_path):
    kept = {("c1", "tea"), ("c2", "tea"), ("c2", "jam"), ("c3", "jam"), ("c3", "scone")}
    assert liked("returns.csv", combine="sum") == kept
    assert liked("returns.csv", combine="sum", like_from=3) == {("c2", "jam"), ("c3", "scone")}
    weighed = saved(tmp_path, "user,item,qty\na,x,0.1\na,x,0.2\na,x,-0.3\na,y,0.1\n")
    assert liked(weighed, combine="sum") == {("a", "y")}
    model = knnlab.fit(CASES / "returns.csv", "markov", combine="sum", ordered=True).model
    assert model.scores([0, 1, 2]).sum(axis=0).tolist() == [1, 0, 1, 0]  # jam, kettle, scone, tea


def test_a_split_of_summed_rows_tells_a_model_just_its_preferences(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.integers([0, 0, -2], [8, 9, 4], (150, 3)), columns=["user", "item", "qty"]
    )
    frame.assign(order=frame.index // 20).to_csv(tmp_path / "a.csv", index=False)
    settings = {"combine": "sum", "like_from": 3, "ordered": True, "basket_column": "order"}
    data = prepared(tmp_path, tmp_path / "a.csv", **settings)[0]
    data.has_context = True
    for protocol in (
        {"kind": "ratio", "order": "time"},
        {"kind": "last_basket", "include_seen": True},
    ):
        split = protocols.build(protocol).split(data, 1, 0).outer
        assert (split.events.likes(split.shape) != split.train).nnz == 0


def test_several_files_are_one(tmp_path):
    first = saved(tmp_path, "user,item,date\nann,tea,2024-01-01\nbo,jam,2024-01-01\n", "1.csv")
    second = saved(tmp_path, "Date;Item;User\n2024-01-02;jam;ann\n", "2.csv")
    guests = saved(tmp_path, "user,item,date\nNA,oil,2024-01-03\n", "3.csv")
    whole = saved(tmp_path, first.read_text() + "ann,jam,2024-01-02\n")
    data, record = prepared(tmp_path, [str(first), str(second), str(guests)])
    assert data.events.time is not None and str(tmp_path) not in json.dumps(record)
    assert record["fingerprint"] == prepared(tmp_path, whole)[1]["fingerprint"]
    pages = saved(tmp_path, "user,item,path\nann,tea,/shop/tea\n", "4.csv")
    reading = {"where": {"path": ["/shop/tea"]}}
    assert prepared(tmp_path, pages, **reading)[1]["reading"]["where"] == reading["where"]
    with pytest.raises(InputError, match="named twice"):
        rows([first, first])
    with pytest.raises(InputError, match="has no column 'date'"):
        rows([first, "never_liked.csv"])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    book.save(path)
    return path


ORDERS = [
    ["Orders of March"],
    [],
    ["Customer ID", "StockCode", "Quantity", "InvoiceDate"],
    [17850.0, "0071", 1.125, datetime(2024, 3, 1, 8, 30)],
    ["NA", 22, 1, datetime(2024, 3, 1, 9)],
    [13047, 'tea, "green"', -2, datetime(2024, 3, 2)],
]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbook_is_read_as_its_cells_show(tmp_path, decimal):
    file = workbook(tmp_path / "a.xlsx", Orders=ORDERS)
    pairs, account, rated = rows(file, combine="sum", decimal=decimal)
    assert pairs == [("17850", "0071"), ("13047", 'tea, "green"')] and "1 of guests" in account
    assert rated.ratings.tolist() == [1.125, -2]
    assert rated.times.tolist() == [1709281800, 1709337600]


def test_of_several_sheets_one_is_named(tmp_path):
    products = [["StockCode", "Title"], ["0071", "Plum jam"], [5, "Fig jam"], [6, "Oil"]]
    file = workbook(tmp_path / "a.xlsx", Orders=ORDERS, Products=products)
    with pytest.raises(InputError, match="has the sheets Orders, Products"):
        rows(file)
    with pytest.raises(InputError, match=r"no sheet 'Oders'.*Orders"):
        rows(file, sheet="Oders")
    table = {"item_table": f"{file}#Products", "text_columns": "title"}
    fitted = knnlab.fit(file, "content", sheet="orders", combine="sum", **table)
    assert fitted.recommend("17850")[["item", "basis"]].values.tolist() == [["5", "text"]]


def test_a_workbook_that_is_too_large_or_broken_is_refused_unread(tmp_path, monkeypatch):
    file = workbook(tmp_path / "a.xlsx", Orders=ORDERS)
    for content in file.read_bytes()[:-40], b"\xd0\xcf\x11\xe0" + bytes(600):
        (tmp_path / "b.xls").write_bytes(content)
        with pytest.raises(InputError, match=r"b.xls (cannot be read|is not a readable workbook)"):
            rows(tmp_path / "b.xls")
    monkeypatch.delattr(pd, "ExcelFile")
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet9.xml", bytes(3_000_000))
    with pytest.raises(InputError, match="more than 2 MB"):
        rows(file, max_megabytes=2)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    with pytest.raises(InputError, match="more than 1000 MB"):
        rows(file)


@pytest.mark.parametrize(
    "text",
    [
        "sku\ngreen tea\n0022\n",
        "green tea\r\n0022",
        "green tea,0022\n",
        "Stock;SKU\n1;green tea\n2;0022\n",
    ],
)
def test_a_list_of_ids_can_be_typed_in_any_way(tmp_path, text):
    assert read_ids(str(saved(tmp_path, text)), RatingOptions(), (), False) == ["green tea", "0022"]
    book = workbook(tmp_path / "a.xlsx", Stock=[["SKU"], ["green, tea"], ["0022"]])
    assert read_ids(str(book), RatingOptions(), ["green, tea"], False) == ["green, tea", "0022"]


def test_init_says_what_it_takes_a_file_for_and_flags_change_that(tmp_path, capsys):
    def entry(name, *flags, file=CASES / "orders_with_category.csv"):
        main(["init", str(tmp_path / name), "--data", str(file), *flags])
        [found] = yaml.safe_load((tmp_path / name / "config.yaml").read_text())["datasets"].values()
        return found, capsys.readouterr().out

    found, said = entry("a")
    assert (found["kind"], found["combine"]) == ("ratings", "sum")
    assert "as ratings" in said and "users in column 'Buyer'" in said and "in 'Product'" in said
    found, said = entry("b", "--kind", "table")
    assert found["kind"] == "table" and "classes in column 'Category'" in said
    flags = "--where", "Category!=Drinks", "--names", str(CASES / "two_names.csv")
    more = saved(tmp_path, "Buyer,Product,Category,Quantity\nb0,oil,Pantry,1\n")
    found = entry("c", *flags, "--data", str(more))[0]
    assert found["where"] == {"Category": {"not": ["Drinks"]}}
    assert all((tmp_path / "c" / file).is_file() for file in [*found["path"], found["names"]])
    assert entry("d", "--layout", "baskets", file=CASES / "baskets.csv")[0]["layout"] == "baskets"


def test_values_that_differ_by_a_slip_are_matched_or_pointed_out(tmp_path):
    log = saved(tmp_path, "user,item,status\nAl,x,Paid.\nal,y,ｐａｉｄ\n8,x,lost\n")
    pairs, account, rated = rows(log, where={"status": "paid"})
    assert len(pairs) == 2 and "1 by `where` on column 'status' (such as 'lost')" in account
    assert "2 users count as different" in rated.warnings[0]
    plants = saved(tmp_path, "colour,class\n" + "red,oak\nRed,elm\n" * 6)
    assert "'colour' count as different" in read_tables({"main": str(plants)}, TableOptions())[1]
    items = saved(tmp_path, "sku,price\na,1\nb,2\nTotal,3\n")
    assert read_ids(str(items), RatingOptions(), (), False) == ["a", "b"]
    assert read_ids(str(saved(tmp_path, "")), RatingOptions(), (), False) == []
