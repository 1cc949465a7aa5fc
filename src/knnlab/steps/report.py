"""A study's tables, figures and page, from its description and its records."""

import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from knnlab.report import claims, contents, datasets, escape, methods, style
from knnlab.report.contents import Item
from knnlab.report.files import FIGURE, TABLE, named
from knnlab.report.page import Page, study_page
from knnlab.report.results import Results
from knnlab.report.table import Table, write_csv
from knnlab.report.writing import write_table
from knnlab.study.description import Study


def run(
    *,
    records: list[Path],
    exhibits: list[Path],
    printed: Path | None = None,
    files: list[Path],
    section: Path,
    study: dict[str, Any],
    provenance: dict[str, Any],
) -> None:
    results = Results(Study.model_validate(study), records, exhibits, printed)
    paths = {path.name: path for path in files}
    findings, tests = claims.judge_all(results)
    rules = claims.rules(results)
    verdicts = contents.labelled(results, claims.table(findings, rules))
    items = [
        _write(results, item, paths)
        for item in [Item("", "claims", verdicts), *contents.items(results, tests)]
    ]

    text = methods.paragraph(results, provenance["knnlab"], provenance["versions"])
    paths["methods.md"].write_text(escape.markdown(text) + "\n", "utf-8")
    paths["methods.tex"].write_text(escape.latex(text) + "\n", "utf-8")

    page = Page(results, findings, rules, items, text, paths)
    paths["report.html"].write_text(study_page(page, provenance), "utf-8")
    summary = {
        "name": results.study.name,
        "title": results.study.title,
        "findings": findings,
        "notes": verdicts.notes,
        "datasets": datasets.sources(results),
    }
    section.write_text(json.dumps(summary | page.parts(f"{results.study.name}/")))


def _write(results: Results, item: Item, paths: dict[str, Path]) -> Item:
    """Write those of the item's files that the study has, and give it back as it was written."""

    def wanted(*suffixes: str) -> list[Path]:
        return [paths[name] for name in named(item.name, *suffixes) if name in paths]

    if isinstance(item.content, Figure):
        style.save(item.content, wanted(*FIGURE), contents.stamp(results, item.name))
    elif isinstance(item.content, Table):
        table = contents.labelled(results, item.content)
        for path in wanted(*TABLE):
            write_table(table, path)
        return item._replace(content=table)
    else:
        for path in wanted("csv"):
            write_csv(item.content, path)
    return item
