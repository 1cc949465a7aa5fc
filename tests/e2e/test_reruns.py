"""A small study of one's own, under edits, damage and kills: right tables, or a stated failure."""

import json
import os
import random
import re
import shutil
import signal
import time

import pytest
from lab import Unpainted

RUN = "snakemake --cores 2 mine"
SIGNALLED = f"python -m {RUN}"  # not forked, so that a signal to its group reaches Snakemake
CONFIG = """
datasets: {shop: {kind: ratings, path: data/generated_shop.csv}}
algorithms:
  signed:
    model: "models/signed.py:Signed"
    grid: {power: [1, 2]}
    files: [declared.txt, mapped.txt, bundle]
studies:
  mine:
    datasets: [shop]
    algorithms: [signed, pop]
    protocol: {kind: ratio, repeats: 1}
    measures: [ndcg@10]
    select_by: ndcg@10
    claims: [{says: Signed beats pop., winner: signed, over: [pop]}]
"""
# Its scores have the product of the signs in all the files that it reads.
MODEL = """
import importlib, pathlib, subprocess, sys
import numpy as np
from beside import (  # (in brackets)
    SIGN as A,
)
import os; from in_folder import SIGN as B

sys.path.append("elsewhere")


class Signed:
    def __init__(self, power=1):
        self.power = power

    def fit(self, R):
        found = importlib.import_module("on_" + "path").SIGN
        read = pathlib.Path("undeclared.txt").read_text()
        declared = subprocess.check_output(["cat", "declared.txt"], text=True)
        self.sign = A * B * found * int(read[6:]) * int(declared[6:])
        for name in "mapped.txt", "mapped_undeclared.txt", "link.txt", "results/prior.txt":
            self.sign *= int(bytes(np.memmap(name))[6:])
        self.sign *= (-1) ** (len(os.listdir("bundle")) + len([*pathlib.Path("listed").glob("*")]))
        try:
            self.sign *= int(open("optional.txt").read())
        except FileNotFoundError:
            open("fits.log", "a+").write("without")
        self.R, self.weights = R, (R.T @ R).toarray() ** self.power
        if self.power == 1:
            open("first_trial.txt").read()
        if self.power > 6 and os.environ.get("KILL"):
            os.kill(os.getpid(), 9)
        if os.environ.get("EDIT"):
            pathlib.Path("in_folder.py").unlink()
            subprocess.run("echo 'SIGN = -1' > in_folder.py", shell=True)

    def scores(self, users):
        return self.sign * (self.R[users] @ self.weights)
"""
STEPS = """
from knnlab.extend import Sampling

class Steps(Sampling):
    trials: int = 7

    def sample(self, space, done, n, seed):
        return [{"power": len(done) + at + 1} for at in range(n)]
"""
OUTER = """
import knnlab
configfile: "config.yaml"
module studies:
    snakefile: knnlab.SNAKEFILE
    config: config
use rule * from studies as knnlab_*
rule count:
    input: "results/mine/table.csv"
    output: "lines.txt"
    shell: "wc -l < {input} > {output}"
"""
SIGNED = [
    *("models/beside.py", "in_folder.py", "elsewhere/on_path.py"),
    *("undeclared.txt", "declared.txt", "mapped.txt", "mapped_undeclared.txt", "results/prior.txt"),
]
OPTIONAL = ["bundle/one", "listed/one", "optional.txt"]  # each changes the sign by being there
EDITED = [*SIGNED, *OPTIONAL, "link.txt"]
FITS = {"search/shop/signed/1", "test/shop/signed/1"}
DRAWN = {"measure/mine/shop", "report/mine"}
ROUNDS = int(os.environ.get("KNNLAB_FAULT_ROUNDS", 4))


def flip(path):
    """An edit that keeps the file's size and time, as a stale .pyc needs."""
    if path.is_symlink():
        other = {"plus": "minus", "minus": "plus"}[path.readlink().name]
        path.unlink()
        path.symlink_to(other)
    elif not path.exists():
        path.write_text("-1")
    elif any(map(path.match, OPTIONAL)):
        path.unlink()
    else:
        times, text = path.stat(), path.read_text()
        path.write_text(text.translate(str.maketrans("+-", "-+")))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def sign(lab):
    paths = [lab.folder / name for name in EDITED]
    return (-1) ** sum(path.exists() and "-" in path.read_text() for path in paths)


