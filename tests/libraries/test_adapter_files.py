"""What can be said of the adapters without their libraries."""

import ast
import re

import pytest
from lab import ROOT

FOLDER = ROOT / "src/knnlab/libraries"
ADAPTERS = sorted(FOLDER.glob("[!_]*.py"))


@pytest.mark.parametrize("adapter", ADAPTERS, ids=lambda path: path.stem)
def test_an_adapter_stands_alone_and_has_pins_and_docs(adapter):
    text = adapter.read_text()
    defined = {getattr(node, "name", None) for node in ast.parse(text).body}
    assert defined >= {"models", "parameters", "Adapter"}
    assert not re.search(r"^\s*(from|import) (knnlab|\.)", text, re.M)
    pins = adapter.with_suffix(".txt").read_text()
    assert re.match(rf"{adapter.stem}(\[\w+\])?==[\d.]+\n", pins)
    assert not re.search(r"://|\+", pins)  # an address, or a build that an index lacks
    assert f"| `{adapter.stem}` |" in (ROOT / "docs/reference/libraries.md").read_text()
