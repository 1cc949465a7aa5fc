"""The examples in the docs run, and give what they show."""

import doctest
import inspect
import re
import runpy
import zipfile

import pandas as pd
import pytest
import yaml
from lab import ROOT, Lab, Unpainted

import knnlab
import knnlab.extend
from knnlab.workflow.plan import MAIN, make_plans

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "pycon")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\n".join(blocks(page, "pycon"))
    example = doctest.DocTestParser().get_doctest(text, {}, page.name, page.name, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0 and failed == 0


@pytest.mark.parametrize("page", ["docs/reference/studies.md", "docs/reference/family.md"])
def test_configs_are_valid_and_their_models_take_their_parameters(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/shop.csv").touch()
    assert blocks(page, "yaml")
    for text in blocks(page, "yaml"):
        written = yaml.safe_load(text)
        plan = make_plans(written, ROOT)[MAIN]
        ran = {a for study in plan.default for a in plan.report_job(study).study["labels"]}
        assert ran >= set(written.get("algorithms", {}))


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if heading and file.name != "python.md":  # whose anchors the strict build checks
                titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in anchors, f"{page.name}: {target}#{heading}"


def test_the_tutorial_goes_from_a_csv_file_to_a_verdict_and_an_archive(tmp_path):
    sample, folder, model, config, run, ask, order, revise = blocks(
        "docs/guides/own-method.md", "sh"
    )
    Lab(tmp_path).run(sample + folder + model + config)
    study, *others = run.splitlines()
    lab = Lab(tmp_path / "study")
    lab.run(study, cold=True)
    lines = lab.printed.splitlines()
    assert len(lines) <= 60 and "prepare shop:" in lines
    ending = blocks("docs/guides/own-method.md", "text")[0]
    assert lab.printed.endswith(ending)
    lab.run("\n".join(others))
    assert lab.printed.endswith(f"{ending}Archive: results/archive.zip\n")
    output = Lab(tmp_path / "study").run(ask)
    assert "| Order helps. | Generated visits | **supported** |" in Lab(tmp_path / "study").run(
        order
    )
    results = tmp_path / "study/results"
    assert "because you liked" in output
    assert "Two steps" in (results / "walk/table.tex").read_text()
    claims = (results / "walk/claims.csv").read_text()
    assert claims == "claim,dataset,verdict,finding\nclaim1,shop,holds,supported\n"
    with zipfile.ZipFile(results / "archive.zip") as archive:
        texts = [archive.read(n).decode() for n in ("README.md", "archived/report.html")]
    for text in [*texts, (results / "walk/report.html").read_text()]:
        prose = re.sub(r"base64,[^\"]*", "", text)
        assert "Are two steps enough?" in prose
        assert not re.search("KUNN|poster|Epanechnikov", prose)
    log = lab.run(revise)
    assert not re.search("^(local)?rule (search|split):", log, re.M)
    assert len(re.findall("^(?:local)?rule test:", log, re.M)) == 2 * 3  # splits × values
    assert "Novelty@10" in (results / "walk/table.md").read_text()
    assert len(pd.read_csv(results / "walk/sensitivity_two_steps_damping.csv")) == 3
    with zipfile.ZipFile(results / "archive.zip") as archive:
        assert b'"machine": null' in archive.read("archived/provenance.json")


def test_the_shops_guide_goes_from_an_export_to_a_file_of_lists(tmp_path):
    output = Unpainted(tmp_path).run("".join(blocks("docs/guides/shop.md", "sh")))
    said = "of guests", "by `where`", "because you liked", "(by text)", "popular (not personal)"
    assert [part for part in said if part not in output] == []
    assert (
        (tmp_path / "data/generated_orders.csv")
        .read_text()
        .startswith(*blocks("docs/guides/shop.md", "text"))
    )
    lists = pd.read_parquet(tmp_path / "lists.parquet")
    stock = (tmp_path / "data/generated_stock.csv").read_text().split()
    assert {*lists.item} <= {*stock} and "NA" not in {*lists.user}
    assert {*lists.groupby("user").size()} == {10} and lists.name.notna().all()
    new = pd.read_json(tmp_path / "new_in.jsonl", lines=True, dtype=False)
    assert len(new) > 100 and {*new.item} == {"0100"} and {*new.basis} == {"text"}


def test_the_guide_for_texts_goes_from_a_csv_file_to_explained_predictions(tmp_path):
    page = "docs/guides/texts.md"
    output = Unpainted(tmp_path).run("".join(blocks(page, "sh")))
    said = "as text", "linear SVM", "which the study mine chose", "because of row", "billing {'row"
    assert [part for part in said if part not in output] == []
    assert re.search(r"in spite of row \d+ \(billing.*parcel is late", output)
    tickets = tmp_path / "data/generated_tickets.csv"
    assert tickets.read_text().startswith(*blocks(page, "text"))
    found, commonest = pd.read_csv(tmp_path / "teams.csv"), pd.read_csv(tickets).team.mode()[0]
    assert found.predicted.tolist() == ["delivery", "billing", "accounts", commonest]
    assert found.because[3].startswith("no known word") and found.share[:3].notna().all()


def test_the_reviewers_guide_runs_as_far_as_it_needs_no_real_data(tmp_path):
    commands = [b for b in blocks("docs/guides/papers.md", "sh") if "# Needs real data." not in b]
    init, demo, *others = "".join(commands).splitlines()
    lab = Lab(tmp_path)
    lab.run(init)
    lab.run(demo)
    lines = lab.printed.splitlines()
    assert len(lines) <= 80 and lines[-1] == "All findings: results/demo/report.html"
    [edges] = [line for line in lines if "is on an edge" in line]
    assert re.match(r"Warning: a choice .* for bprmf on .* and \d+ more", edges)
    assert lab.printed.count("  Generated data, not observed") == 2
    output = lab.run("\n".join(others))
    assert len(commands) == 2 and "**supported**" in output and "DIFFERS" not in output


def test_the_page_of_keys_is_that_of_the_schema():
    keys = runpy.run_path(str(ROOT / "docs/keys.py"))
    assert keys["PAGE"].read_text() == keys["page"](), "run: make docs"


def test_every_export_is_in_the_reference_with_each_of_its_parameters():
    page = runpy.run_path(str(ROOT / "docs/site.py"))["with_recommenders"](
        (ROOT / "docs/reference/python.md").read_text()
    )
    exported = [(knnlab, name) for name in knnlab.__all__]
    exported += [(knnlab.extend, name) for name in knnlab.extend.__all__]
    for module, name in exported:
        if callable(thing := getattr(module, name)):
            assert re.search(rf"^::: knnlab[\w.]*\.{name}$", page, re.M), name
            section = inspect.getdoc(thing).partition("Parameters\n----------\n")[2]
            described = {*section.splitlines()}  # one to a line, or the site shows a wrong default
            taken = getattr(thing, "model_fields", inspect.signature(thing).parameters)
            assert taken.keys() - described == set(), name
