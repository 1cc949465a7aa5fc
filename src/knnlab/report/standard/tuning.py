"""What the search tried and what it chose."""

import json
from collections import Counter
from collections.abc import Iterable

from knnlab.config.description import Study
from knnlab.report import names
from knnlab.report.exhibits.base import Exhibit, Shown, table_files
from knnlab.report.results import RUN, Frame, Results
from knnlab.report.tables.table import Row, Table

COMMONEST = 5
PLAIN_VOTE = (
    "Plain vote: the share of test rows for which every weight of the chosen kernel vanished, so "
    "that plain KNN decided."
)


class Chosen(Exhibit):
    place = "Tuning", 2

    def files(self, study: Study) -> list[str]:
        return table_files("parameters")

    def show(self, results: Results) -> Shown:
        yield "parameters", parameters(results)


def shortcuts(results: Results) -> list[str]:
    """A plain statement wherever tuning saw less than testing did."""
    where: dict[str, list[str]] = {}
    for setup in results.setups:
        if setup.name not in set(results.grid.dataset):
            continue
        label = results.dataset_labels[setup.name]
        if (
            setup.search.get("first_split_only")
            and (results.counts.dataset == setup.name).sum() > 1
        ):
            text = "parameters were chosen on the first split only, and used on all"
            where.setdefault(text, []).append(label)
        if users := setup.search.get("sample_users"):
            text = f"trials were scored on a sample of at most {users:,} users"
            where.setdefault(text, []).append(label)
    return [f"On {names.listed(labels)}, {text}." for text, labels in where.items()]


def choices(results: Results) -> Frame:
    """The choices made for measures that are reported, or else for the first `select_by`."""
    kept = set()
    for setup in results.setups:
        reported = {measure.name for measure in results.measures(setup)}
        selectors = [measure.name for measure in results.selectors(setup)]
        kept |= {(setup.name, name) for name in reported.intersection(selectors) or selectors[:1]}
    chosen = results.chosen
    return chosen.loc[[pair in kept for pair in zip(chosen.dataset, chosen.measure, strict=True)]]


def parameters(results: Results) -> Table:
    keys = ["dataset", "algorithm", "measure"]
    data = choices(results).filter([*keys, "split", "parameters", "edges", "plain_vote"])
    has_plain_votes = "plain_vote" in data and (data.plain_vote > 0).any()  # older records lack it
    data = data.assign(parameters=data.parameters.map(_describe))
    rows = [
        [
            results.dataset_labels[dataset],
            results.labels[algorithm],
            results.measure_labels[measure],
            _tally(block.parameters),
            _tally(block.edges),
            *([_plain_vote(block, results)] if has_plain_votes else []),
        ]
        for (dataset, algorithm, measure), block in data.groupby(keys, sort=False)
        if any(block.parameters)
    ]
    header = [*keys, "chosen (× splits)", "warning: on an edge"]
    notes = ["A warning means that a wider search might find a better value.", *shortcuts(results)]
    if has_plain_votes:
        header.append("plain vote")
        notes.append(PLAIN_VOTE)
    prose = len(header) - len(keys)
    return Table("Chosen parameters", data, header, rows, notes, keys=2, prose=prose)


def _plain_vote(block: Frame, results: Results) -> str:
    """Over the test rows of all splits. It is blank for a model that has no such fallback."""
    if block.plain_vote.isna().any():
        return ""
    splits = block.merge(results.counts, on=["dataset", "split"])
    return f"{(splits.plain_vote * splits.test_rows).sum() / splits.test_rows.sum():.1%}"


def text(value: object) -> str:
    return json.dumps(value, sort_keys=True).replace('"', "")


def _describe(point: dict[str, object]) -> str:
    return ", ".join(f"{name}={text(value)}" for name, value in point.items())


def _tally(texts: Iterable[str]) -> str:
    counts = Counter(texts)
    is_single = counts.total() == 1
    counts.pop("", None)
    shown = [what if is_single else f"{what} (×{n})" for what, n in counts.most_common(COMMONEST)]
    if len(counts) > COMMONEST:
        shown.append(f"and {len(counts) - COMMONEST} more")
    return "; ".join(shown)


def budget(results: Results) -> Table:
    chosen = choices(results).groupby(RUN[:2]).edges
    made, on_edge = chosen.size(), chosen.agg(lambda edges: sum(map(bool, edges)))
    setups = {setup.name: setup for setup in results.setups}
    found, cells = [], {}
    for key, block in results.grid.groupby(RUN[:2], sort=False):
        setup, trials = setups[key[0]], int(block.groupby("split").trial.nunique().max())
        inner = block.inner.nunique()
        if results.study.task == "classify":  # whose records hold the mean over the folds
            inner = setup.protocol["inner_repeats"]
        failed = len(block.dropna(subset="failure").groupby(["split", "trial"]))
        sizes = trials, inner, block.split.nunique(), made[key], on_edge[key], failed
        found.append((*key, setup.search["kind"], *sizes))
        cells[key] = f"{trials} ({on_edge[key]}/{made[key]})" if on_edge[key] else f"{trials}"
        if failed:
            cells[key] += f", {failed} failed"
    columns = ["search", "trials", "inner_splits", "tuned_splits", "choices", "on_edge", "failed"]
    data = Frame(found, columns=[*RUN[:2], *columns])
    datasets = list(data.dataset.unique())
    rows: list[Row] = [
        [label, *(cells.get((dataset, name), "") for dataset in datasets)]
        for name, label in results.labels.items()
        if name in set(data.algorithm)
    ]
    note = (
        "Trials on each split. In brackets: how many of the choices lie on an edge of the grid or "
        "space. Failures are counted over all splits. "
        "An algorithm with nothing to choose is left out."
    )
    header = ["algorithm", *(results.dataset_labels[name] for name in datasets)]
    return Table("The search's budget", data, header, rows, [note, *shortcuts(results)])


def spaces(results: Results) -> Table:
    found = [
        (setup, name, parameter, _values(values))
        for (setup, name), model in results.models.items()
        for parameter, values in model.space.items()
    ]
    data = Frame(found, columns=["dataset", "algorithm", "parameter", "searched"])
    rows: list[Row] = []
    for name, label in results.labels.items():
        own = data[data.algorithm == name]
        for (parameter, values), block in own.groupby(["parameter", "searched"], sort=False):
            is_everywhere = len(block) == own.dataset.nunique()
            on = "all" if is_everywhere else names.listed(block.dataset.map(results.dataset_labels))
            rows.append([label, parameter, values, on])
    note = "A grid that is a list of products does not try every combination of its values."
    header = ["algorithm", "parameter", "values", "datasets"]
    return Table("The spaces searched", data, header, rows, [note], prose=2)


def _values(values: dict[str, object] | list[object]) -> str:
    if isinstance(values, list):
        return ", ".join(map(text, values))
    scale = ", on a log scale" if values["log"] else ""
    return f"from {values['low']:g} to {values['high']:g}{scale}"
