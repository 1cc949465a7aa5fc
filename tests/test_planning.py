"""What the machine around a run must not change."""

import os
import tempfile

from knnlab.steps import launch, warm
from knnlab.study.digests import Digests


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
