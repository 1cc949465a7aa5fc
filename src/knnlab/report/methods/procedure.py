"""What the methods say of splits, tuning and measures."""

import json
from collections.abc import Callable

from knnlab.config.description import Setup
from knnlab.core import user_code
from knnlab.evaluate import protocols, search
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.protocols.base import DataFacts
from knnlab.report import names
from knnlab.report.results import Frame, Results
from knnlab.report.standard import datasets

FEATURES = {
    "numbers": "Features are standardised on the training rows",
    "terms": "Each text's vector is scaled to length 1",
    "vectors": "Vectors are scaled to length 1",
}
TERM_WEIGHTS = {"poster": "tf-idf", "log": "tf-idf with logarithmic term counts"}
NOVELTY = (
    "Novelty is an item's self-information in bits, averaged over a user's list. An item that c of "
    "the n users prefer in training has the probability (c + 1) / (n + 1)."
)
DIVERSITY = "Diversity is 1 minus the mean cosine between the {} of the items in a user's list."


def splitting(results: Results) -> list[list[str]]:
    """A paragraph for each protocol, so that it is clear which datasets a sentence is about."""
    alike = _grouped(results.setups, lambda setup: _protocol(results, setup))
    return [
        [
            text if len(alike) == 1 else _on(results, setups, text),
            *_where(results, setups, lambda setup: _splits(results, setup)),
            *_where(results, setups, lambda setup: _features(results, setup)),
        ]
        for text, setups in alike.items()
    ]


def tuning(results: Results) -> list[str]:
    tuned = [setup for setup in results.setups if _is_tuned(results, setup)]
    searched = [setup for setup in tuned if _searched(results, setup)]
    free = {
        name for setup in tuned for name in (*_searched(results, setup), *_stops(results, setup))
    }
    ran = {name for setup in results.setups for name in results.ran(setup)}
    fixed = [label for name, label in results.labels.items() if name in ran - free]
    if not tuned:
        return ["No parameter is tuned." if ran else "", *_runs(results)]
    return [
        *_where(results, searched, _search),
        *_where(results, tuned, lambda setup: _selection(results, setup)),
        *_stopping(results),
        f"No parameter is tuned for {names.listed(fixed)}." if fixed else "",
        *_runs(results),
    ]


def measuring(results: Results) -> list[str]:
    setups = results.setups
    found = _where(results, setups, lambda setup: f"We report {_labels(results.measures(setup))}.")
    if setups and results.study.task == "recommend":
        found.append("No negatives are sampled: all candidate items are ranked.")
    if any(name.startswith("novelty@") for setup in setups for name in setup.measures):
        found.append(NOVELTY)
    diverse = [s for s in setups if any(name.startswith("diversity@") for name in s.measures)]
    return found + _where(
        results, diverse, lambda setup: DIVERSITY.format(results.about[setup.name]["items_are"])
    )


def _grouped(setups: list[Setup], text: Callable[[Setup], str]) -> dict[str, list[Setup]]:
    alike: dict[str, list[Setup]] = {}
    for setup in setups:
        alike.setdefault(text(setup), []).append(setup)
    return alike


def _where(results: Results, setups: list[Setup], text: Callable[[Setup], str]) -> list[str]:
    """Each text once, with the set-ups that it is about unless it is about all."""
    alike = _grouped(setups, text)
    if len(alike) == 1:
        return list(alike)
    return [_on(results, own, said) for said, own in alike.items() if said]


def _on(results: Results, setups: list[Setup], text: str) -> str:
    labels = names.listed(results.dataset_labels[setup.name] for setup in setups)
    return f"On {labels}, {text[0].lower()}{text[1:]}"


def _protocol(results: Results, setup: Setup) -> str:
    protocol, facts = protocols.build(setup.protocol), results.about[setup.name].get("facts")
    data = DataFacts(**facts) if facts else None  # which older records lack
    with user_code.running(protocol.kind):
        text = protocol.describe().strip() + protocol.departures(data)
    return f"{text} {protocol.describe_choice(data)}" if _is_tuned(results, setup) else text


def _equal_rows(results: Results, setup: Setup) -> str:
    equal = datasets.duplicates(results, setup)
    if setup.protocol.get("duplicates") != "together":
        return equal and f"{equal[0].upper()}{equal[1:]}."
    if equal:
        return f"The features take so few values that equal rows count as separate cases: {equal}."
    return "Identical rows stay on one side of every split."


