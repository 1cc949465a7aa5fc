"""Stock lists, unknown ids, new products, files of lists, and updates."""

import json
import os
import subprocess
import sys
import threading
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
import served
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import CASES, RELEASED
from pandas.testing import assert_frame_equal

import knnlab
from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.serve import model_file

STOCK = CASES / "out_of_stock.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line):
        main(line.replace("cases/", f"{CASES}/").split())
        return capsys.readouterr()

    return command


@pytest.fixture(scope="module")
def shop():
    return knnlab.fit(CASES / "stock_orders.csv", "item_based")


FRAME = pd.DataFrame({"note": ["gone"], "SKU": ["0022"]})


@pytest.mark.parametrize("ids", [STOCK, FRAME, FRAME.SKU, FRAME.set_index("SKU"), {"0022", "x"}])
def test_a_stock_list_binds_lists_and_similar_items(shop, ids):
    assert shop.recommend("c1", exclude=ids).item.tolist() == ["0033"]
    assert shop.recommend("c1", allow=ids).item.tolist() == ["0022"]
    assert shop.similar("0011", n=1, exclude=ids).similar.tolist() == ["0033"]
    assert shop.similar("0033", allow=ids).similar.tolist() == ["0022"]


@pytest.mark.parametrize("ids", [str(STOCK), "0022,0033", pd.read_csv(STOCK), [22], [22, "0033"]])
def test_an_exclusion_that_misses_its_items_is_refused(shop, ids):
    with pytest.raises(InputError, match=r"No item of `exclude`|leading zeros"):
        shop.recommend("c1", exclude=ids)


def test_an_empty_stock_list_is_no_mistake(shop, tmp_path):
    (tmp_path / "none.csv").write_text("sku\n")
    with warnings.catch_warnings(action="error"):
        assert len(shop.recommend("c1", exclude=tmp_path / "none.csv")) == 2
        assert shop.recommend("c1", allow=FRAME[:0]).empty


def test_stock_lists_on_the_command_line(run):
    start = "cases/stock_orders.csv --model item_based"
    for command in f"recommend {start} --user c1", f"similar {start} --item 0011":
        out = run(f"{command} --exclude-file cases/out_of_stock.csv").out
        assert "0033" in out and "0022" not in out
        assert "0033" not in run(f"{command} --allow-file cases/out_of_stock.csv").out
        assert "Warning: No item of --exclude" in run(f"{command} --exclude 99").err


def test_unknown_ids_can_be_passed_over(run):
    fitted = knnlab.fit(CASES / "never_liked.csv")
    with pytest.raises(InputError, match="set `unknown` to skip"):
        fitted.recommend(items=["tea", "newthing"])
    with pytest.warns(UserWarning, match="no item 'newthing'"):
        assert fitted.recommend(items=["tea", "newthing"], unknown="skip").item.tolist() == ["jam"]
        assert {*fitted.recommend(items=["newthing"], unknown="skip").basis} == {"popular"}
        assert {*fitted.similar(["newthing", "tea"], unknown="skip").item} == {"tea"}
    for more in {}, {"exclude": ["scone"]}:
        with pytest.warns(UserWarning, match="no user 'zoe'"):
            lists = fitted.recommend(["zoe", "u1"], unknown="skip", explain=True, **more)
        expected = [["zoe", "jam", "popular"], ["zoe", "tea", "popular"], ["u1", "jam", "model"]]
        assert lists[["user", "item", "basis"]].values.tolist() == expected
    out, err = run("recommend cases/never_liked.csv --items tea,newthing --unknown skip")
    assert "1. jam" in out and "Warning: There is no item 'newthing'" in err


@pytest.mark.parametrize("model", ["sequence", "content"])
def test_a_product_that_nobody_has_is_offered_by_its_text(model):
    titles = {
        "sku": ["0011", "0022", "0033", "0044"],
        "title": ["green tea", "jam", "oil", "mint tea"],
    }
    table = {"item_table": pd.DataFrame(titles), "text_columns": "title", "ordered": True}
    fitted = knnlab.fit(CASES / "stock_orders.csv", model, **table)
    for lists in (
        fitted.recommend("c1", explain=True),
        fitted.recommend(items=["0011"], explain=True),
    ):
        by_text = lists[lists.basis == "text"]
        assert by_text[["item", "because"]].values.tolist() == [["0044", {"0011": 1}]]
    assert fitted.similar("0044")[["similar", "basis"]].values.tolist()[0] == ["0011", "text"]


