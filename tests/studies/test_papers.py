"""The papers' exhibits and judges, on generated data that goes through the real steps."""

import inspect
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from ranked import rank_points
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from knnlab import KUNN, KernelKNNClassifier, UnifiedKNN
from knnlab.classify.features import features
from knnlab.classify.grid import SharedSearch
from knnlab.config.description import Claim, Entrant, Setup, Study
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.core.kernels import COMPACT
from knnlab.data import prepared, store
from knnlab.data.events import Events
from knnlab.evaluate import protocols, search
from knnlab.evaluate.classifiers import with_features
from knnlab.evaluate.holdouts import holdout
from knnlab.evaluate.stored import Splits
from knnlab.publish.old_archives import EXHIBITS
from knnlab.report import contents
from knnlab.report import exhibits as exhibiting
from knnlab.report.exhibits.base import name_of
from knnlab.report.results import Results
from knnlab.report.standard import tuning
from knnlab.report.verdicts import FAILS, HOLDS, NOISE, NOT_SELECTED
from knnlab.workflow.steps import exhibit, measure, split
from knnlab.workflow.steps import search as search_step
from knnlab.workflow.steps import test as refit_step

kunn_claims = inspect.getmodule(user_code.load("studies/kunn/kunn_claims.py:five_of_seven"))
poster_claims = inspect.getmodule(user_code.load("studies/kwknn/poster_claims.py:kernels_beat"))
ranking_at = user_code.load("studies/published/exponent.py:ranking_at")
readings = user_code.load("studies/kwknn/poster_readings.py:readings")
KERNEL_OF = user_code.load("studies/kwknn/poster_readings.py:KERNEL_OF")

RNG = np.random.default_rng(0)
Y = RNG.choice(["a", "b", "c"], 80)
X = RNG.normal(size=(80, 3)) * [1, 5, 1] + 1.5 * (Y == "a")[:, None]
COUNTS = sparse.csr_array(RNG.poisson(0.8 + (Y == "a")[:, None] * (np.arange(30) < 9)) * 1.0)
LIKES = RNG.random((60, 40)) < np.append(np.linspace(0.6, 0.1, 34), np.zeros(6))
CLAIM = Claim(name="claim", says="It is so.")
PAPER_MEASURES = ["hr@10", "arhr@10", "auc_aman"]
UNLICENSED = "not run: needs a licence"


def entrant(model="Popularity", features="standardised", **grid):
    lists = {name: value if isinstance(value, list) else [value] for name, value in grid.items()}
    return Entrant(model=model, grid=[lists], features=features)


def set_up(name, entrants, measures, kind="ratings", protocol=None, **more):
    protocol = protocol or {"kind": "leave_one_out" if kind == "ratings" else "holdout"}
    fields = {"name": name, "label": name.title(), "dataset": name, "source": name, "kind": kind}
    fields |= {"protocol": protocols.build(protocol).model_dump(mode="json"), "entrants": entrants}
    fields |= {"search": search.build({"kind": "grid"}).model_dump(mode="json")}
    return Setup(**fields | {"measures": measures, "select_by": measures} | more)


def study_of(setups, **exhibits):
    exhibits = {EXHIBITS.get(name, name): settings for name, settings in exhibits.items()}
    task = "recommend" if setups[0].kind == "ratings" else "classify"
    labels = {name: f"<{name}>" for setup in setups for name in setup.entrants}
    return Study(
        name="s", title="S", task=task, seed=2014, labels=labels, setups=setups, exhibits=exhibits
    )


def printed_file(folder, rows):
    path = folder / "printed.csv"
    path.write_text("\n".join(["source,dataset,measure,algorithm,printed", *rows]))
    return path


