import re
import shutil
import subprocess

import made_up
import pandas as pd
import pytest

from knnlab.report import claims
from knnlab.report.standard import comparisons, cost, datasets, scores, tuning
from knnlab.report.tables.table import COLUMN, PAGE, Cell, Heading, Table
from knnlab.report.tables.writing import write_table

AWKWARD = ["R&D_100% #1 {x} ~^\\ <b> $5 a|b", "[first] RP3β", "*", "=1+1"]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def awkward():
    rows = [[name, Cell(".5", bold=True, mark="*")] for name in AWKWARD]
    return Table("A\ntitle", pd.DataFrame({"name": AWKWARD}), ["name", "value"], rows, ["a\nb"])


def measured(files, folder, preamble=""):
    """The width of each table in points, and LaTeX's complaints about text that sticks out."""
    boxes = "".join(rf"\sbox0{{\input{{{file}}}}}\typeout{{WIDTH \the\wd0}}" for file in files)
    (folder / "all.tex").write_text(
        rf"\documentclass[12pt]{{article}}\usepackage{{booktabs}}{preamble}"
        rf"\begin{{document}}{boxes}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    widths = map(float, re.findall(r"WIDTH ([\d.]+)pt", done.stdout))
    return dict(zip(files, widths, strict=True)), re.findall("Overfull.*", done.stdout)


def test_names_stay_text(tmp_path):
    for suffix in "csv", "md", "tex":
        write_table(awkward(), tmp_path / f"t.{suffix}")
    assert list(pd.read_csv(tmp_path / "t.csv").name) == [*AWKWARD[:3], "'=1+1"]
    assert (tmp_path / "t.md").read_text().splitlines()[2:6] == [
        "| name | value |",
        "|---|---|",
        r"| R&D_100% #1 {x} ~^\\ \<b> \$5 a\|b | **.5**<sup>\*</sup> |",
        r"| \[first\] RP3β | **.5**<sup>\*</sup> |",
    ]
    assert (tmp_path / "t.tex").read_text().startswith("% A title\n% a b\n")


def test_keys_are_blank_where_they_repeat_under_one_heading():
    rows = [["a", "x", "1"], ["a", "y"], Heading(["h", "i"]), ["a", "y"]]
    blocks = Table("", pd.DataFrame(), ["k", "l", "m"], rows, keys=2).blocks()
    assert [[[cell.text for cell in row] for row in block.rows] for block in blocks] == [
        [["a", "x", "1"], ["", "y", ""]],
        [["a", "y"]],
    ]


def test_a_table_in_parts_loses_no_cell(tmp_path):
    numbers = [f"{n}.000001" for n in range(100, 140)]
    write_table(Table("", pd.DataFrame(), ["k", *numbers], [["row", *numbers]]), tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text()
    assert [text.count(number) for number in numbers] == [2] * 40
    assert text.count("row &") == text.count(r"\toprule") > 1


def large_tables(root):
    levels = {f"model {n}, with a longer name": 0.2 + n / 100 for n in range(8)}
    first, *others = levels
    measures = ["hr@10", "arhr@10", "ndcg@10", "recall@20", "auc_aman", "coverage@10", "gini@10"]
    wide = [made_up.setup("yahoo", levels, label="Yahoo! Music (random)", measures=measures)]
    many = [
        made_up.setup(f"d{n}", levels, "classify", label=f"Breast Cancer Wisconsin {n}")
        for n in range(11)
    ]
    claim = {
        "name": "c",
        "says": "Ours is better than each. " * 4,
        "winner": [first],
        "over": others,
    }
    for setups in wide, many:
        study = made_up.study(setups, ours=first, claims=[claim])
        results = made_up.results(study, root, levels, users=5)
        findings, tests = claims.judge_all(results)
        yield from (claims.table(findings, []), comparisons.significance(results, tests))
        [(_, one_column)] = scores.OneColumn().show(results)
        yield from (scores.table(results), one_column, tuning.parameters(results))
        yield from (tuning.budget(results), cost.training_times(results), datasets.splits(results))
    for width in PAGE, COLUMN:
        long = [["W" * 200, "m" * 300, "1" * 150]]
        yield Table("", pd.DataFrame(), ["a", "b", "c"], long, width=width)
    yield awkward()


@pytest.fixture
def limits(tmp_path):
    """By its file, the width that each large table was written for."""
    limits = {}
    for at, table in enumerate(large_tables(tmp_path)):
        write_table(table, tmp_path / f"{at}.tex")
        limits[f"{at}.tex"] = table.width
    return limits


def test_large_tables_are_written_as_balanced_latex(tmp_path, limits):
    assert set(limits.values()) == {PAGE, COLUMN}
    for name in limits:
        text = re.sub(r"\\[\\{}]", "", (tmp_path / name).read_text())
        assert text.count("{") == text.count("}")
        assert text.count(r"\toprule") == text.count(r"\bottomrule") > 0


@needs_latex
def test_latex_compiles_with_booktabs_alone_and_fits(tmp_path, limits):
    widths, overfull = measured(limits, tmp_path)
    assert {name: width for name, width in widths.items() if width > limits[name]} == {}
    assert overfull == []


@needs_latex
def test_the_reference_tables_fit(tmp_path, pytestconfig):
    files = sorted((pytestconfig.rootpath / "results/reference").rglob("*.tex"))
    files = [file for file in files if file.stem != "methods"]
    widths, _ = measured(files, tmp_path)
    assert widths
    for file, width in widths.items():
        assert width <= (COLUMN if file.stem == "table_column" else PAGE), file
