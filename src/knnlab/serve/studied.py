"""The model and parameters that a study chose, from its records."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from knnlab.config.description import Entrant, Study
from knnlab.core.built_in import USUAL_CLASSIFIER
from knnlab.core.errors import InputError
from knnlab.evaluate.grids import Point
from knnlab.serve import models
from knnlab.serve.output import Log

COMPARED = {"recommend": "recommenders", "classify": "classifiers"}


def choice(
    results: Path, algorithm: str | None, dataset: str | None, log: Log
) -> tuple[models.Recipe, Path]:
    """The recommender that a study chose, and the set-up's records."""
    entrant, point, setup = chosen(results, "recommend", algorithm, dataset, log)
    model = entrant.model
    beside = setup.parents[3] / model  # a user's file is named from the study's own folder
    if ":" in model and Path(str(beside).rpartition(":")[0]).is_file():
        model = str(beside)
    requirements = entrant.requirements
    if isinstance(requirements, str):
        requirements = str(setup.parents[3] / requirements)
    return models.named(model, point, requirements)._replace(is_final=True), setup


def described(results: Path) -> tuple[Study, Path]:
    """The study whose folder is results/<study>, and the folder of its records."""
    folder = results.absolute()
    records = folder.parent / "records" / folder.name
    if not (records / "study.json").is_file():
        raise InputError(
            f"`study` must be the folder of a study that has run, such as results/kunn. "
            f"{results} is not: {records / 'study.json'} is missing."
        )
    try:
        return Study.model_validate_json((records / "study.json").read_bytes()), records
    except ValueError as error:
        raise InputError(f"{records / 'study.json'} is damaged. Run the study again.") from error


def chosen(
    results: Path, task: str, algorithm: str | None, dataset: str | None, log: Log
) -> tuple[Entrant, Point, Path]:
    """The point that most splits chose for the study's first measure, and the set-up's records.

    Of points chosen equally often, the earliest split's counts.
    """
    study, records = described(results)
    if study.task != task:
        raise InputError(
            f"The study {study.name} compares {COMPARED[study.task]}, not {COMPARED[task]}."
        )
    setups = {setup.name: setup for setup in study.run}
    setup = setups[_one_of(setups, dataset, "dataset")]
    usual = USUAL_CLASSIFIER if USUAL_CLASSIFIER in setup.entrants else None
    algorithm = _one_of(setup.entrants, algorithm or study.ours or usual, "algorithm")
    measure = setup.select_by[0]
    points = _points(records / setup.name / algorithm, measure)
    if not points:
        raise InputError(f"The study {study.name} has no result for {algorithm} on {setup.name}.")
    [(commonest, count)] = Counter(points).most_common(1)
    point = json.loads(commonest)
    log(
        f"{algorithm} takes {models.described(point)}, which the study {study.name} chose by "
        f"{measure} on {count} of {len(points)} splits of {setup.name}"
    )
    return setup.entrants[algorithm], point, records / setup.name


def reading(setup: Path, files: Sequence[object], log: Log) -> dict[str, Any]:
    """The record by which the study read this set-up's data, with its files about items."""
    try:
        about = json.loads((setup / "dataset.json").read_bytes())
        record, folder = about["reading"], setup.parents[3]
    except (OSError, ValueError, KeyError) as error:
        raise InputError("The study's records lack its settings. Run it again.") from error
    for name in record.keys() & {"names", "item_table"}:
        record[name] = str(folder / record[name])
    if encoder := about.get("encoder"):
        beside = folder / encoder["name"]
        record["encoder"] = str(beside) if beside.is_dir() else encoder["name"]
        record["encoder_revision"] = encoder["revision"]
    paths = [Path(file).resolve() for file in files if isinstance(file, str | PathLike)]
    if "ignore_lines" in record and paths != [(folder / about["address"]).resolve()]:
        del record["ignore_lines"]  # whose numbers mean nothing in another file
    if record:
        log("reading the data as the study did")
    return record


def _one_of(offered: Collection[str], wanted: str | None, option: str) -> str:
    if wanted is None and len(offered) == 1:
        return next(iter(offered))
    if wanted is None or wanted not in offered:
        raise InputError(f"Set `{option}` to one of the study's: {', '.join(offered)}.")
    return wanted


def _points(folder: Path, measure: str) -> list[str]:
    """Each split's point as JSON, in the order of the splits."""
    try:
        rows = [row for path in folder.glob("chosen*.json") for row in json.loads(path.read_text())]
        rows = sorted((row for row in rows if row["measure"] == measure), key=lambda r: r["split"])
        return [json.dumps(row["parameters"], sort_keys=True) for row in rows]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The records in {folder} are damaged. Run the study again.") from error
