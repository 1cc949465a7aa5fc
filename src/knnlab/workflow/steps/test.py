"""The chosen points, refitted on the outer training data and run on the test data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from knnlab.core.user_code import is_built_in
from knnlab.data import store
from knnlab.evaluate import environments, fitting, measures, models, spaces
from knnlab.evaluate.grids import Point
from knnlab.evaluate.outcome import Choice, Outcome, Tested
from knnlab.evaluate.stored import Splits
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.memory import OverBudget
from knnlab.recommend.remarks import remarks_to
from knnlab.workflow.steps.io import read_json
from knnlab.workflow.steps.peeking import ADVICE, opened_data

UNSEEDED = (
    "Two fits on the same data differ, so these results will not repeat. Give the model a "
    "parameter `seed` or `random_state`, and draw its random numbers from that."
)
FITTED_TWICE = {"recommend": 1, "classify": 3}  # splits; predictions agree by chance more often


def run(
    *,
    test: Path,
    trials: Path | None = None,
    checked: Path | None = None,
    environment: Path | None = None,
    outcome: Path,
    setup: str,
    algorithm: str,
    numbers: list[int],
    run: int = 1,
    seed: int,
    entrant: Mapping[str, Any],
    select_by: list[str],
    depth: int,
    changes: Point | None = None,
    max_gigabytes: float | None = None,
    data_files: Sequence[str] = (),
) -> None:
    """An exhibit may ask for the same with `changes` to the chosen parameters."""
    changes = changes or {}
    if checked and (first_run := store.load(checked)).seed != "varied":
        # With no split, as another run would be the same.
        store.save(outcome, replace(first_run, run=run, changes=changes, splits={}))
        return
    make, splits = environments.load_recorded(entrant["model"], environment), Splits(test)
    choosers = [measures.parse(name, splits.task) for name in select_by]
    is_ours, who = is_built_in(make), f"{algorithm} on {setup}"
    who += "".join(f", with {name} = {value}" for name, value in changes.items())
    hooks, defaults = Hooks.of(make), models.defaults_of(make)
    found = Outcome(algorithm, run, bool(hooks.explain), hooks.exact, changes=changes)
    found.defaults = {n: v for n, v in defaults.items() if isinstance(v, str | int | float | None)}
    searched = read_json(trials) if trials else None
    if searched:
        found.opened_data = searched["opened_data"]
    if searched and (searched["splits"] or searched["not_run"]):
        found.not_run, found.warnings = searched["not_run"], searched["warnings"]
        found.space = searched["space"]
        chosen = {entry["split"]: entry["chosen"] for entry in searched["splits"]}
    else:
        point = spaces.only_point(entrant["grid"], entrant["space"])
        chosen = {1: [Choice(measure=m.name, parameters=point, edges="") for m in choosers]}
    if seeds := set(models.seeds_of(make)):
        is_fixed = any(seeds & c["parameters"].keys() for own in chosen.values() for c in own)
        found.seed = "fixed" if is_fixed else "varied"
    choosers_depth = max(measure.depth for measure in choosers)
    depth = max(depth, choosers_depth)

    def warn(warning: str) -> None:
        if warning not in found.warnings:
            found.warnings.append(warning)
            print(f"Warning: {who}: {warning}")

    try:
        with fitting.running(entrant["model"], make, who, max_gigabytes), remarks_to(warn):
            if found.not_run:
                raise OverBudget(found.not_run)  # as its search was
            for number in numbers:
                choices = chosen[number if number in chosen else 1]  # 1: one choice for all splits
                split = fitting.as_seen(splits[number][0], entrant["features"])
                own_seed = fitting.model_seed(seed, splits.task, setup, number, algorithm, run)
                keys = [json.dumps(choice["parameters"] | changes) for choice in choices]
                first, *others = map(json.loads, distinct := [*dict.fromkeys(keys)])
                # The first is fitted alone, for the time of one fit.
                results = list(fitting.results(make, [first], split, own_seed, depth))
                if others:
                    results += fitting.results(make, others, split, own_seed, choosers_depth)
                arrays = [results[distinct.index(key)].arrays() for key in keys]
                found.splits[number] = Tested(choices, arrays, results[0].seconds)
                is_first = number <= FITTED_TWICE[splits.task] and run == 1 and not changes
                if is_first and not is_ours and UNSEEDED not in found.warnings:
                    [again] = fitting.results(make, [first], split, own_seed, depth)
                    if _differ(results[0], again):
                        found.seed = "varied"
                        warn(UNSEEDED)
    except OverBudget as error:
        found.not_run = str(error)
    found.opened_data |= opened_data(who, test, data_files, entrant.get("files", []))
    if found.opened_data:
        warn(f"It opened the dataset's file or a copy, which holds the answers. {ADVICE}")
    if found.not_run:
        print(f"Warning: {who} is not run: {found.not_run}")
    store.save(outcome, found)


def _differ(first: fitting.Result, second: fitting.Result) -> bool:
    return not all(map(np.array_equal, first.arrays().values(), second.arrays().values()))
