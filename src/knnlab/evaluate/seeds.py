"""Seeds derive from names, so that adding a dataset, algorithm or repeat moves no other result."""

import hashlib


def derived(*names: object) -> int:
    return int.from_bytes(hashlib.sha256("/".join(map(str, names)).encode()).digest()[:4])
