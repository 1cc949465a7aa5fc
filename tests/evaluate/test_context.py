"""What a model with `needs` is told: the training events, in the form that it asks for."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics

from knnlab import OwnTop, Popularity
from knnlab.core.errors import InputError
from knnlab.data.datasets import entries_of
from knnlab.data.events import Events
from knnlab.data.prepared import Fold, ItemTable, Preferences
from knnlab.evaluate import fitting, measures, protocols, search, selection
from knnlab.evaluate.splits import per_row
from knnlab.extend import EventProtocol

SHAPE = USERS, ITEMS = 24, 40
CUT = "1970-01-16"
DAY = 86400.0
TABLE = ItemTable(
    pd.DataFrame({"id": range(ITEMS)}), sparse.eye_array(ITEMS, format="csr"), np.zeros(0, bool)
)
NDCG = measures.parse("ndcg@5", "recommend")


class LastTwo(EventProtocol):
    def is_target(self, events, rng):
        return events.groupby("user").cumcount(ascending=False) < 2


PER_USER = [
    *({"kind": kind, "order": "time"} for kind in ("leave_one_out", "ratio", "new_users")),
    *({"kind": kind} for kind in ("leave_one_out", "ratio", "new_users", "last_basket", "own")),
    {"kind": "leave_one_out", "order": "time", "refit": False, "cold_targets": "drop"},
    {"kind": "last_basket", "refit": False},
    {"kind": "time", "date": CUT},
    {"kind": "given"},
]
PROTOCOLS = [
    *({**settings, "include_seen": seen} for settings, seen in product(PER_USER, (False, True))),
    {"kind": "new_items"},
    {"kind": "random_selected"},
]


def label(settings):
    return "-".join(map(str, settings.values()))


def build(settings):
    return LastTwo(**settings) if settings["kind"] == "own" else protocols.build(settings)


def generated(seed, ordered=False):
    """Events with repeats, low ratings and equal times, and each with a value of its own."""
    rng, n = np.random.default_rng(seed), 14 * USERS
    items = 4 * rng.integers(ITEMS // 4, size=n) + (np.arange(n) % USERS > 7) * rng.integers(
        2, size=n
    )
    values = rng.choice([1, 3, 4, 4, 4, 4], n) + np.arange(n) / (2 * n)
    events = Events(
        np.arange(n) % USERS, items, values, rng.integers(20, size=n) * DAY, like_from=4
    )
    return events.in_order_of_rows() if ordered else events


def prepared(events, tested):
    entries = entries_of(events)
    likes, dislikes = (entries.where(m, SHAPE) for m in (entries.rating >= 4, entries.rating < 2))
    rated = entries_of(tested)
    test = [rated.where(m, SHAPE) for m in (rated.rating >= 4, rated.rating < 2, rated.rating > 0)]
    folds = [Fold(likes, None, test[0], events)]
    return Preferences(events, likes, dislikes, *test, folds, has_context=True)


class Spy:
    """Keeps all that its fit was given."""

    needs = frozenset({"order", "times", "values", "items", "validation"})

    def fit(self, R, context):
        Spy.seen, Spy.shown, self.n = (R, context), [], R.shape[1]

    def scores(self, users):
        return np.zeros((len(users), self.n))

    def scores_new(self, histories, context):
        Spy.shown.append((histories, context))
        return np.zeros(histories.shape)


def told(split, chooser=None):
    fitting.results(Spy, [{}], replace(split, item_table=TABLE), 0, chooser=chooser)
    return Spy.seen


def held_out(events, split):
    """Marks the events of the split's targets that are neither trained on nor shown."""
    seen = [part.value for part in (split.events, split.shown_events) if part is not None]
    rows, columns = split.targets.nonzero()
    targets = Events(split.dataset_users(rows), split.dataset_items(columns)).pairs()
    return ~np.isin(events.value, np.concatenate(seen)) & np.isin(events.pairs(), targets)


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=label)
@pytest.mark.parametrize("seed", range(4))
def test_the_matrix_is_that_of_the_events_and_the_split_is_the_one_without_them(protocol, seed):
    data = prepared(generated(seed, ordered=seed % 2), generated(99))
    nested = build(protocol).split(data, 1, seed)
    plain = build(protocol).split(replace(data, has_context=False), 1, seed)
    for split, same in zip([nested.outer, *nested.inner], [plain.outer, *plain.inner], strict=True):
        assert (split.train != same.train).nnz == (split.targets != same.targets).nnz == 0
        for R, context in [told(split), *Spy.shown]:
            events = context.events
            liked = Events(events.user, events.item, events.value.to_numpy(), like_from=4)
            assert (liked.likes(R.shape) != R).nnz == 0 and len(context.items) == R.shape[1]
            assert events.equals(events.sort_values(["user", "time"], kind="stable"))
        assert bool(Spy.shown) == (split.shown is not None)


