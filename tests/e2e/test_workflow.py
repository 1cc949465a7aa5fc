"""The papers' studies, cut down, in a checkout: results, edits to knnlab, and determinism."""

import re
import shutil

import pandas as pd
import pytest
import yaml
from lab import Lab, Unpainted

from knnlab.workflow.runner import seals

RUN = "snakemake --configfile small.yaml"
SMALL = """
datasets:
  generated: {source: generated_ratings}
  wine: {source: sklearn_wine, label: Wine, holdouts: 2, figure: figure3}
algorithms:
  kunn: {label: "=K_u & <b>5%"}
  wrmf: {grid: {factors: 4, regularization: [1, 5], alpha: 1, epochs: 2}}
only: [generated_user, wine, kunn, wrmf, user_based, svm]
studies:
  kunn: {protocols: {user: {repeats: 1, inner_repeats: 1}}}
  extended: {protocols: {user: {repeats: 1, inner_repeats: 1}}}
"""
DRAWN = {"measure/kunn/generated_user", "exhibit/kunn/generated_user.auc_reading"}
DRAWN |= {"report/kunn", "overview"}


def fits(*algorithms):
    return {f"{rule}/generated_user/{a}/1" for rule in ("search", "test") for a in algorithms}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab.copied(tmp_path_factory.mktemp("a {x} folder") / "lab")
    (lab.folder / "small.yaml").write_text(SMALL)
    lab.run("git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t")
    lab.run(f"{RUN} --cores 8")
    return lab


def would_run(lab, target=""):
    return lab.would_run(f"{target} --configfile small.yaml")


def test_the_page_stands_alone_says_generated_and_keeps_labels_as_text(lab):
    page = (lab.folder / "results/report.html").read_text()
    assert "generated data" in page.partition("<table")[0].lower()
    assert "=K_u &amp; &lt;b&gt;5%" in page and "<b>5%" not in page
    assert not re.search(r'src="(?!data:)|<link|<script', page)
    assert all((lab.folder / "results" / f).exists() for f in re.findall(r'href="([^#"]+)', page))


def test_snakemakes_own_report_needs_no_cores_and_has_the_captions(lab):
    lab.run(f"{RUN} --report own.html")
    assert "also written as Markdown" in (lab.folder / "own.html").read_text()


def test_a_run_with_nothing_to_do_still_ends_with_the_findings(lab):
    lab.run(f"{RUN} --cores 1 -- kunn")
    assert "Nothing to be done" in lab.printed and "KUNN outperforms UB+IB. → " in lab.printed
    assert lab.printed.endswith("  Report: results/kunn/report.html\n")


def test_a_touch_or_a_checkout_reruns_nothing(lab):
    source = "src/knnlab/recommend/models/kunn.py"
    lab.run(f"rm {source} && git checkout -q {source}")
    lab.run("touch Snakefile config.yaml results/work/data/generated-*/prepared.pickle")
    assert lab.would_run("--configfile small.yaml", cold=True) == set()  # with other string hashes


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("recommend/models/wrmf.py", fits("wrmf") | DRAWN),
        (
            "recommend/neighbours/scorer.py",
            fits("kunn", "user_based") | DRAWN | {"exhibit/kunn/generated_user.explanations"},
        ),
        ("report/figures/style.py", {"report/kunn", "report/kwknn", "overview"}),
    ],
)
def test_an_edit_reruns_what_it_can_affect_and_nothing_else(lab, source, expected):
    with lab.edited(f"src/knnlab/{source}", lambda text: text + "\nEDITED = True\n"):
        assert would_run(lab) == expected


def test_only_the_report_reads_the_printed_figures(lab):
    with lab.edited("studies/kunn/printed.csv", lambda text: text.replace(".217", ".999")):
        assert would_run(lab) == {"report/kunn", "overview"}


def test_extended_refits_nothing_and_reference_keeps_its_tables(lab, monkeypatch):
    fits = [job for job in would_run(lab, "extended") if job.startswith(("search", "test"))]
    assert all("-run" in job for job in fits)  # its further seeds
    lab.run(f"{RUN} --cores 2 -- extended && {RUN} --cores 2 -- reference")
    reference = lab.folder / "results/reference"
    table, paper = (pd.read_csv(reference / f) for f in ("extended/table.csv", "kunn/table3.csv"))
    assert {"ndcg@10", "coverage@10", "popularity@10"} < set(table.measure)
    shared = table.merge(paper, on=["dataset", "measure", "algorithm"])
    assert len(shared) == 9
    assert set(shared.algorithm[shared.mean_x != shared.mean_y]) == {"wrmf"}  # a mean of more seeds
    monkeypatch.chdir(lab.folder)
    jobs = [seal.job for seal in seals.behind(["results/extended/table.csv"])]
    assert sum(job.startswith("search") for job in jobs) == 3