def run_steps(study, datasets, folder, numbers, names=(), printed=None):
    """From prepared data to Results, with all splits in one batch."""
    records, exhibits = [], []
    for setup in [setup for setup in study.setups if not setup.not_run]:
        work = folder / "work" / setup.name
        work.mkdir(parents=True)
        data, train, test = (work / f"{name}.npz" for name in ("data", "train", "test"))
        store.save(data, datasets[setup.name])
        (work / "names.json").write_text(json.dumps(list(names)))
        (work / "about.json").write_text("{}")
        job = {"train": train, "setup": setup.name, "numbers": numbers, "seed": study.seed}
        counts = work / "counts.json"
        split.run(prepared=data, test=test, counts=counts, protocol=setup.protocol, **job)
        outcomes, trials = {name: work / f"{name}.npz" for name in setup.entrants}, {}
        for name, entry in setup.entrants.items():
            fit = job | {"algorithm": name, "entrant": dict(entry), "select_by": setup.select_by}
            if search.build(setup.search).is_needed(entry.grid, None):
                trials[name], progress = work / f"{name}.json", str(work / f"{name}.progress")
                search_step.run(trials=trials[name], progress=progress, search=setup.search, **fit)
            del fit["train"]
            refit_step.run(
                test=test, trials=trials.get(name), outcome=outcomes[name], depth=10, **fit
            )
        records.append(folder / setup.name)
        batch = {"test": [test]}
        found = {"outcomes": [*outcomes.values()], "trials": [*trials.values()], "counts": [counts]}
        measure.run(
            about=work / "about.json", records=records[-1], setup=dict(setup), **batch, **found
        )
        for name, settings in study.exhibits.items():
            needs = exhibiting.build(name, settings).needs(study, setup)
            if needs is not None:
                exhibits.append(folder / f"{setup.name}.{name_of(name)}")
                own = dict(setup) | {"entrants": {a: setup.entrants[a] for a in needs}}
                given = batch | {"train": train, "names": work / "names.json", "setup": own}
                given |= {"outcomes": [outcomes[a] for a in needs], "seed": study.seed}
                exhibit.run(folder=exhibits[-1], exhibit=name, settings=settings, **given)
    return Results(study, records, exhibits, printed)


def at_levels(folder, setups, levels, printed=None, noise=0.01, **exhibits):
    """Generated records: on each set-up an algorithm is at its level, plus noise of mean 0.

    A level that is text is the reason why the algorithm was not run.
    """
    records = []
    for setup in [setup for setup in setups if not setup.not_run]:
        records.append(folder / setup.name)
        for at, name in enumerate(setup.entrants):
            own, level = records[-1] / name, levels[setup.name][name]
            own.mkdir(parents=True)
            reason = level if isinstance(level, str) else None
            model = {"explains": False, "exact": True, "not_run": reason, "warnings": []}
            (own / "model.json").write_text(json.dumps(model))
            if not reason:
                users = np.arange(70)
                values = dict.fromkeys(setup.measures, level + noise * ((users + at) % 7 - 3))
                keys = {"dataset": setup.name, "algorithm": name, "split": 1, "user": users}
                pd.DataFrame(keys | values).to_csv(own / "users1.csv", index=False)
        counts = {"dataset": setup.name, "split": 1, "train_rows": 80, "test_rows": 20}
        (records[-1] / "counts1.json").write_text(json.dumps([counts]))
    return Results(study_of(setups, **exhibits), records, [], printed)


def show(results, name):
    """Of a table and a figure with one name, the table."""
    reference = EXHIBITS.get(name, name)
    made = exhibiting.build(reference, results.study.exhibits[reference])
    shown = dict(made.show(results))
    assert shown.keys() == {file.rpartition(".")[0] for file in made.files(results.study)}
    return shown


@pytest.mark.parametrize(
    ("exhibits", "message"),
    [
        ({"printed": {}}, "no exhibit 'printed'. The nearest valid one is 'among_printed'"),
        ({"among_printed": {"ranks_of": ["kunn"]}}, "rank_of"),
        ({"readings": {"k": 3, "k_grid": [1], "bandwidths": [1]}}, "needs accuracy"),
    ],
)
def test_an_unknown_exhibit_or_setting_is_refused(exhibits, message):
    with pytest.raises(InputError, match=message):
        contents.files(study_of([set_up("wine", {}, ["macro_f1"], "table")], **exhibits))


