"""Times knnlab and its peers in turn, on one thread and the same MovieLens split.

It installs the peers in benchmarks/.peers, and fails if an answer disagrees.
"""

import subprocess
import sys
import venv
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import shared
from harness import HERE, launch, publish
from movielens import first_split
from scipy import sparse

PEERS = HERE / ".peers"
HIT_RATE_TOLERANCE = 0.002  # ties fall differently


def install_peers() -> Path:
    python = PEERS / "bin/python"
    if not python.exists():
        venv.create(PEERS, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qr", HERE / "peers.txt"], check=True)
    return python


def row(
    work: str, peer: str, theirs: Any, ours: Any, tolerance: float | None, per: int = 1
) -> list[str]:
    """With no tolerance, our answer must be at least theirs."""
    a, b = np.array(theirs["answer"]), np.array(ours["answer"])
    gap = float(np.max(abs(a - b)))
    if gap > tolerance if tolerance else b < a:
        sys.exit(f"{work}: the answers disagree by {gap:g}.")
    return [
        work,
        peer,
        *(f"{side['seconds'] / per:.3g} s, {side['mb']:,.0f} MB" for side in (theirs, ours)),
        f"{theirs['seconds'] / ours['seconds']:.3g}×",
        f"within {gap:.1g}" if tolerance else f"HR@10 {b:.3f} against {a:.3f}",
    ]


def main(folder: str) -> None:
    split = first_split()
    for name in ("train", "hits"):
        sparse.save_npz(f"{folder}/{name}.npz", sparse.csr_matrix(getattr(split, name)))
    peer = partial(launch, install_peers(), "peer_tasks.py", folder)
    our = partial(launch, sys.executable, "our_tasks.py", folder)
    sampled = [peer("point", *point) for point in shared.SAMPLED_POINTS]
    scaled = {
        "seconds": 25 * np.mean([run["seconds"] for run in sampled]),
        "mb": max(run["mb"] for run in sampled),
        "answer": [run["answer"] for run in sampled],
    }
    rows = [
        row(
            "KUNN, 25-point grid",
            "RecPack, 3 points scaled to 25",
            scaled,
            our("grid"),
            HIT_RATE_TOLERANCE,
        ),
        row("KUNN, one point, all scores", "RecPack", sampled[1], our("point"), HIT_RATE_TOLERANCE),
        row("Both neighbour searches", "similaripy", peer("searches"), our("searches"), 1e-3),
        row(
            "Item-based, fit and top 10",
            "implicit",
            peer("item_based"),
            our("item_based"),
            HIT_RATE_TOLERANCE,
        ),
        row("BPRMF, per epoch", "implicit", peer("bpr"), our("bpr"), None, per=shared.EPOCHS),
        row(
            "10 kernels × 15 k × 80 holdouts", "scikit-learn", peer("kernels"), our("kernels"), 1e-3
        ),
    ]
    one, two, explained = our("fit"), our("fit", threads=2), our("explain")
    if one["answer"] != two["answer"]:
        sys.exit("Threads changed the scores.")
    notes = [
        f"One KUNN fit: {one['seconds']:.2f} s on one thread and {two['seconds']:.2f} s on two "
        f"({one['seconds'] / two['seconds']:.2f}×), with the same scores.",
        f"One explanation, for the users with most preferences: "
        f"{1000 * explained['seconds'] / explained['answer']:.1f} ms.",
    ]
    publish("peers.md", ["work", "peer", "peer's cost", "ours", "faster", "answers"], rows, notes)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(scratch)
