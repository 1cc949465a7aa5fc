"""What happened to a dataset between its files and its prepared form."""

from dataclasses import dataclass, field


@dataclass
class Account:
    dataset: str
    fingerprint: str = ""
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    filters: list[dict[str, str | int]] = field(default_factory=list)
    item_names: list[str] = field(default_factory=list)

    def say(self, text: str) -> None:
        self.lines += text.split("\n")

    def count(self, step: str, **counts: int) -> None:
        self.filters.append({"step": step, **{name: int(n) for name, n in counts.items()}})
