"""A methods paragraph, written from the study's description and records."""

import json
import re
from collections.abc import Callable, Mapping
from itertools import pairwise

from knnlab import __version__
from knnlab.config.description import Setup
from knnlab.core import user_code
from knnlab.evaluate import protocols, search
from knnlab.evaluate.environments.requirements import normal
from knnlab.report import names
from knnlab.report.claims import how_tested
from knnlab.report.results import Results
from knnlab.report.standard import datasets, scores

SIZES = ("users", "items", "preferences", "rows", "features", "classes")
THRESHOLD = re.compile(r"preferences \((rated .*?): ")  # in a dataset's account
NUMERICAL = {"numpy", "scipy", "torch"}
LATE_CORE = re.compile(r"the (core of .*?) is left to each cut")


def paragraph(results: Results, knnlab: str, versions: Mapping[str, str]) -> str:
    study, ran = results.study, results.setups
    searched = [setup for setup in ran if setup.name in set(results.grid.dataset)]
    verb = "compare" if len(study.labels) > 1 else "evaluate"
    on = names.listed(results.dataset_labels[setup.name] for setup in ran) or "no dataset"
    sentences = [f"We {verb} {names.listed(study.labels.values())} on {on}."]
    sentences += _data(results)
    sentences += _where(results, ran, lambda setup: _described(protocols.build(setup.protocol)))
    sentences += _where(results, ran, lambda setup: _measures(results, setup))
    sentences += [_split_sizes(results, setup) for setup in ran]
    if study.task == "recommend":
        sentences.append("No negatives are sampled: all candidate items are ranked.")
    sentences += _where(results, searched, lambda setup: _described(search.build(setup.search)))
    sentences += _where(results, searched, lambda setup: _selection(results, setup))
    if ran and not searched:
        sentences.append("Every algorithm runs at fixed parameters, so nothing is chosen.")
    sentences += scores.absences(results)
    if any(setup.seeds > 1 for setup in ran):
        sentences += _where(results, ran, _runs)
    sentences.append(f"Every split, search and model derives its seed from {study.seed}.")
    if len(study.labels) > 1:
        sentences.append(how_tested(results))
    if study.claims:
        sentences.append("Holm's correction spans the comparisons of one claim on one dataset.")
    libraries = names.listed(f"{name} {version}" for name, version in versions.items())
    sentences.append(f"Results were computed by knnlab {knnlab} with {libraries}.")
    sentences += _environments(results)
    if knnlab != __version__:  # an archive is being redrawn
        sentences.append(
            f"This paragraph describes the methods as knnlab {__version__} has them, and its "
            "changelog says where that release's differed."
        )
    return " ".join(filter(None, sentences))


def _environments(results: Results) -> list[str]:
    """The versions of what each model asked for, and of what computes for it."""
    sentences = []
    for setup in results.setups:
        for name, entrant in setup.entrants.items():
            if not (file := results._records[setup.name] / name / "environment.json").exists():
                continue
            record = json.loads(file.read_bytes())
            lines = [entrant.model] if entrant.requirements is None else record["requirements"]
            asked = NUMERICAL | {normal(re.split(r"[^\w.-]", line)[0]) for line in lines}
            used = (f"{n} {version}" for n, version in record["versions"].items() if n in asked)
            label = results.labels[name]
            sentences.append(
                f"{label} ran in an environment of its own, with {names.listed(used)}."
            )
    return list(dict.fromkeys(sentences))


def _described(method: protocols.Protocol | search.Search) -> str:
    with user_code.running(method.kind):
        more = method.departures() if isinstance(method, protocols.Protocol) else ""
        return method.describe().strip() + more


def _where(results: Results, setups: list[Setup], text: Callable[[Setup], str]) -> list[str]:
    """Each text once, with the set-ups that it is about unless it is about all."""
    about: dict[str, list[str]] = {}
    for setup in setups:
        about.setdefault(text(setup), []).append(results.dataset_labels[setup.name])
    if len(about) == 1:
        return list(about)
    return [f"On {names.listed(on)}, {said[0].lower()}{said[1:]}" for said, on in about.items()]