@pytest.mark.parametrize("model", ["sequence", "buy_again"])
def test_what_a_customer_buys_again_is_offered(model):
    log = pd.DataFrame(
        {"user": [1] * 5 + [2], "item": ["milk", "jam", "milk", "milk", "oil", "tea"]}
    )
    fitted = knnlab.fit(log, model, ordered=True)
    assert fitted.recommend(1, include_seen=True).item[0] == "milk"
    assert "milk" not in {*fitted.recommend(1).item}


def test_parquet_and_json_lines_hold_exact_ids(run):
    for name in "a.csv", "a.parquet", "a.jsonl":
        run(f"recommend cases/plus_ids.csv --all-users --explain --output {name}")
    expected = knnlab.fit(CASES / "plus_ids.csv").recommend(explain=True)
    assert "'@shopper1,1,'-sale-jam" in Path("a.csv").read_text()
    lines = [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]
    for found in pd.read_parquet("a.parquet"), pd.DataFrame(lines):
        because = [{part["item"]: part["share"] for part in own} for own in found.because]
        assert_frame_equal(found.assign(because=because), expected)
    numbers = knnlab.fit(pd.DataFrame({"user": [2**62 + 1, 2, 2], "item": ["007", "007", "7"]}))
    assert_frame_equal(numbers.recommend(output="b.parquet"), pd.read_parquet("b.parquet"))
    with pytest.warns(UserWarning):
        numbers.recommend([2**62 + 1, "zoe"], unknown="skip", output="b.parquet")
    assert {*pd.read_parquet("b.parquet").user} == {str(2**62 + 1), "zoe"}


