"""Nothing on the test side of a split reaches the training side, and no order is cut in two."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import knnlab
from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.events import Events
from knnlab.data.prepared import Fold
from knnlab.evaluate import fitting, measures, protocols
from knnlab.extend import EventProtocol
from knnlab.workflow.steps import prepare, split

DAY, START = 86400, 1_700_006_400
CUT = START + 14 * DAY


class FromADate(EventProtocol):
    def is_target(self, events, rng):
        return events.time >= min(CUT, events.time.max() // DAY * DAY - 3 * DAY)


BY_TIME = [
    *({"kind": kind, "order": "time"} for kind in ("leave_one_out", "ratio", "new_users")),
    {"kind": "leave_one_out", "order": "time", "refit": False},
    {"kind": "last_basket"},
    {"kind": "last_basket", "refit": False},
    {"kind": "time", "date": CUT + 5},  # which is between two lines of an order
    {"kind": "own"},
    {"kind": "given"},
]
AT_RANDOM = [{"kind": kind} for kind in ("leave_one_out", "ratio", "new_users")]
PROTOCOLS = [
    *({**own, "include_seen": seen} for own, seen in product(BY_TIME + AT_RANDOM, (False, True))),
    {"kind": "new_items"},
]


def label(settings):
    return "-".join(map(str, settings.values()))


def build(settings):
    return FromADate(**settings) if settings["kind"] == "own" else protocols.build(settings)


def prepared(folder, files, **settings):
    """`files` has, by its key in the config, a frame or a list of them."""
    for key, frames in files.items():
        paths = []
        for n, frame in enumerate(frames if isinstance(frames, list) else [frames]):
            frame.to_csv(path := folder / f"{key}{n}.csv", index=False)
            paths.append(str(path))
        settings[key] = paths if isinstance(frames, list) else paths[0]
    outputs = {name: folder / name for name in ("prepared", "names", "record")}
    prepare.run(**outputs, dataset="shop", settings=settings)
    return replace(store.load(outputs["prepared"]), has_context=True)


def order_log(seed):
    """Orders with repeats and returns. A line's time, which is its own, tells it apart."""
    rng, rows = np.random.default_rng(seed), []
    for user in range(16):
        bought = []
        for day in sorted(rng.choice(20, 8, replace=False)):
            returned = [bought[-1]] if bought and rng.random() < 0.4 else []
            new = rng.choice(40, rng.integers(1, 5), replace=False).tolist()
            lines = [*((item, -1) for item in returned), *((item, 1) for item in new)]
            for line, (item, quantity) in enumerate(lines):
                moment = START + day * DAY + 4 * line + user / 16
                rows.append((f"{user}-{day}", user, item, quantity, moment))
            bought += new
    return pd.DataFrame(rows, columns=["order", "user", "item", "quantity", "timestamp"])


def with_events(data, events):
    """With room for an odd item beside each even one, which keeps the order of a user's items."""
    likes = events.likes((data.likes.shape[0], 2 * 40))
    fold = Fold(likes, None, sparse.csr_array(np.ones(likes.shape, np.float32)), events)
    return replace(data, events=events, likes=likes, folds=[fold], all_candidates=True)


def with_other_targets(events, is_held, protocol, rng):
    """Held-out purchases get other items and quantities. By time, so do held-out returns: they
    take back items that are trained on. A repeat keeps its item, or it would be one more target.
    """
    is_repeat = np.isin(events.pairs(), events.pairs()[~is_held & (events.value > 0)])
    item, value = events.item + (is_held & ~is_repeat), np.where(is_held, 3, 1) * events.value
    if protocol not in AT_RANDOM and protocol["kind"] != "new_items":
        for at in np.flatnonzero(is_held & (events.value < 0)):
            if len(own := events.item[~is_held & (events.user == events.user[at])]):
                item[at], value[at] = rng.choice(own), -9
        value[is_held & (value > 0)] += 9  # so that no target is taken back
    if protocol["kind"] == "new_items":  # whose items are drawn, so they change among themselves
        item = np.where(
            is_held, rng.permutation(events.item[is_held]).take(np.cumsum(is_held) - 1), events.item
        )
    return replace(events, item=item.astype(np.int32), value=value)