def _data(results: Results) -> list[str]:
    sentences = []
    alike: dict[str, list[Setup]] = {}
    for setup in results.setups:
        alike.setdefault(f"{setup.dataset} {results.about[setup.name]['filters']}", []).append(
            setup
        )
    for setups in alike.values():
        subject = names.listed(results.dataset_labels[setup.name] for setup in setups)
        origin = "is generated, not observed, and has" if setups[0].generated else "has"
        about = results.about[setups[0].name]
        if steps := about["filters"]:
            as_read = _size(steps[0]).replace("preferences", "user–item pairs")
            text = f"The data of {subject} {origin} {as_read}"
            if results.study.task == "classify":  # where a list of stop words may be empty
                steps = [steps[0], *(b for a, b in pairwise(steps) if _size(a) != _size(b))]
            if len(steps) > 1:
                done = "; ".join(step["step"] for step in steps[1:])
                left = {k: v for k, v in steps[-1].items() if k not in ("users", "items")}
                text += f" as read, and {_size(left)} after filtering ({done})"
            sentences.append(f"{text}.")
        if encoder := about.get("encoder"):
            name, revision = encoder["name"], encoder["revision"]
            sentences.append(f"Its texts are encoded by {name}, at revision {revision}.")
        if rule := THRESHOLD.search(" ".join(about["account"])):
            sentences.append(f"A preference is a pair {rule[1]}.")
        if core := LATE_CORE.search(" ".join(about["account"])):
            sentences.append(f"Its training data is reduced to the {core[1]}.")
    return sentences


def _split_sizes(results: Results, setup: Setup) -> str:
    label = results.dataset_labels[setup.name]
    if results.study.task == "classify":
        if setup.protocol.get("duplicates") == "together":
            return f"On {label}, identical rows stay on one side of every split."
        return (text := datasets.duplicates(results, setup)) and f"On {label}, {text}."
    counts = results.counts[results.counts.dataset == setup.name]
    users, items = (
        " to ".join(f"{n:,}" for n in sorted({counts[name].min(), counts[name].max()}))
        for name in ("users", "items")
    )
    text = f"On {label}, the matrix that is ranked has {users} users and {items} items."
    means, is_ordered = (
        counts.drop(columns="dataset").mean(),
        results.about[setup.name].get("ordered"),
    )
    if is_ordered:
        text += " Its rows are taken to be oldest first."
    if "tied" in means.dropna():
        order = "the order of the rows" if is_ordered else "a seeded random order"
        text += (
            f" Of the targets, {means.tied:.1%} tie in time with a training event of their user, "
            f"and ties fall in {order}."
        )
    if means.get("repeats", 0) > 0:
        text += f" {means.repeats:,.0f} repeats of training preferences are no targets."
    return text


def _size(step: Mapping[str, object]) -> str:
    return names.listed(f"{step[name]:,} {name}" for name in SIZES if step.get(name) is not None)


def _runs(setup: Setup) -> str:
    how_often = "once" if setup.seeds == 1 else f"{setup.seeds} times, with different seeds,"
    return f"A model that takes a seed is fitted {how_often} on each split."


def _measures(results: Results, setup: Setup) -> str:
    return f"We report {names.listed(measure.label for measure in results.measures(setup))}."


def _selection(results: Results, setup: Setup) -> str:
    reported = [measure.label for measure in results.measures(setup)]
    first, *others = [measure.label for measure in results.selectors(setup)]
    labels = [first, *(label for label in others if label in reported)]
    if len(labels) == 1:
        return f"The choice is by {first}."
    text = f"The choice is made separately for each of {names.listed(labels)}"
    has_more = not set(reported) <= set(labels)
    return f"{text}, and by {first} for the other measures." if has_more else f"{text}."
