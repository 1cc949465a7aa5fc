"""Protocols, searches and the four steps that run them."""

import json
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from steps import DAY, MODELS, Steps, every_target, generated, ones, pairs, times_by_pair, wine

from knnlab import KUNN, ItemKNN, KernelKNNClassifier, UserItemEnsemble
from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.events import Events
from knnlab.data.prepare.terms import PosterTfidf
from knnlab.data.prepared import Fold, Labelled, Preferences
from knnlab.evaluate import classifiers, grids, models, protocols, search, spaces, splits
from knnlab.evaluate.edges import edges
from knnlab.evaluate.holdouts import Holdout, holdout
from knnlab.evaluate.search.base import Scored
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.significance import holm, paired
from knnlab.evaluate.stored import Splits
from knnlab.workflow.steps import download as download_step
from knnlab.workflow.steps import prepare as prepare_step
from knnlab.workflow.steps.io import read_json

RECOMMENDING = [
    *(
        {"kind": kind, "order": order}
        for kind, order in product(("leave_one_out", "ratio", "new_users"), ("random", "time"))
    ),
    {"kind": "time"},
    {"kind": "time", "date": "1970-01-09"},
    {"kind": "given"},
    {"kind": "random_selected"},
]
SEARCHES = [{"kind": "grid"}, {"kind": "random", "trials": 6}, {"kind": "tpe", "trials": 7}]
UNTIMED = Events(np.arange(1), np.arange(1), no_times="Set `time_column`.")


def label(settings):
    return "-".join(map(str, settings.values()))


@pytest.fixture
def lab(tmp_path):
    return Steps(tmp_path)


@pytest.mark.parametrize("protocol", RECOMMENDING, ids=label)
@pytest.mark.parametrize("number", [1, 2])
def test_no_target_is_in_anything_that_a_model_or_a_search_sees(protocol, number):
    for seed in range(4):
        nested = protocols.build(protocol).split(generated(seed), number, seed)
        outer = nested.outer
        seen = pairs(outer, outer.train) | pairs(outer, outer.known)
        for inner in nested.inner:
            history = pairs(inner, inner.train) | pairs(inner, inner.known)
            assert not history & every_target(inner)
            assert history <= pairs(outer, outer.train)
            seen |= every_target(inner)
        assert not seen & every_target(outer)


def with_other_targets(lab, protocol, data):
    """Where the data says which part is for testing it is changed there, else in the test file."""
    other = generated(seed=9)
    if protocol["kind"] == "given":
        folds = [fold._replace(test=other.test_likes) for fold in data.folds]
        return lab.split(replace(data, folds=folds), protocol)
    if protocol["kind"] == "random_selected":  # the same random items get other ratings
        rating = np.random.default_rng(9).integers(1, 6, data.test_rated.nnz)
        good, bad = (splits.where(data.test_rated, part) for part in (rating >= 4, rating <= 2))
        return lab.split(replace(data, test_likes=good, test_dislikes=bad), protocol)
    if "date" in protocol:
        when = sparse.csr_array(
            (data.events.time + 1, *data.likes.nonzero()[1:], data.likes.indptr)
        )
        when = np.pad(when.toarray(), [(0, 0), (0, data.likes.shape[1] - when.shape[1])])
        is_past = (when > 0) & (when <= 8 * DAY)
        when = np.where(is_past, when, other.test_likes.toarray() * 20 * DAY)
        events = Events(*when.nonzero(), time=when[when > 0] - 1)
        changed = replace(data, likes=ones(when > 0), events=events)
        return lab.split(changed, protocol)
    [outer] = Splits(lab.files["test"])[1]
    known = outer.known.toarray()
    free = np.where(known, -1, np.arange(known.shape[1])).argmax(axis=1)
    hits = np.eye(known.shape[1])[free] * known.any(axis=1)[:, None]
    return store.save(lab.files["test"], {1: (outer.shape, [replace(outer, hits=ones(hits))])})


@pytest.mark.parametrize("searcher", SEARCHES, ids=label)
@pytest.mark.parametrize("protocol", RECOMMENDING, ids=label)
def test_other_test_targets_change_no_trial_and_no_choice(lab, protocol, searcher):
    data, name = generated(), "auc_amau" if protocol["kind"] == "random_selected" else "ndcg@5"
    job = lab.model("Overlap"), [name], searcher
    lab.split(data, protocol)
    before = lab.fit(*job, grid={"damping": [0, 0.5, 1]})
    with_other_targets(lab, protocol, data)
    after = lab.fit(*job, grid={"damping": [0, 0.5, 1]})
    assert (before["grid"], before["chosen"]) == (after["grid"], after["chosen"])
    assert before["users"] != after["users"]
    assert len(before["grid"]) == searcher.get("trials", 3)


