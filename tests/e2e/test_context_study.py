"""Studies of models that need more than a matrix, as a user runs them."""

import json
import re

import pandas as pd
import pytest
from lab import Unpainted

CONFIG = """
default: [mine]
datasets:
  visits: {path: data/generated_visits.csv, item_table: items.csv, tag_columns: [series]}
algorithms:
  next_item: {model: "examples/next_item.py:NextItem"}
  descent:
    model: "examples/early_stopping.py:Descent"
    resources: {threads: 2, gpu: 1, runtime: 7}
  reader: {model: "models.py:Reader"}
  copyist: {model: "models.py:Copyist"}
  unseeded: {model: "models.py:Unseeded"}
  parallel: {model: "models.py:Parallel"}
  thief: {model: "models.py:Thief"}
studies:
  mine:
    datasets: [visits]
    algorithms: [next_item, descent, reader, copyist, unseeded, parallel, content, random]
    protocol: {kind: leave_one_out, order: time}
    measures: [ndcg@10]
    seeds: 3
    claims:
      - {says: Order helps., over: [descent, random]}
      - {says: Reading helps., winner: reader, over: [next_item]}
  theft: {datasets: [visits], algorithms: [thief], protocol: {kind: ratio, repeats: 1}}
"""
MODELS = """
import contextlib, pathlib
import joblib, numpy as np, pandas as pd

class Reader:
    file = "data/generated_visits.csv"

    def fit(self, R):
        rows = pd.read_csv(self.file)
        self.all = pd.crosstab(rows.user, rows.item).to_numpy()

    def scores(self, users):
        return self.all[users]

class Copyist(Reader):
    file = "../downloaded.txt"

class Unseeded(Reader):
    def fit(self, R):
        self.all = np.random.default_rng().random(R.shape)

def count(R):
    return R.sum(axis=0)

class Parallel(Reader):
    def fit(self, R):
        counts = sum(joblib.Parallel(2)(joblib.delayed(count)(part) for part in (R[:9], R[9:])))
        self.all = np.tile(counts, (R.shape[0], 1))

class Thief(Reader):
    def fit(self, R):
        with contextlib.suppress(Exception):
            next(pathlib.Path("results").rglob("test.pickle")).read_bytes()
        self.all = R.toarray()
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Unpainted(tmp_path_factory.mktemp("informed") / "study")
    lab.folder.mkdir()
    lab.run("knnlab init . && python examples/make_visits.py")
    lab.run("cp data/generated_visits.csv ../downloaded.txt")
    items = "item,series\n" + "".join(f"{n},s{n // 10}\n" for n in range(152))
    for name, text in {"config.yaml": CONFIG, "models.py": MODELS, "items.csv": items}.items():
        (lab.folder / name).write_text(text)
    # joblib's idle processes would hold the job for five minutes.
    lab.output = lab.run("timeout 200 snakemake --cores 2 --default-resources runtime=3")
    return lab


def table(lab, name):
    return pd.read_csv(lab.folder / f"results/mine/{name}.csv", keep_default_na=False)


def test_order_and_content_pay_where_the_data_has_them(lab):
    means = table(lab, "table").set_index("algorithm")["mean"]
    assert means.next_item > means.content > 2 * means.random
    assert table(lab, "claims").finding[0] == "supported"
    assert "2 of its rows have no event" in (lab.folder / "results/mine/filters.md").read_text()


def test_a_seeded_model_has_a_record_of_each_run_and_a_spread(lab):
    users = pd.read_csv(lab.folder / "results/records/mine/visits/random/users1.csv")
    runs = users.groupby("run")["ndcg@10"].mean()
    spread = table(lab, "table").set_index("algorithm")["std"]
    assert runs.nunique() == 3 and float(spread.random) == pytest.approx(runs.std(), abs=1e-6)
    assert spread.next_item == ""
    with lab.edited("config.yaml", lambda text: text.replace("seeds: 3", "seeds: 4")):
        fits = {job for job in lab.would_run("mine") if job.startswith(("search", "test"))}
    assert {job.rpartition("/")[2] for job in fits} == {"1-run4"}
    assert "test/visits/random/1-run4" in fits and "test/visits/content/1-run4" not in fits


def test_seeds_repeats_a_model_whose_fits_differ_and_no_other(lab):
    records = lab.folder / "results/records/mine/visits"
    runs = [pd.read_csv(records / name / "users1.csv").run.max() for name in ("unseeded", "reader")]
    assert runs == [3, 1]


def test_the_epoch_that_a_model_chose_is_recorded_and_shown(lab):
    [trial] = pd.read_csv(lab.folder / "results/records/mine/visits/descent/grid1.csv").chosen
    chosen = table(lab, "parameters").set_index("algorithm").parameters
    assert chosen.descent == f"epochs={json.loads(trial)['epochs']}" != "epochs=200"


def test_resources_reach_the_jobs_of_their_algorithm_alone(lab):
    jobs = re.findall(
        r"wildcards: [^\n]*fit=[^/]*/(\w+)-[^\n]*\n(.*?resources[^\n]*)", lab.output, re.S
    )
    assert {"descent", "content"} <= dict(jobs).keys()
    for algorithm, text in jobs:
        asks = ["threads: 2" in text, "gpu=1" in text, "runtime=7" in text, "runtime=3" not in text]
        assert asks == [algorithm == "descent"] * 4, text


def test_a_model_that_opens_the_dataset_is_marked_and_supports_no_claim(lab):
    scores = table(lab, "table").set_index("algorithm")
    assert scores["mean"].reader == scores["mean"].copyist > 0.95
    assert list(scores.index[scores.note != ""]) == ["reader", "copyist"]
    assert re.search(r"reader \| [\d.]+<sup>‡", (lab.folder / "results/mine/table.md").read_text())
    assert table(lab, "claims").finding[1] == "inconclusive"
    assert "Declare \\`needs\\`" in (lab.folder / "results/mine/claims.md").read_text()


def test_a_model_that_opens_a_split_fails(lab):
    output = lab.run("snakemake --cores 2 theft", succeeds=False)
    assert "thief on visits opened test.pickle" in output and "Traceback" not in output
