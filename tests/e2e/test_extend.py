"""A user's own protocol, search and exhibit: the examples in the docs, and mistakes."""

import re
import shutil
import zipfile

import made_up
import pandas as pd
import pytest
from hatchling.builders.wheel import WheelBuilder
from lab import ROOT, Lab
from steps import Steps, every_target, generated, pairs, times_by_pair, wine

from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.evaluate import protocols
from knnlab.publish.verify.comparison import compare

EXAMPLES = dict(
    re.findall(
        r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs/reference/extending.md").read_text(), re.S
    )
)
FITS = {"search/shop/svd/1", "test/shop/svd/1"}
DRAWN = {"measure/two_out/shop", "report/two_out", "overview"}


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class FromWheel(Lab):
    def start(self, command, cold=False):
        return super().start(f"export PYTHONPATH={self.site}; {command}", cold)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("extend")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(root), versions=["standard"])
    FromWheel.site = root / "site-packages"
    zipfile.ZipFile(wheel).extractall(FromWheel.site)
    found = FromWheel(root).run("knnlab init lab; python -c 'import knnlab; print(knnlab)'")
    assert str(FromWheel.site) in found
    lab = FromWheel(root / "lab")
    write(lab.folder, EXAMPLES)
    lab.run("python examples/make_shop.py && snakemake archive --cores 2")
    return lab


def test_the_examples_run_from_a_wheel_in_a_users_folder(lab):
    results = lab.folder / "results/two_out"
    methods, page = ((results / name).read_text() for name in ("methods.md", "report.html"))
    assert "two latest preferences are held out" in methods and "along the diagonal" in methods
    assert pd.read_csv(results / "splits.csv").hits_mean.tolist() == [2]
    assert pd.read_csv(results / "budget.csv").trials.tolist() == [4]
    assert 'href="spread.pdf"' in page and "Users without a hit" in page
    missed = pd.read_csv(results / "missed.csv").set_index("algorithm").missed
    assert missed["svd"] < missed["pop"]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("cuts.py", {"split/shop/1", "test/shop/pop/1"} | FITS | DRAWN),
        ("searches.py", FITS | DRAWN),
        ("plots.py", {"report/two_out", "overview"}),
    ],
)
def test_an_edit_reruns_what_it_affects(lab, file, expected):
    assert lab.would_run() == set()
    with lab.edited(file, lambda text: text + "\nEDITED = True\n"):
        assert lab.would_run() == expected


def test_the_unpacked_archive_reruns_with_the_knnlab_that_it_holds(lab, tmp_path):
    shutil.unpack_archive(lab.folder / "results/archive.zip", tmp_path / "unpacked")
    unpacked = Lab(tmp_path / "unpacked")
    shutil.copytree(lab.folder / "data", unpacked.folder / "data")
    run = (
        'PYTHONPATH="$PWD/vendor/knnlab/src" snakemake --cores 2 --configfile archived/config.yaml'
    )
    unpacked.run(run)
    outcome = compare(unpacked.folder / "results", lab.folder / "results/archive.zip")
    assert (outcome.differences, outcome.not_run, outcome.new) == ([], [], [])


def test_a_copy_of_the_posters_folder_gives_the_same_tables_from_its_own_files(lab, tmp_path):
    FromWheel(tmp_path).run("knnlab init other")
    other = FromWheel(tmp_path / "other")
    shutil.copytree(ROOT / "studies/kwknn", other.folder / "studies/mine")
    config = "datasets: {wine: {source: sklearn_wine, holdouts: 3}}\nonly: [wine]\n"
    write(other.folder, {"config.yaml": config})
    other.run("snakemake mine kwknn --cores 2")
    tables = {name: text for name, text in other.results("results").items() if ".csv" in name}
    mine = {name[5:]: text for name, text in tables.items() if name.startswith("mine/")}
    assert "sensitivity.csv" in mine
    assert mine == {name[6:]: text for name, text in tables.items() if name.startswith("kwknn/")}
    with other.edited("studies/mine/poster_claims.py", lambda text: text + "\nEDITED = True\n"):
        assert other.would_run("mine kwknn") == {"report/mine"}


@pytest.mark.parametrize("seed", range(3))
def test_an_event_protocol_gets_events_oldest_first_and_leaks_no_target(tmp_path, seed):
    write(tmp_path, {"cuts.py": EXAMPLES["cuts.py"]})
    data, settings = generated(seed), {"kind": f"{tmp_path}/cuts.py:LastTwo", "inner_repeats": 2}
    nested, when = protocols.build(settings).split(data, 1, seed), times_by_pair(data)
    for split in nested.outer, *nested.inner:
        assert set(split.relevant) == {2}
        for user, target in every_target(split):
            assert (
                max(when[p] for p in pairs(split, split.train) if p[0] == user)
                <= when[user, target]
            )
    for inner in nested.inner:
        assert pairs(inner, inner.train) | every_target(inner) <= pairs(
            nested.outer, nested.outer.train
        )
    assert not every_target(nested.outer) & pairs(nested.outer, nested.outer.train)


