"""Processes that we start: that they end with us, how they ended, and what they cost."""

import re
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from knnlab.core import opened

# Our end of its input closes however we die. It then kills its own process group.
GUARD = "sh", "-c", "read line; kill -9 0"


@contextmanager
def tethered(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that is killed, with all that it started, when the block or this process ends."""
    with subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, process_group=guard.pid, **options
        )
        try:
            yield process
        finally:
            guard.communicate(b"\n")
            process.wait()


def ending(status: int) -> str:
    """What a `returncode` says of its process."""
    if status >= 0:
        return f"exited with status {status}"
    if status == -signal.SIGKILL:
        return "was killed, perhaps for want of memory"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def timed(work: Callable[[], object], with_children: bool = True) -> float:
    """The CPU seconds that the work takes. Looking for children takes some milliseconds."""
    of_children = _children_seconds if with_children else float
    children, own = of_children(), time.process_time()
    work()
    own = time.process_time() - own
    return own + max(of_children() - children, 0)


def cpu_seconds() -> float:
    """Of this process and all that it started."""
    return time.process_time() + _children_seconds()


def peak_bytes() -> int:
    """The sum of the peaks of this process and its living children, or an ended child's if more."""
    unit = 1 if sys.platform == "darwin" else 2**10
    own = unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ended = unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return max(own + sum(_of_living_children(_peak)), ended)


def _children_seconds() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    living = _of_living_children(lambda child: sum(child.cpu_times()[:4]))  # and its ended ones'
    return ended.ru_utime + ended.ru_stime + sum(living)


def _peak(process: psutil.Process) -> int:
    """Only Linux tells another process's peak."""
    if sys.platform != "linux":
        return process.memory_info().rss
    found = re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_bytes())
    return int(found[1]) * 2**10 if found else 0


def _of_living_children(measure: Callable[[psutil.Process], Any]) -> list[Any]:
    values = []
    with opened.unheard():
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error, OSError):  # it has just ended
                values.append(measure(child))
    return values