def orders(rng, n, users, items, first_day):
    day = np.sort(rng.integers(first_day, first_day + 3, n))
    user = rng.integers(users, size=n)
    return pd.DataFrame(
        {
            "order": user * 100 + day,
            "user": np.where(user, user.astype(str), "NA"),
            "item": [f"sku-{item:02}" for item in rng.integers(items, size=n)],
            "qty": rng.choice([-1, 1, 1, 2], n),
            "date": [f"2024-01-{d:02}" for d in day],
            "status": rng.choice(["paid", "paid", "refunded"], n),
        }
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", served.EVERY_MODEL, ids=lambda model: type(model).__name__)
@settings(max_examples=3)
@given(seed=st.integers(0, 999), by_order=st.booleans(), ordered=st.booleans())
def test_an_update_equals_a_fresh_fit(model, seed, by_order, ordered):
    """The later parts have new users and items, returns of earlier purchases, and earlier dates."""
    rng = np.random.default_rng(seed)
    parts = [orders(rng, *sizes) for sizes in [(90, 9, 14, 5), (9, 12, 18, 8), (20, 14, 24, 2)]]
    old, new = served.ITEMS[:16], served.ITEMS[10:].assign(tags=lambda items: items.tags + "|c")
    options = {"combine": "sum", "where": {"status": "paid"}, "tag_columns": "tags", "quiet": True}
    options |= {"ordered": ordered, "basket_column": "order" if by_order else None}
    options["names"] = {"sku-03": "Tea", "sku-20": "Jam"}
    with TemporaryDirectory() as folder:
        first, second, whole, file = (Path(folder, name) for name in "abcd")
        for path, frame in (first, parts[0]), (second, parts[1]), (whole, pd.concat(parts)):
            frame.to_csv(path, index=False)
        knnlab.fit(first, model, item_table=old, **options).save(file)
        knnlab.load(file).update(second, item_table=new[::-1], quiet=True).save(file)
        updated = knnlab.load(file).update(parts[2], quiet=True)
        fresh = knnlab.fit(whole, model, item_table=pd.concat([old[:10], new]), **options)
    assert (updated.users, updated.items) == (fresh.users, fresh.items)
    assert updated.model.get_params() == fresh.model.get_params()
    assert served.answers(updated) == served.answers(fresh)
    assert_frame_equal(updated.recommend(include_seen=True), fresh.recommend(include_seen=True))


def test_an_update_keeps_the_kind_of_ids_and_a_model_of_your_own(tmp_path):
    (tmp_path / "new.csv").write_text("user,item\n1,20\n3,10\n")
    fitted = knnlab.fit(pd.DataFrame({"user": [1, 2], "item": [10, 10]}), served.Counts())
    updated = fitted.update(tmp_path / "new.csv")
    assert (updated.users, updated.items, fitted.users) == ([1, 2, 3], [10, 20], [1, 2])
    assert updated.recommend(3).item.tolist() == [20]


def test_an_update_refuses_what_would_spoil_the_model(shop):
    with pytest.raises(InputError, match="'22', which matches the data's '0022' only without"):
        shop.update(pd.DataFrame({"customer": ["c1"], "sku": [22]}))
    with pytest.raises(InputError, match="keeps the model's `like_from`"):
        shop.update(CASES / "returns.csv", like_from=1)
    rated = pd.DataFrame({"customer": ["c9"], "sku": ["0011"], "rating": [1]})
    with pytest.raises(InputError, match=r"Only one of .* has ratings. Set `rating_column`"):
        shop.update(rated)
    assert "c9" in shop.update(rated, rating_column="none").users
    log = pd.read_csv(CASES / "repeat_orders.csv")
    timed = knnlab.fit(log, "markov")
    with pytest.raises(InputError, match=r"new ones none.*day and month are ambiguous"):
        timed.update(log[:1].assign(date="01/07/2024"))
    assert (
        timed.update(log[:1].assign(date="01/07/2024"), time_format="%d/%m/%Y").users == timed.users
    )
    untimed = log[:1].drop(columns="date").assign(customer="new")
    with pytest.raises(InputError, match=r"no column 'date'.*`time_column`"):
        timed.update(untimed)
    assert "new" in timed.update(untimed, time_column="none").users
    with pytest.raises(InputError, match="format 1, which lacks the rows"):
        knnlab.load(RELEASED / "saved_models/1/KUNN.knnlab").update(log)


def test_the_command_adds_a_file_once_and_keeps_the_models_permissions(run):
    Path("today.csv").write_text("customer,sku,quantity\nc2,jam,-6\nc4,tea,1\n")
    Path("copy.csv").write_text(Path("today.csv").read_text())
    run("fit cases/returns.csv --combine sum --ordered --output m.knnlab")
    Path("m.knnlab").chmod(0o600)
    run("update m.knnlab --combine sum --ordered today.csv")
    content = Path("m.knnlab").read_bytes()
    assert knnlab.load("m.knnlab").model.R_.sum(axis=1).tolist() == [1, 1, 2, 1]
    assert Path("m.knnlab").stat().st_mode & 0o777 == 0o600
    for file in "copy.csv", "cases/returns.csv":
        assert "has been added before" in run(f"update m.knnlab {file}").err
    with pytest.raises(SystemExit, match=r"missing.csv cannot be read"):
        run("update m.knnlab copy.csv missing.csv")
    assert Path("m.knnlab").read_bytes() == content


def test_an_update_holds_its_lock_from_loading_to_replacing(run, monkeypatch):
    """A second update starts when the first has loaded the model. Both end up in the file."""
    run("fit cases/stock_orders.csv --model pop --output m.knnlab")
    for name in "ab":
        Path(f"{name}.csv").write_text(f"customer,sku\nnew_{name},0011\n")
    second = threading.Thread(target=main, args=[["update", "m.knnlab", "b.csv"]])
    read = model_file.read

    def read_and_be_overtaken(path):
        saved = read(path)
        if threading.current_thread() is not second:
            second.start()
            second.join(timeout=0.5)
        return saved

    monkeypatch.setattr(model_file, "read", read_and_be_overtaken)
    run("update m.knnlab a.csv")
    second.join()
    assert {"new_a", "new_b"} <= {*read(Path("m.knnlab")).data.users.values}


KILLER = """
import os, signal, sys
import knnlab.cli.recommend
from knnlab.cli import main
main("update first.knnlab today.csv".split())  # so that each fork has all loaded
for moment in range(1, 1000):
    if not os.fork():
        calls = iter(range(moment - 1, -1, -1))
        def kill(frame, event, called):
            is_write = event.startswith("c_") and called.__name__ in ("write", "rmdir")
            if (is_write or called is os.replace) and not next(calls, 1):
                os.kill(os.getpid(), signal.SIGKILL)
        def watch(event, given):  # from the first file that could be written, as it is slow
            if event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR):
                if not str(given[0]).endswith(".lock"):
                    sys.setprofile(kill)
        sys.addaudithook(watch)
        main("update m.knnlab today.csv".split())
        os._exit(0)
    status, users = os.wait()[1], len(knnlab.load("m.knnlab").users)
    print(status, users, flush=True)
    if users > 3:
        break
"""


def test_an_update_that_is_killed_around_any_write_leaves_a_model_that_loads(run):
    Path("today.csv").write_text("customer,sku\nc4,0011\n")
    for name in "first", "m":
        run(f"fit cases/stock_orders.csv --model pop --output {name}.knnlab")
    environment = os.environ | {"NUMBA_NUM_THREADS": "1"}
    out = subprocess.run([sys.executable, "-c", KILLER], capture_output=True, env=environment)
    *before, last = out.stdout.decode().splitlines()
    assert len(before) > 20 and set(before) == {"9 3"} and last == "9 4", out.stderr[-999:]
