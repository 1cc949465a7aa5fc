"""From config to plan, without Snakemake."""

import shutil
from pathlib import Path

import pytest
import yaml
from lab import ROOT

from knnlab.core.errors import InputError
from knnlab.data.sources.origins import origins
from knnlab.evaluate import grids
from knnlab.workflow import imports, remembered
from knnlab.workflow.plan import DEMO, MAIN, make_plans

MINE = """
datasets: {shop: {kind: ratings, path: shop.csv}}
studies: {mine: {datasets: [shop], algorithms: [kunn, pop], %s}}
"""


@pytest.fixture
def plan(tmp_path, tmp_path_factory, monkeypatch):
    # As in a folder that has run before. Each test would otherwise ask about every study anew.
    monkeypatch.setattr(remembered, "FOLDER", tmp_path_factory.getbasetemp() / "remembered")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNNLAB_DATA", raising=False)
    (tmp_path / "shop.csv").touch()
    return lambda text, root=MAIN: make_plans(yaml.safe_load(text), ROOT)[root]


def setups(plan, study):
    return {setup.name: setup for setup in plan.studies[study].setups}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("sead: 1", "unknown key 'sead'. The nearest valid one is 'seed'"),
        ("studies: {kunn: {protocols: {user: {repeats: 0}}}}", "repeats is 0.*greater than"),
        ("studies: {kunn: {datasets: [caot]}}", "'caot'.*'coat'"),
        ("studies: {kwknn: {exhibits: {'readings.py:Readings': {bandwidths: [nxt]}}}}", "'next'"),
        ("datasets: {iris: {path: shop.csv}}", "needs no file.*`kind`"),
        ("skip: [movielense]", "'movielense'.*'movielens'"),
        ("default: [kun]", "'kun'.*'kunn'"),
        ("datasets: {bbc: {stop_words: ntlk}}", "datasets.bbc.stop_words is 'ntlk'.*'nltk'"),
        ("datasets: {x: {kind: rating, path: x}}", "'rating'.*'ratings'"),
        ("datasets: {x: {path: nowhere.csv}}", "datasets.x: nowhere.csv does not exist"),
        ("datasets: {x: {kind: table}}", "either `path` or `url`"),
        ("datasets: {'a b': {path: x}}", "a name is a letter"),
        ("datasets: {coat_user: {path: x}}", "both have the name 'coat_user'"),
        ("datasets: {seeds: {figure: figure1}}", "both have the figure 'figure1'"),
        ("datasets: {coat: {like_from: 2}}", "must be below"),
        ("datasets: {coat: {grids: {kun: {}}}}", "'kun'.*'kunn'"),
        ("datasets: [coat]", "datasets must map names"),
        ("algorithms: {kunn: {model: KUN}}", "algorithms.kunn.*'KUNN'"),
        ("algorithms: {kunn: {grid: {k_user: [1]}}}", "no parameter 'k_user'.*'k_users'"),
        ("algorithms: {kunn: {grid: {k_users: [-1]}}}", "k_users is -1, but should be greater"),
        ("algorithms: {kunn: {grid: {k_users: []}}}", "'k_users' has no value"),
        ("algorithms: {x: {model: 'no.py:X'}}", "no.py, which should hold X, does not exist"),
        ("algorithms: {x: {model: sklearn.svm.SVC}}", "needs the method `scores`"),
        ("algorithms: {x: {model: KUNN, files: [w.npy]}}", "w.npy.*does not exist"),
        ("algorithms: {x: {model: KUNN, space: {k_users: {low: 5}}}}", "`low` and `high`"),
        ("algorithms: {x: {model: KUNN, space: {k_users: [1, 2]}}}", "`space` but no `grid`"),
        ("classifiers: {svm: {grid: {C: [-1]}}}", "classifiers.svm.*'C'"),
        ("demo: {sead: 1}", "demo: unknown key"),
        ("version: 2", "reads version 1"),
        ("studies: {mine: {datasets: [coat]}}", "studies.mine.algorithms is missing"),
        ("studies: {mine: {datasets: [caot], algorithms: [pop]}}", "'caot'.*'coat'"),
        ("studies: {mine: {datasets: [coat], algorithms: [popp]}}", "'popp'.*'pop'"),
        ("studies: {mine: {datasets: [coat, wine], algorithms: [pop]}}", "two studies"),
        ("studies: {search: {datasets: [coat], algorithms: [pop]}}", "uses this name"),
        (MINE % "measures: [ndgc@10]", "'ndgc'.*'ndcg'"),
        (MINE % "measures: [accuracy]", "for classifiers"),
        (MINE % "measures: [coverage@10]", "Set `select_by`"),
        (MINE % "measures: [auc_amau]", "needs dislikes"),
        (MINE % "protocol: {kind: ration}", "'ration'.*'ratio'"),
        (MINE % "protocol: {kind: ratio, share: 0.2}", "studies.mine.protocol.*'test_share'"),
        (MINE % "protocol: holdout", "needs a labelled table"),
        (MINE % "search: {kind: tpe, trials: 0}", "studies.mine.search.trials is 0"),
        (MINE % "ours: kun", "'kun'.*'kunn'"),
        (MINE % "claims: [{says: x, winner: kunn, over: [ease]}]", "unknown name 'ease'"),
        (MINE.replace("pop", "content") % "", "content: it needs items, which shop.*item_table"),
        ("datasets: {x: {kind: text, path: x, test: y}}", "needs both `train` and `test`"),
        ("studies: {m: {datasets: wine, algorithms: svm, protocol: given}}", "`train` and `test`"),
        ("datasets: {x: {kind: text, path: x, encoder: a, vector_column: b}}", "either `vector_c"),
        ("datasets: {x: {kind: table, path: x, encoder: a}}", "`encoder` and `text_columns`"),
        ("datasets: {x: {path: x, encoder: a}}", "`text_columns` of an `item_table`"),
        ("datasets: {r8: {vector_column: v}}", "for files of your own"),
        (MINE % "protocol: {kind: ratio, refit: false, inner_repeats: 2}", "one inner split"),
        (MINE % "protocol: {kind: time, refit: false}", "unknown key 'refit'"),
        ("datasets: {x: {path: x, text_columns: title}}", "columns of an `item_table`"),
        ("algorithms: {kunn: {resources: {threads: many}}}", "`threads` takes a whole number"),
        (MINE % "variants: [kun]", "variants.*'kun'"),
        (
            "studies: {m: {datasets: coat, algorithms: pop, protocol: {kind: ratio, order: time}}}",
            "on coat: .*`ratio` needs order here, and the `source` coat has no times",
        ),
        ("studies: {mine: {datasets: [wine], algorithms: svm, seeds: 2}}", "for recommenders"),
        (MINE % "claims: [{says: x, winner: pop}]", "needs a `winner`"),
        (MINE % "claims: [{says: x, winner: kunn, over: pop, measures: hr@3}]", "'hr@3'"),
        (MINE % "claims: [{says: x, winner: kunn, over: pop, datasets: shpo}]", "'shpo'.*'shop'"),
        (MINE % "" + "only: [ease]", "`only` names 'ease', which is in none"),
        (MINE % "" + "only: [svm]", "`only` names 'svm', which is in none"),
        ("only: [gowalla]", "`only` names 'gowalla', which is in none"),
        ("only: [yahoo]", "nothing is left to run"),
    ],
)
def test_mistakes_are_named_with_the_nearest_valid_form(plan, change, message):
    with pytest.raises(InputError, match=message):
        planned = plan(change)
        planned.everything()
        for study in planned.default:
            planned.report_job(study)


