"""Outcomes to the records of one set-up, from which no preference can be rebuilt."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from knnlab.config.description import Setup, span
from knnlab.data import store
from knnlab.evaluate import groups, measures
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.outcome import Outcome, Tested
from knnlab.evaluate.splits import Split
from knnlab.evaluate.stored import Splits
from knnlab.workflow.steps.io import read_json, write_json, write_rows

RecordRow = dict[str, object]


def run(
    *,
    about: Path,
    test: list[Path],
    counts: list[Path],
    outcomes: list[Path],
    trials: Sequence[Path] = (),
    records: Path,
    setup: Mapping[str, object],
) -> None:
    described = Setup.model_validate(setup)
    task = "recommend" if described.kind == "ratings" else "classify"
    reported = [measures.parse(name, task) for name in described.measures]
    first = measures.parse(described.select_by[0], task)
    records.mkdir(parents=True)
    shutil.copyfile(about, records / "dataset.json")
    for path in counts:
        batch = span([row["split"] for row in read_json(path)])
        shutil.copyfile(path, records / f"counts{batch}.json")
    by_algorithm = defaultdict(list)
    for outcome in map(store.load, outcomes):
        by_algorithm[outcome.algorithm].append(outcome)
    ran = {name: found for name, found in by_algorithm.items() if _write_model(records, found)}
    for splits in map(Splits, test):
        outer = {number: splits[number][0] for number in splits.numbers}
        is_only_split = len(test) == len(outer) == 1
        for algorithm, found in ran.items():
            key = {"dataset": described.name, "algorithm": algorithm}
            _write_batch(records / algorithm, key, found, outer, reported, first, is_only_split)
    for searched in map(read_json, trials):
        if environment := searched["environment"]:
            write_json(records / searched["algorithm"] / "environment.json", environment)
        if searched["algorithm"] in ran and searched["splits"]:
            key = {"dataset": described.name, "algorithm": searched["algorithm"]}
            batch = span([entry["split"] for entry in searched["splits"]])
            rows = (
                key | row for entry in searched["splits"] for row in _trials(**entry, task=task)
            )
            write_rows(records / searched["algorithm"] / f"grid{batch}.csv", rows)
            key["measure"] = first.name
            if curves := [key | row for entry in searched["splits"] for row in _curves(**entry)]:
                write_json(records / searched["algorithm"] / f"curves{batch}.json", curves)


def _write_model(records: Path, outcomes: list[Outcome]) -> bool:
    """Whether the algorithm ran on every split. A mean over some of them would mislead."""
    first = outcomes[0]
    not_run = next((outcome.not_run for outcome in outcomes if outcome.not_run), None)
    warnings = list(dict.fromkeys(line for outcome in outcomes for line in outcome.warnings))
    model = {"explains": first.explains, "exact": first.exact, "not_run": not_run}
    more: dict[str, object] = {"warnings": warnings, "seed": first.seed, "space": first.space}
    more["opened_data"] = any(outcome.opened_data for outcome in outcomes)
    (records / first.algorithm).mkdir()
    write_json(records / first.algorithm / "model.json", model | more)
    return not_run is None


def _write_batch(
    folder: Path,
    names: Mapping[str, object],
    outcomes: list[Outcome],
    outer: Mapping[int, Split | Holdout],
    reported: list[Measure],
    first: Measure,
    is_only_split: bool,
) -> None:
    """A classifier's `user`, over which it is compared, is the split or the only split's row."""
    users, lists, chosen, grouped = (list[RecordRow]() for _ in range(4))
    fits = [(n, own.run, own.splits[n]) for own in outcomes for n in own.splits if n in outer]
    for number, run, tested in fits:
        key, split = {**names, "split": number, "run": run}, outer[number]
        values = {m.name: m.of(tested.result(split, m.name)) for m in reported}
        per_user = {m.name: values[m.name] for m in reported if m.per_user}
        whole = {m.name: values[m.name].item() for m in reported if not m.per_user}
        lists.append(key | {"fit_seconds": tested.fit_seconds} | whole)
        chosen += [key | choice for choice in tested.recorded_choices() if run == 1]
        if isinstance(split, Holdout) and is_only_split:
            users += [key | row for row in _by_row(tested, split, reported)]
            continue
        if isinstance(split, Holdout):
            users.append(key | {"user": number} | {name: v.item() for name, v in per_user.items()})
            continue
        columns = {"user": split.dataset_users(split.users).tolist()}
        columns |= {name: column.round(10).tolist() for name, column in per_user.items()}
        rows = zip(*columns.values(), strict=True)
        users += [key | dict(zip(columns, row, strict=True)) for row in rows]
        grouped += [key | g._asdict() for g in _groups(tested, split, [first, *reported])]
    batch = span(list(outer))
    write_rows(folder / f"users{batch}.csv", users)
    write_json(folder / f"lists{batch}.json", lists)
    write_json(folder / f"chosen{batch}.json", chosen)
    if grouped:
        write_rows(folder / f"groups{batch}.csv", grouped)


def _by_row(tested: Tested, split: Holdout, reported: list[Measure]) -> Iterator[RecordRow]:
    values = {m.name: m.by_row(tested.result(split, m.name)).round(10) + 0.0 for m in reported}
    for row in range(len(split.y_test)):
        yield {"user": row + 1} | {name: own[row].item() for name, own in values.items()}


def _groups(tested: Tested, split: Split, preferred: list[Measure]) -> Iterator[groups.Group]:
    if measure := next((m for m in preferred if m.per_user), None):
        values = measure.of(tested.result(split, measure.name))
        yield from groups.by_activity(split, measure.name, values)
    k = next((m.cutoff for m in preferred[1:] if m.cutoff), 10)
    yield from groups.by_popularity(tested.result(split, f"recall@{k}"), k)


def _curves(split: int, trials: list[dict], best: int, **_: object) -> Iterator[RecordRow]:
    """A row for each fit during which the model was validated."""
    for number, trial in enumerate(trials, 1):
        for inner, curve in enumerate(trial["curves"], 1):
            if curve:
                fit = {"split": split, "inner": inner, "trial": number, "is_chosen": number == best}
                yield {**fit, "scores": np.round(curve, 10).tolist()}


def _trials(split: int, trials: list[dict], task: str, **_: object) -> Iterator[RecordRow]:
    """A row for each inner split and trial; for a classifier, the mean over the folds."""
    n_inner = len(next(iter(trials[0]["scores"].values())))
    for inner in [0] if task == "classify" else range(1, n_inner + 1):
        for number, trial in enumerate(trials, 1):
            row: RecordRow = {"split": split, "inner": inner, "trial": number}
            if task == "recommend":
                row["chosen"] = json.dumps(trial["chosen"])
            scores = {m: s[inner - 1] if inner else np.mean(s) for m, s in trial["scores"].items()}
            yield (
                row
                | {"parameters": json.dumps(trial["point"]), "failure": trial["failure"]}
                | scores
            )
