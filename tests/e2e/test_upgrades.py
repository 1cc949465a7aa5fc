"""What reruns when something changes outside the study's folder."""

import re
import shutil

import pandas as pd
from lab import Unpainted

CONFIG = """
datasets: {visits: {path: data/generated_visits.csv}}
algorithms:
  by_library: {model: "models.py:ByLibrary"}
  by_file: {model: "models.py:ByFile"}
studies:
  mine:
    datasets: [visits]
    algorithms: [by_library, by_file, pop]
    protocol: {kind: leave_one_out, repeats: 1}
    measures: [hr@10]
"""
MODELS = """
import numpy as np

class ByFile:
    def sign(self):
        return float(open("../embeddings/sign.txt").read())

    def fit(self, R):
        self.counts = self.sign() * R.sum(axis=0)

    def scores(self, users):
        return np.tile(self.counts, (len(users), 1))

class ByLibrary(ByFile):
    def sign(self):
        import seaborn, signs
        return signs.SIGN
"""


def install(site, name, version, source=""):
    for old in site.glob(f"{name}-*"):
        shutil.rmtree(old)
    (about := site / f"{name}-{version}.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (about / "RECORD").write_text(f"{name}.py,,\n")
    (site / f"{name}.py").write_text(source)


def test_a_library_or_a_far_file_refits_its_own_model_and_a_plotting_library_none(tmp_path):
    site, sign, lab = (
        tmp_path / "site-packages",
        tmp_path / "embeddings/sign.txt",
        Unpainted(tmp_path),
    )
    lab.run("knnlab init study && mkdir embeddings && cd study && python examples/make_visits.py")
    lab = Unpainted(tmp_path / "study")
    (lab.folder / "config.yaml").write_text(CONFIG)
    (lab.folder / "models.py").write_text(MODELS)

    def refitted():
        output = lab.run(f"PYTHONPATH={site} snakemake --cores 2")
        means = pd.read_csv(lab.folder / "results/mine/table.csv").set_index("algorithm")["mean"]
        return set(re.findall(r"logs/test/visits-\w+/(\w+)-", output)), means

    install(site, "signs", "1.0", "SIGN = -1")
    install(site, "seaborn", "1.0")
    sign.write_text("-1")
    fits, means = refitted()
    assert len(fits) == 3 and means.by_library == means.by_file < means["pop"]

    install(site, "seaborn", "2.0")
    assert refitted()[0] == set()

    install(site, "signs", "2.0", "SIGN = 1")
    sign.write_text("1")
    fits, means = refitted()
    assert fits == {"by_library", "by_file"} and means.nunique() == 1