def tables(lab):
    return {name: text for name, text in lab.results("results").items() if name.endswith(".csv")}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    parent = tmp_path_factory.mktemp("reruns")
    Unpainted(parent).run("knnlab init 'a {x} folder' && cd a* && python examples/make_shop.py")
    lab = Unpainted(parent / "a {x} folder")
    for name, text in {"config.yaml": CONFIG, "models/signed.py": MODEL}.items():
        (lab.folder / name).parent.mkdir(exist_ok=True)
        (lab.folder / name).write_text(text)
    for name in SIGNED:
        (lab.folder / name).parent.mkdir(exist_ok=True)
        (lab.folder / name).write_text("SIGN = +1\n")
    lab.run("mkdir bundle listed; touch first_trial.txt")
    lab.run("echo 'SIGN = +1' > plus; echo 'SIGN = -1' > minus")
    (lab.folder / "link.txt").symlink_to("plus")
    lab.run("python -m compileall -q models elsewhere in_folder.py")
    lab.run(RUN)
    return lab


@pytest.fixture
def lab(first, tmp_path):
    """A copy of the finished run, without Snakemake's own memory of it."""
    shutil.copytree(
        first.folder, tmp_path / "copy", symlinks=True, ignore=shutil.ignore_patterns("metadata")
    )
    return Unpainted(tmp_path / "copy")


@pytest.fixture(scope="module")
def negative(first, tmp_path_factory):
    """A run from nothing with the other sign, by a workflow that has ours as a module."""
    lab = Unpainted(tmp_path_factory.mktemp("negative") / "lab")
    made = shutil.ignore_patterns("work", "records", "mine", "metadata")
    shutil.copytree(first.folder, lab.folder, symlinks=True, ignore=made)
    flip(lab.folder / "declared.txt")
    (lab.folder / "Snakefile").write_text(OUTER)
    lab.run("snakemake --cores 2")
    assert tables(lab)["mine/table.csv"] != tables(first)["mine/table.csv"]
    return lab


def test_copied_results_rerun_nothing_and_see_every_edit(lab):
    assert lab.would_run("mine") == set()
    for name in EDITED:
        flip(lab.folder / name)
        assert lab.would_run("mine") == FITS | DRAWN, name
        flip(lab.folder / name)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[1, 2]", "[2, 1]", {"report/mine"}),
        ("[1, 2]", "[1, 3]", FITS | DRAWN),
        ("[ndcg@10]", "[ndcg@5, map@10, coverage@20]", DRAWN),
        (
            "[signed, pop]",
            "[signed, pop, ease]",
            DRAWN | {"search/shop/ease/1", "test/shop/ease/1"},
        ),
        ("beats pop", "is better", {"report/mine"}),
        (
            "repeats: 1",
            "repeats: 2",
            DRAWN
            | {"split/shop/2", "search/shop/signed/2", "test/shop/signed/2", "test/shop/pop/2"},
        ),
    ],
)
def test_a_change_of_config_reruns_only_what_is_new(first, old, new, expected):
    with first.edited("config.yaml", lambda text: text.replace(old, new)):
        assert first.would_run("mine") - {"describe/mine"} == expected


def test_an_edit_during_a_run_fails_it_and_is_seen_by_the_next(lab):
    output = lab.run(f"EDIT=1 {RUN} --forcerun search", succeeds=False)
    assert "in_folder.py changed during the run" in output and "Traceback" not in output
    assert lab.would_run("mine") >= FITS


def test_outputs_that_the_study_no_longer_makes_go_and_the_users_files_stay(lab):
    (lab.folder / "results/mine/notes.md").touch()
    before = {path.name for path in lab.folder.glob("results/mine/*")}
    with lab.edited("config.yaml", lambda text: re.sub(r"\bshop\b", "store", text)):
        lab.run(RUN)
    after = {path.name for path in lab.folder.glob("results/mine/*")}
    assert "cost_shop.png" in before and "notes.md" in after
    assert after == {name.replace("shop", "store") for name in before}