SPACE = "algorithms: {x: {model: KUNN, space: {k_users: [1, 2]}%s}}"
OWN = "studies: {mine: {datasets: {own: %s}, algorithms: [%s], protocol: %s}}"
BY_TIME = "{kind: ratio, order: time}"


@pytest.mark.parametrize(
    ("wrong", "key", "right"),
    [
        (
            MINE % "measures: [coverage@10]",
            "select_by",
            MINE % "measures: [coverage@10], select_by: hr@10",
        ),
        (SPACE % "", "grid", SPACE % ", grid: {k_users: 2}"),
        (
            "datasets: {x: {kind: table, label_column: 1}}",
            "path",
            "datasets: {x: {kind: table, label_column: 1, path: shop.csv}}",
        ),
        (
            "datasets: {iris: {path: shop.csv}}",
            "kind",
            "datasets: {iris: {path: shop.csv, kind: table, label_column: 1}}",
        ),
        (
            MINE % "protocol: {kind: ratio, refit: false, inner_repeats: 2}",
            "inner_repeats",
            MINE % "protocol: {kind: ratio, refit: false}",
        ),
        (
            "studies: {mine: {datasets: [wine], algorithms: [logistic], seeds: 2}}",
            "repeats",
            "studies: {mine: {datasets: [wine], algorithms: [logistic], protocol: {repeats: 99}}}",
        ),
        (
            OWN % ("{path: shop.csv, layout: lists}", "markov", BY_TIME),
            "ordered",
            OWN % ("{path: shop.csv, layout: lists, ordered: true}", "markov", BY_TIME),
        ),
        (
            OWN % ("{path: shop.csv, time_column: none}", "pop", "last_basket"),
            "ordered",
            OWN % ("{path: shop.csv, time_column: none, ordered: true}", "pop", "last_basket"),
        ),
    ],
)
def test_the_advice_of_a_refusal_works(plan, wrong, key, right):
    def planned(change):
        found = plan(change)
        found.everything()
        return [found.report_job(study) for study in found.default]

    with pytest.raises(InputError, match=f"`{key}`"):
        planned(wrong)
    assert planned(right)


