"""What a killed job had finished. It is taken up only if nothing behind it has changed."""

import json
import shutil
from pathlib import Path

from knnlab.core.places import PACKAGE
from knnlab.workflow.runner.digests import Digests, of_value
from knnlab.workflow.runner.seals import RESULTS, source_path


class Resumption:
    def __init__(self, output: str, state: object) -> None:
        self._folder = Path(RESULTS, "work/progress", of_value(output, 24))
        self.journal = self._folder / "read.jsonl"  # files that the job found for itself
        self._state = state

    def resumed(self) -> str:
        """The file in which the step keeps its work."""
        digests = Digests()
        key = of_value([self._state, digests(PACKAGE)], 24)
        if not self._is_current(digests):
            self.discard()
        self.begin()
        return str(self._folder / key)

    def begin(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _is_current(self, digests: Digests) -> bool:
        try:
            lines = self.journal.read_text().splitlines() if self.journal.exists() else []
            return all(
                digests(source_path(name)) == digest for name, digest in map(json.loads, lines)
            )
        except ValueError:
            return False
