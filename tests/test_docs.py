"""The examples in the docs run, and give what they show."""

import doctest
import re

import pytest
import yaml
from lab import ROOT, Lab

from knnlab import UnifiedKNN
from knnlab.evaluate import grids


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/family.md", "docs/recommend.md", "docs/kwknn.md"]
)
def test_python_examples(page):
    example = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page, page, 0
    )
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0 and failed == 0


def test_the_family_in_the_config():
    [entry] = yaml.safe_load(blocks("docs/family.md", "yaml")[0])["algorithms"].values()
    assert len([UnifiedKNN(**point) for point in grids.points(grids.canonical(entry["grid"]))]) == 8


def test_the_tutorial_goes_from_a_csv_file_to_a_latex_table(tmp_path):
    Lab(tmp_path).run("\n".join(blocks("docs/tutorial.md", "sh")))
    lab = Lab(tmp_path / "study")
    table = (lab.folder / "results/kunn/table3.tex").read_text()
    assert "KUNN & Two steps" in table and "Generated shop & HR@10 & ours" in table
    assert "two_steps" in (lab.folder / "results/kunn/significance.csv").read_text()
    with lab.edited("two_steps.py", lambda text: text + "# edited\n"):
        jobs = lab.would_run("kunn --configfile mine.yaml")
    assert {job.split("/")[2] for job in jobs if job.startswith("search")} == {"two_steps"}