# The KUNN paper


@pytest.fixture(scope="module")
def kunn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kunn")
    entrants = {
        "kunn": entrant("KUNN", k_users=[2, 30], k_items=[2, 20]),
        "user_based": entrant("UserKNN", k=10),
        "pop": entrant(),
    }
    setups = [
        set_up("movielens", entrants, PAPER_MEASURES, has_names=True),
        set_up("yahoo_user", entrants, PAPER_MEASURES, not_run="needs a licence"),
    ]
    names = ["kunn_tables", "pop_protocols", "auc_reading", "explanations", "exponent"]
    study = study_of(setups, **{name: {} for name in names})
    likes = sparse.csr_array(LIKES, dtype=np.float32)
    data = {
        "movielens": prepared.Preferences(Events.of(likes), likes, sparse.csr_array(likes.shape))
    }
    rows = ["P,movielens,users,,60", "P,movielens,items,,41", "P,movielens,auc_aman,pop,0.123"]
    printed = printed_file(folder, [*rows, "P,yahoo_user,hr@10,kunn,0.378"])
    results = run_steps(study, data, folder, [1, 2], [f"#{i}" for i in range(40)], printed)
    work = folder / "work" / "movielens"
    return results, SimpleNamespace(
        inner=Splits(work / "train.npz"), outer=Splits(work / "test.npz")
    )


def test_tables_2_and_3_set_ours_beside_the_papers_and_missing_rows_say_why(kunn):
    results, _ = kunn
    shown = show(results, "kunn_tables")
    notes = shown["table2"].data.note.tolist()
    assert notes == ["warning: differs from the paper in items", UNLICENSED]
    table = shown["table3"].data.set_index(["dataset", "measure", "algorithm"])
    assert list(table) == ["mean", "std", "paper_mean"]
    users = results.users[results.users.algorithm == "pop"]
    assert table.loc["movielens", "auc_aman", "pop"].tolist() == pytest.approx(
        [users.auc_aman.mean(), users.groupby("split").auc_aman.mean().std(), 0.123]
    )
    assert table.paper_mean["yahoo_user", "hr@10", "kunn"] == 0.378
    assert ["Yahoo_User", "HR@10", UNLICENSED] in shown["table3"].rows


def test_pop_and_the_auc_readings_are_their_formulas(kunn):
    results, splits = kunn
    rows = []
    for [part] in splits.outer[1], splits.outer[2]:
        R = part.train.toarray() > 0
        counts = R.sum(axis=0)
        for user, item in zip(*part.hits.nonzero(), strict=True):
            n = (counts > 0).sum() - R[user].sum()
            for known, rivals in ("excluded", counts[~R[user]]), ("ranked", counts):
                r = (rivals > counts[item]).sum() + ((rivals == counts[item]).sum() + 1) / 2
                rows.append((known, (40 - r) / 39, (n - r) / (n - 1)))
    expected = pd.DataFrame(rows).groupby(0).mean()
    readings = show(results, "auc_reading")["auc_reading"].data
    pop = readings[readings.algorithm == "pop"]
    assert_allclose(pop[["as_printed", "by_candidates"]], expected)
    assert pop.paper_mean.tolist() == [0.123, 0.123]
    protocols = show(results, "pop_protocols")["pop_protocols"].data
    assert_allclose(protocols["mean"][protocols.measure == "auc_aman"], expected[1])
    table3 = results.scores(results.setups[0], "auc_aman")["mean"]
    assert_allclose(readings.as_printed[readings.known_items == "excluded"], table3)


