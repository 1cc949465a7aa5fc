"""A config without `studies` steers the papers' studies. This turns it into changes to them."""

import re
from collections.abc import Collection

from knnlab.config.compat.keys import Kunn, Kwknn
from knnlab.config.compat.names import EXHIBITS
from knnlab.config.schema import Config, OfferedRatings, StudyEntry

OPEN = {"kunn": "algorithms", "extended": "algorithms", "kwknn": "classifiers"}
# Built-in entries that join no study unasked.
ON_REQUEST = {
    "content": "ContentKNN",
    "own_top": "OwnTop",
    "random": "Random",
    "sequence": "SequenceKNN",
    "markov": "Markov",
    "rules": "SequentialRules",
    "buy_again": "BuyAgain",
    "pctm": "PCTM",
}


def steer(config: Config, shipped: Collection[str], replaced: Collection[str]) -> None:
    """Fit the shipped studies to the config, which may lack their entries and add its own."""
    for name in shipped:
        _drop_missing(config, config.studies[name], replaced)
    studies = config.studies.values()
    datasets = _spare(config.datasets, {n for s in studies for n in s.datasets}, config.only)
    named = {name for study in studies for name in study.algorithms}
    for name in OPEN.keys() & shipped:
        study, offered = config.studies[name], getattr(config, OPEN[name])
        for dataset in datasets:
            data = config.datasets[dataset]
            is_ratings = isinstance(data, OfferedRatings)
            if is_ratings == (name != "kwknn") and not getattr(data, "given_folds", 0):
                study.datasets.setdefault(dataset, {})
        unasked = {a for a, e in offered.items() if ON_REQUEST.get(a) == e.model}
        moved = [algorithm for algorithm, entry in offered.items() if entry.extended is False]
        for algorithm in sorted({*_spare(offered, named | unasked, config.only), *moved}):
            study.algorithms.setdefault(algorithm, {})
        if name == "kwknn":
            _set_holdouts(study, config.kwknn)
        else:
            _set_splits(study, config.kunn)
        if name == "kunn":
            for algorithm in {a for a in offered if offered[a].extended} - set(config.only):
                study.algorithms.pop(algorithm, None)


def kept_with(default: list[str]) -> list[str]:
    """The studies that `reference` runs beside the default ones."""
    return ["extended"] if "kunn" in default else []


def _spare(offered: Collection[str], named: set[str], only: list[str]) -> list[str]:
    """The entries that no study names, and those that `only` asks for."""
    return sorted(name for name in offered if name not in named or name in only)


def _drop_missing(config: Config, study: StudyEntry, replaced: Collection[str]) -> None:
    for name, changes in list(study.datasets.items()):
        is_offered = name in config.datasets and f"datasets.{name}" not in replaced
        if not is_offered and "source" not in changes:
            del study.datasets[name]
    for name, changes in list(study.algorithms.items()):
        is_replaced = f"algorithms.{name}" in replaced or f"classifiers.{name}" in replaced
        is_offered = name in config.algorithms or name in config.classifiers
        if (is_replaced or not is_offered) and "model" not in changes:
            del study.algorithms[name]


def _set_splits(study: StudyEntry, keys: Kunn) -> None:
    for protocol in study.protocols.values():
        if keys.splits and "repeats" in protocol:
            protocol["repeats"] = keys.splits
        if keys.inner_splits:
            protocol["inner_repeats"] = keys.inner_splits
    if keys.top_n:
        lists = [study.measures, study.select_by, *(c.measures or [] for c in study.claims)]
        for names in lists:
            names[:] = [re.sub(r"@\d+$", f"@{keys.top_n}", name) for name in names]


def _set_holdouts(study: StudyEntry, keys: Kwknn) -> None:
    protocol = {"test_share": keys.test_share, "inner_repeats": keys.inner_folds}
    study.protocol = (study.protocol or {}) | {key: v for key, v in protocol.items() if v}
    readings = keys.model_dump(include={"k", "k_grid", "bandwidths"}, exclude_none=True)
    study.exhibits.get(EXHIBITS["readings"], {}).update(readings)
    for changes in study.algorithms.values():
        if keys.k and isinstance(grid := changes.get("grid"), dict) and "n_neighbors" in grid:
            grid["n_neighbors"] = keys.k
