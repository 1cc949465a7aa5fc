import json
from pathlib import Path

from sklearn.model_selection import KFold

from knnlab.data import store
from knnlab.errors import InputError
from knnlab.evaluate import classifiers, grids, models
from knnlab.evaluate.holdouts import holdout
from knnlab.evaluate.seeds import derived
from knnlab.steps.io import write_rows


def run(
    inputs: list[Path],
    outputs: list[Path],
    dataset: str,
    numbers: list[int],
    test_share: float,
    seed: int,
    method: str,
    model: str,
    grid: grids.Grid,
    features: str,
    inner_folds: int,
) -> None:
    data, make, rows = store.load(inputs[0]), models.load(model), []
    scale = features == "standardised"
    for number in numbers:
        split = holdout(data["X"], data["y"], number, test_share, seed)
        points = [models.seeded(make, p, derived(seed, number, method)) for p in grids.points(grid)]
        folds = KFold(inner_folds, shuffle=True, random_state=derived(seed, number, "folds"))
        try:
            point = classifiers.best_point(make, points, split.X_train, split.y_train, scale, folds)
            accuracy = classifiers.accuracy(make, point, split, scale)
        except (TypeError, ValueError) as error:  # scikit-learn's refusals of the data among them
            raise InputError(f"{method} on {dataset}, holdout {number}: {error}") from error
        rows.append(
            {"dataset": dataset, "reading": "reference", "method": method, "holdout": number}
            | {"accuracy": accuracy, "overlap": split.overlap, "parameters": json.dumps(point)}
        )
    write_rows(outputs[0], rows)
