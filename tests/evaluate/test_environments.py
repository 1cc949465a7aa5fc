"""Models in a worker, which here runs under the tests' own Python."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from lab import ROOT
from scipy import sparse
from steps import Steps, generated, wine

from knnlab.config.description import Entrant, Setup
from knnlab.core import processes
from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.prepared import ItemTable
from knnlab.evaluate import contract, environments, models
from knnlab.evaluate.environments import building, proxy, requirements
from knnlab.publish.environment import beyond
from knnlab.recommend.context import Context
from knnlab.report.material import Material
from knnlab.workflow.plan import MAIN, make_plans
from knnlab.workflow.steps import search, split
from knnlab.workflow.steps import split as split_step
from knnlab.workflow.steps import test as test_step

MODELS = """
import os, signal, subprocess, sys, time
import numpy as np

class Stopping:
    needs = {"validation", "order"}
    space = {"noise": [0.1, 0.5]}

    def __init__(self, epochs=4, noise=0.1, seed=0):
        self.epochs, self.noise, self.rng = epochs, noise, np.random.default_rng(seed)

    def fit(self, R, context):
        print('["result", null, []]'), os.write(1, b"\\xff\\n")
        self.R, self.W, best = R, (R.T @ R).toarray().astype(float), -1
        for epoch in range(1, self.epochs + 1):
            self.W += self.noise * self.rng.normal(size=self.W.shape)
            if context.validate and (score := context.validate(self)) > best:
                best, self.chosen_ = score, {"epochs": np.int64(epoch)}

    def scores(self, users):
        return self.R[users] @ self.W

    def scores_new(self, histories, context):
        last = context.events.groupby("user").item.last().to_numpy()
        return histories @ self.W + 3 * self.W[last]

class Moody:
    def __init__(self, mood="calm"):
        self.mood = mood

    def fit(self, R):
        self.counts = R.sum(axis=0)
        if self.mood == "killed":
            if os.fork() == 0:
                time.sleep(60)
            os.kill(os.getpid(), signal.SIGKILL)
        if self.mood == "exits":
            os._exit(3)
        if self.mood == "hungry":
            raise MemoryError("no room")
        if self.mood == "wrong":
            R.missing
        if self.mood == "busy":
            ballast, until = np.ones(50_000_000), time.process_time() + 0.2
            while time.process_time() < until:
                pass
        if self.mood == "stuck":
            child = subprocess.Popen(["sleep", "60"])
            print(os.getpid(), child.pid)
            sum(range(10**12))  # which never lets another thread run
        if self.mood.startswith("/"):
            open(self.mood).close()

    def scores(self, users):
        return np.tile(self.counts, (len(users), 1))

class Echo:
    needs, alive = {"items"}, 0

    def __init__(self):
        Echo.alive += 1

    def __del__(self):
        Echo.alive -= 1

    def fit(self, R, context):
        pass

    def scores(self, users):
        return Echo.alive

    def scores_new(self, value, context):
        return [value, vars(context)]
"""
ADAPTER = """
import json, numpy as np

def models():
    return ["Noise", "Silence"]

def parameters(model):
    return ["scale", "random_state"]

class Adapter:
    def __init__(self, model, parameters, seed, threads):
        self.given, self.needs, self.scores_new = [model, parameters, seed, threads], None, None

    def scores(self, users):
        return json.loads(json.dumps(self.given))
