"""A table of items, and the models that came with it."""

import numpy as np
import pandas as pd
import pytest
import stand_in
from hypothesis import given
from hypothesis import strategies as st
from lab import ROOT
from scipy import sparse
from sklearn.preprocessing import normalize

import knnlab
from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.data.prepare.item_table import Catalogue
from knnlab.data.read.own_items import read_items
from knnlab.data.settings import RatingOptions
from knnlab.recommend.context import Context

TABLE = """sku,Title,brand,price
tea,The green teas,Leaf|Eco,3.5
chai,Green tea and tea spices,eco,
jam,Red jam,,2
new,Jams,Pot,4
"""
OPTIONS = {"text_columns": ["title"], "tag_columns": ["brand"], "stop_words": "sklearn"}
ORDERS = pd.DataFrame(
    [("ann", "tea"), ("bo", "jam"), ("bo", "rye"), ("bo", "jam"), ("cy", "rye"), ("cy", "chai")],
    columns=["user", "item"],
)


@pytest.fixture
def read(tmp_path):
    def read(text, items=("tea", "chai", "jam", "rye"), **options):
        (tmp_path / "items.csv").write_text(text)
        chosen = RatingOptions(**OPTIONS | options)
        described = *chosen.text_columns, *chosen.tag_columns
        catalogue = Catalogue(
            read_items(str(tmp_path / "items.csv"), chosen, (), *described), chosen
        )
        return catalogue.account(items), catalogue.of(items)

    return read


def test_features_are_the_tf_idf_of_stems_and_tags(read):
    account, table = read(TABLE)
    # The tags eco, leaf and pot, and the stems green, jam, red, spice and tea.
    counts = np.array(
        [[1, 1, 0, 1, 0, 0, 0, 1], [1, 0, 0, 1, 0, 0, 1, 2], [0, 0, 0, 0, 1, 1, 0, 0]]
    )
    weights = counts * np.log(4 / np.array([2, 1, 1, 2, 2, 1, 1, 2]))
    expected = np.vstack([weights / np.linalg.norm(weights, axis=1, keepdims=True), np.zeros(8)])
    np.testing.assert_allclose(table.features.toarray(), expected)
    assert table.frame.iloc[0].tolist() == ["tea", "The green teas", "Leaf|Eco", 3.5]
    assert table.frame.iloc[3, :3].tolist() == ["rye", "", ""] and table.frame.price.count() == 2
    assert "1 items have no row in the item table, and 1 of its rows have no event" in account


