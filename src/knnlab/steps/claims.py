from pathlib import Path

from knnlab.report import claims, records, verdicts
from knnlab.report.table import write_tables


def run(
    inputs: list[Path],
    outputs: list[Path],
    ratings: list[tuple[str, str]],
    unlicensed: list[str],
    classes: list[tuple[str, str]],
    texts: list[str],
) -> None:
    evidence = (
        records.load(inputs, name) for name in ("significance", "differences", "accuracy_by_k")
    )
    results = verdicts.Results(dict(ratings), unlicensed, dict(classes), texts, *evidence)
    write_tables({"claims": claims.table(results)}, outputs)