def test_every_shipped_study_has_all_that_its_file_names(plan):
    planned = plan("{}")
    for file in ROOT.glob("studies/*/study.yaml"):
        if file.parent.name != "demo":
            written, study = yaml.safe_load(file.read_text()), planned.studies[file.parent.name]
            assert list(study.labels) == list(written["algorithms"])
            assert {setup.dataset for setup in study.setups} == set(written["datasets"])
            if study.name != "transformer":  # whose model needs PyTorch
                planned.report_job(study.name)  # checks every model against its grid or space


def test_the_default_target_is_both_papers_unless_there_are_own_studies(plan):
    assert plan("{}").default == ["kunn", "kwknn"]
    assert plan(MINE % "").default == ["mine"]
    assert plan(MINE % "" + "default: [kwknn]").default == ["kwknn"]
    assert plan(MINE % "", DEMO).default == ["kunn", "kwknn"]


def test_a_study_can_be_a_folder_that_defines_all_that_it_needs(plan):
    Path("studies/paper").mkdir(parents=True)
    Path("studies/paper/study.yaml").write_text(
        "{datasets: {shop: {path: shop.csv}}, algorithms: {near: {model: UserKNN}, pop: }}"
    )
    planned = plan("{}")
    assert planned.default == ["paper"]
    assert setups(planned, "paper")["shop"].entrants["near"].model == "UserKNN"


def test_selection(plan):
    assert {name: setup.not_run for name, setup in setups(plan("{}"), "kunn").items()} == {
        "movielens": None,
        "yahoo_user": "needs a licence",
        "yahoo_random": "needs a licence",
        "coat_user": None,
        "coat_random": None,
    }
    narrow = plan("{only: [coat, pop, kunn], skip: [coat_user]}")
    assert narrow.default == ["kunn"]
    assert list(setups(narrow, "kunn")) == ["coat_random"]
    assert list(narrow.studies["kunn"].labels) == ["kunn", "pop"]


def test_only_is_honoured_for_an_algorithm_that_the_paper_lacks(plan):
    assert list(plan("only: [ease]").studies["kunn"].labels) == ["ease"]


def test_entries_that_no_study_names_run_in_the_papers_studies(plan):
    planned = plan("""
        datasets: {shop: {path: shop.csv}, plants: {kind: table, path: shop.csv, holdouts: 7}}
        algorithms: {near: {model: UserKNN}}
        classifiers: {tree: {model: sklearn.tree.DecisionTreeClassifier}}
    """)
    for study in "kunn", "extended":
        assert "near" in setups(planned, study)["shop"].entrants
    plants = setups(planned, "kwknn")["plants"]
    assert plants.protocol["repeats"] == 7 and "tree" in plants.entrants
    assert "near" not in planned.studies["temporal"].labels


def test_an_entry_that_is_typed_into_a_checkouts_own_config_is_the_users(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "studies", tmp_path / "studies")
    config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    config["algorithms"]["near"] = {"model": "UserKNN"}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.chdir(tmp_path)
    labels = make_plans({}, tmp_path)[MAIN].studies["kunn"].labels
    assert "near" in labels and "content" not in labels


