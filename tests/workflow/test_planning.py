"""What a run asks of the machine, and what the machine must not change."""

import os
import re
import tempfile

import pytest
from lab import ROOT

from knnlab.core.errors import InputError
from knnlab.workflow.plan import MAIN, make_plans
from knnlab.workflow.runner import fork_server, launch
from knnlab.workflow.runner.digests import Digests


@pytest.mark.parametrize(
    ("name", "megabytes", "threads", "memory_mb"),
    [("r.csv", 1, 1, 1008), ("r.csv", 100, 3, 1800), ("r.csv.GZ", 200, 8, 7400)],
)
def test_a_fit_asks_for_resources_by_the_size_of_its_data(
    name, megabytes, threads, memory_mb, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / name).open("wb") as file:
        file.truncate(megabytes * 10**6)
    study = {"datasets": {"shop": {"kind": "ratings", "path": name}}, "algorithms": ["kunn"]}
    plan = make_plans({"studies": {"mine": study}}, ROOT)[MAIN]
    plan.records("mine")
    asked = {(fit.resources["threads"], fit.resources["mem_mb"]) for fit in plan.work.fit.values()}
    assert asked == {(threads, memory_mb)}


def planned(study):
    plan = make_plans({"studies": {"mine": study}}, ROOT)[MAIN]
    plan.records("mine")
    return plan.work


def test_a_workbook_counts_as_four_times_its_size(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "r.xlsx").open("wb") as file:
        file.truncate(200 * 10**6)
    work = planned({"datasets": {"shop": {"path": "r.xlsx"}}, "algorithms": ["pop"]})
    [job] = work.data.values()
    assert job.megabytes == 800  # and the rule asks for ten times that


def test_a_model_of_order_is_refused_until_the_study_states_the_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = {"datasets": ["movielens_100k"], "algorithms": ["pop", "markov"]}
    with pytest.raises(InputError, match=r"`order: time`.*`order: random`"):
        planned(study)
    for order in "time", "random":
        work = planned(study | {"protocol": {"kind": "leave_one_out", "order": order}})
        assert {fit.algorithm for fit in work.fit.values()} == {"pop", "markov"}


def test_shipped_studies_choose_on_each_split_and_repeat_a_single_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plans({}, ROOT)[MAIN]
    for file in ROOT.glob("studies/*/study.yaml"):
        assert "first_split_only" not in file.read_text()
    for name in "kunn", "extended":
        plan.records(name)
    on_random_items = [key for key in plan.work.fit if re.match(r"coat_random-\w+/wrmf-", key)]
    assert len(on_random_items) == 5


def test_only_the_jobs_of_a_study_that_is_asked_for_are_planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan, other = (make_plans({}, ROOT)[MAIN] for _ in range(2))
    assert not plan.work.data
    plan.records("temporal")
    assert {job.dataset for job in plan.work.data.values()} == {"movielens_100k"}
    key, fit = next(iter(plan.work.fit.items()))
    assert other.job("fit", key).outcome == fit.outcome  # as a cluster's node asks for it


def test_a_study_that_needs_longer_lists_shares_the_search_and_not_the_test(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = {"datasets": ["coat"], "algorithms": ["kunn"], "select_by": "hr@10"}
    studies = {"short": study, "long": study | {"measures": ["coverage@200"]}}
    plan = make_plans({"studies": studies}, ROOT)[MAIN]
    for name in studies:
        plan.records(name)
    short, long = plan.work.records.values()
    assert short.trials == long.trials and not set(short.outcomes) & set(long.outcomes)
    assert {fit.depth for fit in plan.work.fit.values()} == {100, 200}


def test_browsing_a_folder_on_macos_leaves_its_digest(tmp_path):
    (tmp_path / "users1.csv").write_text("1")
    before = Digests()(tmp_path)
    (tmp_path / ".DS_Store").write_text("view")
    assert Digests()(tmp_path) == before


def test_jobs_start_cold_if_the_temporary_folder_is_too_long_for_a_socket(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.delenv(fork_server.ADDRESS, raising=False)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    fork_server.start(launch.__file__)
    fork_server.hand_over()
    assert fork_server.ADDRESS not in os.environ