@given(st.integers(0, 1000), st.booleans(), st.sampled_from([(1, 1), (3, 3)]))
def test_under_time_no_event_is_at_or_after_the_cut(seed, include_seen, core):
    data = replace(prepared(generated(seed), generated(99)), core=core)
    protocol = build({"kind": "time", "date": CUT, "include_seen": include_seen})
    nested = protocol.split(data, 1, 0)
    final, inner = (told(split)[1].events for split in (nested.outer, *nested.inner))
    assert inner.time.max() < final.time.max() < 15 * DAY and final.value.min() < 4


@given(st.integers(0, 1000), st.sampled_from(["leave_one_out", "last_basket"]))
def test_by_time_no_repeat_and_no_low_rating_from_after_a_target_is_told(seed, kind):
    events = generated(seed)
    split = build({"kind": kind, "order": "time"}).split(prepared(events, events), 1, 0).outer
    is_held, latest = (
        held_out(events, split) & events.is_like,
        told(split)[1].events.groupby("user").time.max(),
    )
    last_target = pd.Series(events.time[is_held]).groupby(events.user[is_held]).max()
    assert (latest[last_target.index] <= last_target).all()


def test_a_model_is_told_only_what_it_needs():
    class Plain(Spy):
        needs = frozenset({"order"})

    split = build({"kind": "ratio"}).split(prepared(generated(0), generated(1)), 1, 0).outer
    fitting.results(Plain, [{}], replace(split, item_table=TABLE), 0, chooser=NDCG)
    context = Spy.seen[1]
    assert list(context.events) == ["user", "item"] and len(context.events) > split.train.nnz
    assert (context.items, context.features, context.validate) == (None, None, None)


def test_equal_times_come_in_no_order_of_ids_or_rows():
    events = Events(np.zeros(200, int), np.arange(200), time=np.zeros(200))
    order = events.oldest_first().item
    assert 80 < np.count_nonzero(np.diff(order) > 0) < 120
    assert np.array_equal(events.where(slice(None, None, -1)).oldest_first().item, order)


def test_without_a_refit_the_validation_item_is_history_alone():
    data = prepared(generated(0), generated(1))
    settings = {"kind": "leave_one_out", "order": "time"}
    usual, frozen = (build(settings | {"refit": r}).split(data, 1, 0) for r in (True, False))
    assert (frozen.outer.train != usual.inner[0].train).nnz == 0
    assert (frozen.outer.shown != usual.outer.train).nnz == 0
    assert (frozen.outer.hits != usual.outer.hits).nnz == 0


def test_cold_targets_can_be_dropped():
    events = replace(generated(0), item=np.where(np.arange(14 * USERS) < 60, 3, generated(0).item))
    events = replace(events, time=np.where(events.item == 3, 19 * DAY, events.time))
    data = prepared(events, events)
    kept, dropped = (
        build({"kind": "time", "date": CUT, "cold_targets": way}).split(data, 1, 0).outer
        for way in ("keep", "drop")
    )
    assert kept.relevant.sum() - dropped.relevant.sum() == kept.unreachable.nnz > 0
    assert dropped.facts["cold_targets"] == kept.unreachable.nnz


def test_new_items_are_empty_columns_and_the_only_ones_that_are_ranked():
    nested = build({"kind": "new_items"}).split(prepared(generated(0), generated(1)), 1, 0)
    outer, [inner] = nested.outer, nested.inner
    assert outer.candidates.sum() == 8 and not (outer.candidates & inner.candidates).any()
    assert not inner.item_counts[outer.candidates | inner.candidates].any()
    [ranking] = fitting.results(Popularity, [{}], outer, 0, depth=10)
    assert set(ranking.top.ravel()) == {-1, *np.flatnonzero(outer.candidates)}
    for name, value in ("recall@2", 0.25), ("auc_aman", 0.5), ("coverage@10", 1):
        assert measures.parse(name, "recommend").of(ranking) == pytest.approx(value)


