"""A saved model reads later rows as it read the first, and loses and leaks nothing."""

import json
import os
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import CASES
from pandas.testing import assert_frame_equal

import knnlab
from knnlab.cli import main
from knnlab.core.errors import InputError

HEADER = "order,date,customer,sku,quantity,status\n"
WEEK = """1,2026-01-01,bo,tea,1,paid
1,2026-01-01,bo,jam,1,paid
2,2026-01-02,ann,tea,2,paid
3,2026-01-03,ann,jam,1,paid
4,2026-01-04,ann,tea,-1,paid
"""
SHOP = {"combine": "sum", "where": {"status": {"not": ["refunded"]}}, "quiet": True}


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        main([*line.replace("cases/", f"{CASES}/").split(), *more])
        return capsys.readouterr()

    return command


def write(name, text):
    Path(name).write_text(text)
    return name


def likes(fitted, user):
    return sorted(fitted.items[i] for i in fitted.model.R_[[fitted.users.index(user)]].indices)


def test_an_extra_column_does_not_change_who_the_users_are(run):
    run("fit cases/history_email.csv --model pop --output m.knnlab")
    run("update m.knnlab cases/today_extra_column.csv")
    assert knnlab.load("m.knnlab").users == ["u1@example.com", "u2@example.com"]
    both = knnlab.fit([CASES / "history_email.csv", CASES / "today_extra_column.csv"], "pop")
    assert both.users == ["u1@example.com", "u2@example.com"]


@pytest.mark.parametrize("text", ["client,sku\nu3,A\n", "u3,A\nu3,B\n"])
def test_rows_that_lack_the_models_columns_are_refused_until_theirs_are_named(run, text):
    run("fit cases/history_email.csv --model pop --output m.knnlab")
    write("new.csv", text)
    with pytest.raises(SystemExit, match=r"--user-column|--header"):
        run("update m.knnlab new.csv")
    header = str("client" in text).lower()
    run(f"update m.knnlab new.csv --user-column 1 --item-column 2 --header {header}")
    assert "u3" in knnlab.load("m.knnlab").users


def test_a_header_is_not_read_by_the_positions_of_a_file_that_had_none():
    fitted = knnlab.fit(write("a.csv", "1,10\n1,11\n2,10\n"), "pop")
    with pytest.raises(InputError, match=r"earlier rows had none.*`user_column`"):
        fitted.update(write("b.csv", "item,user\n10,3\n"))
    assert fitted.update("b.csv", user_column="user", item_column="item").users == ["1", "2", "3"]


@pytest.fixture
def day_first(run):
    run("fit cases/history_dayfirst.csv --model markov --time-column date --output m.knnlab")
    return Path("m.knnlab").read_bytes()


def test_dates_stay_day_first(run, day_first):
    run("update m.knnlab cases/today_dayfirst.csv")
    latest = knnlab.load("m.knnlab")._data.ledger.events.time.max()
    assert pd.Timestamp(latest, unit="s") == pd.Timestamp("2026-02-03")


@pytest.mark.parametrize("rows", ["u1,C,46056", "u1,C,02/25/2026"])
def test_times_of_another_kind_are_refused_and_the_model_stays(run, day_first, rows):
    write("new.csv", f"customer,sku,date\n{rows}\n")
    with pytest.raises(SystemExit, match=r"plain numbers|ambiguous.*--time-format"):
        run("update m.knnlab new.csv")
    assert Path("m.knnlab").read_bytes() == day_first
    if "/" in rows:
        assert "wrote" in run("update m.knnlab new.csv --time-format %m/%d/%Y").err


@pytest.mark.parametrize("text", ["customer,sku,date\n", ""])
def test_a_day_without_orders_is_no_error(run, day_first, text):
    assert "stays as it is" in run(f"update m.knnlab {write('new.csv', text)}").err
    assert Path("m.knnlab").read_bytes() == day_first


@pytest.mark.parametrize(
    ("first", "later", "is_refused"),
    [([0, 1], [5, 1], True), ([3, 5], [8], True), ([3, 5], [0, 1], True), ([4], [1, 5], False)],
)
def test_ratings_on_another_scale_are_refused(first, later, is_refused):
    def frame(user, ratings):
        return pd.DataFrame({"user": user, "item": range(len(ratings)), "rating": ratings})

    fitted = knnlab.fit(frame("ann", first), "pop")
    if is_refused:
        with pytest.raises(InputError, match="another scale"):
            fitted.update(frame("bo", later))
        with pytest.raises(InputError, match="another scale"):
            knnlab.fit([frame("ann", first), frame("bo", later)], "pop")
    else:
        assert likes(fitted.update(frame("bo", later)), "bo") == [1]