def test_built_in_entries_that_a_changed_study_no_longer_names_join_no_other(plan):
    planned = plan("studies: {kernels: {datasets: [iris], algorithms: [svm]}}")
    assert "glass" not in setups(planned, "kwknn")


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("movielens", "{kind: ratings, path: shop.csv}"),
        ("wine", "{kind: ratings, path: shop.csv}"),
        ("gowalla", "{kind: ratings, path: shop.csv}"),
    ],
)
def test_own_data_under_a_built_in_name_inherits_nothing(plan, name, entry):
    planned = plan(f"datasets: {{{name}: {entry}}}")
    setup = setups(planned, "kunn")[name]
    assert (setup.source, setup.label, setup.figure) == (None, name, None)
    assert setup.entrants["wrmf"].grid == planned.config.algorithms["wrmf"].grid
    assert name not in {*setups(planned, "kwknn"), *setups(planned, "published")}
    planned.records("kunn")
    assert {"kind": "ratings", "path": "shop.csv"} in [
        d.settings for d in planned.work.data.values()
    ]


@pytest.mark.parametrize("where", [{"path": "copy"}, {"url": "https://example.org/copy"}])
def test_a_path_or_url_alone_says_where_any_built_in_datasets_files_are(plan, where):
    offered = yaml.safe_load((ROOT / "config.yaml").read_bytes())["datasets"]
    names = [name for name in offered if not offered[name]["source"].startswith("sklearn")]
    usual, moved = plan("{}"), plan(yaml.safe_dump({"datasets": dict.fromkeys(names, where)}))
    for name in names:
        data = moved.config.datasets[name]
        assert data.source == offered[name]["source"]
        files = [origin for role, origin in origins(data).items() if role != "stop_words"]
        assert files and all(file.location.startswith(*where.values()) for file in files)
    for study in usual.studies:
        assert setups(moved, study).keys() == setups(usual, study).keys()


def test_an_own_algorithm_under_a_built_in_name_stays_the_users(plan):
    planned = plan("algorithms: {learned: {model: UserKNN}}")
    entrant = setups(planned, "kunn")["movielens"].entrants["learned"]
    assert (entrant.model, entrant.grid) == ("UserKNN", [{}])


def test_studies_share_work_where_their_settings_agree(plan):
    def fits(planned, study):
        planned.records(study.rstrip("/"))
        records = [job for key, job in planned.work.records.items() if key.startswith(study)]
        return {outcome for job in records for outcome in job.outcomes}

    planned = plan("{}")
    assert fits(planned, "kunn/") < fits(planned, "extended/")
    usual = "select_by: ndcg@10, measures: [ndcg@10]"
    first = fits(plan(MINE % usual), "mine/")
    assert first == fits(plan(MINE % "select_by: ndcg@10, measures: [hr@3, gini@50]"), "mine/")
    assert first < fits(plan(MINE % f"{usual}, protocol: {{repeats: 6}}"), "mine/")
    assert not first & fits(plan(MINE % f"{usual}, protocol: ratio"), "mine/")


def test_the_resolved_config_gives_the_same_studies_again(plan):
    for root, text in (MAIN, MINE % "ours: kunn"), (MAIN, "only: [coat, ease]"), (DEMO, "{}"):
        first = plan(text, root)
        second = plan(yaml.safe_dump(first.resolved(first.default)))
        assert second.default == first.default
        for name in first.default:
            assert setups(second, name) == setups(first, name)


def test_the_long_bprmf_search_has_267_points(plan):
    planned = plan((ROOT / "configs/bprmf_267.yaml").read_text())
    for setup in planned.studies["kunn"].setups:
        assert len(grids.points(setup.entrants["bprmf"].grid)) == 267


@pytest.mark.parametrize(
    "text",
    [
        b"from helper import (  # (see above)\n    f,\n)\n",
        b"\xef\xbb\xbfimport helper\n",
        b"import os; import helper\n",
        b"if True: import helper\n",
    ],
)
def test_a_users_model_is_followed_through_its_imports(plan, text):
    Path("models").mkdir()
    Path("models/mine.py").write_bytes(text)
    Path("models/helper.py").write_text("def f():\n    from in_the_run_folder import g\n")
    for name in ("in_the_run_folder.py", "unused.py"):
        Path(name).touch()
    names = {path.name for path in imports.behind("models/mine.py:Mine")}
    assert names == {"mine.py", "helper.py", "in_the_run_folder.py"}


