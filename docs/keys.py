"""Writes reference/keys.md from the schema, so that it can be read on a code host too."""

import json
from pathlib import Path

from knnlab.config import docstrings, schema
from knnlab.core.section import Section
from knnlab.data import settings

PAGE = Path(__file__).parent / "reference/keys.md"
INTRODUCTION = """\
# Config keys

<!-- `make docs` writes this page from the schema's docstrings. Edit those. -->

This page lists every key. [The config](config.md) says how configs are laid over each other, and
[Data](data.md) and [Studies](studies.md) explain the rules behind the keys. The settings of
protocols and searches are under [Evaluation](evaluation.md).
"""
# Each section lists the keys of some classes, less those of another.
SECTIONS: dict[str, tuple[list[type[Section]], type[Section] | None]] = {
    "The top level": ([schema.Config], None),
    "Any dataset": ([settings.Dataset, schema.Offered], None),
    "Ratings": ([settings.RatingsData], settings.Dataset),
    "A table": ([settings.TableData], settings.Dataset),
    "Text": ([settings.TextData], settings.Dataset),
    "An algorithm": ([schema.Algorithm], None),
    "A study": ([schema.StudyEntry], None),
    "A claim": ([schema.ClaimEntry], None),
}


def page() -> str:
    lines = [INTRODUCTION]
    for title, (classes, less) in SECTIONS.items():
        lines += [f"## {title}", ""]
        said = {name: text for own in classes for name, text in docstrings.of_keys(own).items()}
        for name, field in (pair for own in classes for pair in own.model_fields.items()):
            if less and name in less.model_fields:
                continue
            if name not in said:
                raise ValueError(f"The key {name} has no docstring.")
            line = f"- **`{name}`**: {said[name]}"
            if field.is_required() and name not in ("kind", "version", "seed"):
                line += " It is required."
            elif isinstance(default := field.default, str | int | float | list) and default:
                shown = json.dumps(default).replace('"', "")
                line += f" The default is `{shown}`." * (default != [{}])
            lines.append(line)
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
