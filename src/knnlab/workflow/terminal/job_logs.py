"""What a job's log holds for the user: a dataset's account, warnings, and why the job failed."""

import re
from pathlib import Path

SHOWN_WHOLE = "prepare", "encode", "verify"  # the steps that print for the user
DIGEST = re.compile(r"-[0-9a-f]{10}\b")
WARNING = re.compile(r"Warning:|\S.*:\d+: \w*Warning: ")  # ours, or Python's
CAUSE = re.compile(r"Error in \w+: |^Traceback ", re.M)
# Its details differ from split to split, and would make one warning many.
EDGE = re.compile(r"(is on an edge of its \w+): .*")
LAST_LINES = 5


class JobLog:
    def __init__(self, path: str) -> None:
        self.path = path
        job = DIGEST.sub("", path.partition("/logs/")[2].removesuffix(".log"))
        self.step, *subject = job.split("/")
        self.name = " ".join([self.step, *subject[:2]])

    def messages(self) -> list[str]:
        """The account, if it has one, and then each warning."""
        text = self._text()
        found = filter(WARNING.match, text.splitlines())
        warnings = [EDGE.sub(r"\1 (see the report's parameters).", line) for line in found]
        told = CAUSE.split(text)[0] if self.step in SHOWN_WHOLE else ""
        account = [line for line in told.splitlines() if not WARNING.match(line)]
        return ["\n  ".join([f"{self.name}:", *account]), *warnings] if account else warnings

    def cause(self) -> str:
        """The error that ends it, if there is one."""
        text = self._text()
        found = CAUSE.search(text)
        return text[found.start() :].strip() if found else ""

    def last_lines(self) -> list[str]:
        return self._text().splitlines()[-LAST_LINES:]

    def _text(self) -> str:
        try:
            return Path(self.path).read_text(errors="replace")
        except FileNotFoundError:  # the job never started
            return ""
