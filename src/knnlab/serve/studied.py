"""The model and parameters that a study chose, from its records."""

import json
import warnings
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from knnlab.config.description import Study
from knnlab.core.errors import InputError
from knnlab.serve import models, reading
from knnlab.serve.output import Log


def choice(
    results: Path, algorithm: str | None, dataset: str | None, log: Log
) -> tuple[models.Recipe, Path]:
    """The point that most splits chose for the study's first measure, and the set-up's records.

    `results` is results/<study>. Of points chosen equally often, the earliest split's counts.
    """
    folder = results.absolute()
    records = folder.parent / "records" / folder.name
    if not (records / "study.json").is_file():
        raise InputError(
            f"`study` must be the folder of a study that has run, such as results/kunn. "
            f"{results} is not: {records / 'study.json'} is missing."
        )
    try:
        study = Study.model_validate_json((records / "study.json").read_bytes())
    except ValueError as error:
        raise InputError(f"{records / 'study.json'} is damaged. Run the study again.") from error
    if study.task != "recommend":
        raise InputError(f"The study {study.name} compares classifiers, not recommenders.")
    setups = {setup.name: setup for setup in study.run}
    setup = setups[_one_of(setups, dataset, "dataset")]
    algorithm = _one_of(setup.entrants, algorithm or study.ours, "algorithm")
    measure = setup.select_by[0]
    points = _chosen(records / setup.name / algorithm, measure)
    if not points:
        raise InputError(f"The study {study.name} has no result for {algorithm} on {setup.name}.")
    [(commonest, count)] = Counter(points).most_common(1)
    point, model = json.loads(commonest), setup.entrants[algorithm].model
    beside = folder.parents[1] / model  # a user's file is named from the study's own folder
    if ":" in model and Path(str(beside).rpartition(":")[0]).is_file():
        model = str(beside)
    log(
        f"{algorithm} takes {models.described(point)}, which the study {study.name} chose by "
        f"{measure} on {count} of {len(points)} splits of {setup.name}"
    )
    return models.named(model, point)._replace(is_final=True), records / setup.name


def options_for(setup: Path, given: Mapping[str, Any], same: bool, log: Log) -> Mapping[str, Any]:
    """With `same`, the study's settings for the dataset lie under those that are given."""
    given = {name: value for name, value in given.items() if value is not None}
    try:
        theirs = json.loads((setup / "dataset.json").read_bytes())["reading"]
    except (OSError, ValueError, KeyError) as error:
        if same:
            raise InputError("The study's records lack its settings. Run it again.") from error
        return given
    if same:
        for name in theirs.keys() & {"names", "item_table"}:
            theirs[name] = str(setup.parents[3] / theirs[name])  # from the study's own folder
        taken = ", ".join(f"`{name}`" for name in sorted(theirs.keys() - given.keys()))
        log(f"taking over the study's {taken or 'defaults'}")
        return theirs | given
    options = [
        dict(reading.checked(own), item_table="item_table" in own) for own in (theirs, given)
    ]
    if differing := [f"`{name}`" for name in options[0] if options[0][name] != options[1][name]]:
        hint = f"The study read its data with another {', '.join(differing)}."
        warnings.warn(f"{hint} `same_reading` takes its settings over.", stacklevel=4)
    return given


def _one_of(offered: Collection[str], wanted: str | None, option: str) -> str:
    if wanted is None and len(offered) == 1:
        return next(iter(offered))
    if wanted is None or wanted not in offered:
        raise InputError(f"Set `{option}` to one of the study's: {', '.join(offered)}.")
    return wanted


def _chosen(folder: Path, measure: str) -> list[str]:
    """Each split's point as JSON, in the order of the splits."""
    try:
        rows = [row for path in folder.glob("chosen*.json") for row in json.loads(path.read_text())]
        rows = sorted((row for row in rows if row["measure"] == measure), key=lambda r: r["split"])
        return [json.dumps(row["parameters"], sort_keys=True) for row in rows]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The records in {folder} are damaged. Run the study again.") from error