"""
PYTHON = Path(sys.executable)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    (file := tmp_path_factory.mktemp("models") / "apart.py").write_text(MODELS)
    return file


@pytest.fixture(scope="module")
def loaded():
    """One worker for each model, as starting one takes most of a second."""
    return {}


@pytest.fixture
def apart(loaded, monkeypatch):
    """Call it to have the steps run their model in a worker from then on."""

    def load(model, record):
        if model not in loaded:
            loaded[model] = proxy.load(model, PYTHON)
        return loaded[model]

    return lambda: monkeypatch.setattr(environments, "load_recorded", load)


def without_times(records):
    return records | {"lists": [row | {"fit_seconds": 0} for row in records["lists"]]}


@pytest.mark.parametrize("kind", ["leave_one_out", "new_users"])
def test_a_worker_gives_the_records_that_the_model_gives_in_process(kind, file, apart, tmp_path):
    steps, data = Steps(tmp_path), generated()
    protocol = {"kind": kind, "order": "time"}
    steps.split(data, protocol)
    steps.files["test"].rename(plain := tmp_path / "plain.npz")
    paths = {"prepared": tmp_path / "prepared.npz", "counts": tmp_path / "counts.json"}
    split.run(**paths, **steps.files, **steps.job, protocol=protocol, plain=plain)
    arguments = f"{file}:Stopping", ["ndcg@10"], {"kind": "random", "trials": 3}
    expected = without_times(steps.fit(*arguments))
    assert "epochs" in expected["chosen"][0]["parameters"] and expected["model"]["seed"] == "varied"
    apart()
    assert without_times(steps.fit(*arguments)) == expected


def test_a_classifier_runs_in_a_worker_too(apart, tmp_path):
    steps = Steps(tmp_path)
    steps.split(wine(), {"kind": "holdout"})
    arguments = "sklearn.naive_bayes.GaussianNB", ["log_loss"], {"kind": "grid"}
    expected = without_times(steps.fit(*arguments, grid={"var_smoothing": [1e-9, 0.5]}))
    apart()
    assert without_times(steps.fit(*arguments, grid={"var_smoothing": [1e-9, 0.5]})) == expected


def test_values_and_contexts_arrive_as_they_left_and_dropped_models_are_freed(file):
    make = proxy.load(f"{file}:Echo", PYTHON)
    items = pd.DataFrame({"id": ["é", ""], "price": [1.5, np.nan], "year": [1, 2]})
    table = ItemTable(items, sparse.csr_array(np.eye(2)), np.array([True, False]), np.eye(2))
    first = Context(items[:0], table.frame, table.features, None, table.is_tag, table.vectors)
    model = make()
    for context in first, Context(**vars(first) | {"events": items[["year"]]}):
        _, seen = model.scores_new(0, context)
        pd.testing.assert_frame_equal(seen["items"], items)
        assert seen["events"].shape == context.events.shape and seen["validate"] is None
        assert (seen["features"] != table.features).nnz == 0 and seen["is_tag"].dtype == bool
    assert model.scores_new(0, Context(items))[1]["items"] is None
    table = np.arange(12, dtype=np.float32).reshape(3, 4)
    for array in table, table.T, table[:, ::2], table[:0], np.array(["a", "bc"]), table[0, :1]:
        np.testing.assert_array_equal(model.scores_new(array, first)[0], array, strict=True)
    assert np.ma.is_masked(model.scores_new(np.ma.masked_less(table, 1), first)[0])
    others = [make(), make()]
    assert model.scores(0) == 3
    others.clear()
    assert model.scores(0) == 1


def test_the_contract_is_checked_through_a_worker(file, apart):
    apart()
    make = environments.load_recorded(f"{file}:Stopping", None)
    assert "a context with order, validation" in contract.check(make, {})
    with pytest.raises(InputError, match=r"Stopping has no parameter 'nois'.*'noise'"):
        contract.check(make, {"nois": 1})


@pytest.fixture
def steps(tmp_path):
    steps = Steps(tmp_path)
    steps.split(generated(), {"kind": "leave_one_out"})
    return steps


def test_an_error_fails_its_trial_and_names_its_line(file, apart, steps):
    apart()
    grid = {"mood": ["calm", "wrong"]}
    records = steps.fit(f"{file}:Moody", ["hr@10"], {"kind": "grid"}, grid=grid)
    [warning] = records["model"]["warnings"]
    assert "1 of 2 trials failed" in warning and warning.endswith("R.missing)")
    with pytest.raises(InputError, match="MemoryError: no room"):
        steps.fit(f"{file}:Moody", ["hr@10"], {"kind": "grid"}, grid={"mood": ["calm", "hungry"]})


def test_a_worker_that_opens_a_split_is_refused(file, apart, steps):
    apart()
    with pytest.raises(InputError, match="which holds test data"):
        steps.fit(f"{file}:Moody", ["hr@10"], grid={"mood": [str(steps.files["test"])]})


@pytest.mark.parametrize(("mood", "cause"), [("killed", "was killed"), ("exits", "with status 3")])
def test_a_crash_fails_the_search_and_steers_no_choice(mood, cause, file, steps, monkeypatch):
    monkeypatch.setattr(environments, "load_recorded", lambda model, _: proxy.load(model, PYTHON))
    with pytest.raises(InputError, match=f"a on d: .*the worker of .*Moody.* {cause}"):
        steps.fit(f"{file}:Moody", ["hr@10"], {"kind": "grid"}, grid={"mood": ["calm", mood]})


def test_no_process_outlives_a_job_that_is_killed(file):
    job = (
        "import sys, numpy; from knnlab.evaluate.environments import proxy;"
        "proxy.load(sys.argv[1], sys.executable)(mood='stuck').fit(numpy.eye(2))"
    )
    command = [sys.executable, "-c", job, f"{file}:Moody"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        worker, child = map(int, process.stdout.readline().split())
        assert psutil.Process(child).ppid() == worker
        process.kill()
        process.communicate(timeout=20)  # which ends only when all that hold the pipe have


def test_a_workers_time_and_memory_count(file, apart):
    apart()
    model = environments.load_recorded(f"{file}:Moody", None)(mood="busy")
    assert processes.timed(lambda: model.fit(np.eye(2))) > 0.15
    own = psutil.Process().memory_info().rss
    assert processes.peak_bytes() > own + 400e6 or sys.platform != "linux"


def test_the_time_of_a_process_that_has_ended_counts():
    spin = "import time\nwhile time.process_time() < 0.2: pass"
    assert processes.timed(lambda: subprocess.run([sys.executable, "-IS", "-c", spin])) > 0.15


def test_an_adapter_gets_the_model_its_parameters_the_seed_and_the_threads(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text(ADAPTER)  # named as the library that it imports
    moved = f"worker.adapter_of = lambda model: worker.Path({str(tmp_path / 'json.py')!r}); "
    monkeypatch.setattr(proxy, "START", proxy.START.replace("worker.main", f"{moved}worker.main"))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    make = proxy.load("json:Noise", PYTHON)
    model = models.build(make, models.seeded(make, {"scale": 2}, 7))
    assert model.scores(0) == ["Noise", {"scale": 2}, 7, 3] and type(model).__name__ == "Noise"
    assert not hasattr(model, "scores_new") and not hasattr(model, "needs")
    with pytest.raises(InputError, match=r"Noise: There is no parameter 'scal'.*'scale'"):
        models.build(make, {"seed": 0, "scal": 2})
    with pytest.raises(InputError, match=r"json has no model 'noise'.*'Noise'"):
        proxy.load("json:noise", PYTHON)


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """The work of a study, in a folder where `shelf` is the only library."""
    monkeypatch.chdir(tmp_path)
    for name, text in ("shelf.py", "raise SystemExit"), ("shelf.txt", "shelf==1  # tested"):
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(requirements, "ADAPTERS", tmp_path)
    monkeypatch.setattr("knnlab.workflow.jobs.PACKAGE", tmp_path)

    def plan(algorithms, **study):
        study = {"datasets": ["movielens_100k"], "algorithms": algorithms} | study
        plan = make_plans({"studies": {"mine": study}}, ROOT)[MAIN]
        plan.records("mine")
        return plan.work

    return plan


def test_each_set_of_requirements_has_one_environment_and_planning_builds_none(planned):
    Path("needs.txt").write_text("# mine\nb>=2\na \\\n<3\n")
    work = planned(
        {
            "listed": {"model": "shelf.py:Mine", "requirements": ["b>=2", "a  <3"]},
            "filed": {"model": "shelf.py:Mine", "requirements": "needs.txt"},
            "replaced": {"model": "shelf:Model", "requirements": "needs.txt"},
            "pinned": {"model": "shelf:Model"},
        }
    )
    assert [job.requirements for job in work.environment.values()] == [
        ["a  <3", "b>=2"],
        ["shelf==1"],
    ]
    assert not building.FOLDER.exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"model": "shelfs:Model"}, "no library 'shelfs'. The nearest valid one is 'shelf'"),
        ({"model": "KUNN", "requirements": ["a"]}, "takes no `requirements`"),
        ({"model": "none.py:Mine", "requirements": ["a"]}, "none.py, which should hold Mine"),
        ({"model": "shelf:Model", "requirements": "torch"}, "file torch, which does not exist"),
        ({"model": "shelf:Model", "requirements": ["-r a.txt"]}, "points to other files"),
        ({"model": "shelf:Model", "requirements": ["./lib"]}, "points to other files"),
        ({"model": "shelf:Model", "requirements": ["-i https://a:b@c.test"]}, "a credential"),
    ],
)
def test_planning_refuses_what_it_can_see(entry, message, planned):
    with pytest.raises(InputError, match=f"algorithms.a: .*{message}"):
        planned({"a": entry})


def test_the_search_refuses_what_planning_could_not_see(file, planned, apart, steps):
    apart()

    def searched(model, **study):
        work = planned({"a": {"model": f"{file}:{model}", "requirements": []}}, **study)
        job = next(iter(work.fit.values()))
        settings = {name: getattr(job, name) for name in ("entrant", "search", "demands")}
        files = {"train": steps.files["train"], "trials": Path("trials.json"), "progress": "p"}
        search.run(**files, **steps.job, **settings, algorithm="a", select_by=["hr@10"])
        return json.loads(Path("trials.json").read_bytes())

    with pytest.raises(InputError, match=r"it needs order.*`order: time`"):
        searched("Stopping")
    with pytest.raises(InputError, match="it needs order, which coat lacks"):
        searched("Stopping", datasets=["coat"])
    with pytest.raises(InputError, match="Moody needs the method `scores_new`"):
        searched("Moody", protocol="new_users")
    assert searched("Moody")["splits"] == []  # as it has nothing to choose


@pytest.mark.parametrize(("model", "is_fitted"), [("Seeded", True), ("Overlap", False)])
def test_the_first_run_shows_whether_a_second_is_needed(model, is_fitted, steps):
    steps.fit(steps.model(model), ["hr@10"])
    entrant = Entrant(model=steps.model(model), grid=[{}]).model_dump()
    files = {"checked": steps.folder / "outcome.npz", "outcome": steps.folder / "second.npz"}
    job = steps.job | {"algorithm": "a", "entrant": entrant, "select_by": ["hr@10"], "depth": 0}
    test_step.run(test=steps.files["test"], run=2, **files, **job)
    assert bool(store.load(files["outcome"]).splits) == is_fitted


def test_an_exhibit_fits_a_model_in_its_environment(steps, monkeypatch):
    steps.fit(steps.model("Overlap"), ["hr@10"])
    entrant = Entrant(model=steps.model("Overlap"), grid=[{}], requirements=["a"])
    records = [Path(f"{requirements.key(lines)}.json") for lines in (["b"], ["a"])]
    monkeypatch.setattr(environments, "load_recorded", lambda model, record: makers[record])
    makers = {records[1]: models.load(entrant.model)}
    setup = Setup.model_construct(name="d", entrants={"a": entrant})
    material = Material(setup, 0, None, None, [], [steps.folder / "outcome.npz"], records)
    assert material.fitted("a", sparse.csr_array(np.eye(2))).W.shape == (2, 2)


def test_an_exhibit_gives_a_model_the_context_of_the_split_that_it_is_fitted_on(steps):
    (steps.folder / "told.py").write_text(
        "from .mine import Overlap\nclass Told(Overlap):\n    needs = ()\n"
        "    def fit(self, R, context):\n        super().fit(R)\n        self.told = context.events"
    )
    plain = steps.files["test"].rename(steps.folder / "plain.npz")
    files = steps.files | {"prepared": steps.folder / "prepared.npz", "plain": plain}
    counts = steps.folder / "counts.json"
    split_step.run(**files, counts=counts, protocol={"kind": "leave_one_out"}, **steps.job)
    steps.fit(model := f"{steps.folder}/told.py:Told", ["hr@10"])
    setup = Setup.model_construct(name="d", entrants={"a": Entrant(model=model, grid=[{}])})
    outcomes = [steps.folder / "outcome.npz"]
    material = Material(setup, 0, None, files["train"], [files["test"]], outcomes)
    for R in material.validation.train, material.splits[1].train:
        told = material.fitted("a", R).told
        assert {*zip(told.user, told.item, strict=True)} == {*zip(*R.nonzero(), strict=True)}


def test_only_jobs_without_resources_of_their_own_are_grouped(planned):
    work = planned({"kunn": {"resources": {"gpu": 1}}, "wrmf": {}})
    assert {(f.algorithm, f.group) for f in work.fit.values()} == {("kunn", None), ("wrmf", "fit")}


def test_no_pin_has_a_builds_label():
    assert beyond({"torch": "2.13.0+cpu", "pip": "1"}) == ["torch==2.13.0"]


def test_an_environment_is_built_again_only_if_it_departs_from_its_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    builds, offered = [], "Big_Lib-1.0+cpu"

    def build(folder, lines, pins):
        builds.append(pins)
        for stale in folder.glob("lib/*/*/*"):
            stale.rmdir()
        for name in f"lib/python3/site-packages/{offered}.dist-info", "bin/python", "complete":
            (folder / name).mkdir(parents=True, exist_ok=True)

    monkeypatch.setattr(building, "_build", build)
    python = building.built(["big-lib"], [])
    record = {"requirements": ["big-lib"], "versions": building.versions(python)}
    (file := Path("record.json")).write_text(json.dumps(record))
    assert building.restored(file) == python and builds == [[]]
    (python.parents[1] / building.COMPLETE).rmdir()
    assert building.restored(file) == python and builds[1:] == [["big-lib==1.0"]]
    offered = "Big_Lib-1.0+gpu"
    (python.parents[1] / building.COMPLETE).rmdir()
    with pytest.raises(InputError, match=r"no longer has big-lib 1\.0\+cpu"):
        building.restored(file)


def test_a_failed_install_gives_pips_cause(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    monkeypatch.chdir(tmp_path)
    run = building._run

    def with_our_pip(failure, python, module, *arguments):
        if module == "venv":
            return arguments[-1].mkdir()
        return run(failure, sys.executable, module, *arguments)

    monkeypatch.setattr(building, "_run", with_our_pip)
    with pytest.raises(InputError, match=r"(?s)pip could not install.*Invalid requirement: 'a b'"):
        building.built(["--no-index", "a b"], [])
    assert not list(building.FOLDER.glob(f"*/{building.COMPLETE}"))


def test_a_module_that_can_be_imported_is_no_library():
    assert requirements.adapter_of("collections:Counter") is None
