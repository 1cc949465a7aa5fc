"""What knnlab 1.1 promised. tests/released/1.1/ holds what it made."""

import hashlib
import shutil

import pytest
from lab import Lab
from release1 import RELEASED

from knnlab.publish.verify.comparison import compare

ARCHIVE = RELEASED / "1.1/archive.zip"


@pytest.fixture
def unpacked(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path / "unpacked")
    return Lab(tmp_path / "unpacked")


def assert_as_archived(results):
    outcome = compare(results, ARCHIVE)
    assert (outcome.differences, outcome.not_run) == ([], [])
    assert outcome.cells > 2000


def test_its_folder_runs_with_its_names_for_exhibits_and_judges(unpacked):
    for digest, name in map(str.split, (RELEASED / "1.1/init.sha256").read_text().splitlines()):
        assert hashlib.sha256((unpacked.folder / name).read_bytes()).hexdigest() == digest
    assert "knnlab.papers.poster" in (unpacked.folder / "studies/poster/study.yaml").read_text()
    unpacked.run("mkdir data && python examples/make_shop.py")
    unpacked.run("snakemake --cores 2 --configfile archived/config.yaml")
    assert_as_archived(unpacked.folder / "results")


def test_its_archive_is_redrawn_from_its_records(unpacked):
    unpacked.run("snakemake redraw --cores 2")
    assert_as_archived(unpacked.folder / "results/redrawn")
