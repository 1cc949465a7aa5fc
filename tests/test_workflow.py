"""The demo, cut down, through the real Snakefile: reruns, faults, determinism and the archive."""

import json
import os
import re
import shutil
import signal
import time
import zipfile

import pandas as pd
import pytest
import yaml
from lab import ROOT, Lab

DEMO = "--configfile small.yaml -- demo"
SMALL = """
algorithms:
  kunn: {label: "=K_u & <b>5%"}
  wrmf: {grid: {factors: 4, regularization: [1, 5], alpha: 1, epochs: 2}}
demo:
  only: [generated_user, wine, generated_news, kunn, wrmf, user_based, svm]
  kunn: {splits: 1, inner_splits: 1}
  datasets: {wine: {holdouts: 2}, generated_news: {holdouts: 2}}
"""
TABLES = {"kunn_tables", "claims", "page"}
FIGURES = {
    "grid_figure/generated_user",
    "explanation_figure/generated_user",
    "box_figure/figure3",
    "box_figure/figure4",
    "k_figure/generated_news",
}


def fits(*algorithms, split=1):
    return {
        f"{rule}/generated_user/{name}/{split}"
        for rule in ("search", "test")
        for name in algorithms
    }


NEIGHBOUR_OUTPUTS = {
    "explain/generated_user",
    "explanation_figure/generated_user",
    "grid_figure/generated_user",
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab.copied(tmp_path_factory.mktemp("a folder") / "lab")
    (lab.folder / "small.yaml").write_text(SMALL)
    lab.run("git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t")
    lab.run(f"snakemake --cores 8 {DEMO}")
    return lab


def test_the_results_have_their_promised_names_and_columns(lab):
    root = lab.folder / "results/demo"
    table3, accuracy = (
        pd.read_csv(root / "kunn/table3.csv"),
        pd.read_csv(root / "kwknn/accuracy.csv"),
    )
    assert list(table3) == ["dataset", "measure", "algorithm", "mean", "std", "paper_mean"]
    assert list(table3.measure.unique()) == ["hr@10", "arhr@10", "auc_aman"]
    assert table3.query("measure == 'auc_aman'")["mean"].between(0.7, 1).all()
    assert list(accuracy) == ["dataset", "reading", "method", "holdout", "accuracy"]
    assert set(accuracy.reading) == {"as_printed", "poster", "standardised", "tuned", "reference"}
    assert accuracy.query("reading == 'tuned'").accuracy.between(0.8, 1).all()


def test_the_page_stands_alone_says_generated_and_keeps_labels_as_text(lab):
    page = (lab.folder / "results/demo/report.html").read_text()
    assert "This run uses generated data" in page
    assert "=K_u &amp; &lt;b&gt;5%" in page and "<b>5%" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert page.count("<img") == len(FIGURES)


def test_a_touch_or_a_checkout_reruns_nothing(lab):
    lab.run("rm src/knnlab/recommend/kunn.py && git checkout -q src/knnlab/recommend/kunn.py")
    lab.run("touch Snakefile config.yaml results/demo/work/data/generated/ratings.npz")
    assert lab.would_run(DEMO) == set()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("recommend/wrmf.py", fits("wrmf") | TABLES),
        ("recommend/scorer.py", fits("kunn", "user_based") | NEIGHBOUR_OUTPUTS | TABLES),
        ("report/style.py", FIGURES | {"page"}),
    ],
)
def test_an_edit_reruns_what_it_can_affect_and_nothing_else(lab, source, expected):
    with lab.edited(f"src/knnlab/{source}", lambda text: text + "\nEDITED = True\n"):
        assert lab.would_run(DEMO) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[1, 5]", "[5, 1]", set()),
        ("[1, 5]", "[1, 6]", fits("wrmf") | TABLES),
        (
            "{splits: 1",
            "{splits: 2",
            fits("kunn", "wrmf", "user_based", split=2)
            | {
                "split/generated_user/2",
                "pop_protocols/generated_user",
                "grid_figure/generated_user",
            }
            | TABLES,
        ),
        (
            "{wine: {holdouts: 2}",
            "{wine: {holdouts: 5}",
            {"kernel_holdouts/wine/3-5", "classifier_holdouts/wine/svm/3-5", "kwknn_tables"}
            | {
                "box_figure/figure3",
                "box_figure/figure4",
                "k_figure/generated_news",
                "claims",
                "page",
            },
        ),
    ],
)
def test_a_change_of_config_reruns_only_what_is_new(lab, old, new, expected):
    with lab.edited("small.yaml", lambda text: text.replace(old, new)):
        assert lab.would_run(DEMO) == expected