@pytest.mark.parametrize("model", ["kunn", "buy_again"])
def test_an_overlap_counts_once(model):
    fitted = knnlab.fit(write("week.csv", HEADER + WEEK), model, **SHOP)
    last_days = "".join(WEEK.splitlines(True)[3:]) + "5,2026-01-05,ann,jam,-1,paid\n"
    assert likes(fitted.update(write("days.csv", HEADER + last_days)), "ann") == ["tea"]


@pytest.mark.parametrize("basket_column", [None, "none"])
def test_an_order_that_comes_again_as_refunded_goes(basket_column):
    options = SHOP | {"basket_column": basket_column, "rating_column": "quantity"}
    fitted = knnlab.fit(write("week.csv", HEADER + WEEK), **options)
    write("refund.csv", f"{HEADER}3,2026-01-03,ann,jam,1,refunded\n")
    assert likes(fitted.update("refund.csv"), "ann") == ["tea"]
    assert likes(knnlab.fit(["week.csv", "refund.csv"], **options), "ann") == ["tea"]


def test_a_return_under_its_orders_number_does_not_replace_the_purchase():
    fitted = knnlab.fit(write("week.csv", f"{HEADER}1,2026-01-01,ann,tea,2,paid\n"), **SHOP)
    once = fitted.update(
        write("a.csv", f"{HEADER}1,2026-01-09,ann,tea,-1,paid\n1,2026-01-01,bo,jam,1,paid\n")
    )
    twice = once.update(write("b.csv", f"{HEADER}1,2026-01-12,ann,tea,-1,paid\n"))
    assert (likes(once, "ann"), likes(twice, "ann")) == (["tea"], [])


def test_with_times_the_latest_rating_counts():
    rows = "user,item,rating,date\nann,tea,5,{}\nann,jam,5,{}\nann,tea,1,{}\n"
    write("r.csv", rows.format("2026-01-01", "2026-01-01", "2026-03-01"))
    assert likes(knnlab.fit("r.csv"), "ann") == ["jam"]
    assert likes(knnlab.fit("r.csv", combine="max"), "ann") == ["jam", "tea"]
    write("r.csv", rows.format("01/02/2026", "01/02/2026", "02/01/2026"))
    with pytest.raises(InputError, match=r"`time_format`.*`combine` to max"):
        knnlab.fit("r.csv")
    assert likes(knnlab.fit("r.csv", time_format="%m/%d/%Y"), "ann") == ["jam"]
    assert likes(knnlab.fit("r.csv", combine="max"), "ann") == ["jam", "tea"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(["kunn", "buy_again", "sequence"]), st.booleans())
def test_overlapping_exports_with_refunds_give_the_lists_of_the_final_log(seed, model, has_orders):
    """Each export shows the last six days as they stand. An order may be refunded within three."""
    rng, n = np.random.default_rng(seed), 150
    log = pd.DataFrame({"customer": rng.integers(12, size=n), "day": rng.integers(1, 19, size=n)})
    log["sku"], log["quantity"] = rng.integers(15, size=n), rng.choice([-1, 1, 1, 2], n)
    log["order"] = log.customer * 100 + log.day
    log["refunded_on"] = np.where(log.order % 5, 99, log.day + log.order % 4)

    def export(folder, today, days):
        rows = log[log.day.between(today - days + 1, today)]
        rows = rows.assign(date=[f"2026-01-{day:02}" for day in rows.day])
        rows = rows.assign(status=np.where(rows.refunded_on <= today, "refunded", "paid"))
        columns = ["customer", "sku", "quantity", "date", "status", "order"]
        rows[columns if has_orders else columns[:-1]].to_csv(
            path := Path(folder, f"{today}-{days}.csv"), index=False
        )
        return path

    with TemporaryDirectory() as folder:
        saved = Path(folder, "m.knnlab")
        knnlab.fit(export(folder, 6, 6), model, **SHOP).save(saved)
        for today in 9, 12, 15, 18, 21:
            knnlab.load(saved).update(export(folder, today, 6), quiet=True).save(saved)
        updated, fresh = knnlab.load(saved), knnlab.fit(export(folder, 21, 21), model, **SHOP)
    assert (updated.users, updated.items) == (fresh.users, fresh.items)
    assert_frame_equal(updated.recommend(explain=True), fresh.recommend(explain=True))


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("recommend m.knnlab --all-users", "orders.csv"),
        ("recommend orders.csv --all-users", "m.knnlab"),
        ("recommend m.knnlab --all-users", "similar.csv"),
        ("similar m.knnlab --all-items", "lists.jsonl"),
        ("fit cases/four_items.csv", "orders.csv"),
        ("update m.knnlab cases/four_items.csv", "lists.jsonl"),
    ],
)
def test_an_output_replaces_another_kind_of_file_only_by_force(run, command, target):
    write("orders.csv", "customer,sku\nann,1\nbo,1\nbo,2\n")
    run("fit orders.csv --output m.knnlab")
    run("similar m.knnlab --all-items --output similar.csv")
    run("recommend m.knnlab --all-users --output lists.jsonl")
    before = Path(target).read_bytes()
    with pytest.raises(SystemExit, match="To replace it, set --force"):
        run(f"{command} --output {target}")
    assert Path(target).read_bytes() == before
    run(f"{command} --output {target} --force")
    assert Path(target).read_bytes() != before