class Spy:
    needs = frozenset({"order", "times", "values"})

    def fit(self, R, context):
        Spy.given, self.n = [(R.toarray().tolist(), context.events.to_dict("list"))], R.shape[1]

    def scores(self, users):
        return np.zeros((len(users), self.n))

    def scores_new(self, histories, context):
        return np.zeros(histories.shape)


def all_that_a_model_gets(one):
    fitting.results(Spy, [{}], one, 0)
    shown = one.shown_events
    return Spy.given, None if shown is None else (shown.pairs().tolist(), shown.value.tolist())


def times_in(one):
    return np.concatenate([e.time for e in (one.events, one.shown_events) if e is not None])


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=label)
@pytest.mark.parametrize("seed", range(3))
def test_the_held_out_rows_reach_neither_the_matrix_nor_the_context(protocol, seed, tmp_path):
    log = order_log(seed)
    exports = [log[log.timestamp < START + 12 * DAY], log[log.timestamp >= START + 8 * DAY]]
    data = prepared(tmp_path, {"path": exports}, combine="sum")
    assert len(data.events) == len(log)
    events = replace(data.events, item=2 * data.events.item)
    nested = build(protocol).split(with_events(data, events), 1, seed)
    plain = {key: value for key, value in protocol.items() if key != "include_seen"}
    # The test file of `given` is not among these rows, so there the inner split's are changed.
    first = 1 if protocol["kind"] == "given" else 0
    splits = [nested.outer, *nested.inner][first:]
    is_held = ~np.isin(events.time, times_in(splits[0]))
    changed = with_other_targets(events, is_held, plain, np.random.default_rng(seed))
    assert (changed.item != events.item).any() and (changed.value != events.value).any()
    again = build(protocol).split(with_events(data, changed), 1, seed)
    for one, other in zip(splits, [again.outer, *again.inner][first:], strict=True):
        assert all_that_a_model_gets(one) == all_that_a_model_gets(other)


