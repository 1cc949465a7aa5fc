"""Studies and records with known answers, for testing reports without fitting anything."""

import json
import zlib

import numpy as np
import pandas as pd

from knnlab.config.description import Setup, Study
from knnlab.evaluate import measures, protocols, search
from knnlab.report.contents import files
from knnlab.report.results import Results
from knnlab.workflow.steps import report

PROVENANCE = {
    "knnlab": "9.9",
    "source": None,
    "machine": "a test",
    "versions": {"python": "3"},
    "config": {},
    "jobs": [{"job": "a", "rule": "test", "seconds": 1, "cpu_seconds": 1, "peak_mb": 1}],
    "edges": [["test", "report"]],
}
GRID = {"k": [10, 50, 200], "weight": [0.1, 0.5]}


def setup(name, algorithms, task="recommend", grid=GRID, searching=None, splits=2, **changes):
    is_ratings = task == "recommend"
    protocol = {"kind": "leave_one_out" if is_ratings else "holdout", "repeats": splits}
    measured = changes.pop("measures", ["hr@10", "ndcg@10"] if is_ratings else ["accuracy"])
    described = {
        "name": name,
        "label": name.title(),
        "dataset": name,
        "kind": "ratings" if is_ratings else "table",
        "protocol": protocols.build(protocol).model_dump(mode="json"),
        "search": search.build(searching or {}).model_dump(mode="json"),
        "measures": measured,
        "select_by": measured[:1],
        "entrants": {name: {"model": "mine.py:Mine", "grid": [grid]} for name in algorithms},
    }
    return Setup(**described | changes)


def study(setups, **changes):
    labels = {name: name.upper() for part in setups for name in part.entrants}
    task = "recommend" if setups[0].kind == "ratings" else "classify"
    described = {"name": "mine", "title": "Does it help?", "task": task, "seed": 7}
    made = Study(**described | {"labels": labels, "setups": setups} | changes)
    return made.model_copy(update={"files": files(made)})


def records(study, root, levels, noise=0.01, users=60, too_large=(), seeds=()):
    """Each algorithm's mean is its level: a number, or one for each set-up."""
    folders = []
    for part in (part for part in study.setups if not part.not_run):
        folder = root / "records" / part.name
        folders.append(folder)
        splits = range(1, part.protocol["repeats"] + 1)
        sizes = ("users", "items", "preferences")
        counts = {"users": users, "test_users": users, "items": 40, "cold_users": 2}
        counts |= {"cold_items": 3, "overlap": 0}
        if study.task == "classify":
            sizes, counts = ("rows", "features", "classes"), {"train_rows": 80, "test_rows": 20}
        about = {"dataset": part.dataset, "address": "data.csv", "terms": "own", "fingerprint": "f"}
        steps = {"read": (1234, 50, 9000), "at least 5 each": (users, 40, 700)}
        about["filters"] = [{"step": s} | dict(zip(sizes, steps[s], strict=True)) for s in steps]
        _json(folder / "dataset.json", about | {"account": [], "warnings": ["7 rows repeat."]})
        for n in splits:
            _json(folder / f"counts{n}.json", [{"dataset": part.name, "split": n} | counts])
        for at, name in enumerate(part.entrants):
            reason = "needs 9 GB" if (part.name, name) in too_large else None
            model = {"explains": at % 2 == 0, "exact": True, "not_run": reason, "warnings": []}
            model |= {"space": part.entrants[name].grid[0], "seed": dict(seeds).get(name, "none")}
            _json(folder / name / "model.json", model)
            level = levels[name][part.name] if isinstance(levels[name], dict) else levels[name]
            if not reason:
                _algorithm(study, part, name, folder / name, level, noise, users)
    return folders


def _algorithm(study, part, name, folder, level, noise, users):
    rng = np.random.default_rng(zlib.crc32(f"{part.name} {name}".encode()))
    key, splits = {"dataset": part.name, "algorithm": name}, part.protocol["repeats"]
    batch, numbers = f"1-{splits}", range(1, splits + 1)
    parsed = [measures.parse(measure, study.task) for measure in part.measures]
    ids = [(n, u) for n in numbers for u in (range(users) if study.task == "recommend" else [n])]
    rows = pd.DataFrame(ids, columns=["split", "user"]).assign(**key)
    for measure in (measure for measure in parsed if measure.per_user):
        errors = rng.normal(0, noise, len(rows))
        rows[measure.name] = level + errors - errors.mean()
    rows.to_csv(folder / f"users{batch}.csv", index=False)
    whole = {measure.name: level for measure in parsed if not measure.per_user}
    whole["fit_seconds"] = 10 ** rng.uniform(-2, 1)
    _json(folder / f"lists{batch}.json", [key | {"split": n} | whole for n in numbers])

    grid = part.entrants[name].grid[0]
    points = pd.MultiIndex.from_product(grid.values(), names=list(grid)) if grid else []
    points = [dict(zip(grid, point, strict=True)) for point in points] or [{}]
    choice = {"parameters": points[-1], "edges": "k (highest)" if len(points) > 1 else ""}
    chosen = [key | {"split": n, "measure": m} | choice for n in numbers for m in part.select_by]
    _json(folder / f"chosen{batch}.json", chosen)
    if len(points) > 1:
        trials = [
            key
            | {"split": n, "inner": 0, "trial": at, "parameters": json.dumps(point)}
            | dict.fromkeys(part.select_by, level * (at + 1) / len(points))
            for n in numbers
            for at, point in enumerate(points)
        ]
        pd.DataFrame(trials).to_csv(folder / f"grid{batch}.csv", index=False)
    if study.task == "recommend":
        groups = [
            key
            | {"split": n, "by": by, "group": g, "size": 15, "measure": m, "value": level * g}
            | {"error": 0.01, "fewest": 10 * g, "most": 10 * g + 8 + n}
            for n in numbers
            for by, m in (("activity", parsed[0].name), ("popularity", "recall@10"))
            for g in (1, 2, 3, 4)
        ]
        pd.DataFrame(groups).to_csv(folder / f"groups{batch}.csv", index=False)


def _json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def results(study, root, levels, **options):
    return Results(study, records(study, root, levels, **options))


def written(study, root, levels, printed=None, **options):
    """The folder of the study's whole report."""
    folder = root / study.name
    folder.mkdir(parents=True)
    report.run(
        records=records(study, root, levels, **options),
        exhibits=[],
        printed=printed,
        files=[folder / name for name in files(study)],
        section=root / f"{study.name}.json",
        study=study.model_dump(mode="json"),
        provenance=PROVENANCE,
    )
    return folder
