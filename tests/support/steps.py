"""Small generated data, and the four steps that split it, search, test and measure."""

import csv

import numpy as np
from scipy import sparse
from sklearn.datasets import load_wine

from knnlab.data import store
from knnlab.data.events import Events
from knnlab.data.prepared import Fold, Labelled, Preferences
from knnlab.evaluate import grids
from knnlab.evaluate.stored import Splits
from knnlab.workflow.steps import measure as measure_step
from knnlab.workflow.steps import search as search_step
from knnlab.workflow.steps import split as split_step
from knnlab.workflow.steps import test as test_step
from knnlab.workflow.steps.io import read_json

MODELS = '''\
import numpy as np

FITS = []


class Overlap:
    """Items in common with other users, damped by popularity."""

    space = {"damping": {"low": 0.0, "high": 2.0}, "power": [1, 2]}

    def __init__(self, damping=0.0, power=1):
        self.damping, self.power = damping, power

    def fit(self, R):
        FITS.append((self.damping, self.power))
        self.R = R.toarray().astype(float)
        self.W = (self.R.T @ self.R) ** self.power / (1 + self.R.sum(axis=0)) ** self.damping

    def scores(self, users):
        return self.R[users] @ self.W

    def scores_new(self, histories):
        return histories @ self.W


class Killed(Overlap):
    limit = 12

    def fit(self, R):
        if len(FITS) == self.limit:
            raise KeyboardInterrupt
        super().fit(R)


class Vandal(Overlap):
    def __init__(self, damping=0.0, power=1, extra=()):
        super().__init__(damping + extra.pop(), power)

    def fit(self, R):
        super().fit(R)
        R.data[:], R.indices[:] = 0, 0

    def scores(self, users):
        scores = super().scores(users)
        users[:] = 0
        return scores


class Unseeded:
    def fit(self, R):
        self.all = np.random.default_rng().random(R.shape)

    def scores(self, users):
        return self.all[users]


class Broken(Overlap):
    def fit(self, R):
        return R.missing


class Fragile(Overlap):
    def fit(self, R):
        super().fit(R)
        self.W *= 1 / (self.damping - 1) ** 2 if self.damping != 2 else np.nan


class Seeded(Unseeded):
    def __init__(self, seed, unused=1):
        self.seed = seed

    def fit(self, R):
        self.all = np.random.default_rng(self.seed).random(R.shape)


def found(top, targets):
    return not targets.isdisjoint(top)
'''
DAY = 86400.0


def ones(rows):
    return sparse.csr_array(np.array(rows, np.float32))


def generated(seed=0, shape=(50, 30)):
    """Two tastes. The test files overlap training, and hold users and items that it lacks."""
    rng = np.random.default_rng(seed)
    same_taste = np.arange(shape[0])[:, None] % 2 == np.arange(shape[1]) % 2
    chance = np.where(same_taste, 0.7, 0.1) * np.linspace(1, 0.3, shape[1])
    likes, test, validation = (rng.random(shape) < chance * part for part in (1, 0.4, 0.3))
    likes[-2:], likes[:, -2:] = False, False
    dislikes, bad = (rng.random(shape) < 0.2) & ~likes, (rng.random(shape) < 0.2) & ~test
    likes, dislikes, test, bad, validation = map(ones, (likes, dislikes, test, bad, validation))
    folds = [Fold(likes, part, test, Events.of(likes)) for part in (None, validation)]
    times = rng.integers(0, 10, likes.nnz) * DAY
    rated = ones((test + bad).toarray() + (rng.random(shape) < 0.1) > 0)
    events = Events(*likes.nonzero(), time=times)
    return Preferences(events, likes, dislikes, test, bad, rated, folds)


def wine():
    X, y = load_wine(return_X_y=True)
    return Labelled(X, np.array(list("abc"))[y], np.zeros(X.shape[1], bool))


def pairs(split, matrix):
    """In the dataset's numbering."""
    rows, columns = matrix.nonzero()
    return set(zip(split.dataset_users(rows), split.dataset_items(columns), strict=True))


def every_target(split):
    found = pairs(split, split.targets)
    if split.unreachable is not None:
        rows, items = split.unreachable.nonzero()
        found |= set(zip(split.dataset_users(rows), items, strict=True))
    return found


class Steps:
    """The four steps in one folder."""

    def __init__(self, folder):
        self.folder, self.runs = folder, 0
        (folder / "mine.py").write_text(MODELS)
        (folder / "about.json").write_text("{}")
        self.files = {name: folder / f"{name}.npz" for name in ("train", "test")}

    def model(self, name):
        return f"{self.folder}/mine.py:{name}"

    def split(self, data, protocol, numbers=(1,), seed=0):
        if data is not None:
            store.save(self.folder / "prepared.npz", data)
        self.job = {"setup": "d", "numbers": list(numbers), "seed": seed}
        paths = {"prepared": self.folder / "prepared.npz", "counts": self.folder / "counts.json"}
        split_step.run(**paths, **self.files, **self.job, protocol=protocol)
        return Splits(self.files["train"])

    def fit(self, model, select_by, searcher=None, progress=None, limit=None, depth=10, **entrant):
        self.runs += 1
        entrant = {"space": None, "features": "standardised", **entrant}
        entrant |= {"model": model, "grid": grids.canonical(entrant.get("grid", {}))}
        self.select_by, self.trials = select_by, searcher and self.folder / "trials.json"
        job = self.job | {"algorithm": "a", "entrant": entrant, "select_by": select_by}
        job |= {"max_gigabytes": limit, "trials": self.trials}
        if searcher:
            progress = str(self.folder / (progress or f"progress{self.runs}"))
            search_step.run(train=self.files["train"], progress=progress, search=searcher, **job)
        test_step.run(
            test=self.files["test"], outcome=self.folder / "outcome.npz", depth=depth, **job
        )
        return self.measure(select_by)

    def measure(self, names):
        self.runs += 1
        kind = "table" if Splits(self.files["test"]).task == "classify" else "ratings"
        setup = {"name": "d", "label": "D", "dataset": "d", "kind": kind, "entrants": {}}
        setup |= {"protocol": {}, "search": {}, "measures": names, "select_by": self.select_by}
        records = self.folder / f"records{self.runs}"
        measure_step.run(
            about=self.folder / "about.json",
            test=[self.files["test"]],
            counts=[self.folder / "counts.json"],
            outcomes=[self.folder / "outcome.npz"],
            trials=[self.trials] if self.trials else [],
            records=records,
            setup=setup,
        )
        return {
            file.name.partition(".")[0].rstrip("0123456789-"): read_json(file)
            if file.suffix == ".json"
            else list(csv.DictReader(file.read_text().splitlines()))
            for file in (records / "a").iterdir()
        }


def times_by_pair(data):
    return dict(zip(zip(*data.likes.nonzero(), strict=True), data.events.time, strict=True))