@pytest.mark.parametrize("protocol", BY_TIME, ids=label)
@pytest.mark.parametrize("include_seen", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_by_time_no_order_is_on_both_sides(protocol, include_seen, seed, tmp_path):
    data = prepared(tmp_path, {"path": order_log(seed)}, combine="sum")
    data = with_events(data, data.events)
    nested = build(protocol | {"include_seen": include_seen}).split(data, 1, seed)
    for one in nested.outer, *nested.inner:
        is_known, orders = np.isin(data.events.time, times_in(one)), data.events.basket
        assert is_known.any() and not set(orders[is_known]) & set(orders[~is_known])


def kits(per_line=False):
    """Each order is a random kit of four items, so nothing can predict the next one."""
    rng, rows = np.random.default_rng(0), []
    for user in range(300):
        for n, kit in enumerate(rng.choice(50, 4, replace=False)):
            for line, part in enumerate(rng.permutation(4)):
                moment = START + 30 * DAY * n + (line if per_line else 0)
                rows.append((f"o{user}_{n}", user, f"k{kit}_{part}", moment))
    return pd.DataFrame(rows, columns=["Order ID", "customer", "sku", "timestamp"])


def score(data, protocol, model, measure="recall@10", inner=False, **point):
    nested = build(protocol).split(data, 1, 0)
    [ranking] = fitting.results(model, [point], nested.inner[0] if inner else nested.outer, 0)
    return measures.parse(measure, "recommend").of(ranking).mean()


@pytest.mark.parametrize("kind", ["leave_one_out", "ratio", "last_basket", "new_users"])
@pytest.mark.parametrize("log", [kits(), kits(per_line=True), kits().drop(columns="Order ID")])
def test_an_order_that_nothing_predicts_scores_as_chance(kind, log, tmp_path):
    data, protocol = prepared(tmp_path, {"path": log}), {"kind": kind, "order": "time"}
    assert score(data, protocol, knnlab.KUNN) < 0.12
    assert score(data, protocol, knnlab.SequenceKNN, inner=True, memory=1) < 0.12


def test_leave_one_out_tests_one_item_of_the_last_order(tmp_path):
    data = prepared(tmp_path, {"path": kits()})
    outer = build({"kind": "leave_one_out", "order": "time"}).split(data, 1, 0).outer
    assert (outer.hits.nnz, outer.train.nnz) == (300, 300 * 12)
    assert not outer.hits.multiply(
        data.events.where(data.events.time < START + 90 * DAY).likes(outer.shape)
    ).nnz


def test_sessions_and_columns_that_are_said_to_be_no_baskets_are_cut(tmp_path):
    protocol, clicks = {"kind": "leave_one_out", "order": "time"}, kits(per_line=True)
    sessions = prepared(tmp_path, {"path": clicks.rename(columns={"Order ID": "session_id"})})
    assert score(sessions, protocol, knnlab.KUNN) > 0.9
    assert (
        score(prepared(tmp_path, {"path": kits()}, basket_column="none"), protocol, knnlab.KUNN)
        > 0.9
    )


def test_users_with_one_basket_each_are_refused_with_advice_that_works(tmp_path):
    log = kits()[lambda rows: rows["Order ID"].str.endswith("_0")]
    log = log.assign(timestamp=log.timestamp + log.customer)
    job = {name: tmp_path / name for name in ("prepared", "train", "test", "counts")}
    job |= {"setup": "d", "numbers": [1], "seed": 0, "protocol": {"kind": "ratio", "order": "time"}}
    prepared(tmp_path, {"path": log})
    with pytest.raises(InputError, match="set `basket_column` to none"):
        split.run(**job)
    prepared(tmp_path, {"path": log}, basket_column="none")
    split.run(**job)
    assert '"test_users": 300' in job["counts"].read_text()


@pytest.mark.parametrize("model", ["sequence", "ease"])
def test_tuning_a_fit_does_not_cut_through_an_order(model, monkeypatch):
    monkeypatch.setattr("knnlab.serve.tuning.TRIALS", 3)
    account = knnlab.fit(kits(), model, tune=True, quiet=True).account
    assert float(account.split("on that split: ")[1].split()[0]) < 0.1


def test_two_exports_that_overlap_score_as_one(tmp_path):
    log = kits()[lambda rows: rows.sku.str.endswith("_0")].drop(columns="Order ID")
    protocol = {"kind": "leave_one_out", "order": "time", "include_seen": True}
    once, twice = (
        score(prepared(tmp_path, {"path": files}), protocol, knnlab.OwnTop)
        for files in ([log], [log, log[log.timestamp > START + 40 * DAY]])
    )
    assert once == twice < 0.25


def test_returns_in_the_test_order_erase_no_earlier_purchase(tmp_path):
    """In their last order, customers return seven items of eight and buy the other again."""
    rng, rows = np.random.default_rng(0), []
    for user in range(200):
        own = rng.choice(np.arange(2, 60), 8, replace=False)
        rows += [(f"{user}y", user, 0, 1, START), (f"{user}z", user, 1, 1, START + DAY)]
        rows += [(f"{user}a", user, item, 1, START + 2 * DAY) for item in own]
        rows += [(f"{user}b", user, i, 1 if i == own[0] else -1, START + 3 * DAY) for i in own]
    log = pd.DataFrame(rows, columns=["order", "customer", "sku", "quantity", "timestamp"])
    protocol = {"kind": "last_basket", "include_seen": True}
    with_returns, without = (
        score(
            prepared(tmp_path, {"path": rows}, combine="sum"),
            protocol,
            knnlab.BuyAgain,
            "recall@1",
            popularity=0,
        )
        for rows in (log, log[log.quantity > 0])
    )
    assert with_returns == without == pytest.approx(1 / 8, abs=0.05)


def test_a_later_rating_changes_nothing_before_the_cut(tmp_path):
    rows = [(user, item, 5, START + DAY * item) for user in range(3) for item in range(4)]
    rows.append((0, 0, 1, START + 9 * DAY))
    data = prepared(
        tmp_path, {"path": pd.DataFrame(rows, columns=["user", "item", "rating", "ts"])}
    )
    outer = build({"kind": "leave_one_out", "order": "time"}).split(data, 1, 0).outer
    assert (data.likes[0, 0], outer.train[0, 0]) == (0, 1)


def test_no_event_that_your_own_protocol_marks_is_left_even_as_a_repeat(tmp_path):
    rows = [
        (u, i, START + t * DAY)
        for u in range(20)
        for i, t in [(0, 1), (1 + u % 7, 2), (10 + u % 5, 12)]
    ]
    rows += [(u, 0 if u % 2 else 20, START + 19 * DAY) for u in range(20)]
    data = prepared(tmp_path, {"path": pd.DataFrame(rows, columns=["user", "item", "ts"])})
    outer = build({"kind": "own"}).split(data, 1, 0).outer
    assert outer.events.time.max() < CUT and (outer.hits.nnz, outer.facts["repeats"]) == (10, 10)


def ring():
    """Users walk along a ring of items, so the next one is certain."""
    starts = np.random.default_rng(0).integers(60, size=200)
    rows = [(u, (start + t) % 60, START + t) for u, start in enumerate(starts) for t in range(10)]
    log = pd.DataFrame(rows, columns=["user", "item", "timestamp"])
    return log, log.timestamp - START


def test_under_given_the_inner_split_takes_the_latest_events(tmp_path):
    log, step = ring()
    data = prepared(tmp_path, {"train": log[step < 9], "test": log[step == 9]})
    protocol = {"kind": "given", "validation_share": 0.1}
    assert score(data, protocol, knnlab.Markov, "hr@1", inner=True) == 1


@pytest.mark.parametrize("refit", [True, False])
@pytest.mark.parametrize("columns", [["user", "item", "timestamp"], ["user", "item"]])
def test_under_given_the_validation_events_are_history_at_the_test(tmp_path, refit, columns):
    log, step = ring()
    files = {"validation": log[step == 8][columns], "test": log[step == 9][columns]}
    data = prepared(tmp_path, {"train": log[step < 8]} | files, time_column="timestamp")
    protocol = {"kind": "given", "refit": refit}
    assert score(data, protocol, knnlab.Markov, "hr@1") == 1
    assert build(protocol).split(data, 1, 0).outer.train.nnz == 200 * (9 if refit else 8)


def test_a_given_split_without_order_is_fitted_on_its_training_file_alone(tmp_path):
    log, step = ring()
    log = log[["user", "item"]]
    files = {"train": log[step < 8], "validation": log[step == 8], "test": log[step == 9]}
    assert build({"kind": "given"}).split(prepared(tmp_path, files), 1, 0).outer.train.nnz == 1600


def test_under_random_selected_the_test_ratings_reach_no_model(tmp_path):
    rng = np.random.default_rng(0)
    train = pd.DataFrame({"user": rng.integers(20, size=300), "item": rng.integers(30, size=300)})
    train["rating"], test = rng.choice([1, 5], 300), train.sample(frac=1, random_state=0)
    test = test.assign(item=train.item.to_numpy())
    seen = []
    for ratings in rng.choice([1, 5], (2, 300)):
        data = prepared(tmp_path, {"path": train, "test": test.assign(rating=ratings)})
        nested = build({"kind": "random_selected"}).split(data, 1, 0)
        seen.append(
            [
                (Events.of(s.train).pairs().tolist(), s.events.value.tolist())
                for s in (nested.outer, *nested.inner)
            ]
        )
    assert seen[0] == seen[1]
