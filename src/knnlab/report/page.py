"""The report: one page that needs no other file."""

import base64
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import jinja2
import yaml

from knnlab.data.catalogue import SOURCES

NODE_WIDTH, ROW_HEIGHT = 150, 58


def render(tables: dict[str, Any], figures: list[Path], provenance: dict[str, Any]) -> str:
    images = defaultdict(list)
    for path in figures:
        images[path.parent.name].append((path.stem, base64.b64encode(path.read_bytes()).decode()))
    sources = {
        name: entry.get("source") for name, entry in provenance["config"]["datasets"].items()
    }
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        tables=tables,
        images=images,
        provenance=provenance,
        generated=[
            name for name, source in sources.items() if source and SOURCES[source].generated
        ],
        config=yaml.safe_dump(provenance["config"], default_flow_style=None),
        graph=_graph(provenance["edges"]),
    )


def _graph(edges: list[tuple[str, str]]) -> dict[str, Any]:
    """Rules in rows by depth, each placed under the middle of those that it reads from."""
    parents = defaultdict(list)
    for source, target in edges:
        parents[target].append(source)
    sorter, rows = TopologicalSorter(parents), []
    sorter.prepare()
    while sorter.is_active():
        rows.append(sorted(sorter.get_ready()))
        sorter.done(*rows[-1])
    width = NODE_WIDTH * max(map(len, rows), default=1)
    places: dict[str, tuple[float, float]] = {}
    for depth, row in enumerate(rows):
        row.sort(
            key=lambda rule: sum(places[p][0] for p in parents[rule]) / (len(parents[rule]) or 1)
        )
        for at, rule in enumerate(row):
            places[rule] = width * (at + 0.5) / len(row), ROW_HEIGHT * (depth + 0.5)
    lines = [(*places[source], *places[target]) for source, target in edges]
    return {"width": width, "height": ROW_HEIGHT * len(rows), "places": places, "lines": lines}