@pytest.mark.parametrize("name", ["lists.csv", "lists.jsonl", "lists.parquet"])
def test_an_empty_file_and_our_own_lists_are_replaced_and_keep_their_mode(run, name):
    Path(name).touch(0o600)
    for flags in "--explain", "-n 1", "-n 2":
        before = Path(name).read_bytes()
        run(f"recommend cases/four_items.csv --all-users {flags} --output {name}")
        assert Path(name).read_bytes() != before and Path(name).stat().st_mode & 0o777 == 0o600


def test_parquet_output_has_one_schema_whatever_its_rows():
    fitted = knnlab.fit(CASES / "stock_orders.csv", names={"0033": "Jam"})
    for name, allow in ("some", None), ("none", []), ("unnamed", ["0022"]):
        fitted.recommend(explain=True, allow=allow, output=f"{name}.parquet")
    some, none, unnamed = (pq.read_schema(f"{n}.parquet") for n in ("some", "none", "unnamed"))
    assert some == none == unnamed and "null" not in str(some)


def test_a_saved_model_is_private_and_holds_no_column_that_it_does_not_use(run):
    previous = os.umask(0o022)
    write("p.csv", "cost_price,sku,title,supplier\n1.2345,A,green tea,sam\n2.5,B,plum jam,jo\n")
    content = "--model content --item-table p.csv --text-columns title"
    run(f"fit cases/four_items.csv {content} --output m")
    write("more.csv", "sku,supplier,title\nE,kim,mint tea\n")
    run("update m --item-table more.csv --output m2")
    write("o.csv", (CASES / "four_items.csv").read_text())
    Path("o.csv").chmod(0o600)
    run("init study --data o.csv")
    os.umask(previous)
    for name in "m", "m2", "study/data/o.csv":
        assert Path(name).stat().st_mode & 0o777 == 0o600
    held = json.loads(zipfile.ZipFile("m2").read("model.json"))["ledger"]
    assert [word for word in ("1.2345", "sam", "kim", "cost") if word in str(held)] == []
    assert "A" in knnlab.load("m2").similar("E").similar.tolist()


def test_forgetting_leaves_no_trace_and_gives_the_model_of_the_others(run):
    rows = "order,customer,sku\nord-1,ann@x.test,rare\nord-1,ann@x.test,tea\n"
    rows += "ord-2,bo,tea\nord-3,bo,jam\n"
    run(f"fit {write('o.csv', rows)} --output m.knnlab")
    with pytest.raises(SystemExit, match="no user 'anne' to forget"):
        run("update m.knnlab --forget anne")
    run("update m.knnlab --forget ann@x.test")
    content = Path("m.knnlab").read_bytes()
    assert [word for word in (b"ann@", b"ord-1", b"rare") if word in content] == []
    others = knnlab.fit(pd.read_csv("o.csv")[2:])
    assert_frame_equal(
        knnlab.load("m.knnlab").recommend(items=["tea"]), others.recommend(items=["tea"])
    )