def test_a_table_as_people_save_it_gives_the_same(read):
    header, *rows = (
        TABLE.replace(",", ";").replace(".", ",").replace("Red", "\uff32ed").splitlines()
    )
    saved = "\n".join(["Our products", "", header.upper(), *rows[::-1], ";;;", rows[0]])
    found, clean = read(saved)[1], read(TABLE)[1]
    assert (found.features != clean.features).nnz == 0 and found.frame.PRICE.equals(
        clean.frame.price
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TABLE + "tea,Black tea,,1\n", {}, "column 'sku': the id 'tea' is in 2 rows that differ"),
        (TABLE, {"text_columns": ["titel"]}, "no column 'titel'.*'Title'.*`text_columns`"),
        (TABLE, {"items": ["1", "2"]}, r"none of its ids, such as \['chai'.*such as \['1', '2'\]"),
        ("title,brand\nGreen tea,Leaf\nJam,Pot\n", {}, "column 'title': none of its ids"),
        ("sku,title,brand\ntea,the,\njam,,\n", {}, "no word and no tag"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@given(st.integers(0, 1000), st.integers(0, 12))
def test_content_knn_is_its_formula_and_explains_it(seed, k):
    rng = np.random.default_rng(seed)
    R, F = rng.random((6, 10)) < 0.4, rng.random((10, 7)) * (rng.random((10, 7)) < 0.5)
    F /= np.maximum(np.linalg.norm(F, axis=1, keepdims=True), 1e-9)
    cosines, weights = (F @ F.T).astype(np.float32) * (1 - np.eye(10)), np.zeros((10, 10))
    for item, row in enumerate(cosines):
        nearest = np.argsort(-row, kind="stable")[:k]
        weights[nearest, item] = row[nearest]
    model = knnlab.ContentKNN(k).fit(R, Context(None, features=sparse.csr_array(F)))
    for scores in model.scores(range(6)), model.scores_new(R):
        np.testing.assert_allclose(scores, R @ weights, atol=1e-6)
    shares = {j: weights[j, 3] for j in np.flatnonzero(R[0] * weights[:, 3])}
    assert model.explain(0, 3) == pytest.approx(shares, abs=1e-6)


def test_an_item_that_is_only_in_the_table_is_recommended_by_its_text(tmp_path, capsys):
    (table := tmp_path / "items.csv").write_text(TABLE)
    for source in table, pd.read_csv(table), pd.read_csv(table, index_col=0):
        fitted = knnlab.fit(ORDERS, "content", item_table=source, **OPTIONS)
        best = fitted.recommend("bo", n=1, explain=True)
        assert best[["item", "because"]].values.tolist() == [["new", {"jam": 1.0}]]
    ORDERS.to_csv(orders := tmp_path / "orders.csv", index=False)
    reading = f"--item-table {table} --text-columns title"
    main(f"fit {orders} --model content {reading} --output {tmp_path}/m".split())
    main(f"recommend {tmp_path}/m --items jam -n 1 --explain".split())
    assert "new" in capsys.readouterr().out
    with pytest.raises(InputError, match=r"ContentKNN needs items.*`item_table`"):
        knnlab.fit(ORDERS, "content")


def test_content_takes_the_items_vectors_also_after_an_update(tmp_path):
    vectors = {"tea": [3, 0], "chai": [-1, 1], "jam": [3, 4], "rye": None}
    table = pd.DataFrame({"item": list(vectors), "v": list(vectors.values())})
    knnlab.fit(ORDERS, "content", item_table=table, vector_column="v").save(tmp_path / "m")
    fitted = knnlab.load(tmp_path / "m")
    similar = fitted.similar("tea")
    assert (similar.similar.tolist(), similar.score.tolist()) == (["jam"], [pytest.approx(0.6)])
    fitted = fitted.update(item_table=pd.DataFrame({"item": ["new"], "v": [[1, 0.1]]}))
    assert fitted.similar("tea").similar.tolist() == ["new", "jam"]
    with pytest.raises(InputError, match=r"ContentKNN needs features.*`vector_column`"):
        knnlab.fit(ORDERS, "content", item_table=table)


def test_an_encoder_gives_a_model_the_vectors_of_the_items_text(tmp_path, monkeypatch):
    stand_in.install(tmp_path / "modules", monkeypatch)
    (table := tmp_path / "items.csv").write_text(TABLE)
    fitted = knnlab.fit(ORDERS, "content", item_table=table, encoder="made/up", **OPTIONS)
    jam, new = normalize([stand_in.vector("Red jam"), stand_in.vector("Jams")])
    scores = fitted.similar("jam").set_index("similar").score
    assert scores["new"] == pytest.approx(jam @ new)
    assert "rye" not in scores  # which has no text


def test_neighbours_by_vectors_are_those_by_the_same_features(monkeypatch):
    monkeypatch.setattr("knnlab.recommend.models.content_knn.BLOCK_CELLS", 90)
    rng = np.random.default_rng(0)
    V, R = normalize(rng.random((30, 4))), sparse.csr_array(rng.random((8, 30)) < 0.3)
    by_features = Context(pd.DataFrame(), features=sparse.csr_array(V))
    by_vectors = Context(pd.DataFrame(), features=sparse.csr_array((30, 0)), vectors=V)
    a, b = (knnlab.ContentKNN(k=5).fit(R, c).scores(range(8)) for c in (by_features, by_vectors))
    assert a == pytest.approx(b, abs=1e-5)


def test_own_top_lists_a_users_most_frequent_items_and_then_popular_ones(tmp_path):
    knnlab.fit(ORDERS, "own_top").save(tmp_path / "m")
    fitted = knnlab.load(tmp_path / "m")
    own = fitted.recommend("bo", n=3, explain=True, include_seen=True)
    assert own.item.tolist() == ["jam", "rye", "chai"]
    assert own.because.tolist() == [{"jam": 1.0}, {"rye": 1.0}, {}]
    assert fitted.recommend("bo").item.tolist() == ["chai", "tea"]
    new = fitted.recommend(items=["rye", "tea", "tea"], n=2, include_seen=True)
    assert new.item.tolist() == ["tea", "rye"]


def test_random_depends_on_its_seed_and_the_user_alone():
    R = np.ones((3, 2000))
    first, other = (knnlab.Random(seed).fit(R).scores([0, 1, 2]) for seed in (0, 1))
    assert np.array_equal(knnlab.Random(0).fit(R).scores([2]), first[2:])
    assert np.abs(np.corrcoef([*first, *other]) - np.eye(6)).max() < 0.1


def test_fit_gives_a_model_the_order_and_serves_a_list_oldest_first():
    model = f"{ROOT}/examples/next_item.py:NextItem"
    rows = [(user, item, -at) for user in "ab" for at, item in enumerate("zyx")]
    frame = pd.DataFrame(rows, columns=["user", "item", "timestamp"])
    for options, follows_y in ({}, "z"), ({"time_column": "none", "ordered": True}, "x"):
        fitted = knnlab.fit(frame, model, **options)
        assert fitted.recommend(items="y", n=1).item[0] == follows_y
    for items, first in (["z", "y"], "x"), (["y", "z"], "y"):
        assert fitted.recommend(items=items, include_seen=True).item[0] == first
    with pytest.raises(InputError, match=r"needs order.*`time_column`.*`ordered`"):
        knnlab.fit(frame[["user", "item"]], model)


def test_fit_validates_a_model_that_stops_early():
    from knnlab.data import generated

    liked = generated.ratings(80, 40, per_user=12).train
    frame = pd.DataFrame({"user": liked.user, "item": liked.item})
    fitted = knnlab.fit(frame, f"{ROOT}/examples/early_stopping.py:Descent")
    assert fitted.model.epochs < 200 and f"chose epochs={fitted.model.epochs}" in fitted.account


@pytest.mark.parametrize(
    "model", ["ContentKNN", "OwnTop", "next_item.py:NextItem", "early_stopping.py:Descent"]
)
def test_check_gives_a_model_its_context(model, capsys, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    main(["check", model])
    assert "it was given a context with" in capsys.readouterr().out