@pytest.fixture(scope="module")
def archive(lab):
    (lab.folder / "examples/ratings.csv").write_text("not source")
    with lab.edited("README.md", lambda text: text + "An uncommitted line.\n"):
        command = "snakemake --cores 1 --configfile small.yaml --force results/demo/archive.zip"
        lab.run(command)
        first = (lab.folder / "results/demo/archive.zip").read_bytes()
        lab.run(command)
    assert first == (lab.folder / "results/demo/archive.zip").read_bytes()
    return lab.folder / "results/demo/archive.zip"


@pytest.fixture(scope="module")
def unpacked(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    shutil.unpack_archive(archive, folder)
    return Lab(folder)


def test_the_archive_holds_source_and_results_and_no_data(archive, unpacked):
    names = zipfile.ZipFile(archive).namelist()
    assert not [
        name for name in names if name.endswith((".npz", "ratings.csv")) or "/work/" in name
    ]
    assert "archived/records/kunn/generated_user/kunn/users1.csv" in names
    manifest = json.loads((unpacked.folder / "archive.json").read_text())
    assert (manifest["format_version"], manifest["uncommitted_edits"]) == (1, ["README.md"])
    crate = json.loads((unpacked.folder / "ro-crate-metadata.json").read_text())
    assert {"archived/report.html", "#wine"} <= {entity["@id"] for entity in crate["@graph"]}
    assert unpacked.run("sha256sum --check SHA256SUMS").count(": OK") == len(names) - 1


def test_an_archive_redraws_everything_without_data_or_models(lab, unpacked):
    unpacked.run("snakemake --cores 2 redraw")
    assert unpacked.results("results/redrawn") == lab.results("results/demo")
    assert [path.name for path in (unpacked.folder / "results").iterdir()] == ["redrawn"]


def reversed_entries(value):
    if isinstance(value, dict):
        return {key: reversed_entries(value[key]) for key in reversed(value)}
    return (
        [reversed_entries(inner) for inner in reversed(value)] if isinstance(value, list) else value
    )


def test_a_rerun_on_one_core_with_a_reversed_config_survives_a_kill_and_gives_the_same_bytes(
    lab, unpacked
):
    config = reversed_entries(
        yaml.safe_load((unpacked.folder / "archived/config.yaml").read_text())
    )
    (unpacked.folder / "reversed.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    # The compiled kernels, which would take longer to build again than the whole run.
    shutil.copytree(
        ROOT / "src/knnlab/recommend", unpacked.folder / "src/knnlab/recommend", dirs_exist_ok=True
    )
    command = "snakemake --cores 1 --configfile reversed.yaml"
    first = unpacked.start(f"{command} > first.log 2>&1")
    while not (writing := list(unpacked.folder.glob("results/records/kunn/*/*/.partial-*"))):
        assert first.poll() is None
        time.sleep(0.02)
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "another run is at work" in unpacked.run(command, succeeds=False)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.communicate()
    unpacked.run(command)
    assert not writing[0].exists()
    assert unpacked.results("results") == lab.results("results/demo")
    assert " 0 differ" in unpacked.run(f"{command} -- verify")
    with unpacked.edited(
        "archived/kunn/table3.csv", lambda text: text.replace(",kunn,0.", ",kunn,1.", 1)
    ):
        assert "DIFFERS  kunn/table3.csv" in unpacked.run(f"{command} -- verify", succeeds=False)
