"""From a study as it is written to its description, with every default filled in."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from knnlab.config.description import Claim, Entrant, Settings, Setup, Study
from knnlab.config.layers import Layers, merged, replaces
from knnlab.config.schema import (
    Algorithm,
    ClaimEntry,
    Config,
    DataEntry,
    Method,
    StudyEntry,
    naming,
    validate,
)
from knnlab.core.errors import InputError, require_among
from knnlab.data.sources.catalogue import SOURCES
from knnlab.data.sources.origins import origins
from knnlab.evaluate import measures, protocols, search

Task = Literal["recommend", "classify"]
BESIDE_A_PROTOCOL = "measures", "select_by", "seeds"  # keys of a study that a protocol may set


@dataclass
class Resolved:
    """A study with all that it names, before `only` and `skip` narrow it."""

    study: Study
    data: dict[str, DataEntry]  # by dataset
    protocols: dict[str, protocols.Protocol]  # by set-up, as they were written
    resources: dict[str, dict[str, int | str]]  # by algorithm; they change no result


def resolve(name: str, config: Config, layers: Layers) -> Resolved:
    entry, where = config.studies[name], f"studies.{name}"
    data = {dataset: _dataset(dataset, entry, layers, where) for dataset in entry.datasets}
    if len({d.kind == "ratings" for d in data.values()}) > 1:
        raise InputError(f"{where} has both ratings and labelled data. Make it two studies.")
    has_classes = any(d.kind != "ratings" for d in data.values())
    task: Task = "classify" if has_classes else "recommend"
    algorithms = {a: _algorithm(a, entry, task, layers, where) for a in entry.algorithms}
    setups, built = [], {}
    for dataset, changes in entry.datasets.items():
        with naming(f"{where}.datasets.{dataset}"):
            method = _method(entry, changes)
            require_known(method.skip, algorithms, "skip")
            offered = [*config.algorithms, *config.classifiers, *algorithms]
            require_known(data[dataset].grids, offered, "grids")
        for setup, protocol in _setups(dataset, data[dataset], method, algorithms, task, where):
            if setup.name in built:
                raise InputError(f"{where}: two datasets would both have the name '{setup.name}'.")
            setups.append(setup)
            built[setup.name] = protocol
    _require_distinct_measures(setups, where)
    study = Study(
        name=name,
        title=entry.title or name,
        notes=entry.notes,
        task=task,
        seed=config.seed,
        ours=entry.ours,
        variants=entry.variants,
        is_shipped=name in layers.shipped,
        max_gigabytes=entry.max_gigabytes,
        labels={a: algorithm.label or a for a, algorithm in algorithms.items()},
        setups=setups,
        claims=[_claim(c, number, entry, setups) for number, c in enumerate(entry.claims, 1)],
        exhibits=entry.exhibits,
    )
    return Resolved(study, data, built, {a: own.resources for a, own in algorithms.items()})


def require_known(names: Iterable[str], known: Collection[str], where: str) -> None:
    require_among(names, known, f"{where}: unknown name")


def _changed(section: str, name: str, changes: Settings, layers: Layers, where: str) -> Config:
    """The entry on offer with a study's changes, as a config of its own."""
    offered = layers.values[section]
    known = offered.get(name, {})
    if not known and not changes.keys() & {"model", "source", "path", "url", "train"}:
        require_known([name], offered, f"{where}.{section}".replace("classifiers", "algorithms"))
    is_whole = "model" in changes or "source" in changes or replaces(section, known, changes)
    entry = changes if is_whole else merged(known, changes)
    return validate({"version": 1, "seed": 0, section: {name: entry}}, where)


def _require_distinct_measures(setups: list[Setup], where: str) -> None:
    """Tables know a measure by its function's name alone."""
    files: dict[str, str] = {}
    for written in (name for setup in setups for name in (*setup.measures, *setup.select_by)):
        file, _, name = written.rpartition(":")
        if Path(other := files.setdefault(name, file)) != Path(file):
            both = f"{other or 'knnlab'} and {file or 'knnlab'}"
            raise InputError(f"{where}: {both} both give {name}. Rename one function.")


def _dataset(name: str, entry: StudyEntry, layers: Layers, where: str) -> DataEntry:
    changes = {k: v for k, v in entry.datasets[name].items() if k not in Method.model_fields}
    return _changed("datasets", name, changes, layers, where).datasets[name]


def _algorithm(name: str, entry: StudyEntry, task: Task, layers: Layers, where: str) -> Algorithm:
    is_listed_apart = (
        name in layers.values["classifiers"] or name not in layers.values["algorithms"]
    )
    section = "classifiers" if task == "classify" and is_listed_apart else "algorithms"
    return getattr(_changed(section, name, entry.algorithms[name], layers, where), section)[name]


