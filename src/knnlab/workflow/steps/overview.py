"""The default studies on one page, with their verdicts and the run's provenance."""

import json
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import yaml

from knnlab.report import claims
from knnlab.report.exhibits.base import table_files
from knnlab.report.tables.writing import write_table
from knnlab.report.templating import render

ROW_HEIGHT = 30


def run(*, sections: list[Path], files: list[Path], provenance: dict[str, Any]) -> None:
    paths = {path.name: path for path in files}
    studies = [json.loads(path.read_bytes()) for path in sections]
    findings = [claims.Judged(*found) for study in studies for found in study["findings"]]
    notes = dict.fromkeys(note for study in studies for note in study["notes"])
    for name in table_files("claims"):
        write_table(claims.table(findings, list(notes)), paths[name])

    datasets = {data["dataset"]: data for study in studies for data in study["datasets"]}
    today = datetime.now(UTC).date().isoformat()
    provenance = {"date": today, "datasets": list(datasets.values())} | provenance
    paths["provenance.json"].write_text(json.dumps(provenance))
    page = render(
        "overview.html",
        title=studies[0]["title"] if len(studies) == 1 else "Do the claims hold?",
        sections=studies,
        provenance=provenance,
        settings=yaml.safe_dump(provenance["config"], default_flow_style=None),
        graph=_graph(provenance["edges"]),
    )
    paths["report.html"].write_text(page, "utf-8")


def _graph(edges: list[tuple[str, str]]) -> dict[str, object]:
    """Rules in one column, each below those that it reads from, so that no arc crosses a rule."""
    order = TopologicalSorter[str]()
    for source, target in edges:
        order.add(target, source)
    heights = {rule: ROW_HEIGHT * (at + 0.5) for at, rule in enumerate(order.static_order())}
    arcs = [(heights[source], heights[target]) for source, target in edges]
    return {"height": ROW_HEIGHT * len(heights), "rules": heights, "arcs": arcs}
