"""How far a run is: one bar on a terminal, and a few lines anywhere else."""

import threading
import time
from collections.abc import Iterable
from typing import TextIO

from tqdm import tqdm

BAR = "{percentage:3.0f}%|{bar:16}| {n}/{total} jobs, {elapsed} gone, {remaining} left  {desc}"
SECONDS_BETWEEN_LINES = 30


class Meter:
    """This one shows nothing, as --quiet asks."""

    def advance(self, done: int, total: int) -> None:
        pass

    def name(self, running: Iterable[str]) -> None:
        pass

    def close(self) -> None:
        pass


class Bar(Meter):
    def __init__(self, total: int, stream: TextIO) -> None:
        self._bar = tqdm(
            total=total, file=stream, bar_format=BAR, dynamic_ncols=True, smoothing=0, leave=False
        )
        self._closed = threading.Event()
        self._clock = threading.Thread(target=self._tick, daemon=True)
        self._clock.start()

    def advance(self, done: int, total: int) -> None:
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def name(self, running: Iterable[str]) -> None:
        self._bar.set_description_str(", ".join(dict.fromkeys(running)))

    def close(self) -> None:
        self._closed.set()
        self._clock.join()
        self._bar.close()

    def _tick(self) -> None:
        """Or the times would stand still during a long job."""
        while not self._closed.wait(1):
            self._bar.refresh()


class Lines(Meter):
    """At most one for each tenth of the jobs."""

    def __init__(self, total: int, stream: TextIO) -> None:
        self._stream, self._tenths = stream, 0
        self._began = self._last_line = time.monotonic()
        print(f"Jobs to run: {total}", file=stream, flush=True)

    def advance(self, done: int, total: int) -> None:
        now, tenths = time.monotonic(), 10 * done // total
        if self._tenths < tenths < 10 and now - self._last_line >= SECONDS_BETWEEN_LINES:
            self._tenths, self._last_line = tenths, now
            left = tqdm.format_interval((now - self._began) * (total - done) / done)
            print(f"{done} of {total} jobs done, about {left} left", file=self._stream, flush=True)
