"""A study of a model in a real environment, which pip builds with the oldest libraries allowed."""

import json
import re
import sys
import zipfile

import pandas as pd
import pytest
from lab import Unpainted

from knnlab.cli import main

OLDEST = "numpy<2\nscipy<1.13\npandas<3\n" if sys.version_info < (3, 13) else "pandas<3\n"
CONFIG = """
datasets:
  shop: {path: shop.csv}
algorithms:
  here: {model: "examples/early_stopping.py:Descent", grid: {epochs: 20}}
  apart: {model: "apart.py:Apart", grid: {epochs: 20}, requirements: needs.txt}
  broken: {model: "apart.py:Apart", requirements: [--no-index]}
studies:
  mine:
    datasets: [shop]
    algorithms: [apart, here]
    protocol: {kind: leave_one_out, repeats: 1}
    measures: [ndcg@10]
    exhibits:
      sensitivity: {algorithm: apart, parameter: epochs, values: [1, 20]}
"""
MODEL = """
import importlib, sys
import pandas
from examples.early_stopping import Descent

importlib.import_module("hid" + "den")
assert pandas.__version__ < "3" and "knnlab" not in sys.modules

class Apart(Descent):
    pass
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Unpainted(tmp_path_factory.mktemp("environment") / "my study")
    main(["init", str(lab.folder)])
    rows = [f"u{user},i{(user + step**2) % 30}\n" for user in range(60) for step in range(6)]
    texts = {"config.yaml": CONFIG, "apart.py": MODEL, "hidden.py": "", "needs.txt": OLDEST}
    for name, text in (texts | {"shop.csv": "".join(["user,item\n", *rows])}).items():
        (lab.folder / name).write_text(text)
    lab.run("snakemake archive --cores 2")
    return lab


def test_the_model_scores_as_it_does_in_knnlabs_environment(lab):
    apart, here = (
        pd.read_csv(lab.folder / f"results/records/mine/shop/{name}/users1.csv")["ndcg@10"]
        for name in ("apart", "here")
    )
    assert apart.mean() > 0.3
    pd.testing.assert_series_equal(apart, here)


def test_a_worker_has_a_learning_curve_and_a_sensitivity(lab):
    curves = pd.read_csv(lab.folder / "results/mine/learning_curves.csv").groupby("algorithm").score
    apart, here = (curves.get_group(name).tolist() for name in ("apart", "here"))
    assert apart == here and len(apart) > 10
    means = pd.read_csv(lab.folder / "results/mine/sensitivity_apart_epochs.csv")["mean"]
    assert means.min() > 0.3 and means.nunique() == 2


def test_the_versions_are_in_the_methods_and_pinned_in_the_archive(lab):
    record = lab.folder / "results/records/mine/shop/apart/environment.json"
    versions = json.loads(record.read_bytes())["versions"]
    methods = (lab.folder / "results/mine/methods.md").read_text()
    assert re.search(f"apart ran in a separate environment, .*pandas {versions['pandas']}", methods)
    with zipfile.ZipFile(lab.folder / "results/archive.zip") as archive:
        names = archive.namelist()
        [pins] = (archive.read(name).decode() for name in names if name.startswith("envs/pins/"))
    assert pins.split() == [f"{name}=={version}" for name, version in versions.items()]
    assert {"needs.txt", "apart.py", "hidden.py"} <= {*names}
    assert not [name for name in names if "site-packages" in name]


def test_what_the_worker_imported_is_sealed_and_a_dry_run_builds_nothing(lab):
    built = sorted(lab.folder.glob(".snakemake/knnlab/environments/*"))
    more = "--config 'studies={mine: {algorithms: [apart, here, broken]}}'"
    with lab.edited("hidden.py", lambda text: "edited = True"):
        jobs = lab.would_run(f"mine {more}")
    assert {job for job in jobs if job.startswith("search/")} == {
        "search/shop/apart/1",
        "search/shop/broken/1",
    }
    assert len([job for job in jobs if job.startswith("environment/")]) == 1
    assert sorted(lab.folder.glob(".snakemake/knnlab/environments/*")) == built
