"""The models of order against their formulas, and on the published data."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import literal
import literal_sequences as oracle
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import knnlab
from knnlab import PCTM, BuyAgain, Markov, SequenceKNN, SequentialRules
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.data.prepare import ratings
from knnlab.data.prepare.account import Account
from knnlab.data.settings import RatingsData
from knnlab.data.sources.origins import origins
from knnlab.evaluate import fitting, measures, protocols
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split
from knnlab.recommend.context import Context
from knnlab.recommend.models import sequence_knn
from knnlab.recommend.neighbours.search import top_product
from knnlab.recommend.ranks import Rules, rank_targets
from knnlab.recommend.sharing import sharing
from knnlab.report.exhibits.repeats import RepeatRecall

MODELS = [
    (Markov(), oracle.markov),
    (SequentialRules(), oracle.rules),
    (SequentialRules(window=2, k=3, length=2, decay=2), oracle.rules),
    (PCTM(smoothing=20), oracle.pctm),
    (PCTM(3, 0, 0.7, 5, head=2, head_mass=0.6, popularity=-0.04), oracle.pctm),
    (SequenceKNN(), oracle.sequence),
    (SequenceKNN(features="none", k=4, back=1), oracle.sequence),
    (SequenceKNN(kernel="tricube", memory=3, reach=2.5, window=2, k=5, text=1), oracle.sequence),
    (BuyAgain(), oracle.buy_again),
]
every_model = pytest.mark.parametrize(("model", "formula"), MODELS, ids=lambda m: type(m).__name__)


def drawn(rng, n, has_baskets, users=12):
    """The first user has no history, the second a long one, and nobody has the last item."""
    lengths = [0, 55, *rng.integers(1, 7, users - 2)]
    sizes = [rng.integers(1, 4 if has_baskets else 2, length) for length in lengths]
    return [[rng.integers(n - 1, size=size).tolist() for size in own] for own in sizes]


def told(histories, n, features=None, has_baskets=False):
    rows = [(u, i, t) for u, own in enumerate(histories) for t, s in enumerate(own) for i in s]
    events = pd.DataFrame(rows, columns=["user", "item", "basket"])
    R = sparse.csr_array((np.ones(len(rows)), (events.user, events.item)), (len(histories), n))
    events = events if has_baskets else events.drop(columns="basket")
    return R.sign(), Context(
        events, features=None if features is None else sparse.csr_array(features)
    )


def case(seed):
    rng, n, has_baskets = np.random.default_rng(seed), [9, 14, 70][seed % 3], bool(seed % 2)
    features = rng.integers(3, size=(n, 4)) * (rng.random((n, 1)) < 0.9)
    return drawn(rng, n, has_baskets), drawn(rng, n, has_baskets, 5), n, features, has_baskets


@every_model
@pytest.mark.parametrize("seed", range(6))
def test_scores_and_shares_follow_the_formula(model, formula, seed):
    histories, others, *data = case(seed)
    expected = formula(model, histories, *data)
    model.fit(*told(histories, *data))
    scores = model.scores(np.arange(len(histories)))
    np.testing.assert_allclose(scores, [*map(expected, histories)], 1e-4, 1e-6)
    new = model.scores_new(*told(others, *data))
    np.testing.assert_allclose(new, [*map(expected, others)], 1e-4, 1e-6)
    R, context = told(others[2:3], *data)
    for item in range(9):
        known, newcomer = model.explain(3, item), model.explain_new(R, item, context)
        for shares, steps, score in (known, histories[3], scores[3]), (newcomer, others[2], new[2]):
            own = {j for step in steps for j in step}
            assert shares.keys() <= own
            if item in own or not isinstance(model, BuyAgain):
                assert sum(shares.values()) == pytest.approx(score[item], 1e-5, 1e-5)


def test_each_share_is_its_items_own_term():
    histories = [[[0], [1], [2]], [[0], [2]], [[1], [0]]]
    model = SequentialRules(decay=2).fit(*told(histories, 3))
    one, two = 1 / np.log10(2.7), 1 / np.log10(3.7)
    assert model.explain(2, 2) == pytest.approx({0: one + two, 1: one / 4})
    assert model.similar(0)[0].tolist() == [2, 1]


@every_model
@pytest.mark.parametrize("are_new", [False, True])
def test_ranks_and_lists_are_those_of_the_scores(model, formula, are_new):
    histories, others, *data = case(2)
    model.fit(*told(histories, *data))
    known, context = told(others if are_new else histories, *data)
    everyone = np.arange(known.shape[0])
    scores = model.scores_new(known, context) if are_new else model.scores(everyone)
    targets = sparse.csr_array((known.toarray() == 0) & (np.arange(data[0]) % 9 == 0))
    rules = Rules(context_of=lambda users: told([others[u] for u in users], *data)[1])
    found = rank_targets(model, known, targets, 4, are_new, rules)
    expected = literal.ranks(scores, known.toarray(), targets.toarray(), 4)
    for ours, theirs in zip(found[:3], expected, strict=True):
        np.testing.assert_array_equal(ours[0], theirs)


@every_model
def test_the_items_numbers_are_no_signal(model, formula):
    histories, _, n, features, _ = case(4)
    before = model.fit(*told(histories, n, features)).scores([1, 2, 3])
    flipped = [[[n - 1 - i for i in step] for step in steps] for steps in histories]
    after = model.fit(*told(flipped, n, features[::-1])).scores([1, 2, 3])
    np.testing.assert_allclose(before, after[:, ::-1], 1e-5)


@pytest.mark.parametrize("k", [1, 3, 30])
def test_a_product_keeps_its_largest_entries_above_zero(k):
    rng = np.random.default_rng(k)
    for density in 0.03, 0.6:
        left, right = rng.integers(-1, 3, (2, 40, 40)) * (rng.random((2, 40, 40)) < density)
        found = top_product(sparse.csr_array(left), sparse.csr_array(right), k)
        np.testing.assert_array_equal(found.toarray(), oracle.top(left @ right, k, False))


def test_a_search_finds_the_links_once_and_never_takes_another_splits(monkeypatch):
    calls, links_of = [], sequence_knn.links_of
    monkeypatch.setattr(sequence_knn, "links_of", lambda *a: calls.append(1) or links_of(*a))
    histories, others, *data = case(2)
    fits = [(histories, {}), (histories, {"text": 1, "memory": 5}), (histories, {}), (others, {})]

    def scores():
        return [SequenceKNN(**point).fit(*told(own, *data)).scores([2]) for own, point in fits]

    with sharing():
        shared = scores()
    assert len(calls) == 2
    np.testing.assert_array_equal(shared, scores())
    assert len(calls) == 6


def test_tags_alone_can_be_used_and_no_table_is_needed():
    log = pd.DataFrame({"user": [1, 1, 2, 3], "item": ["a", "b", "c", "d"]})
    table = pd.DataFrame({"id": [*"abcd"], "title": ["tea", "jam", "tea", "oil"], "tag": [*"xyzx"]})

    def similar(model, **columns):
        return {*knnlab.fit(log, model, ordered=True, quiet=True, **columns).similar("a").similar}

    both = {"item_table": table, "text_columns": "title", "tag_columns": "tag"}
    assert similar(SequenceKNN(), **both) == {"b", "c", "d"}
    assert similar(SequenceKNN(features="tags"), **both) == {"b", "d"}
    assert similar(SequenceKNN(features="none"), **both) == similar("sequence") == {"b"}


def test_someone_new_is_served_by_their_order():
    log = pd.DataFrame({"user": [1, 1, 2, 2], "item": ["tea", "milk", "bread", "jam"]})
    for name in "markov", "rules", "pctm", "sequence":
        fitted = knnlab.fit(log, name, ordered=True, quiet=True)
        assert fitted.recommend(items=["bread", "tea"], n=1).item[0] == "milk"
        assert fitted.recommend(items=["tea", "bread"], n=1, explain=True).because[0] == {
            "bread": 1
        }


@every_model
def test_a_matrix_alone_is_refused(model, formula):
    with pytest.raises(InputError, match="needs the order of events"):
        model.fit(np.eye(3))


def test_the_control_keeps_each_users_items_and_loses_their_order():
    control = user_code.load("studies/next_item/control.py:Shuffled")()
    histories, _, *data = case(2)
    backwards = [steps[::-1] for steps in histories]
    scores = control.fit(*told(histories, *data)).scores([1, 2, 3])
    np.testing.assert_array_equal(scores, control.fit(*told(backwards, *data)).scores([1, 2, 3]))
    np.testing.assert_array_equal(scores, control.scores_new(*told(histories[1:4], *data)))
    assert scores.any()


def prepared(folder, source):
    data, account = RatingsData(source=source, path=str(folder)), Account(source)
    found = ratings.prepare(data, {r: o.location for r, o in origins(data).items()}, account)
    return replace(found, has_context=True)


def test_beauty_has_its_titles_and_the_check_values(real_file):
    data = prepared(real_file("amazon_beauty"), "amazon_beauty")
    assert (*data.likes.shape, len(data.events)) == (22_363, 12_101, 198_502)
    assert (data.item_table.frame.title != "").sum() == 12_094
    models = [
        (Markov, {}),
        (SequentialRules, {"window": 10, "k": 100, "decay": 2}),
        (PCTM, {"smoothing": 11_250, "head": 50, "decay": 0.6, "popularity": -0.04}),
    ]
    for settings, expected in [
        ({"cold_targets": "drop"}, [0.0487, 0.0605, 0.0635]),
        ({"refit": False}, [0.0426, 0.0522, 0.0551]),
    ]:
        protocol = protocols.build({"kind": "leave_one_out", "order": "time", **settings})
        split, ndcg = protocol.split(data, 1, 0).outer, measures.parse("ndcg@10", "recommend")
        found = [ndcg.of(fitting.results(m, [point], split, 0)[0]).mean() for m, point in models]
        assert found == pytest.approx(expected, abs=1e-4)


def test_tafeng_is_read_in_baskets_and_only_its_own_content_is_accepted(real_file, tmp_path):
    folder = shutil.copytree(
        real_file("tafeng"), tmp_path / "tafeng", copy_function=shutil.copyfile
    )
    latest = json.loads((folder / "tafeng_future.json").read_text())
    (folder / "tafeng_future.json").write_text(json.dumps(latest, indent=1))
    data = prepared(folder, "tafeng")
    sizes = *data.likes.shape, len(np.unique(data.events.basket)), len(data.events)
    assert sizes == (13_858, 11_997, 91_227, 571_933)
    (folder / "tafeng_future.json").write_text(json.dumps(latest | {"1": [[-1], [7], [-1]]}))
    with pytest.raises(InputError, match="is not that of the published tafeng"):
        prepared(folder, "tafeng")


def test_a_sources_files_come_from_their_authors_or_all_from_one_mirror():
    own = origins(RatingsData(source="amazon_beauty"))
    assert own["lists"].location.endswith("4781e5/data/Beauty.txt")
    assert own["titles"].location.endswith("0934101/beauty/products_lookup.csv")
    assert own["titles"].local_name == "amazon_beauty/products_lookup.csv"
    mirrored = origins(RatingsData(source="amazon_beauty", url="http://127.0.0.1/copy/"))
    assert {o.location.rpartition("/")[0] for o in mirrored.values()} == {"http://127.0.0.1/copy"}


def test_recall_on_repeats_and_on_first_purchases_is_told_apart():
    train = sparse.csr_array(np.array([[1, 1, 0, 0], [0, 0, 1, 0]], np.float32))
    hits = sparse.csr_array(np.array([[1, 1, 1, 0], [0, 0, 0, 1]], np.float32))
    above, tied = np.array([0, 3, 1, 0]), np.array([0, 0, 1, 0])
    ranking = Ranking(Split(train, hits, include_seen=True), above, tied)
    setup = SimpleNamespace(name="shop", entrants={"mine": None})
    material = SimpleNamespace(setup=setup, rankings=lambda *_: {1: ranking})
    found = [(row["users"], row["recall"]) for row in RepeatRecall(k=2).record(material)]
    assert found == [(1, 0.5), (2, (0.5 + 1) / 2)]