def _splits(results: Results, setup: Setup) -> str:
    """What the splits turned out to be."""
    if results.study.task == "classify":
        return _equal_rows(results, setup)
    counts, about = results.counts[results.counts.dataset == setup.name], results.about[setup.name]
    means, found = counts.drop(columns="dataset").mean(), []
    told = {(step["users"], step["items"]) for step in about["filters"]}
    if (means.users, means["items"]) not in told:
        users, items = (
            " to ".join(f"{n:,}" for n in sorted({counts[name].min(), counts[name].max()}))
            for name in ("users", "items")
        )
        found.append(f"the training data has {users} users and {items} items")
    if means.get("tied", 0) > 0:
        order = "the order of the rows" if about.get("ordered") else "a seeded random order"
        found.append(
            f"{means.tied:.1%} of the targets have the time of one of their user's training "
            f"events, and such ties fall in {order}"
        )
    if means.get("repeats", 0) > 0:
        found.append(f"repeats of training preferences ({means.repeats:,.0f}) are no targets")
    text = "; ".join(found)
    return text and f"{text[0].upper()}{text[1:]}."


def _features(results: Results, setup: Setup) -> str:
    about = results.about[setup.name]
    if not (form := about.get("rows_are")):
        return ""
    raw = [name for name in results.ran(setup) if setup.entrants[name].features == "raw"]
    exception = f", except for {names.listed(results.labels[name] for name in raw)}" if raw else ""
    scaling = "" if raw == results.ran(setup) else f"{FEATURES[form]}{exception}."
    if form != "terms":
        return scaling
    weights = f"Terms are weighted by {TERM_WEIGHTS[about['reading']['term_weights']]}"
    return f"{weights}, and {scaling[0].lower()}{scaling[1:]}" if scaling else f"{weights}."


def _trials(results: Results, setup: Setup) -> Frame:
    return results.grid[results.grid.dataset == setup.name]


def _searched(results: Results, setup: Setup) -> list[str]:
    """The algorithms that were tried at more than one point."""
    points = _trials(results, setup).groupby("algorithm").parameters.nunique()
    return list(points.index[points > 1])


def _stops(results: Results, setup: Setup) -> dict[str, list[str]]:
    """By algorithm, the parameters that it chose for itself through `context.validate`."""
    trials = _trials(results, setup).reindex(columns=["algorithm", "chosen"]).dropna()
    chosen = trials.drop_duplicates().itertuples(index=False)
    return {name: sorted(own) for name, text in chosen if (own := json.loads(text))}


def _is_tuned(results: Results, setup: Setup) -> bool:
    return bool(_searched(results, setup) or _stops(results, setup))


def _search(setup: Setup) -> str:
    searcher = search.build(setup.search)
    with user_code.running(searcher.kind):
        return searcher.describe().strip()


def _selection(results: Results, setup: Setup) -> str:
    reported, (first, *others) = results.measures(setup), results.selectors(setup)
    choosers = [first, *(m for m in others if m.name in {own.name for own in reported})]
    text = f"Parameters are chosen by {_labels([first])}"
    if choosers[1:]:
        text = f"Parameters are chosen separately for each of {_labels(choosers)}"
        if not {m.name for m in reported} <= {m.name for m in choosers}:
            text += f", and by {_labels([first])} for the other measures"
    return f"{text}.{search.build(setup.search).shortcuts()}"


def _stopping(results: Results) -> list[str]:
    stops = {name: own for s in results.setups for name, own in _stops(results, s).items()}
    labels = [label for name, label in results.labels.items() if name in stops]
    if not labels:
        return []
    chosen = names.listed(sorted({name for own in stops.values() for name in own}))
    return [
        f"We use early stopping for {names.listed(labels)}: the model is scored on the validation "
        f"data during training, and the final fit takes what it chose there ({chosen})."
    ]


def _runs(results: Results) -> list[str]:
    def repeated(setup: Setup) -> str:
        runs = results.lists[results.lists.dataset == setup.name].groupby("algorithm").run.max()
        labels = [label for name, label in results.labels.items() if runs.get(name, 1) > 1]
        if not labels:
            return ""
        return f"We fit {names.listed(labels)} with {setup.seeds} different seeds on each split."

    seed = f"All seeds derive from one base seed, {results.study.seed}."
    return [*_where(results, results.setups, repeated), seed]


def _labels(measures: list[Measure]) -> str:
    """As in a sentence, where "Macro F1" is "macro F1", and "ROC AUC" and a user's names stay."""
    labels = []
    for measure in measures:
        is_word = not (measure.file or measure.cutoff) and measure.label[1:2].islower()
        labels.append(measure.label[0].lower() + measure.label[1:] if is_word else measure.label)
    return names.listed(labels)
