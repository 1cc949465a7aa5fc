"""`knnlab init`, judged by the studies that its folders plan."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from knnlab.cli import main
from knnlab.core.places import HOME
from knnlab.workflow.plan import make_plans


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
