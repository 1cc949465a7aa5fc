"""What happened to a dataset between its files and its prepared form."""

import re
from dataclasses import dataclass, field

from knnlab.data.settings import Reading

EXAMPLES = re.compile(r""" \(such as (?:(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?:, )?)*\)""")


@dataclass
class Account:
    dataset: str
    fingerprint: str = ""
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    filters: list[dict[str, str | int]] = field(default_factory=list)
    reading: Reading | None = None  # of a user's own ratings
    item_names: list[str] = field(default_factory=list)

    def say(self, text: str) -> None:
        self.lines += text.split("\n")

    def count(self, step: str, **counts: int) -> None:
        self.filters.append({"step": step, **{name: int(n) for name, n in counts.items()}})


def without_examples(text: str) -> str:
    """Sample ids are for a log. What is kept or published holds none."""
    return EXAMPLES.sub("", text)
