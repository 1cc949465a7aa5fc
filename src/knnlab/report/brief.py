"""A study's findings in a few lines of plain text, with which a run ends."""

from collections import defaultdict

from knnlab.report import generated
from knnlab.report.claims import Judged
from knnlab.report.results import Results


def lines(results: Results, findings: list[Judged]) -> list[str]:
    body = [generated.label(results.setups), *(_claims(findings) or _best_means(results))]
    return [results.study.title, *(f"  {line}" for line in body if line)]


def _claims(findings: list[Judged]) -> list[str]:
    where: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for found in findings:
        where[found.says][found.finding].append(found.label)
    texts = []
    for says, by_finding in where.items():
        parts = (f"{finding} ({'; '.join(labels)})" for finding, labels in by_finding.items())
        texts.append(f"{says} → {', '.join(parts)}")
    return texts


def _best_means(results: Results) -> list[str]:
    """For a study that claims nothing."""
    texts = []
    for setup in results.setups:
        measure = results.headline(setup)
        merits = results.merits(setup, measure).drop(results.opened_data(setup)).dropna()
        if len(merits):
            leaders = merits.index[merits == merits.max()]
            mean = results.scores(setup, measure)["mean"][leaders[0]]
            texts.append(
                f"{results.dataset_labels[setup.name]}: the best mean "
                f"{results.measure_labels[measure]} is {mean:.4f}, by "
                f"{', '.join(results.labels[name] for name in leaders)}."
            )
    return texts
