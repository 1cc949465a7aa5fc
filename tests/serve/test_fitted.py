import json
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from served import ITEM_MODELS, Counts, generated_ratings

import knnlab
from knnlab import EASE, KUNN, ItemKNN, LearnedKNN, UserKNN, recommend_for
from knnlab.config.description import Entrant, Setup, Study
from knnlab.core.errors import InputError
from knnlab.data import generated
from knnlab.recommend.base import Recommender
from knnlab.serve import tuning

RATINGS = generated_ratings()
LIKED = RATINGS[RATINGS.rating >= 4]


def matrix(rows, fitted):
    table = pd.crosstab(rows.user, rows.item)
    return table.reindex(index=fitted.users, columns=fitted.items, fill_value=0).to_numpy()


def of(user, rows=RATINGS):
    return rows.item[rows.user == user].tolist()


@pytest.fixture(
    scope="module", params=[KUNN(5, 3), EASE(5), LearnedKNN(ridge=0.1, relative_ridge=0.1)]
)
def fitted(request):
    return knnlab.fit(RATINGS, request.param)


@given(data=st.data())
def test_a_list_is_the_best_of_what_is_unrated_and_offered_then_the_most_popular(fitted, data):
    some = st.none() | st.lists(st.sampled_from(fitted.items))
    user, n = data.draw(st.sampled_from(fitted.users)), data.draw(st.integers(1, 30))
    allow, exclude = data.draw(some), data.draw(some)
    score = dict(zip(fitted.items, fitted.model.scores(fitted.users.index(user))[0], strict=True))
    count = LIKED.item.value_counts()
    offered = [
        item
        for item in fitted.items
        if item not in of(user) + (exclude or []) and (allow is None or item in allow)
    ]
    personal = [item for item in sorted(offered, key=lambda i: -score[i])[:n] if score[item]]
    rest = sorted((i for i in offered if i in count and i not in personal), key=lambda i: -count[i])
    result = fitted.recommend(user, n=n, allow=allow, exclude=exclude)
    assert result.item.tolist() == (personal + rest)[:n]
    assert result["rank"].tolist() == list(range(1, len(result) + 1))
    by_model = result[result.basis == "model"]
    assert by_model.score.tolist() == pytest.approx([score[item] for item in personal])


def test_the_rows_and_columns_are_the_frames_users_and_items():
    fitted = knnlab.fit(RATINGS.sample(frac=1, random_state=0), KUNN(5, 3))
    expected = KUNN(5, 3).fit(matrix(LIKED, fitted))
    rows = np.arange(len(fitted.users))
    assert fitted.model.scores(rows) == pytest.approx(expected.scores(rows))
    [row] = fitted.recommend(fitted.users[3], n=1, explain=True).itertuples()
    shares = expected.explain(3, fitted.items.index(row.item))
    assert row.because == pytest.approx({fitted.items[j]: s / row.score for j, s in shares.items()})


@pytest.mark.parametrize("model", ITEM_MODELS, ids=lambda model: type(model).__name__)
def test_someone_new_with_a_users_items_gets_that_users_list_without_a_refit(model, monkeypatch):
    fitted, explain = knnlab.fit(RATINGS, model), hasattr(model, "explain")
    monkeypatch.delattr(Recommender, "fit")
    for user in fitted.users[:8]:
        known = fitted.recommend(user, n=5, explain=explain)
        new = fitted.recommend(items=of(user, LIKED), exclude=of(user), n=5, explain=explain)
        assert new.item.tolist() == known.item.tolist()
        assert new.score.tolist() == pytest.approx(known.score.tolist(), rel=1e-4, nan_ok=True)
        assert new.user.isna().all()
        for ours, theirs in zip(new.get("because", []), known.get("because", []), strict=True):
            assert ours == pytest.approx(theirs, abs=1e-4)


def test_someone_new_to_the_user_based_model_gets_the_vote_of_their_nearest_users():
    fitted = knnlab.fit(RATINGS, UserKNN(k="all"))
    R, liked = matrix(LIKED, fitted), of(fitted.users[0], LIKED)[:2]
    voters = R[R[:, np.isin(fitted.items, liked)].any(axis=1)]
    result = fitted.recommend(items=liked, n=3)
    expected = voters.mean(axis=0)[[fitted.items.index(item) for item in result.item]]
    assert result.score.tolist() == pytest.approx(expected)


