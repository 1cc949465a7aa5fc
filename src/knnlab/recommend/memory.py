"""Refusing a model that cannot fit in memory, before it tries."""

import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from knnlab.core.errors import InputError

MEMBERSHIP = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")

_budget: ContextVar[float | None] = ContextVar("gigabytes", default=None)


class OutOfRoom(InputError):
    """A model needs more memory than it may have."""


class OverBudget(OutOfRoom):
    """The limit is the study's own, so the refusal is the same on every machine."""


@contextmanager
def limited(gigabytes: float | None) -> Iterator[None]:
    """Refuse whatever needs more than this. None sets no limit."""
    token = _budget.set(gigabytes)
    try:
        yield
    finally:
        _budget.reset(token)


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    need, budget = f"{what} needs {_gigabytes(n_bytes)}", _budget.get()
    if budget is not None and n_bytes > budget * 1e9:
        raise OverBudget(f"{need}, and the limit is {budget:g} GB.")
    room, holder = min(_limits())
    if n_bytes > room:
        raise OutOfRoom(f"{need}, and {holder} {_gigabytes(room)}. {remedy}")


def _gigabytes(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e9:.2g} GB"


def _limits() -> Iterator[tuple[int, str]]:
    import psutil

    yield psutil.virtual_memory().total, "this machine has"
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        yield max(address_space - psutil.Process().memory_info().vms, 0), "`ulimit -v` leaves"
    for file in _cgroup_files():
        with suppress(OSError, ValueError):  # a group without a limit has no file, or says "max"
            yield int(file.read_text()), "this job or container is limited to"


def _cgroup_files() -> Iterator[Path]:
    """Where this process's control groups, and those above them, state their limits."""
    if not MEMBERSHIP.exists():
        return
    for line in MEMBERSHIP.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            if not controllers:  # version 2
                yield CGROUPS / folder / "memory.max"
            elif "memory" in controllers.split(","):
                yield CGROUPS / "memory" / folder / "memory.limit_in_bytes"