def test_explanations_are_shares_of_the_chosen_model(kunn):
    results, splits = kunn
    reasons = show(results, "explanations")["explanations"].data.query("algorithm == 'kunn'")
    R = splits.outer[1][0].train
    model = KUNN(**results.chosen.parameters[0]).fit(R)
    possible = []
    for user in np.flatnonzero(np.diff(R.indptr) >= 8):
        item = model.recommend([user], n=1)[0, 0]
        shares = model.explain(user, item)
        possible.append(
            [(f"#{item}", f"#{j}", s / sum(shares.values())) for j, s in shares.items()][:4]
        )
    assert reasons.example.nunique() == 3
    for _, block in reasons.groupby("example"):
        assert list(zip(block.recommended, block.because, block.share, strict=True)) in possible


@pytest.mark.parametrize("protocol", ["ratio", "new_users"])
@pytest.mark.parametrize("p_i", [-0.75, 0.25])
def test_rescaling_kunn_is_fitting_another_exponent(protocol, p_i):
    likes = sparse.csr_array(LIKES, dtype=np.float32)
    nested = protocols.build({"kind": protocol}).split(
        prepared.Preferences(Events.of(likes), likes, likes), 1, 0
    )
    part, sizes = nested.outer.sample(8, 0), {"k_users": 20, "k_items": 15}
    fitted = rank_points(
        UnifiedKNN, [sizes | {"p_i": p_i}], part.train, part.targets, part.shown, 5
    )
    ranking = ranking_at(KUNN(**sizes).fit(part.train), p_i + 0.5, part, 5)
    is_tested = np.isin(part.listed, part.users)
    assert_array_equal(ranking.above, fitted.above[0])
    assert_array_equal(ranking.top[is_tested], fitted.top[0][is_tested])
    assert (ranking.top[~is_tested] == -1).all()


def test_the_sweep_of_the_exponent_is_on_validation_data(kunn):
    results, splits = kunn
    sweep = show(results, "exponent")["exponent"].data.set_index("p_i")
    chosen = json.dumps(results.chosen.parameters[0])
    trial = results.grid[results.grid.parameters == chosen].query("split == 1 and inner == 1")
    assert sweep["mean"][-0.5] == pytest.approx(trial["hr@10"].item())
    assert sweep.listed_count.is_monotonic_increasing and sweep.listed_count.nunique() > 3
    inner = splits.inner[1][0]
    assert sweep.target_count[0] == pytest.approx(
        inner.train.sum(axis=0)[inner.hits.indices].mean()
    )


def kunn_paper(folder, ours, licensed=False, **further):
    levels = dict(
        zip(["kunn", *kunn_claims.RIVALS], [ours, 0.6, 0.4, 0.35, 0.2, 0.3, 0.1], strict=True)
    )
    levels |= further
    entrants, reason = dict.fromkeys(levels, entrant()), None if licensed else "needs a licence"
    setups = [
        set_up("movielens", entrants, [*PAPER_MEASURES, "ndcg@10", "hr@20"]),
        set_up("yahoo_user", entrants, PAPER_MEASURES, not_run=reason),
        set_up("yahoo_random", entrants, ["auc_amau"], not_run=reason),
    ]
    return at_levels(folder, setups, {setup.name: levels for setup in setups})


@pytest.mark.parametrize(
    ("ours", "licensed", "verdict", "evidence"),
    [
        (0.7, True, HOLDS, "7 of the 7 rows that ran, 7 significantly"),
        (0.601, True, NOISE, "7 of the 7 rows that ran, 0 significantly"),
        (0.5, True, FAILS, "0 of the 7"),
        (0.7, False, UNLICENSED, "3 of the 3"),
        (0.5, False, FAILS, "The other 4 rows cannot make that five"),
    ],
)
def test_five_of_seven_follows_the_results(tmp_path, ours, licensed, verdict, evidence):
    found = kunn_claims.five_of_seven(kunn_paper(tmp_path, ours, licensed), CLAIM, None)
    assert found.verdict == verdict and evidence in found.evidence


