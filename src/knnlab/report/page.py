"""The report: one page that needs no other file."""

import base64
from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2
import yaml

from knnlab.data.catalogue import SOURCES

ROW_HEIGHT = 30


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
    """Rules in one column, each below those that it reads from, so that no arc crosses a rule."""
    heights: dict[str, float] = {}

    def place(rule: str) -> None:
        if rule not in heights:
            for source in [source for source, target in edges if target == rule]:
                place(source)
            heights[rule] = ROW_HEIGHT * (len(heights) + 0.5)

    place("page")
    arcs = [(heights[source], heights[target]) for source, target in edges]
    return {"height": ROW_HEIGHT * len(heights), "rules": heights, "arcs": arcs}
