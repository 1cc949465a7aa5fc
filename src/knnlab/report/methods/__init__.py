"""A methods section, written from the study's description and records. It says what was done."""

from collections.abc import Mapping

from knnlab.report import names
from knnlab.report.claims import how_tested
from knnlab.report.methods import data, procedure, software
from knnlab.report.results import Results


def paragraphs(results: Results, knnlab: str, versions: Mapping[str, str]) -> list[str]:
    tools = software.sentences(results, knnlab, versions)
    parts = [
        [_opening(results), *data.sentences(results), *_absences(results)],
        *procedure.splitting(results),
        procedure.tuning(results),
        [*procedure.measuring(results), *_tests(results), *tools],
    ]
    return [" ".join(filter(None, sentences)) for sentences in parts if any(sentences)]


def _opening(results: Results) -> str:
    verb = "compare" if len(results.labels) > 1 else "evaluate"
    on = names.listed(results.dataset_labels[s.name] for s in results.setups) or "no dataset"
    algorithms = names.listed(results.labels.values())
    if ";" in algorithms:  # and "on" would seem to belong to the last of them
        return f"On {on}, we {verb} {algorithms}."
    return f"We {verb} {algorithms} on {on}."


def _absences(results: Results) -> list[str]:
    where = results.dataset_labels
    reasons: dict[str, list[str]] = {}
    for setup in results.study.setups:
        if setup.not_run:
            reasons.setdefault(setup.not_run, []).append(where[setup.name])
    return [
        f"We leave out {names.listed(labels)}, whose data {reason}."
        for reason, labels in reasons.items()
    ] + [
        f"We leave out {results.labels[name]} on {where[setup]} ({model.not_run.rstrip('.')})."
        for (setup, name), model in results.models.items()
        if model.not_run
    ]


def _tests(results: Results) -> list[str]:
    if len(results.labels) < 2:
        return []
    holm = "Holm's correction spans the comparisons of one claim on one dataset."
    return [how_tested(results), holm if results.study.claims else ""]
