"""Inner splits to trials and choices. This step is not given the test file."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from knnlab.core.errors import InputError
from knnlab.evaluate import environments, fitting, measures, selection, spaces
from knnlab.evaluate.edges import edges
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.outcome import Choice
from knnlab.evaluate.progress import Progress
from knnlab.evaluate.search import Search, build
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Split
from knnlab.evaluate.stored import Splits
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.memory import OverBudget
from knnlab.workflow import vetting
from knnlab.workflow.steps.io import read_json, write_json
from knnlab.workflow.steps.peeking import opened_data


class Searched(TypedDict):
    split: int
    trials: list[dict[str, object]]
    chosen: list[Choice]
    best: int  # the trial, from 1, that the first measure chose


def run(
    *,
    train: Path,
    environment: Path | None = None,
    trials: Path,
    progress: str,
    setup: str,
    algorithm: str,
    numbers: list[int],
    seed: int,
    entrant: Mapping[str, Any],
    search: Mapping[str, object],
    select_by: list[str],
    max_gigabytes: float | None = None,
    data_files: Sequence[str] = (),
    demands: vetting.Demands | None = None,
) -> None:
    """With `demands`, the model is vetted first, and may turn out to have nothing to choose."""
    make = environments.load_recorded(entrant["model"], environment)
    splits, searcher = Splits(train), build(search)
    choosers = [measures.parse(name, splits.task) for name in select_by]
    who, finished = f"{algorithm} on {setup}", Progress(Path(progress))
    searched: list[Searched] = []
    not_run = None
    try:
        with fitting.running(entrant["model"], make, who, max_gigabytes):
            domain = searcher.domain(entrant["grid"], entrant["space"], Hooks.of(make).space)
            if demands:
                needs = vetting.needs_over(make, domain, demands["methods"])
                vetting.require_allowed(needs, demands["refusals"])
                has_choice = searcher.is_needed(entrant["grid"], entrant["space"])
                if not (has_choice or "validation" in (needs or ())):
                    numbers = []
            for number in numbers[:1] if searcher.first_split_only else numbers:
                inner = [
                    _for_trials(
                        split,
                        entrant["features"],
                        searcher,
                        derived(seed, setup, number, "sample", n),
                    )
                    for n, split in enumerate(splits[number])
                ]
                own_seed = fitting.model_seed(seed, splits.task, setup, number, algorithm)
                log = partial(print, f"{who}, split {number}:", flush=True)
                tried = selection.tune(
                    make, inner, choosers, searcher, domain, own_seed, finished, log
                )
                chosen = []
                for measure in choosers:
                    point = (best := selection.best(tried, measure)).point
                    ends = ", ".join(edges(make, domain.space, point, splits.shape(number)))
                    chosen.append(
                        Choice(measure=measure.name, parameters=best.parameters, edges=ends)
                    )
                rows = [trial._asdict() for trial in tried]
                first = tried.index(selection.best(tried, choosers[0])) + 1
                searched.append(Searched(split=number, trials=rows, chosen=chosen, best=first))
    except OverBudget as error:
        not_run, searched = str(error), []
    warnings = [*domain.warnings, *_failures(searched)]
    for warning in warnings:
        print(f"Warning: {who}: {warning}")
    choices = [choice for entry in searched for choice in entry["chosen"] if choice["edges"]]
    if on_edge := dict.fromkeys(f"{c['measure']}: {c['edges']}" for c in choices):
        where = "grid" if domain.grid else "space"
        print(f"Warning: {who} is on an edge of its {where}:", "; ".join(on_edge))
    about: dict[str, object] = {"algorithm": algorithm, "not_run": not_run, "warnings": warnings}
    about["opened_data"] = opened_data(who, train, data_files, entrant.get("files", []))
    about["environment"] = read_json(environment) if environment else None
    write_json(trials, about | {"space": spaces.written(domain.space), "splits": searched})


def _failures(searched: list[Searched]) -> list[str]:
    causes = [trial["failure"] for entry in searched for trial in entry["trials"]]
    failed = [cause for cause in causes if cause]
    if not failed:
        return []
    return [f"{len(failed)} of {len(causes)} trials failed. The first: {failed[0]}"]


def _for_trials(
    split: Split | Holdout, features: str, searcher: Search, seed: int
) -> Split | Holdout:
    if searcher.sample_users is None:
        return fitting.as_seen(split, features)
    if isinstance(split, Holdout):
        raise InputError("`sample_users` is for recommenders. Remove it from the study's search.")
    return split.sample(searcher.sample_users, seed)