def test_someone_new_to_kunn_gets_equation_10_with_the_counts_of_the_fit():
    fitted = knnlab.fit(RATINGS, KUNN(k_users=3, k_items="all"))
    R, liked = matrix(LIKED, fitted), fitted.items[:5]
    own, by_user, by_item = np.isin(fitted.items, liked), R.sum(axis=1), R.sum(axis=0)
    paths = (R * own / np.sqrt(np.outer(by_user, by_item))).sum(axis=1)  # Σ_j, for each v
    is_near = paths >= np.sort(paths)[-3]
    expected = (paths * is_near + paths) @ R / np.sqrt(len(liked) * by_item)
    result = fitted.recommend(items=liked, n=5)
    assert result.score.tolist() == pytest.approx(np.sort(expected[~own])[::-1][:5])


def test_fractions_add_up_and_a_negative_one_keeps_its_sign():
    fitted = knnlab.fit(RATINGS, LearnedKNN(ridge=0.1, relative_ridge=0.1))
    result = fitted.recommend(n=30, explain=True).query("basis == 'model'")
    for row in result.itertuples():
        assert sum(row.because.values()) == pytest.approx(np.sign(row.score))
        assert set(row.because) <= set(of(row.user, LIKED))
    assert any(min(because.values()) < 0 for because in result.because[result.score > 0])


def test_similar_items_come_in_the_frames_ids_with_their_names():
    frame = pd.DataFrame({"user": [1, 1, 2, 2, 2, 3, 3], "item": [10, 20, 10, 20, 30, 20, 40]})
    fitted = knnlab.fit(frame, ItemKNN(normalize=False), names=pd.Series({20: "jam", 30: None}))
    result = fitted.similar(10, n=2)
    assert list(result) == ["item", "rank", "similar", "name", "score"]
    assert result[["item", "rank", "similar"]].values.tolist() == [[10, 1, 20], [10, 2, 30]]
    assert result.score.tolist() == pytest.approx([2 / 6**0.5, 1 / 2**0.5])
    assert result.name.fillna("").tolist() == ["jam", ""]
    assert list(knnlab.fit(frame).similar([10, 20])) == ["item", "rank", "similar", "score"]


def test_a_file_gives_what_its_frame_gives_with_ids_as_text(tmp_path, capsys):
    RATINGS.to_csv(tmp_path / "r.csv", index=False, sep=";", header=["a", "b", "c"])
    columns = {"user_column": "a", "item_column": "b", "rating_column": "c"}
    from_file = knnlab.fit(tmp_path / "r.csv", like_from=5, **columns)
    expected = knnlab.fit(RATINGS, like_from=5, quiet=True).recommend(1003)
    assert_frame_equal(from_file.recommend(1003), expected.astype({"user": str}))
    assert f"{(RATINGS.rating == 5).sum()} preferences" in from_file.account
    assert capsys.readouterr().err == from_file.account


def test_columns_labelled_by_numbers():
    expected = recommend_for(RATINGS)
    assert_frame_equal(recommend_for(RATINGS.set_axis(range(3), axis=1)), expected)
    turned = RATINGS[["rating", "item", "user"]].set_axis(range(3), axis=1)
    columns = {"user_column": 2, "item_column": 1, "rating_column": 0}
    assert_frame_equal(recommend_for(turned, **columns), expected)
    mixed = turned.set_axis([2, 1, "user"], axis=1)
    assert_frame_equal(recommend_for(mixed, item_column=1, rating_column=2), expected)


def test_skipped_rows_shift_no_id():
    gap = pd.DataFrame({"user": [1001], "item": [None], "rating": [5]})
    with pytest.warns(UserWarning, match="Skipped 1 "):
        assert_frame_equal(recommend_for(pd.concat([gap, RATINGS])), recommend_for(RATINGS))