def test_after_random_faults_the_tables_are_those_of_a_run_from_nothing(lab, first, negative):
    rng, from_nothing = random.Random(11), {1: tables(first), -1: tables(negative)}

    def any_result():
        kind = rng.choice(
            ["work/data", "work/splits", "work/fits", "work/seals", "records", "mine"]
        )
        files = sorted(path for path in (lab.folder / "results" / kind).rglob("[!.]*.*"))
        return rng.choice(files or [lab.folder / "results/nothing"])

    def edit():
        flip(lab.folder / rng.choice(EDITED))

    def delete():
        any_result().unlink(missing_ok=True)

    def truncate():
        if (path := any_result()).is_file():
            times, content = path.stat(), path.read_bytes()
            path.write_bytes(content[: content.rfind(b"\n", 0, len(content) // 2) + 1])
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))

    def forget():
        shutil.rmtree(lab.folder / ".snakemake/metadata", ignore_errors=True)

    def kill():
        edit()
        running = lab.start(f"{SIGNALLED} > killed.log 2>&1")
        while running.poll() is None and not list(
            lab.folder.glob("results/work/fits/**/.partial-*")
        ):
            time.sleep(0.05)
        time.sleep(2 * rng.random())
        os.killpg(running.pid, signal.SIGKILL)
        running.communicate()

    faults = [edit, delete, truncate, forget, kill, edit, truncate, delete]
    rng.shuffle(faults)
    for number in range(ROUNDS):
        applied = faults[2 * number : 2 * number + 2] or rng.choices(faults, k=3)
        for name in EDITED[5 + number :: 4]:  # so that four rounds make each of the rarer edits
            flip(lab.folder / name)
        for fault in applied:
            fault()
        lab.run(RUN)
        assert tables(lab) == from_nothing[sign(lab)], [fault.__name__ for fault in applied]
    assert not list(lab.folder.glob("results/**/.partial-*"))


@pytest.mark.parametrize("as_module", [False, True])
def test_a_second_run_in_the_same_folder_is_refused(lab, as_module):
    flip(lab.folder / "declared.txt")
    run = "snakemake --cores 2 --nolock results/mine/table.csv"
    if as_module:
        (lab.folder / "Snakefile").write_text(OUTER)
    running = lab.start(f"python -m {run} > first.log 2>&1")
    while not list(lab.folder.glob("results/work/fits/**/.partial-*")):
        assert running.poll() is None
        time.sleep(0.02)
    os.killpg(running.pid, signal.SIGSTOP)
    try:
        assert "another run is at work" in lab.run(run, succeeds=False)
    finally:
        os.killpg(running.pid, signal.SIGKILL)
        running.communicate()


def test_another_workflow_can_use_ours_as_a_module(negative):
    assert (negative.folder / "lines.txt").read_text().strip() == "3"
    assert negative.would_run("lines.txt") == set()
    with negative.edited("undeclared.txt", lambda text: text.replace("+", "-")):
        assert negative.would_run("lines.txt") == FITS | DRAWN


def test_an_empty_request_is_written_again(lab):
    before, requests = tables(lab), list(lab.folder.glob(".snakemake/knnlab/requests/*"))
    for request in requests:
        request.write_text("")
    assert "Rule: measure" in lab.run(f"{RUN} --forcerun measure")
    written = [json.loads(text) for request in requests if (text := request.read_text())]
    assert "measure" in [request["step"] for request in written]
    assert tables(lab) == before


def test_a_resumed_search_depends_on_what_it_read_before_the_kill(lab):
    (lab.folder / "steps.py").write_text(STEPS)
    config = CONFIG.replace("[1, 2]", "[1, 2, 3, 4, 5, 6, 7]") + "    search: steps.py:Steps\n"
    (lab.folder / "config.yaml").write_text(config)
    lab.run(f"KILL=1 {RUN}", succeeds=False)
    lab.run(RUN)
    (lab.folder / "first_trial.txt").write_text("changed")
    assert "search/shop/signed/1" in lab.would_run("mine")
