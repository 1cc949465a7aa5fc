"""What the schema cannot see: that names refer to something, and that models take their grids."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from knnlab.errors import InputError, nearest
from knnlab.evaluate import grids, models
from knnlab.workflow import code
from knnlab.workflow.config import Config, RatingsData
from knnlab.workflow.origins import origins

PASSED = Path(".snakemake/knnlab-checked")


def require_known(names: Iterable[str], known: Iterable[str], where: str) -> None:
    for name in sorted(set(names) - set(known)):
        raise InputError(f"{where}: unknown name '{name}'. {nearest(name, known)}")


def require_unique(names: list[str], what: str) -> None:
    for name in sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"two datasets would both have the {what} '{name}'.")


def require_files(config: Config, datasets: Iterable[str]) -> None:
    for name in datasets:
        for origin in origins(config.datasets[name]).values():
            if not origin.is_remote and not Path(origin.location).exists():
                raise InputError(f"datasets.{name}: {origin.location} does not exist.")


def check_models(config: Config, selected: Iterable[str]) -> None:
    for dataset, data in config.datasets.items():
        require_known(getattr(data, "grids", ()), config.algorithms, f"datasets.{dataset}.grids")
    for name in selected:
        if entry := config.algorithms.get(name):
            _check(f"algorithms.{name}", entry.model, entry.grid, "scores")
            for dataset, data in config.datasets.items():
                if isinstance(data, RatingsData) and name in data.grids:
                    where = f"datasets.{dataset}.grids.{name}"
                    _check(where, entry.model, data.grids[name], "scores")
        if classifier := config.classifiers.get(name):
            _check(f"classifiers.{name}", classifier.model, classifier.grid, "predict")


def _check(where: str, model: str, grid: grids.Grid, method: str) -> None:
    """Importing a model takes a second, so a pass is remembered until its code or grid changes."""
    try:
        state = repr((model, grid, method, code.digest(code.of_model(model))))
        passed = PASSED / hashlib.sha256(state.encode()).hexdigest()
        if passed.exists():
            return
        for point in grids.points(grid):
            built = models.build(models.load(model), point)
            if not (hasattr(built, "fit") and hasattr(built, method)):
                raise InputError(f"{model} needs the methods `fit` and `{method}`.")
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    PASSED.mkdir(parents=True, exist_ok=True)
    passed.touch()
