"""From a config that was the whole config to one that lies over the built-in one.

Mappings merge, so whatever the user took out would come back. The text is kept, comments and all,
and only gains what keeps those things out: `key: null`, or brackets round a grid.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from knnlab.config.layers import Values

Keys = tuple[str, ...]


def convert(text: str, released: Values) -> tuple[str, bool]:
    """The new text, and whether it still has the old one's comments."""
    written = yaml.safe_load(text)
    wanted = _without_removed(written, released, ())
    root = yaml.compose(text)
    edits = list(_edits(root, written, wanted, text)) if root else []
    for position, insertion in sorted(edits, key=lambda edit: edit[0], reverse=True):
        text = text[:position] + insertion + text[position:]
    try:
        if yaml.safe_load(text) == wanted:
            return text, True
    except yaml.YAMLError:  # anchors make one piece of text stand for several values
        pass
    return yaml.safe_dump(wanted, sort_keys=False, allow_unicode=True), False


def _without_removed(written: Any, released: Any, keys: Keys) -> Any:
    if not (isinstance(written, dict) and isinstance(released, dict)):
        return written
    removed = [key for key in released if key not in written]
    if keys[-1:] == ("grid",) or keys[-2:-1] == ("grids",):
        return [written] if removed else written
    kept = {k: _without_removed(value, released.get(k), (*keys, k)) for k, value in written.items()}
    if not keys:
        return kept
    return kept | {key: False if key == "extended" else None for key in removed}


def _edits(
    node: yaml.Node | None, written: Any, wanted: Any, text: str
) -> Iterator[tuple[int, str]]:
    """What to insert where, to turn the text of `written` into that of `wanted`."""
    if written == wanted or not isinstance(node, yaml.MappingNode):
        return
    start, end = node.start_mark.index, node.end_mark.index
    if isinstance(wanted, list) and node.flow_style:
        yield from [(start, "["), (end, "]")]
    elif isinstance(wanted, list):
        yield start, "- "
        indent = " " * node.start_mark.column
        yield from (
            (at + 1, "  ") for at in range(start, end) if text.startswith(f"\n{indent}", at)
        )
    else:
        added = [
            f"{k}: {'null' if v is None else 'false'}"
            for k, v in wanted.items()
            if k not in written
        ]
        if node.flow_style:
            yield start + 1, "".join(f"{line}, " for line in added)
        else:
            yield start, "".join(f"{line}\n{' ' * node.start_mark.column}" for line in added)
        for key, value in node.value:
            if key.value in written:
                yield from _edits(value, written[key.value], wanted[key.value], text)
