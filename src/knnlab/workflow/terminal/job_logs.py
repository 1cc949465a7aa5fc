"""What a job's log holds for the user: a dataset's account, warnings, and why the job failed."""

import re
from functools import cached_property
from pathlib import Path

SHOWN_WHOLE = "prepare", "encode", "verify"  # the steps that print for the user
DIGEST = re.compile(r"-[0-9a-f]{10}\b")
WARNING = re.compile(r"Warning:|\S.*:\d+: \w*Warning: ")  # ours, or Python's
BAR = re.compile(r".*\d%\|")  # a library's progress, as tqdm draws it
CAUSE = re.compile(r"Error in \w+: |^Traceback ", re.M)
EDGE = re.compile(r"^Warning: (.*) is on an edge of its \w+: ", re.M)
LAST_LINES = 5
NAMED_EDGES = 3


class JobLog:
    def __init__(self, path: str) -> None:
        self.path = path
        job = DIGEST.sub("", path.partition("/logs/")[2].removesuffix(".log"))
        self.step, *subject = job.split("/")
        self.name = " ".join([self.step, *subject[:2]])

    def messages(self) -> list[str]:
        """The account, if it has one, and then each warning but those about edges."""
        found = filter(WARNING.match, self._text.splitlines())
        warnings = [line for line in found if not EDGE.match(line)]
        told = CAUSE.split(self._text)[0] if self.step in SHOWN_WHOLE else ""
        lines = filter(None, told.splitlines())
        account = [line for line in lines if not WARNING.match(line) and not BAR.match(line)]
        return ["\n  ".join([f"{self.name}:", *account]), *warnings] if account else warnings

    def on_edge(self) -> list[str]:
        """Whose choice lies on an edge, as "algorithm on set-up"."""
        return EDGE.findall(self._text)

    def cause(self) -> str:
        """The error that ends it, if there is one."""
        found = CAUSE.search(self._text)
        return self._text[found.start() :].strip() if found else ""

    def last_lines(self) -> list[str]:
        return self._text.splitlines()[-LAST_LINES:]

    @cached_property
    def _text(self) -> str:
        """Nothing asks for it before the job has ended."""
        try:
            return Path(self.path).read_text(errors="replace")
        except FileNotFoundError:  # the job never started
            return ""


def edge_warning(searches: set[str]) -> str:
    """One for a whole run, as a large study has dozens."""
    named = ", ".join(sorted(searches)[:NAMED_EDGES])
    if len(searches) > NAMED_EDGES:
        named += f" and {len(searches) - NAMED_EDGES} more"
    return (
        f"Warning: a choice is on an edge of its grid or range for {named}. "
        "A wider search might do better: see the report's parameters."
    )