@pytest.mark.parametrize("call", [knnlab.fit, recommend_for])
def test_the_callers_model_is_left_alone(call):
    ours, theirs = KUNN().fit([[1, 0], [1, 1]]), Counts()
    call(RATINGS, model=ours), call(RATINGS, model=theirs)
    assert ours.R_.shape == (2, 2)
    assert not vars(theirs)


def test_recommend_for_adds_someone_new_before_it_fits():
    liked = of(1001, LIKED)
    added = pd.concat([RATINGS, pd.DataFrame({"user": 9999, "item": liked, "rating": 5})])
    for model in KUNN(5, 3), Counts():
        expected = recommend_for(added, 9999, model=model).drop(columns="user")
        result = recommend_for(RATINGS, items=liked, model=model)
        assert_frame_equal(result.drop(columns="user"), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: knnlab.fit(RATINGS).recommend(1001, items=["sku-01"]), "not both"),
        (lambda: knnlab.fit(RATINGS).recommend(7), "no user '7'.*1001, 1002"),
        (lambda: knnlab.fit(RATINGS).recommend(items=[["sku-01"]]), "flat list"),
        (lambda: knnlab.fit(RATINGS).recommend(allow=[1, 2]), "No item of `allow`"),
        (lambda: knnlab.fit(RATINGS).recommend(n=2.5), "whole number"),
        (lambda: knnlab.fit(RATINGS, EASE()).recommend(items=[], explain=True), "cannot explain"),
        (lambda: knnlab.fit(RATINGS, Counts()).recommend(items=["sku-01"]), "recommend_for refits"),
        (lambda: knnlab.fit(RATINGS, Counts()).similar("sku-01"), "no method similar"),
        (lambda: knnlab.fit(RATINGS, "pop").similar("sku-01"), "Popularity"),
        (lambda: knnlab.fit(RATINGS, object()), "fit and scores"),
        (lambda: knnlab.fit(RATINGS, user_colum="user"), "'user_column'"),
        (lambda: knnlab.fit(RATINGS, layout="matrix"), "is for files"),
        (lambda: knnlab.fit(np.eye(3)), "DataFrame or a path"),
        (lambda: knnlab.fit(pd.DataFrame(5 * np.eye(9))), "if it is a matrix"),
        (lambda: knnlab.fit(pd.DataFrame(np.eye(3))), "if it is a matrix"),
        (lambda: knnlab.fit(pd.DataFrame([[1, 2]]), user_column=2), "no column 2"),
        (lambda: knnlab.fit(pd.DataFrame({"user": [1], "item": [["a", "b"]]})), "explode"),
        (lambda: knnlab.fit(RATINGS, "pop", tune=True), "cannot be tuned"),
        (lambda: knnlab.fit(RATINGS.drop_duplicates("user"), tune=True), "two or more"),
        (lambda: knnlab.fit(RATINGS, algorithm="kunn"), "Set `study`"),
        (lambda: knnlab.fit(RATINGS, KUNN(), study="results/x"), "leave out `model`"),
        (lambda: knnlab.fit(RATINGS, study="results/nothing"), "study that has run"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def ndcg_at_10(scores, split):
    """Over every order of tied items."""
    values = []
    for user in split.users:
        row, hits = scores[user], split.hits[[user]].indices
        unknown, gains = np.delete(row, split.train[[user]].indices), np.zeros(len(row))
        gains[:10] = 1 / np.log2(np.arange(10) + 2)
        found = [gains[(unknown > row[i]).sum() : (unknown >= row[i]).sum()].mean() for i in hits]
        values.append(sum(found) / gains[: len(hits)].sum())
    return np.mean(values)


def test_tuning_reports_true_validation_scores_and_refits_on_everything():
    fitted = knnlab.fit(RATINGS, EASE(), tune=True)
    assert (fitted.model.R_.toarray() == matrix(LIKED, fitted)).all()
    split = tuning.validation_split(fitted._recipe, fitted._data.prepared, print)
    tuned, untuned, popular = (
        ndcg_at_10(model.fit(split.train).scores(np.arange(len(fitted.users))), split)
        for model in (EASE(fitted.model.regularization), EASE(), knnlab.Popularity())
    )
    assert tuned > untuned
    assert f"{tuned:.4f} tuned, {untuned:.4f} untuned, {popular:.4f} for pop" in fitted.account


def test_tuning_holds_what_was_set(monkeypatch):
    monkeypatch.setattr(tuning, "TRIALS", 5)
    assert knnlab.fit(RATINGS, KUNN(k_items=1), tune=True).model.k_items == 1


def test_a_studys_commonest_choice_for_its_first_measure_is_fitted_exactly(tmp_path):
    entrants = {"mine": Entrant(model="EASE", grid=[]), "other": Entrant(model="KUNN", grid=[])}
    setups = [
        Setup(
            **dict.fromkeys(["name", "label", "dataset"], name),
            **dict.fromkeys(["measures", "select_by"], ("hr@10", "ndcg@10")),
            kind="ratings",
            protocol={},
            search={},
            entrants=entrants,
        )
        for name in ("shop", "films")
    ]
    study = Study(
        name="s", title="", task="recommend", seed=0, ours="mine", labels={}, setups=setups
    )
    records = tmp_path / "results/records/s"
    Path(records, "shop/mine").mkdir(parents=True)
    Path(records, "study.json").write_text(study.model_dump_json())
    for split, value in {1: 5.0, 2: 12.3456789, 3: 12.3456789, 10: 7.0, 11: 7.0}.items():
        rows = [
            {"split": split, "measure": measure, "parameters": {"regularization": chosen}}
            for measure, chosen in (("ndcg@10", 1.0), ("hr@10", value))
        ]
        Path(records, f"shop/mine/chosen{split}.json").write_text(json.dumps(rows))
    folder = tmp_path / "results/s"
    fitted = knnlab.fit(RATINGS, study=folder, dataset="shop", same_reading=False)
    assert (type(fitted.model), fitted.model.regularization) == (EASE, 12.3456789)
    assert "by hr@10 on 2 of 5 splits of shop" in fitted.account
    for names, message in [
        ({}, "`dataset` to one of the study's: shop, films"),
        ({"dataset": "shop", "algorithm": "ease"}, "mine, other"),
        ({"dataset": "shop", "algorithm": "other"}, "no result for other"),
    ]:
        with pytest.raises(InputError, match=message):
            knnlab.fit(RATINGS, study=folder, **names)
    same = {"study": folder, "dataset": "shop"}
    with pytest.raises(InputError, match="lack its settings"):
        knnlab.fit(RATINGS, **same)
    reading = {"like_from": 2, "separator": ";", "names": "names.csv"}
    Path(records, "shop/dataset.json").write_text(json.dumps({"reading": reading}))
    (tmp_path / "names.csv").write_text("item,name\nsku-03,Tea\n")
    RATINGS.to_csv(file := tmp_path / "r.csv", sep=";", index=False)
    afresh = knnlab.fit(file, same_reading=False, **same)
    assert afresh.model.R_.nnz == sum(RATINGS.rating >= 4)
    for ratings, lowest in (file, None), (RATINGS, 5):
        fitted = knnlab.fit(ratings, like_from=lowest, **same)
        assert fitted.model.R_.nnz == sum(RATINGS.rating >= (lowest or 2))
        assert "Tea" in {*fitted.recommend().name}


class Damped:
    space = MappingProxyType({"damping": [0, 1], "power": [1, 2]})

    def __init__(self, damping=9, power=1, prior=None):
        self.damping, self.power, self.prior = damping, power, prior

    def fit(self, R):
        self.R, self.W = R, (R.T @ R).toarray() ** self.power / (1 + R.sum(axis=0)) ** self.damping

    def scores(self, users):
        return self.R[users] @ self.W


def test_an_object_of_ones_own_is_tuned_and_keeps_what_it_was_given():
    liked = generated.ratings(80, 40, per_user=12).train
    frame, prior = pd.DataFrame({"user": liked.user, "item": liked.item}), np.ones(3)
    model = knnlab.fit(frame, Damped(power=3, prior=prior), tune=True, quiet=True).model
    assert model.damping in (0, 1) and model.power == 3 and model.prior is prior
