import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# An idle thread that spins takes the other worker's core. NumPy and Numba read these on import.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Starting threads costs more than fitting a tiny matrix. The tests of threads set their number.
os.environ.setdefault("NUMBA_NUM_THREADS", "1")

# A worker takes a whole file at a time. With the long ones first, both finish together.
LONGEST = ["reruns", "docs", "released", "workflow", "archive", "extend", "context_study"]
LONGEST += ["environment_study"]


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": at for at, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


def folder_named_by(variable, what):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"needs {what}: set {variable} to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def real_file():
    folder = folder_named_by("KNNLAB_DATA", "the publishers' files")

    def find(name):
        if not (folder / name).exists():
            pytest.skip(f"needs {name} in KNNLAB_DATA")
        return folder / name

    return find


@pytest.fixture(scope="session")
def golden():
    return folder_named_by("KNNLAB_GOLDEN", "class probabilities from R's kknn and KernelKnn")
