from pathlib import Path
from typing import Any

from knnlab.report import page, provenance
from knnlab.steps.io import read_json, write_json


def run(
    inputs: list[Path], outputs: list[Path], root: str, archived: str | None, config: dict[str, Any]
) -> None:
    if archived:
        origin = read_json(Path(archived, "provenance.json"))
    else:
        datasets = [read_json(path) for path in inputs if path.parent.name == "datasets"]
        origin = provenance.collect(Path(root, "logs"), inputs, datasets, config)
    tables = {
        path.name.removesuffix("_tables.json"): read_json(path)
        for path in inputs
        if path.parent.name == "work"
    }
    figures = [path for path in inputs if path.suffix == ".png"]
    outputs[0].write_text(page.render(tables, figures, origin), encoding="utf-8")
    write_json(outputs[1], origin)
