"""The archives that earlier releases made, which tests/released/ holds, still open."""

import shutil

import pandas as pd
import pytest
import yaml
from lab import RELEASED, Lab, Unpainted

import knnlab
from knnlab.publish.verify.comparison import compare


def archive(release):
    return RELEASED / release / "archive.zip"


@pytest.fixture
def unpacked(tmp_path):
    def unpack(release):
        shutil.unpack_archive(archive(release), tmp_path / release)
        return Lab(tmp_path / release)

    return unpack


def assert_same_means(results, archived, studies):
    """To the last digit that a table holds, or for a factor model to a few test users."""
    for study in studies:
        now, then = (pd.read_csv(root / study / "table.csv") for root in (results, archived))
        both = then.merge(now, on=["dataset", "measure", "algorithm"])
        assert len(both) == len(then) > 0
        limits = both.algorithm.isin(["wrmf", "svd"]).map({True: 0.005, False: 1e-6})
        assert both[~((both.mean_x - both.mean_y).abs() <= limits)].empty


@pytest.mark.parametrize("release", ["1.0", "1.1", "1.2"])
def test_verify_reads_an_archive_and_catches_an_edited_mean(unpacked, release):
    folder = unpacked(release).folder
    outcome = compare(folder, archive(release))
    assert outcome.differences == [] and outcome.cells > 1000
    table = pd.read_csv(file := folder / "archived/kunn/table3.csv", keep_default_na=False)
    table.loc[0, "mean"] += 0.01
    table.to_csv(file, index=False)
    [difference] = compare(folder, archive(release)).differences
    assert difference.startswith("kunn/table3.csv") and "] mean: " in difference


def test_format_1_is_redrawn_by_the_source_that_it_holds(unpacked):
    lab = unpacked("1.0")
    lab.run(f"snakemake redraw --snakefile {knnlab.SNAKEFILE} --cores 2")
    outcome = compare(lab.folder / "results/redrawn", archive("1.0"))
    assert (outcome.differences, outcome.not_run) == ([], []) and outcome.cells > 1000


@pytest.mark.parametrize(
    ("release", "studies"),
    [("1.1", ["kunn", "poster", "mine"]), ("1.2", ["kunn", "kwknn", "mine"])],
)
def test_later_formats_are_redrawn_although_their_config_is_refused(unpacked, release, studies):
    lab, config = unpacked(release), "--cores 2 --configfile archived/config.yaml"
    assert "unknown key 'kunn'" in lab.run(f"snakemake --dry-run {config}", succeeds=False)
    lab.run(f"snakemake redraw {config}")
    redrawn = lab.folder / "results/redrawn"
    assert_same_means(redrawn, lab.folder / "archived", studies)
    outcome = compare(redrawn, archive(release))
    assert (outcome.differences, outcome.not_run) == ([], []) and outcome.cells > 1000


def test_format_4_is_redrawn_with_its_curves_sweeps_and_classifiers(unpacked):
    lab = unpacked("2.0")
    lab.run("snakemake redraw --cores 2")
    redrawn = lab.folder / "results/redrawn"
    assert_same_means(redrawn, lab.folder / "archived", ["walk", "visits", "flowers"])
    outcome = compare(redrawn, archive("2.0"))
    assert (outcome.differences, outcome.not_run) == ([], []) and outcome.cells > 700
    for name in "learning_curves.csv", "sensitivity_lightgcn_n_layers.csv":
        now, then = (
            pd.read_csv(root / "walk" / name) for root in (redrawn, lab.folder / "archived")
        )
        pd.testing.assert_frame_equal(now[then.columns], then)
    assert "recbole 1.2.1" in (redrawn / "walk/methods.md").read_text()


def test_an_archive_plans_its_rerun_with_the_source_that_it_holds(unpacked):
    lab = unpacked("1.2")
    lab.run("mkdir data && python examples/make_shop.py")
    command = "PYTHONPATH=vendor/knnlab/src snakemake --dry-run --cores 1"
    assert "report_mine" in lab.run(f"{command} --configfile archived/config.yaml", cold=True)


def test_the_papers_means_are_the_latest_releases_after_the_changelogs_steps(unpacked):
    lab = Unpainted(unpacked("1.2").folder)
    config = yaml.safe_load((lab.folder / "config.yaml").read_bytes())
    del config["kunn"], config["algorithms"]["svd"], config["studies"]["mine"]
    config["default"].remove("mine")
    config["studies"]["kunn"]["protocols"] = {
        "user": {"repeats": 2, "inner_repeats": 1},
        "random": {"inner_repeats": 1},
    }
    config["studies"]["kwknn"] = {"exhibits": {"readings.py:Readings": config.pop("kwknn")}}
    (lab.folder / "config.yaml").write_text(yaml.safe_dump(config))
    lab.run("mkdir data && python examples/make_shop.py && snakemake --cores 2")
    assert_same_means(lab.folder / "results", lab.folder / "archived", ["kunn", "kwknn"])