@pytest.mark.parametrize("searcher", SEARCHES, ids=label)
@pytest.mark.parametrize("kind", ["holdout", "folds"])
def test_other_test_rows_change_no_trial_and_no_choice(lab, kind, searcher):
    data, protocol = wine(), {"kind": kind, "inner_repeats": 2}
    job = "KernelKNNClassifier", ["macro_f1"], searcher
    stored = lab.split(data, protocol)
    before = lab.fit(*job, grid={"n_neighbors": [1, 5, 30]})
    rows = store.load(lab.files["test"])[1][1][0].test
    for inner in stored[1]:
        seen = np.vstack([inner.X_train, inner.X_test])
        assert sorted(seen.tolist()) == sorted(np.delete(data.X, rows, axis=0).tolist())
    data.X[rows] = 100 * data.X[rows[::-1]]
    if kind == "holdout":  # stratified folds are drawn from the classes
        data.y[rows] = data.y[rows[::-1]]
    lab.split(data, protocol)
    after = lab.fit(*job, grid={"n_neighbors": [1, 5, 30]})
    assert (before["grid"], before["chosen"]) == (after["grid"], after["chosen"])
    assert before["users"] != after["users"]


@pytest.mark.parametrize("settings", [{}, {"date": "1970-01-07"}])
def test_nothing_in_training_is_later_than_the_cut(settings):
    data = generated()
    nested, when = (
        protocols.build({"kind": "time", **settings}).split(data, 1, 0),
        times_by_pair(data),
    )
    for split in (nested.outer, *nested.inner):
        past = [when[pair] for pair in pairs(split, split.train)]
        assert max(past) < min(when[pair] for pair in every_target(split))
    cut = 6 * DAY if settings else np.sort(data.events.time)[-round(0.2 * len(data.events.time))]
    assert nested.outer.train.nnz == np.sum(data.events.time < cut)


@pytest.mark.parametrize("kind", ["leave_one_out", "ratio", "new_users"])
def test_by_time_the_targets_are_the_latest_and_ties_fall_by_the_seed(kind):
    data, protocol = generated(), protocols.build({"kind": kind, "order": "time"})
    nested, when = protocol.split(data, 1, 0), times_by_pair(data)
    for split in (nested.outer, *nested.inner):
        for (user, target), (other, item) in product(
            *(pairs(split, m) for m in (split.hits, split.known))
        ):
            assert user != other or when[user, item] <= when[user, target]
    all_at_once = replace(data, events=replace(data.events, time=np.zeros(data.likes.nnz)))
    first, again, second = (protocol.split(all_at_once, 1, seed).outer.hits for seed in (0, 0, 1))
    assert (first != again).nnz == 0 < (first != second).nnz
    assert protocol.repeats == 1


@pytest.mark.parametrize(
    ("protocol", "sizes"),
    [
        ({"kind": "leave_one_out"}, [0, 0, 1, 1, 1, 1, 1, 1, 1]),
        ({"kind": "ratio"}, [0, 0, 1, 1, 1, 1, 1, 1, 2]),
        ({"kind": "ratio", "test_share": 0.5}, [0, 0, 1, 2, 2, 3, 3, 4, 4]),
    ],
)
def test_every_tested_user_keeps_a_preference(protocol, sizes):
    R = ones(np.tri(9, k=-1))
    outer = protocols.build(protocol).split(Preferences(Events.of(R), R, R * 0), 1, 3).outer
    assert outer.hits.sum(axis=1).tolist() == sizes
    assert (outer.train + outer.hits != R).nnz == 0
    with pytest.raises(ValueError, match="also a training"):
        splits.Split(R, outer.hits)


def test_new_users_are_absent_from_training():
    data = generated()
    outer = protocols.build({"kind": "new_users", "user_share": 0.25}).split(data, 1, 0).outer
    assert len(outer.users) == 12
    assert outer.train[outer.users].nnz == 0
    assert (outer.train + outer.shown + outer.hits != data.likes).nnz == 0