def test_a_claim_may_be_on_all_datasets_and_about_the_first_algorithm(plan):
    [claim] = plan(MINE % "claims: [{says: x, over: pop, datasets: [all]}]").studies["mine"].claims
    assert (claim.winner, claim.datasets) == (["kunn"], ["all"])


def test_two_measures_of_one_name_are_refused(plan):
    for file in "a.py", "b.py":
        Path(file).touch()
    with pytest.raises(InputError, match=r"a\.py and b\.py both give found@5"):
        plan(MINE % "measures: ['a.py:found@5', 'b.py:found@5']")


def test_text_that_no_file_can_hold_is_refused(plan):
    with pytest.raises(InputError, match=r"studies\.mine\.title.*surrogates not allowed"):
        plan(MINE % r'title: "\udc80"')


def test_repeats_that_the_files_cannot_give_are_warned_of(plan, capsys):
    study = "{datasets: coat, algorithms: pop, protocol: {kind: random_selected, repeats: 3}}"
    plan(f"studies: {{mine: {study}}}").records("mine")
    assert "`repeats` is 3, but the files give one split" in capsys.readouterr().err


@pytest.mark.parametrize("protocol", ["time", "{kind: ratio, repeats: 1}"])
def test_seeds_add_runs_of_the_seeded_models_alone_and_no_search(plan, protocol):
    def fits(seeds):
        algorithms = "{wrmf: , pop: , bprmf: {grid: {seed: 1}}}"
        text = (MINE % f"seeds: {seeds}, protocol: {protocol}").replace("[kunn, pop]", algorithms)
        (made := plan(text)).records("mine")
        return made.work.records["mine/shop"]

    one, three = fits(1), fits(3)
    added = [path for path in three.outcomes if path not in one.outcomes]
    assert [Path(path).parent.name for path in added] == ["1-run2", "1-run3"]
    assert all("/wrmf-" in path for path in added) and len(three.outcomes) == 5
    assert one.trials == three.trials


def test_a_cut_in_time_takes_its_core_itself(plan):
    text = (MINE % "protocols: {cut: time, drawn: ratio}").replace("csv}", "csv, min_per_user: 5}")
    (made := plan(text)).records("mine")
    assert [job.has_core for job in made.work.data.values()] == [False, True]


@pytest.mark.parametrize(
    ("model", "data", "protocol", "message"),
    [
        ("next_item.py:NextItem", "{source: coat}", "ratio", "needs order.*`source` coat has no"),
        ("next_item.py:NextItem", "{path: shop.csv, layout: lists}", "ratio", "set `ordered`"),
        ("svd.py:PureSVD", "{path: shop.csv}", "{kind: ratio, refit: false}", "`scores_new`"),
        ("svd.py:PureSVD", "{path: shop.csv, time_column: none}", "last_basket", "`time_column`"),
        ("svd.py:PureSVD", "{path: shop.csv, layout: lists}", "last_basket", "finds no baskets"),
    ],
)
def test_what_a_model_or_protocol_cannot_have_is_refused_before_any_job(
    plan, model, data, protocol, message
):
    algorithms = f"{{mine: {{model: '{ROOT}/examples/{model}'}}}}"
    study = f"{{datasets: {{own: {data}}}, algorithms: {algorithms}, protocol: {protocol}}}"
    with pytest.raises(InputError, match=message):
        plan(f"studies: {{mine: {study}}}").report_job("mine")


def test_built_in_models_join_no_study_unasked(plan):
    newer = {"content", "own_top", "random", "sequence", "markov", "rules", "pctm", "buy_again"}
    assert not [name for name in ("kunn", "extended") if newer & {*plan("{}").studies[name].labels}]
    assert "random" in plan("only: [random]").studies["kunn"].labels
    assert "random" in plan("algorithms: {random: {model: Popularity}}").studies["kunn"].labels


def test_a_date_needs_no_quotation_marks(plan):
    [setup] = plan(MINE % "protocol: {kind: time, date: 2024-06-01}").studies["mine"].setups
    assert setup.protocol["date"] == "2024-06-01T00:00:00Z"