@pytest.mark.parametrize(("ub_ib", "verdict"), [(0.25, HOLDS), (0.301, NOISE), (0.35, FAILS)])
def test_the_ensembles_verdict_follows_the_results(tmp_path, ub_ib, verdict):
    results = kunn_paper(tmp_path, 0.7, ub_ib=ub_ib)
    ran, unlicensed, _ = results.study.setups
    assert kunn_claims.ensemble_adds_nothing(results, CLAIM, ran).verdict == verdict
    assert kunn_claims.ensemble_adds_nothing(results, CLAIM, unlicensed).verdict == UNLICENSED


def test_a_further_algorithm_moves_no_verdict_and_a_missing_one_gives_none(tmp_path):
    def verdicts(name, **further):
        results = kunn_paper(tmp_path / name, 0.608, licensed=True, **further)
        judges = kunn_claims.five_of_seven, kunn_claims.ensemble_adds_nothing
        return [judge(results, CLAIM, results.setups[0]) for judge in judges]

    before = verdicts("before")
    assert any(lead.comparison.p < lead.p_holm < 1 for lead in before[0].tests)
    assert verdicts("after", ease=0.9, mine=0.607) == before
    assert verdicts("fewer", wrmf="too large")[0].verdict == NOT_SELECTED


# The poster


@pytest.fixture(scope="module")
def poster(tmp_path_factory):
    entrants = {
        f"poster_{method}": entrant("KernelKNNClassifier", "raw", n_neighbors=3, kernel=kernel)
        for method, kernel in KERNEL_OF.items()
    }
    guess = entrant("sklearn.dummy.DummyClassifier", strategy="constant", constant="b")
    own = dict.fromkeys(["tricube", "knn", "1nn", "auto", "poster_mine"], guess)
    setups = [
        set_up("table", entrants | own, ["accuracy"], "table", figure="figure1"),
        set_up("news", entrants, ["accuracy"], "text"),
    ]
    study = study_of(setups, readings={"k": 3, "k_grid": [7, 1, 3], "bandwidths": [1, "next"]})
    table = np.column_stack([X, np.arange(80) % 3])
    table[::9, 0] = np.nan
    data = {
        "table": prepared.Labelled(table, Y, np.arange(4) == 3),
        "news": prepared.Labelled(COUNTS, Y, np.zeros(30, bool)),
    }
    results = run_steps(study, data, tmp_path_factory.mktemp("poster"), [1, 2, 3, 4])
    return results, show(results, "readings")


def test_the_poster_reading_is_what_the_ordinary_steps_give(poster):
    results, shown = poster
    reading = shown["accuracy"].query("reading == 'poster'")
    reading = reading.assign(algorithm="poster_" + reading.method, split=reading.holdout)
    both = reading.merge(results.users, on=["dataset", "algorithm", "split"])
    assert len(both) == 2 * 5 * 4 and both.accuracy_x.nunique() > 3
    assert_allclose(both.accuracy_x, both.accuracy_y)


def test_a_users_classifier_with_a_kernels_name_stays_apart(poster):
    results, shown = poster
    accuracy = shown["accuracy"].query("dataset == 'table'")
    runs = accuracy.pivot(index="holdout", columns=["reading", "method"], values="accuracy")
    guessed = results.users.query("algorithm == 'tricube'").accuracy
    assert list(runs["reference"]) == ["1nn", "1nn (own)", "auto", "knn", "poster_mine", "tricube"]
    for (reading, method), values in runs.items():
        assert np.allclose(values, guessed) == (reading == "reference" and method != "1nn")
    for name in "sensitivity", "differences":
        rows = {tuple(row[:2]): row[2:] for row in shown[name].rows}
        assert {("poster", "tricube"), ("reference", "1-NN, raw features")} < rows.keys()
        own = [key for key in rows if key[1].startswith("<")]
        assert len(own) == 5 and {key[0] for key in own} == {"reference"}
        assert rows["reference", "<tricube>"][1].text == "not run"
    difference = shown["differences"].data.query("reading == 'reference' and method == 'knn'")
    assert difference.difference.item() == pytest.approx(
        guessed.mean() - runs["tuned", "knn"].mean()
    )
    claim = CLAIM.model_copy(update={"winner": ["tricube"], "over": ["knn"]})
    found = poster_claims.kernels_beat(results, claim, results.setups[0])
    assert "tricube minus plain KNN" in found.evidence and not found.tests


