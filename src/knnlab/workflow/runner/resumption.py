"""What a killed job had finished. It is taken up only if nothing behind it has changed."""

import json
import shutil
from pathlib import Path

from knnlab.core.places import PACKAGE
from knnlab.workflow.runner.digests import Digests, of_value
from knnlab.workflow.runner.seals import RESULTS, Hashes, source_digest


class Resumption:
    """`read` has the files that the job has found for itself, before a kill too, as it saw them."""

    def __init__(self, job: str, state: object) -> None:
        self._folder, self._state = Path(RESULTS, "work/progress", of_value(job, 24)), state
        self._journal = self._folder / "read.jsonl"
        try:
            self.read: Hashes = dict(map(json.loads, self._journal.read_text().splitlines()))
            is_current = all(source_digest(n, Digests()) == seen for n, seen in self.read.items())
        except (OSError, ValueError):
            is_current = False
        if not is_current:
            self.discard()
            self.read = {}
        self._folder.mkdir(parents=True, exist_ok=True)
        self._journal.touch()

    def file(self) -> str:
        """Where the step keeps its work."""
        return str(self._folder / of_value([self._state, Digests()(PACKAGE)], 24))

    def note(self, source: str) -> None:
        if source not in self.read:
            self.read[source] = None  # first, because hashing it opens it again
            self.read[source] = source_digest(source, Digests())
            with self._journal.open("a") as journal:
                print(json.dumps([source, self.read[source]]), file=journal)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