def test_a_given_split_counts_cold_users_cold_items_and_overlap(lab):
    train = ones([[1, 1, 0, 0], [1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]])
    validation = ones([[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    test = ones([[1, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0], [1, 0, 0, 0]])
    data = Preferences(
        events := Events.of(train), train, train * 0, folds=[Fold(train, validation, test, events)]
    )
    lab.split(data, {"kind": "given"})
    [counts] = read_json(lab.folder / "counts.json")
    assert [counts[name] for name in ("cold_users", "cold_items", "overlap")] == [1, 1, 2]
    users = lab.fit("Popularity", ["recall@4"])["users"]
    assert [(row["user"], row["recall@4"]) for row in users] == [("0", "0.5"), ("1", "0.0")]
    lab.split(replace(data, all_candidates=True), {"kind": "given"})
    assert [row["recall@4"] for row in lab.fit("Popularity", ["recall@4"])["users"]] == ["1.0"] * 2


@pytest.mark.parametrize(
    ("source", "shape", "folds", "train", "name", "expected"),
    [
        ("movielens_folds", (5949, 2810), 5, 454_860, "ndcg@10", 0.1594),
        ("epinions", (8485, 8463), 5, 236_736, "ndcg@10", 0.0446),
        ("gowalla", (29858, 40981), 1, 810_128, "recall@20", 0.0416),
        ("allrecipes", (10084, 8437), 1, 80_540, "recall@20", 0.0472),
        ("citeulike", (5551, 16980), 1, 55_510, "recall@50", 0.0040),
    ],
)
def test_published_splits_and_popularity_on_them(
    lab, real_file, source, shape, folds, train, name, expected
):
    """The values are from a separate calculation in NumPy."""
    paths = {part: lab.folder / f"{part}.json" for part in ("names", "record")}
    folder, settings = real_file(source), {"kind": "ratings", "source": source}
    if source != "epinions":  # which is left to be found in KNNLAB_DATA
        settings["path"] = str(folder)
    paths |= {"downloads": lab.folder / "downloads", "prepared": lab.folder / "prepared.npz"}
    download_step.run(files=paths["downloads"], dataset="d", settings=settings)
    prepare_step.run(**paths, dataset="d", settings=settings)
    data, record = store.load(paths["prepared"]), read_json(paths["record"])
    assert (data.likes.shape, len(data.folds), data.folds[0].train.nnz) == (shape, folds, train)
    assert (data.all_candidates, record["warnings"]) == (source == "citeulike", [])
    assert (data.folds[0].validation is not None) == (source == "allrecipes")
    lab.split(None, {"kind": "given"}, range(1, folds + 1))
    users = lab.fit("Popularity", [name], depth=0)["users"]
    means = [
        np.mean([float(row[name]) for row in users if row["split"] == str(n + 1)])
        for n in range(folds)
    ]
    assert np.mean(means) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("protocol", "change", "message"),
    [
        ({"kind": "time"}, {"events": UNTIMED}, "times. Set `time_"),
        ({"kind": "ratio", "order": "time"}, {"events": UNTIMED}, "needs times"),
        ({"kind": "time", "date": "2001-01-01"}, {}, "no test data.*to 1970-01-10"),
        ({"kind": "time", "date": "1960-01-01"}, {}, "no training data"),
        ({"kind": "time", "date": "1970-01-02"}, {}, "No user can be tested.*inner cut"),
        ({"kind": "leave_one_out"}, {"likes": ones(np.eye(4))}, "three or more preferences"),
        ({"kind": "holdout"}, {}, "not for this kind of data"),
        ({"kind": "ratoi"}, {}, "nearest valid one is 'ratio'"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused_with_its_cause(lab, protocol, change, message):
    with pytest.raises(InputError, match=message):
        lab.split(replace(generated(), **change), protocol)


def test_folds_are_stratified_and_test_each_row_once(lab):
    data = wine()
    stored = lab.split(data, {"kind": "folds", "folds": 4}, range(1, 6))
    tested = [Splits(lab.files["test"])[n][0] for n in range(1, 6)]
    assert sorted(np.vstack([t.X_test for t in tested[:4]]).tolist()) == sorted(data.X.tolist())
    for split in (tested[:4], stored[1]):
        sizes = np.array([np.unique(t.y_test, return_counts=True)[1] for t in split])
        assert np.ptp(sizes, axis=0).max() == 1
    assert tested[0].X_test.tolist() != tested[4].X_test.tolist()


def test_a_classifiers_grid_is_searched_as_scikit_learn_would(lab):
    data, grid = wine(), {"n_neighbors": [1, 5, 90]}
    lab.split(data, {"kind": "holdout", "inner_repeats": 3}, [2])
    [outer] = Splits(lab.files["test"])[2]
    assert np.array_equal(outer.X_test, holdout(data.X, data.y, 2, 0.2, derived(0, "d")).X_test)
    model = "sklearn.neighbors.KNeighborsClassifier"
    records = lab.fit(model, ["accuracy"], {"kind": "grid"}, grid=grid, features="raw")
    folds = KFold(3, shuffle=True, random_state=derived(derived(0, "d"), 2, "folds"))
    theirs = GridSearchCV(KNeighborsClassifier(), grid, cv=folds).fit(*outer[:2])
    scores = [float(row["accuracy"]) for row in records["grid"]]
    assert scores == pytest.approx(theirs.cv_results_["mean_test_score"])
    assert records["chosen"][0]["parameters"] == theirs.best_params_
    is_right = theirs.predict(outer.X_test) == outer.y_test
    assert [float(row["accuracy"]) for row in records["users"]] == is_right.tolist()


def test_one_neighbour_search_gives_what_each_classifier_gives(monkeypatch):
    data = wine()
    split = classifiers.with_features(holdout(data.X, data.y, 1, 0.8, seed=0), False)
    grid = {"n_neighbors": [1, 4, 50], "kernel": ["uniform", "tricube"], "bandwidth": ["next", 9]}
    points, fit, fits = grids.points(grids.canonical(grid)), KernelKNNClassifier.fit, []
    monkeypatch.setattr(KernelKNNClassifier, "fit", lambda *given: fits.append(1) or fit(*given))
    shared = classifiers.predict_points(KernelKNNClassifier, points, split)
    assert len(fits) == 1
    plain = classifiers.predict_points(type("Sub", (KernelKNNClassifier,), {}), points, split)
    assert len(fits) == 1 + len(points)
    assert [p.predicted.tolist() for p in shared] == [p.predicted.tolist() for p in plain]


def test_gaps_and_categories_are_learnt_from_training_rows():
    train, test = np.array([[1, 0], [3, 1], [np.nan, 1]]), np.array([[np.nan, 2], [50, 1]])
    rows = Holdout(train, np.zeros(3), test, np.zeros(2), np.array([False, True]))
    assert classifiers.with_features(rows, False).X_test.tolist() == [[2, 0, 0], [50, 0, 1]]
    scaled = classifiers.with_features(rows._replace(X_train=train[:2], y_train=np.zeros(2)), True)
    assert scaled.X_test.tolist() == [[0, 0, 0], [48, 0, 1]]


def test_tfidf_is_equation_6_on_the_training_rows():
    tfidf = PosterTfidf().fit(ones([[1, 1, 0], [0, 2, 0]])).transform(ones([[2, 1, 1], [0, 0, 0]]))
    assert tfidf.toarray() == pytest.approx(np.array([[np.log(2) / 2, 0, 0], [0, 0, 0]]))


def fits_of(lab):
    return models.load(lab.model("FITS"))


@pytest.mark.parametrize("kind", ["random", "tpe"])
def test_a_killed_search_goes_on_from_its_last_batch(lab, kind):
    lab.split(generated(), {"kind": "ratio"})
    job, fits = (lab.model("Killed"), ["ndcg@5"], {"kind": kind, "trials": 20}), fits_of(lab)
    with pytest.raises(KeyboardInterrupt):
        lab.fit(*job, progress="kept")
    models.load(lab.model("Killed")).limit = None
    finished = fits[:10]
    fits.clear()
    resumed, refits = lab.fit(*job, progress="kept"), fits[:-2]  # the last two are the test's
    fits.clear()
    whole = lab.fit(*job)
    assert (resumed["grid"], resumed["users"]) == (whole["grid"], whole["users"])
    assert finished + refits == fits[:-2]


def test_repeated_points_count_as_trials_and_are_fitted_once(lab):
    lab.split(generated(), {"kind": "ratio"})
    job = lab.model("Overlap"), ["ndcg@5"], {"kind": "random", "trials": 12}
    assert len(lab.fit(*job, space={"power": [1, 2]})["grid"]) == 12
    assert sorted(fits_of(lab)[:-2]) == [(0, 1), (0, 2)]
    assert len(lab.fit("Popularity", *job[1:])["grid"]) == 1


@pytest.mark.parametrize("kind", ["random", "tpe"])
def test_a_search_starts_at_the_defaults_that_lie_in_its_space(lab, kind):
    lab.split(generated(), {"kind": "ratio"})
    job, fits = (lab.model("Overlap"), ["ndcg@5"], {"kind": kind, "trials": 7}), fits_of(lab)
    assert len(lab.fit(*job)["grid"]) == 7
    assert fits[0] == (0, 1) and all(damping > 0 for damping, _ in fits[1:7])
    fits.clear()
    lab.fit(*job, space={"damping": {"low": 1.0, "high": 2.0}, "power": [3, 2, 1]})
    assert fits[0][0] >= 1 and fits[0][1] == 1


@pytest.mark.parametrize(
    ("name", "is_seed"),
    [
        *((name, True) for name in ("seed", "random_seed", "randomSeed", "SEED", "random_state")),
        *((name, False) for name in ("seeds", "seeding", "exceed", "reseeded", "state")),
    ],
)
def test_a_parameter_whose_name_has_the_word_seed_is_a_seed(lab, name, is_seed):
    (lab.folder / "named.py").write_text(
        MODELS + f"class Named(Seeded):\n    def __init__(self, {name}=0): self.seed = {name}\n"
    )
    lab.split(generated(), {"kind": "ratio"})
    job = f"{lab.folder}/named.py:Named", ["ndcg@5"]
    found = [lab.fit(*job, grid=grid)["model"]["seed"] for grid in ({}, {name: 4})]
    assert found == (["varied", "fixed"] if is_seed else ["none", "none"])


def test_tpe_gets_nearer_to_an_optimum_than_random_search():
    space = {name: {"low": 1, "high": 10**6, "log": True} for name in "xyz"}

    def distance(kind, seed):
        searcher, done = search.build({"kind": kind, "trials": 30}), []
        while batch := searcher.propose(searcher.domain([{}], space, None), done, seed):
            done += [Scored(p, -np.linalg.norm(np.log10(list(p.values())) - 2)) for p in batch]
        assert all(type(point["x"]) is int for point, _ in done)
        return -np.mean([score for _, score in done[10:]])

    assert all(distance("tpe", seed) < 0.8 * distance("random", seed) for seed in range(2))


def test_each_measure_chooses_for_itself_and_the_first_for_the_rest(lab):
    lab.split(generated(), {"kind": "ratio", "inner_repeats": 2})
    select_by, grid = ["ndcg@5", "coverage@1", lab.model("found@1")], {"damping": [-3, 0, 0.5, 1]}
    records = lab.fit(lab.model("Overlap"), select_by, {"kind": "grid"}, grid=grid)
    for choice in records["chosen"]:
        scores = np.reshape([float(row[choice["measure"]]) for row in records["grid"]], (2, 4))
        assert choice["parameters"] == {"damping": grid["damping"][scores.mean(axis=0).argmax()]}
    points = [choice["parameters"] for choice in records["chosen"]]
    assert points[0] != points[1]
    fits_of(lab).clear()
    more = lab.measure(["recall@3", "map@200", "gini@5", "coverage@1"])
    assert not fits_of(lab)
    lab.fit(lab.model("Overlap"), ["hr@1"], grid=points[0])
    assert lab.measure(["recall@3", "map@200"])["users"] == more["users"]
    alone = lab.fit(lab.model("Overlap"), ["coverage@1"], grid=points[1])
    assert alone["lists"][0]["coverage@1"] == more["lists"][0]["coverage@1"]


def test_a_search_on_the_first_split_and_on_a_sample_of_users(lab):
    lab.split(generated(), {"kind": "leave_one_out"}, [1, 2])
    searcher = {"kind": "random", "trials": 5, "first_split_only": True, "sample_users": 7}
    records = lab.fit(lab.model("Overlap"), [lab.model("found@10")], searcher)
    assert {row["split"] for row in records["grid"]} == {"1"}
    assert records["chosen"][0] | {"split": 2} == records["chosen"][1]
    hits = [7 * float(row["found@10"]) for row in records["grid"]]
    assert any(hits)
    assert hits == pytest.approx(np.round(hits))


SHIPPED = {"a": {"low": 1, "high": 9}, "b": [1, 2]}


@pytest.mark.parametrize(
    ("grid", "own", "shipped", "expected", "warns"),
    [
        ({"a": [3, 4], "c": 0}, None, SHIPPED, SHIPPED | {"c": 0}, False),
        ({"a": [3, 4], "b": 0}, None, SHIPPED, SHIPPED | {"b": 0}, True),
        ({"a": 3, "b": 0}, {"a": [5, 6]}, SHIPPED, {"a": [5, 6], "b": 0}, False),
        ({"a": 3}, {}, SHIPPED, {"a": 3}, False),
        ([{"a": 3}, {"a": [4, 3]}], None, None, {"a": [3, 4]}, False),
    ],
)
def test_the_space_is_the_entrants_or_its_classs_or_its_grid(grid, own, shipped, expected, warns):
    domain = search.build({"kind": "tpe"}).domain(grids.canonical(grid), own, shipped)
    assert (domain.space, bool(domain.warnings)) == (spaces.parse(expected), warns)


def test_a_grid_search_refuses_a_space_alone(lab):
    lab.split(generated(), {"kind": "ratio"})
    with pytest.raises(InputError, match=r"a on d: .*Give it a `grid`"):
        lab.fit(lab.model("Overlap"), ["hr@1"], {"kind": "grid"}, space={"power": [1, 2]})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"low": 1, "hihg": 2}, "nearest valid one is 'high'"),
        ({"low": 1}, "needs numbers"),
        ({"low": 2, "high": 1}, "not above"),
        ({"low": 0, "high": 1, "log": True}, "above 0"),
        ([], "no value"),
    ],
)
def test_a_wrong_space_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        spaces.parse({"x": entry})


def test_the_order_of_a_grid_is_its_own_and_the_first_of_equals_wins(lab):
    one = grids.canonical([{"b": [2, "all", 10], "a": 1}, {"a": 0, "b": 2}])
    assert one == grids.canonical([{"b": 2, "a": [0]}, {"a": 1, "b": ["all", 10, 2]}])
    assert [tuple(p.values()) for p in grids.points(one)] == [(0, 2), (1, 2), (1, 10), (1, "all")]
    lab.split(generated(), {"kind": "ratio"})
    records = lab.fit(lab.model("Overlap"), ["hr@99"], {"kind": "grid"}, grid={"power": [3, 1, 2]})
    assert [json.loads(row["parameters"])["power"] for row in records["grid"]] == [1, 2, 3]
    assert records["chosen"][0]["parameters"] == {"power": 1}


@pytest.mark.parametrize(
    ("make", "space", "chosen", "expected"),
    [
        (ItemKNN, {"k": [5, 10, 20]}, {"k": 5}, ["k (lowest)"]),
        (ItemKNN, {"k": [5, 10, 20]}, {"k": 10}, []),
        (ItemKNN, {"k": [5, 10, 20]}, {"k": 20}, ["k (highest)"]),
        (ItemKNN, {"k": [5, 20, "all"]}, {"k": 20}, []),
        (KUNN, {"k_users": [0, 500]}, {"k_users": 0}, []),
        (KUNN, {"k_users": [0, 500]}, {"k_users": 500}, []),
        (UserItemEnsemble, {"user_weight": [0, 0.5, 1]}, {"user_weight": 1}, []),
        (ItemKNN, {"k": {"low": 5, "high": 80, "log": True}}, {"k": 75}, ["k (highest)"]),
        (ItemKNN, {"k": {"low": 5, "high": 80, "log": True}}, {"k": 7}, []),
        (UserItemEnsemble, {"user_weight": {"low": 0.0, "high": 1}}, {"user_weight": 0.99}, []),
    ],
)
def test_only_edges_that_could_be_extended_warn(make, space, chosen, expected):
    assert edges(make, spaces.parse(space), chosen, (100, 100)) == expected


def test_an_unseeded_model_is_warned_of(lab, capsys):
    lab.split(generated(), {"kind": "ratio"})
    assert lab.fit(lab.model("Overlap"), ["hr@5"])["model"]["warnings"] == []
    [warning] = lab.fit(lab.model("Unseeded"), ["hr@5"])["model"]["warnings"]
    assert "Two fits" in warning
    assert warning in capsys.readouterr().out


def test_a_model_that_overwrites_its_arguments_changes_nothing(lab):
    lab.split(generated(), {"kind": "ratio", "inner_repeats": 2})
    job, grid = (["ndcg@5"], {"kind": "grid"}), {"damping": [0, 1]}
    plain = lab.fit(lab.model("Overlap"), *job, grid=grid)
    vandal = lab.fit(lab.model("Vandal"), *job, grid=grid | {"extra": [[0]]})
    assert (vandal["users"], vandal["model"]["warnings"]) == (plain["users"], [])


def test_a_model_that_fails_is_named_with_its_line(lab):
    lab.split(generated(), {"kind": "new_users"})
    line = MODELS.splitlines().index("        return R.missing") + 1
    with pytest.raises(InputError, match=rf"a on d: AttributeError.*mine.py, line {line}"):
        lab.fit(lab.model("Broken"), ["hr@5"])
    with pytest.raises(InputError, match=r"a on d: .*scores_new\(histories\)"):
        lab.fit(lab.model("Unseeded"), ["hr@5"])


@pytest.mark.parametrize("searcher", [None, {"kind": "grid"}])
def test_a_model_over_the_studys_memory_is_recorded_as_not_run(lab, searcher):
    lab.split(generated(), {"kind": "ratio"})
    records = lab.fit("EASE", ["hr@5"], searcher, limit=1e-9)
    assert list(records) == ["model"]
    assert "GB" in records["model"]["not_run"]


def test_two_files_of_one_name_stay_apart_and_are_read_from_source(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text(f"class Model:\n    home = '{folder}'\n")
    a, b = (models.load(f"{tmp_path}/{folder}/mine.py:Model") for folder in "ab")
    assert (a.home, b.home) == ("a", "b")
    assert a.__module__ != b.__module__
    assert not list(tmp_path.rglob("*.pyc"))


def test_paired_tests():
    differences = np.random.default_rng(0).normal(0.3, size=20)
    plain, reference = paired(differences), stats.ttest_1samp(differences, 0)
    assert plain[1:] == pytest.approx((*reference.confidence_interval(), reference.pvalue))
    corrected = paired(differences, overlap=0.25)
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(6**0.5)
    assert paired(np.zeros(5)).p == 1
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_holdouts_are_disjoint_and_each_its_own():
    first, second = (holdout(np.arange(100), np.arange(100), n, 0.2, seed=0) for n in (1, 2))
    assert sorted([*first.X_train, *first.X_test]) == list(range(100))
    assert len(first.X_test) == 20
    assert set(first.X_test) != set(second.X_test)


@pytest.mark.parametrize("searcher", [{"kind": "grid"}, {"kind": "tpe", "trials": 12}], ids=label)
def test_a_trial_that_raises_or_gives_nan_is_recorded_and_the_search_goes_on(lab, searcher, capsys):
    lab.split(generated(), {"kind": "ratio"})
    values = {"damping": [0, 1, 2]}
    found = lab.fit(lab.model("Fragile"), ["ndcg@5"], searcher, grid=values, space=values)
    causes = {json.loads(row["parameters"])["damping"]: row["failure"] for row in found["grid"]}
    assert causes[0] == "" and "ZeroDivisionError" in causes[1] and "NaN" in causes[2]
    assert found["chosen"][0]["parameters"] == {"damping": 0}
    assert f"of {len(found['grid'])} trials failed" in found["model"]["warnings"][0]
    batches = re.findall(r"a on d, split 1: (\d+) tried", log := capsys.readouterr().out)
    assert re.search(r"failed, best ndcg@5 so far 0\.\d{4}\n", log)
    assert batches == (["3"] if searcher["kind"] == "grid" else ["5", "10", "12"])


def test_a_search_fails_if_every_trial_does(lab):
    lab.split(generated(), {"kind": "ratio"})
    with pytest.raises(InputError, match=r"a on d: every trial failed.*ZeroDivisionError.*line"):
        lab.fit(lab.model("Fragile"), ["ndcg@5"], {"kind": "grid"}, grid={"damping": [1, 2]})


def test_a_seed_needs_no_default_and_the_record_says_whether_it_varies(lab):
    lab.split(generated(), {"kind": "ratio"})
    job = lab.model("Seeded"), ["ndcg@5"]
    assert lab.fit(*job, {"kind": "grid"}, grid={"unused": [1, 2]})["model"]["seed"] == "varied"
    assert lab.fit(*job, grid={"seed": 4})["model"]["seed"] == "fixed"
    assert lab.fit(lab.model("Unseeded"), ["ndcg@5"])["model"]["seed"] == "varied"
    assert lab.fit(lab.model("Overlap"), ["ndcg@5"])["model"]["seed"] == "none"


def test_popularity_under_new_users_is_a_share_of_the_trained_users(lab):
    everything = ones(np.ones((20, 6)))
    data = Preferences(Events.of(everything), everything, everything * 0)
    lab.split(data, {"kind": "new_users", "user_share": 0.5})
    lab.fit("Popularity", ["hr@1"])
    assert lab.measure(["popularity@1"])["lists"][0]["popularity@1"] == 1


@pytest.mark.parametrize("kind", ["holdout", "folds"])
def test_copies_of_a_row_stay_together_by_default_and_are_else_counted(lab, kind):
    rng = np.random.default_rng(0)
    flips = np.tile(rng.random((80, 3)), (4, 1)), np.tile(rng.choice(["h", "t"], 80), 4)
    data, found = Labelled(*flips, np.zeros(3, bool)), {}
    for way, setting in ("apart", {"duplicates": "apart"}), ("together", {}):
        inner = lab.split(data, {"kind": kind, **setting}, numbers=range(1, 6))[1]
        users = lab.fit("KernelKNNClassifier", ["accuracy"], grid={"n_neighbors": 1})["users"]
        counts = read_json(lab.folder / "counts.json")
        shared = sum(np.isin(fold.X_test[:, 0], fold.X_train[:, 0]).sum() for fold in inner)
        accuracy = np.mean([float(row["accuracy"]) for row in users])
        found[way] = sum(row["duplicates"] for row in counts), shared, accuracy
    assert found["apart"][0] > 300 and found["apart"][1] > 200 and found["apart"][2] > 0.95
    assert found["together"][:2] == (0, 0) and found["together"][2] < 0.7


def mean_accuracy(lab, X, y, model, grid):
    """Under the default protocol, with the rows sorted by class as prepared rows are."""
    order = np.argsort(y, kind="stable")
    data = Labelled(X[order].astype(float), y[order], np.zeros(X.shape[1], bool))
    lab.split(data, {"kind": "holdout"}, numbers=range(1, 6))
    return np.mean(
        [float(row["accuracy"]) for row in lab.fit(model, ["accuracy"], grid=grid)["users"]]
    )


def test_copies_stay_together_whatever_their_classes(lab):
    """Or a tested row's twin of the other class would be trained on, and 1-NN would score 0."""
    X, y = np.tile(np.random.default_rng(0).random((200, 3)), (2, 1)), np.repeat(["h", "t"], 200)
    assert mean_accuracy(lab, X, y, "KernelKNNClassifier", {"n_neighbors": 1}) == 0.5


@pytest.mark.parametrize("columns", [1, 2, 5])
@pytest.mark.parametrize(
    ("model", "grid"),
    [
        ("LearnedKNNClassifier", {"n_neighbors": 100}),
        ("KernelKNNClassifier", {"n_neighbors": 25}),
        ("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 25}),
        ("sklearn.tree.DecisionTreeClassifier", {"max_depth": 9}),
    ],
)
def test_in_a_table_of_few_categories_equal_rows_are_separate_cases(lab, columns, model, grid):
    """The first column gives the class four times in five."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (2000, columns))
    y = np.where(rng.random(2000) < 0.2 + 0.6 * X[:, 0], "yes", "no")
    assert mean_accuracy(lab, X, y, model, grid) == pytest.approx(0.8, abs=0.03)


def cut_in_time(lab, rows, **settings):
    (lab.folder / "rows.csv").write_text("user,item,rating,timestamp\n" + "\n".join(rows))
    paths = {name: lab.folder / f"{name}.npz" for name in ("prepared", "names", "record")}
    settings["path"] = str(lab.folder / "rows.csv")
    prepare_step.run(**paths, dataset="d", settings=settings, has_core=False)
    inner = lab.split(None, {"kind": "time", "date": "2021-01-01"})[1]
    return Splits(lab.files["test"])[1][0], inner[0]


@pytest.mark.parametrize(
    ("later", "settings"),
    [
        (["u0,i0,5,2021-06-01"], {}),  # a higher rating of a pair that training has
        (["u0,rare,4,2021-06-01", "u1,rare,4,2021-06-01"], {"min_per_item": 2}),
    ],
)
def test_no_row_after_a_cut_in_time_changes_what_is_before_it(lab, later, settings):
    rows = [f"u{u},i{(u + n) % 6},4,2020-0{n + 1}-0{u + 1}" for u in range(6) for n in range(5)]
    rows += ["u2,rare,4,2020-01-01", "u0,i5,4,2021-02-01"]
    before, after = cut_in_time(lab, rows, **settings), cut_in_time(lab, rows + later, **settings)
    for one, other in zip(before, after, strict=True):
        assert pairs(one, one.train) == pairs(other, other.train)
    assert before[0].train.nnz == (30 if settings else 31)
    assert every_target(before[1]) == every_target(after[1])


@pytest.mark.parametrize("model", ["KernelKNNClassifier", "sklearn.linear_model.RidgeClassifier"])
def test_roc_auc_and_log_loss_are_scikit_learns_and_the_lower_loss_is_chosen(lab, model):
    lab.split(wine(), {"kind": "folds"})
    split = classifiers.with_features(Splits(lab.files["test"])[1][0], True)
    if "Ridge" in model:  # which has decision values alone
        rows = lab.fit(model, ["roc_auc"])["users"]
        values = models.load(model)().fit(*split[:2]).decision_function(split.X_test)
        expected = roc_auc_score(split.y_test[:, None] == list("abc"), values)
    else:
        job = ["log_loss", "roc_auc"], {"kind": "grid"}
        records = lab.fit(model, *job, grid={"n_neighbors": [1, 25]})
        assert [choice["parameters"]["n_neighbors"] for choice in records["chosen"]] == [25, 25]
        rows = records["users"]
        chances = KernelKNNClassifier(25).fit(*split[:2]).predict_proba(split.X_test)
        losses = [float(row["log_loss"]) for row in rows]
        assert np.mean(losses) == pytest.approx(log_loss(split.y_test, chances))
        expected = roc_auc_score(split.y_test, chances, multi_class="ovr")
    assert np.mean([float(row["roc_auc"]) for row in rows]) == pytest.approx(expected)


@pytest.mark.parametrize(("include_seen", "counted"), [(False, (12, 4)), (True, (0, 12))])
def test_repeats_that_are_no_targets_are_counted(lab, include_seen, counted):
    """Twelve users buy one thing again after the cut, and four of them also something new."""
    rows = [f"u{u},i{(u + n) % 8},2024-0{n + 1}-01" for u in range(12) for n in range(4)]
    rows += [f"u{u},i{u % 8},2024-07-01" for u in range(12)]
    rows += [f"u{u},i{u + 4},2024-08-01" for u in range(4)]
    (lab.folder / "rows.csv").write_text("user,item,date\n" + "\n".join(rows))
    paths = {name: lab.folder / f"{name}.npz" for name in ("prepared", "names", "record")}
    prepare_step.run(**paths, dataset="d", settings={"path": str(lab.folder / "rows.csv")})
    lab.split(None, {"kind": "time", "date": "2024-06-01", "include_seen": include_seen})
    [counts] = read_json(lab.folder / "counts.json")
    assert (counts["repeats"], counts["test_users"]) == counted
