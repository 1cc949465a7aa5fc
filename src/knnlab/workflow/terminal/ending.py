"""What a run ends with: each study's findings, and where its report and archive are."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from knnlab.workflow.plan import DEMO, MAIN, REDRAWN

ROOTS = [Path(root) for root in (MAIN, DEMO, REDRAWN)]


def lines(current: Iterable[str]) -> Iterator[str]:
    """`current` are the files behind the run's targets that are up to date."""
    files = sorted(map(Path, current))
    for root in ROOTS:
        for section in (file for file in files if file.parent == root / "work/sections"):
            yield ""
            yield from json.loads(section.read_bytes())["in_brief"]
            yield f"  Report: {root / section.stem / 'report.html'}"
        if root / "report.html" in files:
            yield f"\nAll findings: {root / 'report.html'}"
        if root / "archive.zip" in files:
            yield f"Archive: {root / 'archive.zip'}"
