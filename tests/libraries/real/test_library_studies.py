"""Studies of the libraries' models, as a user runs them."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml
from lab import ROOT, Lab

from knnlab.cli import main
from knnlab.evaluate.environments.building import FOLDER

OFFERED = ["ials", "slim", "multvae", "lightgcn", "sasrec", "bert4rec"]
CONFIG = f"""
datasets:
  walks: {{path: walks.csv, label: Generated walks}}
algorithms:  # padding the walks to 50 items would only take longer
  sasrec: {{grid: {{session_max_len: 8}}}}
  bert4rec: {{grid: {{session_max_len: 8}}}}
studies:
  offered:
    datasets: [walks]
    algorithms: {[*OFFERED, "pop"]}
    protocol: {{kind: leave_one_out, order: time}}
    measures: [ndcg@10]
  same_ease:
    datasets: [movielens_100k]
    algorithms:
      ease: {{grid: {{regularization: 250}}}}
      irspack: {{model: "irspack:DenseSLIMRecommender", grid: {{reg: 250}}}}
      rectools: {{model: "rectools:EASEModel", grid: {{regularization: 250}}}}
    protocol: {{kind: ratio, order: random, repeats: 1}}
    measures: [ndcg@10]
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A user's folder, which shares the checkout's environments."""
    lab = Lab(tmp_path_factory.mktemp("libraries") / "mine")
    main(["init", str(lab.folder)])
    (lab.folder / "config.yaml").write_text(CONFIG)
    (ROOT / FOLDER).mkdir(parents=True, exist_ok=True)
    (lab.folder / FOLDER).parent.mkdir(parents=True, exist_ok=True)
    (lab.folder / FOLDER).symlink_to(ROOT / FOLDER)
    # Each user walks seven steps round a ring of 100 items, so that order tells the next one.
    starts = np.random.default_rng(0).integers(100, size=250)
    rows = [
        f"u{user},i{(start + step) % 100},2024-01-0{step + 1}\n"
        for user, start in enumerate(starts)
        for step in range(7)
    ]
    (lab.folder / "walks.csv").write_text("".join(["user,item,time\n", *rows]))
    return lab


@pytest.fixture(scope="module")
def offered(lab):
    """The folder of results, after a search of the grids that are on offer."""
    lab.run("snakemake offered --cores 1")
    assert "site-packages" not in lab.printed  # as in a library's warning
    return lab.folder / "results/offered"


def means(folder):
    return pd.read_csv(folder / "table.csv", index_col="algorithm")["mean"]


@pytest.mark.parametrize("name", OFFERED)
def test_a_model_on_offer_needs_only_its_name(offered, name):
    assert means(offered)["pop"] < 0.1
    assert means(offered)[name] > 0.4


@pytest.mark.parametrize("name", ["sasrec", "bert4rec"])
def test_a_transformer_learns_the_order_and_stops_early(offered, name):
    assert means(offered)[name] > 0.9  # without order, the item before the walk is as likely
    chosen = pd.read_csv(offered / "parameters.csv", index_col="algorithm").parameters[name]
    most = yaml.safe_load((ROOT / "config.yaml").read_text())["algorithms"][name]["grid"]["epochs"]
    assert 1 < int(re.search(r"epochs=(\d+)", chosen)[1]) < most / 2


def test_ease_of_irspack_and_rectools_equals_ours_on_movielens(lab, real_file):
    data = shlex.quote(str(real_file("ml-100k.zip").parent.resolve()))
    lab.run(f"KNNLAB_DATA={data} snakemake same_ease --cores 1")
    found = means(lab.folder / "results/same_ease")
    assert found["ease"] > 0.3
    assert found["irspack"] == pytest.approx(found["ease"], abs=0.001)
    assert found["rectools"] == pytest.approx(found["ease"], abs=0.001)