def own(folder, base, method, body):
    text = f"from knnlab.extend import *\nclass Mine({base}):\n    def {method}:\n        {body}\n"
    write(folder, {"own.py": text})
    return f"{folder}/own.py:Mine"


def test_marks_that_were_sorted_stay_with_their_events(tmp_path):
    body = "return events.sort_values('item').item < events.item.min() + 3"
    kind = own(tmp_path, "EventProtocol", "is_target(self, events, rng)", body)
    outer = protocols.build({"kind": kind}).split(generated(), 1, 0).outer
    assert set(outer.hits.indices) == {0, 1, 2}


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        ("is_target(self, events, rng)", "return events.when", r"AttributeError.*own.py, line 4"),
        ("is_target(self, events, rng)", "return [1, 2]", "True or False for each of the"),
        ("is_target(self, events, rng)", "return events.user < 0", "needs `is_target` to leave"),
        ("is_target(self, e, rng)", "e.sort_values('item', inplace=True)", "must not sort"),
        ("is_target(self, events)", "return None", "takes 2 positional arguments"),
        ("is_targets(self, events, rng)", "return None", "needs the method is_target"),
        ("is_target(self, events, rng)", "return )", r"SyntaxError.*own.py, line 4"),
    ],
)
def test_a_faulty_protocol_is_named(tmp_path, method, body, message):
    with pytest.raises(InputError, match=message):
        Steps(tmp_path).split(generated(), {"kind": own(tmp_path, "EventProtocol", method, body)})


def test_a_protocol_for_classifiers_marks_the_test_rows(tmp_path):
    kind = own(tmp_path, "RowsProtocol", "test_rows(self, y, number, seed)", "return y == 'c'")
    inner = Steps(tmp_path).split(wine(), {"kind": kind})[1]
    assert len(inner) == 5 and {*inner[0].y_train, *inner[0].y_test} == {"a", "b"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"ZeroDivisionError.*own.py, line 4"),
        ("return []", "asked for 2 points, and gave 0"),
        ("return [{'power': 1}] * n", "A point maps damping, power to values"),
        ("return [{'power': 1, 'damping': 9}] * n", "damping = 9 lies outside the space"),
    ],
)
def test_a_faulty_search_is_named(tmp_path, body, message):
    steps, kind = Steps(tmp_path), own(tmp_path, "Sampling", "sample(self, s, done, n, seed)", body)
    steps.split(generated(), {"kind": "ratio"})
    with pytest.raises(InputError, match=message):
        steps.fit(steps.model("Overlap"), ["hr@5"], {"kind": kind, "trials": 2})


EXHIBITS = """
from knnlab.extend import *
def fails(results):
    return results.nothing
def empty(results):
    return None
def leads(results):
    return None
class Silent(Exhibit):
    def files(self, study): return table_files("silent")
    def show(self, results): return []
class Astray(Silent):
    def files(self, study): return ["../up.csv"]
class Other: ...
"""


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("fails", {}, r"AttributeError.*plots.py, line 4"),
        ("fails", {"by": 1}, "unexpected keyword argument 'by'"),
        ("empty", {}, "gives a NoneType for 'empty'.*must be a matplotlib Figure"),
        ("leads", {}, "has leads.pdf already"),
        ("Silent", {}, "shows nothing for silent.csv"),
        ("Silent", {"by": 1}, "unknown key 'by'"),
        ("Astray", {}, "no plain name"),
        ("Other", {}, "must be a subclass of Exhibit"),
        ("emty", {}, "nearest valid one is 'empty'"),
    ],
)
def test_a_faulty_exhibit_is_named(tmp_path, name, settings, message):
    write(tmp_path, {"plots.py": EXHIBITS})
    exhibits = {f"{tmp_path}/plots.py:{name}": settings}
    with pytest.raises(InputError, match=message):
        study = made_up.study([made_up.setup("shop", "ab", grid={})], exhibits=exhibits)
        made_up.written(study, tmp_path, {"a": 0.2, "b": 0.1})


@pytest.mark.parametrize("folders", [("a", "b"), (".", "c")])
def test_files_in_two_folders_each_get_their_own_helper(tmp_path, monkeypatch, folders):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # as in a job
    helper = f"helper_{folders[1]}"
    text = f"from {helper} import HOME\ndef late():\n    import {helper} as h\n    return h.HOME\n"
    for folder in folders:
        write(tmp_path / folder, {"mine.py": text, f"{helper}.py": f"HOME = '{folder}'\n"})
    assert tuple(user_code.load(f"{folder}/mine.py:HOME") for folder in folders) == folders
    for folder in folders * 2:
        with user_code.running(reference := f"{folder}/mine.py:late"):
            assert user_code.load(reference)() == folder