def _method(entry: StudyEntry, changes: Settings) -> Method:
    values: dict[str, Any] = entry.model_dump(include=set(Method.model_fields))
    if "measures" in changes:
        values["select_by"] = []
    if "protocol" in changes:
        values["protocols"] = {}
    if "protocols" in changes:
        values["protocol"] = None
    method = Method.model_validate(values | {k: v for k, v in changes.items() if k in values})
    if method.protocol and method.protocols:
        raise InputError("give either `protocol` or `protocols`.")
    return method


def _setups(
    dataset: str,
    data: DataEntry,
    method: Method,
    algorithms: dict[str, Algorithm],
    task: Task,
    where: str,
) -> Iterator[tuple[Setup, protocols.Protocol]]:
    """The dataset under each of the study's protocols that it can serve."""
    with naming(f"{where}.search"):
        searcher = search.build(method.search)
    written = method.protocols or {"": method.protocol or {}}
    with naming(f"{where}.protocol"):
        built = {name: _protocol(settings, data, task) for name, settings in written.items()}
    refusals = {name: protocol.refuses(data) for name, protocol in built.items()}
    served = [name for name, refusal in refusals.items() if not refusal]
    if not served:
        raise InputError(f"{where}, on {dataset}: {next(iter(refusals.values()))}")
    source, label = data.source and SOURCES[data.source], data.label or dataset
    is_missing = source and source.needs_licence and "main" not in origins(data)
    entrants = {
        name: Entrant(
            **algorithm.model_dump(exclude={"label", "grid", "resources"}),
            grid=data.grids.get(name, algorithm.grid),
        )
        for name, algorithm in algorithms.items()
        if name not in method.skip
    }
    for name in served:
        with naming(where):
            own = _under(written[name], method)
            reported, select_by = _measures(own, built[name], task)
        if task == "classify" and own.seeds > 1:
            raise InputError(
                f"{where}: `seeds` is for recommenders. Each split gives a classifier another "
                "seed, so raise the protocol's `repeats`."
            )
        setup = Setup(
            name=f"{dataset}_{name}" if served[1:] else dataset,
            label=f"{label} ({name})" if served[1:] else label,
            dataset=dataset,
            kind=data.kind,
            source=data.source,
            generated=bool(source and source.generated),
            has_names=getattr(data, "has_names", False),
            group=method.group,
            figure=data.figure,
            not_run="needs a licence" if is_missing else None,
            protocol=built[name].model_dump(mode="json"),
            search=searcher.model_dump(mode="json"),
            seeds=own.seeds,
            measures=reported,
            select_by=select_by,
            entrants=entrants,
        )
        yield setup, built[name]


def _protocol(written: Settings, data: DataEntry, task: Task) -> protocols.Protocol:
    usual = "holdout" if task == "classify" else "leave_one_out"
    settings: Settings = {"kind": "given" if data.given_folds else usual}
    settings |= {key: v for key, v in written.items() if key not in BESIDE_A_PROTOCOL}
    if settings["kind"] == "given" and task == "classify":
        settings["kind"] = "given_rows"
    if settings["kind"] == "holdout" and data.holdouts:
        settings.setdefault("repeats", data.holdouts)
    return protocols.build(settings)


def _under(protocol: Settings, method: Method) -> Method:
    """What a protocol sets for itself comes before the study's."""
    own = {key: protocol[key] for key in BESIDE_A_PROTOCOL if key in protocol}
    inherited = method.model_dump(include=set(BESIDE_A_PROTOCOL))
    if "measures" in own:
        del inherited["select_by"]
    return Method.model_validate(inherited | own)


def _measures(own: Method, protocol: protocols.Protocol, task: Task) -> tuple[list[str], list[str]]:
    """What is reported, and what chooses."""
    reported = [measures.parse(m, task) for m in own.measures or protocol.default_measures]
    choosing = [measures.parse(m, task) for m in own.select_by]
    choosing = choosing or [measure for measure in reported if measure.selects]
    if not choosing:
        raise InputError("none of its measures can choose parameters. Set `select_by`.")
    for measure in [*reported, *choosing]:
        if refusal := protocol.refuses_measure(measure.name):
            raise InputError(refusal)
    return _once(reported), _once(choosing)


def _once(parsed: list[measures.Measure]) -> list[str]:
    """As they are written in a description: a user's measure with its file."""
    return list(dict.fromkeys(f"{m.file}:{m.name}" if m.file else m.name for m in parsed))


def _claim(claim: ClaimEntry, number: int, entry: StudyEntry, setups: list[Setup]) -> Claim:
    values = claim.model_dump() | {"name": claim.name or f"claim{number}"}
    if not claim.judge:
        values["winner"] = claim.winner or [entry.ours or next(iter(entry.algorithms))]
    if claim.datasets:  # a dataset stands for all its set-ups
        of = {n: [s.name for s in setups if n in (s.name, s.dataset)] for n in claim.datasets}
        values["datasets"] = [setup for name in of for setup in of[name] or [name]]
    if claim.measures:  # a user's own measure may be named without its file
        full = {name.rpartition(":")[2]: name for setup in setups for name in setup.measures}
        values["measures"] = [full.get(name.rpartition(":")[2], name) for name in claim.measures]
    return Claim.model_validate(values)