def test_the_last_basket_is_one_value_of_the_basket_column_or_else_one_time():
    items, times = np.array([0, 1, 0, 2, 3, 1]), np.array([1.0, 2, 3, 3, 4, 4])
    events = Events(np.zeros(6, int), items, np.full(6, 5.0), times)
    with_baskets = replace(events, basket=np.array([9, 8, 7, 7, 7, 7]))

    def targets(events, **settings):
        protocol = build({"kind": "last_basket", **settings})
        split = protocol.hold_out(protocol.history(prepared(events, events)), 0)[0]
        return split.hits.indices.tolist(), split.facts.get("repeats")

    assert targets(events) == ([3], 1) and targets(with_baskets) == ([2, 3], 2)
    assert targets(with_baskets, include_seen=True) == ([0, 1, 2, 3], None)


def test_with_include_seen_own_items_are_ranked_too():
    items = np.array([5, 5, 5, 2, 2, 7, 2])
    events = Events(np.zeros(7, int), items, np.full(7, 5.0), np.arange(7.0))
    protocol = build({"kind": "leave_one_out", "order": "time", "include_seen": True})
    split = protocol.split(prepared(events, events), 1, 0).outer
    [ranking] = fitting.results(OwnTop, [{}], split, 0, depth=3)
    assert ranking.top.tolist() == [[5, 2, 7]] and ranking.above.tolist() == [1]


def test_the_share_of_targets_that_tie_in_time_is_counted():
    times = np.array([1.0, 2, 3, 3, 1, 2, 3, 4])
    events = Events(np.repeat([0, 1], 4), np.arange(8), np.full(8, 5.0), times)
    protocol = build({"kind": "leave_one_out", "order": "time"})
    assert protocol.split(prepared(events, events), 1, 0).outer.facts == {"tied": 0.5}


def test_random_items_take_ndcg_among_those_that_their_user_rated():
    data = prepared(generated(0), generated(1))
    split = build({"kind": "random_selected"}).split(data, 1, 0).outer
    [ranking], expected = fitting.results(Popularity, [{}], split, 0), []
    rated = data.test_rated.toarray() > data.likes.toarray()
    for user in split.users:
        gains, scores = split.hits.toarray()[user, rated[user]], split.item_counts[rated[user]]
        expected.append(metrics.ndcg_score([gains], [scores], k=2))
    assert per_row(split.neutral).any()
    assert measures.parse("ndcg@2", "recommend").of(ranking) == pytest.approx(expected)


class Stops:
    """Best after three epochs."""

    needs = frozenset({"validation"})

    def __init__(self, epochs=9, chosen=None):
        self.epochs, self.chosen = epochs, chosen

    def fit(self, R, context):
        self.counts, scores = R.sum(axis=0), []
        for self.epoch in range(1, self.epochs + 1):  # noqa: B020
            scores.append(context.validate and context.validate(self))
        if context.validate:
            self.epoch = np.argmax(scores) + 1
            self.chosen_ = self.chosen or {"epochs": self.epoch}

    def scores(self, users):
        return np.tile(self.counts * (1 if self.epoch == 3 else -1), (len(users), 1))


def tuned(make, **point):
    nested = build({"kind": "ratio", "inner_repeats": 2}).split(prepared(*[generated(0)] * 2), 1, 0)
    searcher = search.build({})
    domain = searcher.domain([{name: [value] for name, value in point.items()}], None, None)
    return selection.tune(make, nested.inner, [NDCG], searcher, domain, 0), nested


def test_validate_gives_the_inner_score_and_what_is_chosen_is_kept():
    [trial], nested = tuned(Stops, epochs=5)
    popular = [NDCG.of(fitting.results(Popularity, [{}], s, 0)[0]).mean() for s in nested.inner]
    assert trial.parameters == {"epochs": 3} and trial.scores["ndcg@5"] == pytest.approx(popular)


@pytest.mark.parametrize(
    ("changes", "point", "message"),
    [
        ({}, {"chosen": {"epoch": 2}}, "chosen_ must map its parameters.*no parameter 'epoch'"),
        ({}, {"chosen": 7}, "chosen_ must map its parameters.*It is 7"),
        ({"scores": lambda self, users: users}, {}, "validate could not score.*returned shape"),
        (
            {"scores": lambda self, users: self.lost},
            {},
            "validate could not score.*Attribute.*line",
        ),
        ({"needs": {"itmes"}}, {}, "needs 'itmes'.*'items'"),
        ({"needs": {"items"}}, {}, "^Mine needs items, which the data lacks. Set `item_table`"),
    ],
)
def test_a_broken_model_is_told_why(changes, point, message):
    with pytest.raises(InputError, match=message):
        tuned(type("Mine", (Stops,), changes), **point)
