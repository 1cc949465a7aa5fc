"""`knnlab init` and `knnlab upgrade`, judged by the studies that their folders plan."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from release1 import init_folder

from knnlab.cli import main
from knnlab.config.layers import merged
from knnlab.core.places import HOME
from knnlab.publish.upgrade import overlay
from knnlab.publish.upgrade.convert import RELEASE
from knnlab.workflow.plan import make_plans

RELEASED_CONFIG = (RELEASE / "config.yaml").read_text()


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def planned(monkeypatch):
    def plan(folder, root="results"):
        with monkeypatch.context() as inside:
            inside.chdir(folder)
            return make_plans(yaml.safe_load(Path("config.yaml").read_bytes()), HOME)[root]

    return plan


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def ratings(name):
    random = np.random.default_rng(0)
    rows = [f"u{u},i{i},5" for u in range(30) for i in random.choice(20, 6, replace=False)]
    Path(name).write_text("\n".join(["user,item,rating", *rows]))
    return name


def uncommented(file):
    """As a user would take up the suggestions in a config."""
    text = re.sub(r"^( *)# ( *(?:- \{|\w+:))", r"\1\2", file.read_text(), flags=re.M)
    file.write_text(text.replace("algorithms: [kunn,", "algorithms: [svd, kunn,"))


def test_a_new_folder_holds_no_rules_and_offers_the_papers(planned):
    main(["init", "study"])
    names = sorted(path.name for path in Path("study").iterdir())
    assert names == ["Snakefile", "config.yaml", "configs", "data", "examples", "profiles"]
    assert "rule " not in Path("study/Snakefile").read_text()
    assert planned("study").default == ["kunn", "kwknn"]
    uncommented(Path("study/config.yaml"))
    assert planned("study").default == ["mine"]


def test_init_changes_nothing_in_a_folder_that_is_taken_or_for_a_file_that_it_cannot_read():
    Path("study").mkdir()
    Path("study/config.yaml").write_text("mine")
    with pytest.raises(SystemExit, match=r"already has config\.yaml"):
        main(["init", "study", "--data", ratings("shop.csv")])
    assert contents("study") == {"config.yaml": b"mine"}
    Path("empty.csv").touch()
    for file in "empty.csv", "missing.csv":
        with pytest.raises(SystemExit, match=file):
            main(["init", "other", "--data", file])
    assert not Path("other").exists()


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("shop.csv", "shop"),
        ("coat.csv", "my_coat"),
        ("no.csv", "my_no"),
        ("2024 #1: {ventes} d'été.csv", "my_2024_1_ventes_d_t"),
    ],
)
def test_ratings_under_any_name_become_a_study_of_their_own(planned, file, name):
    main(["init", "study", "--data", ratings(file)])
    assert Path("study/data", file).read_bytes() == Path(file).read_bytes()
    uncommented(Path("study/config.yaml"))
    plan = planned("study")
    study = plan.studies["mine"]
    assert plan.default == ["mine"] and study.task == "recommend"
    assert [(s.name, s.label, s.source) for s in study.setups] == [(name, file[:-4], None)]
    assert plan.config.datasets[name].path == f"data/{file}"
    assert study.claims[0].winner == ["svd"] and "svd" in study.labels


def test_a_labelled_table_becomes_a_study_of_classifiers(planned):
    rows = [f"{n / 7:.2f},{n % 5},{'ab'[n % 2]}" for n in range(40)]
    Path("plants.csv").write_text("\n".join(["width,height,class", *rows]))
    main(["init", "study", "--data", "plants.csv"])
    assert list(planned("study").studies["mine"].labels) == ["kernel_knn", "svm", "logistic"]


def test_a_file_in_the_folders_data_is_used_and_another_of_its_name_is_not_overwritten():
    Path("study/data").mkdir(parents=True)
    Path("study/data/shop.csv").write_text("mine")
    with pytest.raises(SystemExit, match="Nothing was changed"):
        main(["init", "study", "--data", ratings("shop.csv")])
    assert contents("study") == {"data/shop.csv": b"mine"}
    main(["init", "study", "--data", ratings("study/data/shop.csv")])
    assert "path: data/shop.csv" in Path("study/config.yaml").read_text()


def test_an_untouched_folder_of_release_1_becomes_a_new_one(tmp_path):
    old = init_folder(tmp_path / "old")
    main(["upgrade", "old"])
    main(["init", "new"])
    assert contents(old) == contents("new")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_upgrade_keeps_all_that_the_user_wrote_and_does_no_harm_twice(tmp_path, capsys):
    old = init_folder(tmp_path / "old")
    edited = ["Snakefile", "workflow/rules/kunn.smk", "examples/svd.py", "config.yaml"]
    edited += ["profiles/slurm/config.yaml", "envs/environment.yaml"]
    added = ["workflow/rules/mine.smk", "data/shop.csv", "results/kunn/table3.csv", "mine.py"]
    for name in edited + added:
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        with (old / name).open("a") as file:
            print(f"# my line in {name}", file=file)
    before = contents(old)
    main(["upgrade", "old"])
    after, account = contents(old), capsys.readouterr().out
    for name in edited + added:
        assert before[name] in (after.get(name), after.get(f"before-upgrade/{name}"))
    for name in "examples/svd.py", "profiles/slurm/config.yaml", "config.yaml", *added:
        assert after[name] == before[name]
    for name in "Snakefile", "workflow/rules/kunn.smk", "workflow/rules/mine.smk", "profiles/slurm":
        assert name in account
    assert "workflow/rules/data.smk" not in after and b"SNAKEFILE" in after["Snakefile"]
    main(["upgrade", "old"])
    assert contents(old) == after and "Nothing was changed" in capsys.readouterr().out


def test_what_the_user_took_out_of_the_config_stays_out(tmp_path, planned):
    config = init_folder(tmp_path / "old") / "config.yaml"
    edit(config, "  coat: {source: coat, label: Coat, like_from: 4, dislike_up_to: 2}\n", "")
    edit(config, "  pop:\n    model: Popularity\n    label: pop\n", "  # pop bores me\n")
    edit(config, "      ease: {regularization: [100, 300, 1000]}\n", "")
    edit(config, "    label: EASE\n    extended: true\n", "")
    edit(config, "800], k_items: [10, 25, 50, 100, 200]}", "800]}")
    edit(config, "      k_items: [10, 100, 500]\n", "")
    edit(config, "    per_class: 200\n", "")
    edit(
        config, "    wine: {source: sklearn_wine, label: Wine, holdouts: 10, figure: figure3}\n", ""
    )
    edit(config, "seed: 2014", "seed: 7")
    comments = re.findall("#.*", config.read_text())
    main(["upgrade", "old"])
    assert re.findall("#.*", config.read_text()) == comments

    plan = planned("old")
    study = plan.studies["kunn"]
    assert {setup.dataset for setup in study.setups} == {"movielens", "yahoo"}
    assert study.seed == 7 and "pop" not in study.labels and study.labels["ease"] == "ease"
    grids = {name: entrant.grid for name, entrant in study.setups[0].entrants.items()}
    assert grids["kunn"] == [{"k_users": [50, 100, 200, 400, 800]}]
    assert grids["ub_ib"][0].keys() == {"k_users", "user_weight"}
    assert grids["ease"] == [{"regularization": [3, 10, 30, 100, 300, 1000]}]
    assert plan.config.datasets["bbc"].per_class is None
    demo = planned("old", "results/demo").studies["kwknn"]
    assert [setup.name for setup in demo.setups] == ["generated_news"]


def paths(values, above=()):
    for key, value in values.items() if isinstance(values, dict) else ():
        yield (*above, key)
        yield from paths(value, (*above, key))


def without_defaults(values):
    """What a config means: a null is no key, and a list of one grid is that grid."""
    if isinstance(values, list) and len(values) == 1 and isinstance(values[0], dict):
        return without_defaults(values[0])
    if not isinstance(values, dict):
        return values
    stated = {k: v for k, v in values.items() if v is not None and (k, v) != ("extended", False)}
    return {key: without_defaults(value) for key, value in stated.items()}


RELEASED = yaml.safe_load(RELEASED_CONFIG)
SMALL = {
    "datasets": {"shop": {"label": "Shop", "grids": {"kunn": {"k_users": [5], "k_items": 3}}}},
    "algorithms": {"ease": RELEASED["algorithms"]["ease"]},
}


@given(
    st.lists(st.sampled_from([path for path in paths(SMALL) if path[1:]]), max_size=4),
    st.sampled_from([True, False, None]),
)
def test_any_removals_in_any_style_survive_the_merge(removals, flow):
    written = yaml.safe_load(yaml.safe_dump(SMALL))
    for *above, key in removals:
        inner = written
        for name in above:
            inner = inner.get(name, {})
        inner.pop(key, None)
    text = "# mine\n" + yaml.safe_dump(written, default_flow_style=flow)
    converted, has_comments = overlay.convert(text, SMALL)
    assert has_comments and converted.startswith("# mine\n")
    assert without_defaults(merged(SMALL, yaml.safe_load(converted))) == without_defaults(written)


def test_a_config_with_anchors_keeps_its_meaning_if_not_its_comments():
    text = "algorithms:\n  other: &shared {model: EASE}\n  ease: *shared\n"
    converted, has_comments = overlay.convert(text, {"algorithms": SMALL["algorithms"]})
    entries = merged(SMALL, yaml.safe_load(converted))["algorithms"]
    assert not has_comments and entries["other"] == {"model": "EASE"}
    assert without_defaults(entries["ease"]) == {"model": "EASE"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("config.yaml", "a: [", "not valid YAML"),
        ("config.yaml", "", "must map keys"),
        ("src/knnlab/__init__.py", "", "its own copy"),
    ],
)
def test_upgrade_refuses_without_a_change(tmp_path, name, text, message):
    old = init_folder(tmp_path / "old")
    (old / name).parent.mkdir(parents=True, exist_ok=True)
    (old / name).write_text(text)
    before = contents(old)
    with pytest.raises(SystemExit, match=message):
        main(["upgrade", "old"])
    assert contents(old) == before
