"""What a run asks of the machine, and what the machine must not change."""

import os
import tempfile

import pytest
from lab import ROOT

from knnlab.steps import launch, warm
from knnlab.study.digests import Digests
from knnlab.study.plan import MAIN, make_plans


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
    fits = make_plans({"studies": {"mine": study}}, ROOT)[MAIN].work.fit.values()
    asked = {(fit.threads, fit.memory_mb) for fit in fits if fit.setup == "shop"}
    assert asked == {(threads, memory_mb)}


def test_browsing_a_folder_on_macos_leaves_its_digest(tmp_path):
    (tmp_path / "users1.csv").write_text("1")
    before = Digests()(tmp_path)
    (tmp_path / ".DS_Store").write_text("view")
    assert Digests()(tmp_path) == before


def test_jobs_start_cold_if_the_temporary_folder_is_too_long_for_a_socket(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.delenv(warm.ADDRESS, raising=False)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    warm.start(launch.__file__)
    warm.hand_over()
    assert warm.ADDRESS not in os.environ