@pytest.fixture
def vanishing(tmp_path):
    """Results under a bandwidth that some test rows have no training row within."""
    narrow = entrant("KernelKNNClassifier", n_neighbors=[1, 3], kernel="tricube", bandwidth=0.6)
    entrants = {"narrow": narrow, "wide": entrant("KernelKNNClassifier", n_neighbors=3)}
    entrants["other"] = entrant("sklearn.svm.SVC", C=1)
    setup = set_up("table", entrants, ["accuracy", "macro_f1"], "table")
    study = study_of([setup], readings={"k": 3, "k_grid": [3, 7], "bandwidths": [0.6]})
    data = {"table": prepared.Labelled(X, Y, np.zeros(3, bool))}
    return run_steps(study, data, tmp_path, [1, 2, 3, 4, 5, 6])


def test_the_tables_of_choices_give_the_share_that_the_plain_vote_decided(vanishing, tmp_path):
    splits, beyond = Splits(tmp_path / "work/table/test.npz"), []
    for number in splits.numbers:
        seen = with_features(splits[number][0], True)
        beyond.append(np.mean(cdist(seen.X_test, seen.X_train).min(axis=1) >= 0.6))
    assert 0 < np.mean(beyond) < 1

    table = tuning.parameters(vanishing)
    assert_allclose(table.data.query("algorithm == 'narrow'").plain_vote, np.repeat(beyond, 2))
    shown = {(row[1], row[-1]) for row in table.rows}
    assert shown == {("<narrow>", f"{np.mean(beyond):.1%}"), ("<wide>", "0.0%"), ("<other>", "")}

    auto = vanishing.recorded("readings", []).query("method == 'auto'")
    expected = np.where(auto.kernel.isin(COMPACT), beyond, 0)
    assert 0 < expected.mean() < np.mean(beyond)
    table = show(vanishing, "readings")["choices"]
    assert table.rows[-1][1:] == ["plain vote", f"{expected.mean():.1%}"]
    by_kernel = table.data.query("parameter == 'kernel'").set_index("value").plain_vote
    assert dict(by_kernel) == pytest.approx(
        dict(auto.assign(x=expected).groupby("kernel").x.mean())
    )
    assert not table.data.query("method != 'auto'").plain_vote.any()


def test_records_without_the_plain_votes_share_are_still_shown(vanishing, tmp_path):
    file = tmp_path / "table.readings/holdouts.csv"
    pd.read_csv(file).drop(columns="plain_vote").to_csv(file, index=False)
    vanishing.chosen = vanishing.chosen.drop(columns="plain_vote")
    for table in tuning.parameters(vanishing), show(vanishing, "readings")["choices"]:
        assert "plain_vote" not in table.data
        assert "plain vote" not in str([table.header, table.rows, table.notes]).lower()


def recorded(folder, gains, chosen=(1,)):
    """Generated readings, in which each kernel is ahead of plain KNN by its gain."""
    rows = [
        ("poster", method, n, 0.8 + gain + 0.01 * (n % 3 - 1) * bool(gain), 3, 1)
        for method, gain in zip(KERNEL_OF, [0, *gains], strict=True)
        for n in range(30)
    ]
    rows += [
        ("curve_raw", "knn", n, 0.8, k, int(k == pick))
        for n, pick in enumerate(chosen)
        for k in (1, 3, 5)
    ]
    frame = pd.DataFrame(rows, columns=["reading", "method", "holdout", "accuracy", "k", "chosen"])
    (folder / "bbc.readings").mkdir()
    frame.assign(dataset="bbc", overlap=0.25).to_csv(folder / "bbc.readings" / "holdouts.csv")
    setup = set_up("bbc", {}, ["accuracy"], "text")
    return Results(study_of([setup], readings={}), [], [folder / "bbc.readings"]), setup


