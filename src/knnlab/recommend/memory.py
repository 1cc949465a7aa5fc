"""Refusing a model that cannot fit in memory, before it tries."""

import psutil

from knnlab.errors import InputError


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    total = psutil.virtual_memory().total
    if n_bytes > total:
        raise InputError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB, and this machine has {total / 1e9:,.1f} GB. "
            + remedy
        )
