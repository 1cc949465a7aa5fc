"""A study's tables, figures and page, from its description and its records."""

import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from knnlab.config.description import Study
from knnlab.report import brief, claims, contents, escape, generated, methods
from knnlab.report.contents import Item
from knnlab.report.exhibits.base import table_files
from knnlab.report.figures import style
from knnlab.report.page import Page, study_page
from knnlab.report.results import Results
from knnlab.report.standard import datasets
from knnlab.report.tables.table import Table
from knnlab.report.tables.writing import write_csv, write_table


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
    findings, rules = claims.judge_all(results)[0], claims.rules(results)
    verdicts = generated.labelled(results, claims.table(findings, rules))
    shown = [Item("", "claims", verdicts, table_files("claims")), *contents.items(results)]
    items = [_write(results, item, [paths[name] for name in item.files]) for item in shown]

    paragraphs = methods.paragraphs(results, provenance["knnlab"], provenance["versions"])
    for name, escaped in ("methods.md", escape.markdown), ("methods.tex", escape.latex):
        paths[name].write_text("\n\n".join(map(escaped, paragraphs)) + "\n", "utf-8")

    page = Page(results, findings, rules, items, paragraphs, paths)
    paths["report.html"].write_text(study_page(page, provenance), "utf-8")
    summary = {
        "name": results.study.name,
        "title": results.study.title,
        "findings": findings,
        "in_brief": brief.lines(results, findings),
        "notes": verdicts.notes,
        "datasets": datasets.sources(results),
    }
    section.write_text(json.dumps(summary | page.parts(f"{results.study.name}/")))


def _write(results: Results, item: Item, paths: list[Path]) -> Item:
    """Gives the item back as it was written."""
    if isinstance(item.content, Table):
        table = generated.labelled(results, item.content)
        for path in paths:
            write_table(table, path)
        return item._replace(content=table)
    if isinstance(item.content, Figure):
        style.save(item.content, paths, generated.stamp(results, item.name))
    else:
        write_csv(item.content, *paths)
    return item