@pytest.mark.parametrize(
    ("gains", "ranking", "helping"),
    [
        ([0, 0, 0.05, 0.05], HOLDS, HOLDS),
        ([0, 0, 0.05, 0.01], NOISE, NOISE),  # p is .03 before Holm's correction
        ([0.06, 0, 0.05, 0.05], FAILS, HOLDS),
        ([-0.01, 0, 0.05, 0.05], HOLDS, FAILS),
        ([0, 0, 0, 0], FAILS, FAILS),
    ],
)
def test_verdicts_on_the_kernels_follow_the_results(tmp_path, gains, ranking, helping):
    results, setup = recorded(tmp_path, gains)
    claim = CLAIM.model_copy(update={"winner": [*KERNEL_OF][3:], "over": [*KERNEL_OF][:3]})
    assert poster_claims.kernels_beat(results, claim, setup).verdict == ranking
    assert poster_claims.kernels_help(results, CLAIM, setup).verdict == helping
    with pytest.raises(InputError, match="nearest valid one is 'tricube'"):
        poster_claims.kernels_beat(results, claim.model_copy(update={"over": ["tricub"]}), setup)


@pytest.mark.parametrize(
    ("chosen", "verdict"), [([3, 3, 1], HOLDS), ([3, 3, 1, 5], NOISE), ([1, 1, 3], FAILS)]
)
def test_the_verdict_on_k_follows_the_choices(tmp_path, chosen, verdict):
    results, setup = recorded(tmp_path, [0] * 4, chosen)
    claim = CLAIM.model_copy(update={"settings": {"features": "raw", "kind": "text"}})
    assert poster_claims.k_is_chosen(results, claim, setup).verdict == verdict
    assert (
        poster_claims.k_is_chosen(results, claim, setup.model_copy(update={"kind": "table"}))
        is None
    )


def test_shared_searches_give_what_a_fitted_classifier_gives():
    data = holdout(X, Y, 1, 0.4, seed=0)
    for found in readings(data, 3, [1, 3, 7], ["next", 1.0]):
        scale = found.reading in ("standardised", "tuned", "curve_standardised")
        k, kernel, bandwidth, truncate = found.setting
        classifier = KernelKNNClassifier(k, kernel, bandwidth, truncate=truncate)
        model = make_pipeline(features(X, scale, impute=False), classifier).fit(*data[:2])
        assert np.mean(model.predict(data.X_test) == data.y_test) == pytest.approx(found.accuracy)


@pytest.mark.parametrize("rows", [X, COUNTS], ids=["table", "text"])
def test_scaling_idf_and_tuning_see_no_test_row(rows):
    data = holdout(rows, Y, 1, 0.25, seed=0)
    others = sparse.csr_array(data.X_test).toarray()
    others[1:] = 100 * (others[1:] == 0)
    others = sparse.csr_array(others) if sparse.issparse(rows) else others
    both = data, data._replace(X_test=others, y_test=data.y_test[::-1])
    for standardised in (False, True):  # the one unchanged test row keeps its neighbours
        before, after = (
            SharedSearch(KernelKNNClassifier(5).fit(X_train, y_train), X_test).distances
            for X_train, y_train, X_test, *_ in (with_features(d, standardised) for d in both)
        )
        assert_allclose(before[0], after[0])
        assert not np.allclose(before[1:], after[1:])
    before, after = (
        [(a.setting, a.chosen) for a in readings(d, 3, [1, 3, 7, 15], ["next"])] for d in both
    )
    assert before == after


# Published tables, and the kernels on more data