def reversed_entries(value):
    if isinstance(value, dict):
        return {key: reversed_entries(value[key]) for key in reversed(value)}
    return [reversed_entries(v) for v in reversed(value)] if isinstance(value, list) else value


def test_a_run_on_one_core_with_a_reversed_config_gives_the_same_bytes_beside_a_failed_download(
    lab, tmp_path
):
    config = reversed_entries(yaml.safe_load(SMALL))
    # Nothing listens on port 1 of this machine.
    config["datasets"]["lost"] = {"kind": "table", "url": "http://127.0.0.1:1/lost.csv"}
    config["only"].append("lost")
    other = Lab(tmp_path / "other")
    shutil.copytree(lab.folder, other.folder, ignore=shutil.ignore_patterns(".*", "results"))
    (other.folder / "small.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    output = other.run(f"{RUN} --cores 1", succeeds=False)
    assert output.count("lost could not be downloaded") == 1
    assert not re.search("Traceback|Error in rule|KNNLAB_LAUNCH|Exiting because", output)
    assert "Report: results/kunn/report.html" in output and "results/kwknn/" not in output
    assert output.splitlines()[-1].startswith("The run failed")
    first = {name: v for name, v in lab.results("results").items() if name.startswith("kunn/")}
    assert other.results("results") == first


MEASURE = """
from knnlab.evaluate.measures.base import Measure
MEASURE = Measure("hits", "Hits", lambda ranking, k: ranking.per_user(ranking.in_top(k)))
"""
PROTOCOL = """
from knnlab.evaluate.protocols.base import PerUser
from knnlab.evaluate.splits import per_row

class LeaveTwoOut(PerUser):
    def hold_out(self, history, seed):
        return history.held_out(history.last(2 * (per_row(history.units) > 2), seed))
"""
SEARCH = """
from knnlab.evaluate.search.base import Sampling
from knnlab.evaluate.spaces import point_at

class Diagonal(Sampling):
    def sample(self, space, done, n, seed):
        return [point_at(space, dict.fromkeys(space, at / n)) for at in range(n)]

    def describe(self):
        return "Points lie along the diagonal."
"""
FIGURE = """
from matplotlib.figure import Figure
from knnlab.report.exhibits.base import Exhibit, figure_files

class Blank(Exhibit):
    place = "Analysis", 9

    def files(self, study):
        return figure_files("blank")

    def show(self, results):
        yield "blank", Figure((1, 1))
"""
PAPER = """
datasets: {generated: {source: generated_ratings}}
algorithms: {walk: {model: RP3beta}, pop: }
protocol: {kind: leave_two_out, repeats: 1}
measures: [hits@10]
search: {kind: diagonal, trials: 3}
claims: [{says: The walk beats popularity., winner: walk, over: [pop]}]
"""


def test_a_protocol_a_measure_a_search_a_figure_and_a_paper_are_one_file_each(lab, tmp_path):
    other = Unpainted(tmp_path / "other")
    shutil.copytree(lab.folder, other.folder, ignore=shutil.ignore_patterns(".*", "results"))
    (other.folder / "studies/two_out").mkdir()
    for name, text in {
        "src/knnlab/evaluate/measures/of_rankings/hits.py": MEASURE,
        "src/knnlab/evaluate/protocols/leave_two_out.py": PROTOCOL,
        "src/knnlab/evaluate/search/diagonal.py": SEARCH,
        "src/knnlab/report/standard/blank.py": FIGURE,
        "studies/two_out/study.yaml": PAPER,
    }.items():
        (other.folder / name).write_text(text)
    other.run("snakemake two_out --cores 2")
    results = other.folder / "results/two_out"
    assert "claim1,generated,holds" in (results / "claims.csv").read_text()
    assert "along the diagonal" in (results / "methods.md").read_text()
    assert 'href="blank.pdf"' in (results / "report.html").read_text()
