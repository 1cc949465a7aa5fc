"""Input that would crash compiled code, and models that would not fit in memory."""

import resource
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numba.core.caching import CacheImpl
from numpy.testing import assert_array_equal
from ranked import GRIDS, rank_points
from scipy import sparse

import knnlab
from knnlab import EASE, KUNN, Popularity
from knnlab.core.compiled import kernel
from knnlab.core.errors import InputError
from knnlab.recommend import memory

SOUND = np.array([[1, 0, 1, 0], [0, 1, 1, 0], [1, 1, 0, 1]])


def damaged(form, part, at, value):
    matrix = sparse.csr_array(SOUND).asformat(form)
    getattr(matrix, part)[at] = value
    return matrix


DAMAGE = [
    *[(form, "indices", 1, value) for form in ("csr", "csc", "bsr") for value in (4, -1, 10**9)],
    *[
        (form, "indptr", at, value)
        for form in ("csr", "csc", "bsr")
        for at, value in [(0, 1), (1, 10**9), (1, -5), (-1, 99), (-1, 0)]
    ],
    *[("coo", part, 0, value) for part in ("row", "col") for value in (4, -1)],
    *[("lil", "rows", 0, row) for row in ([0, 4], [-1, 2], [0], [0, 2**40])],
]


@pytest.mark.parametrize("damage", DAMAGE, ids=str)
def test_a_broken_sparse_matrix_is_refused_wherever_it_enters(damage):
    matrix, R = damaged(*damage), sparse.csr_array(SOUND)
    for call in (
        *(getattr(knnlab, name)().fit for name in GRIDS),
        KUNN().fit(R).scores_new,
        lambda targets: rank_points(KUNN, [{}], R, targets),
    ):
        with pytest.raises(InputError, match="is broken"):
            call(matrix)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
def test_every_sound_format_is_read(form):
    matrix = sparse.csr_matrix(SOUND * 1e-60).asformat(form)
    assert_array_equal(Popularity().fit(matrix).R_.toarray(), SOUND)


@pytest.mark.parametrize(
    "table",
    [
        {"user": [1, 2], "item": [2, 1], "rating": [5, 4]},
        {"userId": [1, 2], "movieId": [2, 1]},
        {"who": ["ann", "bo"], "what": ["tea", "jam"]},
        {0: [196, 186], 1: [242, 302], 2: [3, 3], 3: [881250949, 891717742]},
    ],
)
def test_a_table_of_ratings_is_sent_to_knnlab_fit(table):
    with pytest.raises(InputError, match=r"knnlab\.fit"):
        KUNN().fit(pd.DataFrame(table))


def test_a_frame_that_is_a_matrix_is_fitted():
    frame = pd.DataFrame(5 * SOUND, columns=["item1", "item2", "tea", "jam"])
    for matrix in frame, 20 * frame.rename_axis(columns="item"):
        assert_array_equal(KUNN().fit(matrix).R_.toarray(), SOUND)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "500000000"}),
        ("0::/slurm/job/step", {"slurm/job/memory.max": "500000000", "slurm/memory.max": "max"}),
        ("3:cpu:/x\n2:memory:/slurm/job", {"memory/slurm/job/memory.limit_in_bytes": "500000000"}),
        ("2:memory:/docker/not-mounted", {"memory/memory.limit_in_bytes": "500000000"}),
    ],
)
def test_a_control_groups_limit_counts(tmp_path, monkeypatch, membership, files):
    for name, text in (files | {"cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    memory.require_memory(4e8, "It", "")
    with pytest.raises(memory.OutOfRoom, match=r"needs 0\.6 GB.*container is limited to 0\.5 GB"):
        memory.require_memory(6e8, "It", "")


def test_what_ulimit_leaves_counts(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (10**9, resource.RLIM_INFINITY))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(vms=7e8))
    with pytest.raises(memory.OutOfRoom, match=r"`ulimit -v` leaves 0\.3 GB"):
        memory.require_memory(4e8, "It", "")


def test_a_studys_limit_is_named_alone_and_ends_with_its_block():
    R, message = (
        sparse.eye_array(200),
        r"^EASE on 200 items needs .* GB, and the limit is 0.001 GB.$",
    )
    with memory.limited(0.001), pytest.raises(memory.OverBudget, match=message):
        rank_points(EASE, [{}], R, R)
    assert EASE().fit(R).scores([0]).shape == (1, 200)


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])  # as when no folder is writable

    @kernel
    def double(x):
        return 2 * x

    assert double(2) == 4
    assert double.stats.cache_path is None