def test_our_rows_stand_among_the_printed(tmp_path):
    levels = {
        "pop": 0.1,
        "kunn": 0.2996,
        "mine": 0.35,
        "ease": "it needs 9 GB",
        "knn_authors": 0.31,
    }
    entrants = {name: entrant(k=1) for name in levels} | {"pop": entrant()}
    setups = [
        set_up(name, entrants, ["recall@20", "ndcg@10"], select_by=["ndcg@10"]) for name in "ab"
    ]
    rows = ["P,a,ndcg@10,Pop,0.101", "P,a,ndcg@10,KNN,0.3", "P,a,ndcg@10,Net,0.32"]
    rows += ["P,a,recall@20,KNN,0.5", "P,a,mrr@10,KNN,0.9", "Q,b,recall@20,TopPop,0.2998"]
    settings = {"reproduces": {"pop": "Pop", "knn_authors": "KNN"}, "rank_of": ["kunn", "ease"]}
    settings |= {"reproduces_on": {"b": {"pop": "TopPop"}}, "notes": ["Mind the slip."]}
    printed = printed_file(tmp_path, rows)
    results = at_levels(
        tmp_path, setups, dict.fromkeys("ab", levels), printed, among_printed=settings
    )
    shown = show(results, "among_printed")

    gaps = shown["reproduced"].data.dropna().set_index(["dataset", "measure", "printed_as"])
    assert gaps.difference.to_dict() == pytest.approx(
        {
            ("a", "ndcg@10", "Pop"): -0.001,
            ("a", "ndcg@10", "KNN"): 0.01,
            ("a", "recall@20", "KNN"): -0.19,
            ("b", "recall@20", "TopPop"): -0.1998,
        }
    )
    among = shown["among_printed"]
    order = among.data.query("dataset == 'a' and measure == 'ndcg@10'")
    assert order.algorithm.tolist() == ["mine", "Net", "KNN", "kunn", "Pop", "pop", "ease"]
    assert order.origin.tolist() == [
        "run",
        "printed",
        "printed",
        "run",
        "printed",
        "run",
        "not run",
    ]
    assert {"<ease> on A was not run: it needs 9 GB.", "Mind the slip."} < set(among.notes)
    ranks = shown["standing"].data.set_index(["dataset", "algorithm"]).loc[:, "rank_run":]
    assert ranks.loc["a", "kunn"].tolist() == [2, 3, 2, 4]  # .2996 ties with a printed .300
    assert ranks.loc["b", "kunn"].tolist() == [2, 3, 2, 2]  # but not with a printed .2998
    assert ranks.loc["a", "ease"].isna().all()


@pytest.mark.parametrize(
    ("gains", "counts", "answer"),
    [
        ([0.1, 0.1, 0], [2, 1, 0, 2, 0], "yes, with tricube"),
        ([0.1, 0.001, -0.001], [2, 0, 1, 1, 0], "it helps a little, most with tricube"),
        ([0.001, 0.001, -0.1], [2, 0, 1, 0, 1], "no"),
    ],
)
def test_the_answer_on_weighting_follows_the_results(tmp_path, gains, counts, answer):
    levels = {
        name: {"poster_knn": 0.5, "poster_gaussian": 0.4, "poster_tricube": 0.5 + gain}
        for name, gain in zip("abcd", [*gains, 0.4], strict=True)
    }
    entrants = dict.fromkeys(levels["a"], entrant())
    setups = [
        set_up(n, entrants, ["accuracy"], "table", group="new" if n < "d" else "old")
        for n in levels
    ]
    results = at_levels(tmp_path, setups, levels, weighting={"answer_from": "new"})
    table = show(results, "weighting")["weighting"]
    row = table.data.set_index(["algorithm", "group"]).loc["poster_tricube", "new"]
    assert row["wins":].tolist() == counts
    assert row.gain == pytest.approx(np.mean(gains))
    assert f": {answer}. On the 3 datasets of the group 'new'" in table.notes[0]
