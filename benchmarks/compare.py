"""Times knnlab and its peers in turn, on one thread and the same splits.

    python benchmarks/compare.py [ROW ...]

It installs the peers that the chosen rows need in benchmarks/.peers, and fails if an answer
disagrees. The rows `threads` and `evaluation` need none, and `transformer` installs PyTorch.
"""

import argparse
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import shared
from harness import HERE, launch, publish
from movielens import first_split
from published_splits import first_fold, last_items
from scipy import sparse

from knnlab.data import store

TIES = 0.002  # of a hit rate or a recall, as ties fall differently
VARIANTS = 0.005  # of a recall, where the two models are not the same sum
DISAGREE = "DISAGREE"
TIMED_EPOCHS, CHOSEN_EPOCHS = 3, 14  # of SASRec; the study `transformer` chose the second

Run = dict[str, Any]
Lines = Iterator[list[str] | str]  # rows of the table, and notes
scratch = TemporaryDirectory()


@cache
def environment(requirements: str) -> Path:
    home = HERE / ".peers" / Path(requirements).stem
    python = home / "bin/python"
    if not python.exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qr", HERE / requirements], check=True)
    return python


@cache
def folder(data: str) -> Path:
    splits = {"movielens": first_split, "amazon_beauty": partial(last_items, data)}
    split, target = splits.get(data, partial(first_fold, data))(), Path(scratch.name, data)
    target.mkdir()
    for name in ("train", "hits"):
        sparse.save_npz(target / f"{name}.npz", sparse.csr_matrix(getattr(split, name)))
    if split.events:
        store.save(target / "split", split)
        np.save(target / "events.npy", [split.events.user, split.events.item])
    return target


@cache
def our(*task: object, data: str = "movielens", threads: int = 1) -> Run:
    return launch(sys.executable, "our_tasks.py", folder(data), *task, threads=threads)


@cache
def peer(*task: object, data: str = "movielens") -> Run:
    return launch(environment("peers.txt"), "peer_tasks.py", folder(data), *task)


def irspack(*task: object, data: str) -> Run:
    return launch(environment("peers-irspack.txt"), "irspack_tasks.py", folder(data), *task)


def within(tolerance: float, theirs: Any, ours: Any) -> str:
    gap = float(np.max(abs(np.array(theirs) - ours)))
    return f"within {gap:.1g}" if gap <= tolerance else f"{DISAGREE} by {gap:.2g}"


def no_worse(measure: str, slack: float, theirs: float, ours: float) -> str:
    text = f"{measure} {ours:.4f} against {theirs:.4f}"
    return text if ours >= theirs - slack else f"{DISAGREE}: {text}"


same_hits, as_good = partial(within, TIES), partial(no_worse, f"recall@{shared.TOP}", VARIANTS)


def row(
    work: str, name: str, theirs: Run, ours: Run, check: Callable[[Any, Any], str], per: int = 1
) -> list[str]:
    costs = (f"{side['seconds'] / per:.3g} s, {side['mb']:,.0f} MB" for side in (theirs, ours))
    speed = f"{theirs['seconds'] / ours['seconds']:.3g}×"
    return [work, name, *costs, speed, check(theirs["answer"], ours["answer"])]


def kunn() -> Lines:
    sampled = [peer("point", *point) for point in shared.SAMPLED_POINTS]
    scaled = {
        "seconds": 25 * np.mean([run["seconds"] for run in sampled]),
        "mb": max(run["mb"] for run in sampled),
        "answer": [run["answer"] for run in sampled],
    }
    yield row(
        "KUNN, 25-point grid", "RecPack, 3 points scaled to 25", scaled, our("grid"), same_hits
    )
    yield row("KUNN, one point, all scores", "RecPack", sampled[1], our("point"), same_hits)


def searches() -> Lines:
    both = peer("searches"), our("searches")
    yield row("Both neighbour searches", "similaripy", *both, partial(within, 1e-3))


def item_based() -> Lines:
    both = peer("item_based"), our("item_based")
    yield row("Item-based, fit and top 10", "implicit", *both, same_hits)


def rules() -> Lines:
    both = peer("rules", data="amazon_beauty"), our("rules", data="amazon_beauty")
    check = partial(no_worse, "HR@10", VARIANTS)  # RecPack weighs by 1 / d
    yield row("Sequential Rules, fit and top 10, amazon_beauty", "RecPack", *both, check)


def bpr() -> Lines:
    check = partial(no_worse, "HR@10", 0)
    yield row("BPRMF, per epoch", "implicit", peer("bpr"), our("bpr"), check, per=shared.EPOCHS)


def kernels() -> Lines:
    both = peer("kernels"), our("kernels")
    yield row("10 kernels × 15 k × 80 holdouts", "scikit-learn", *both, partial(within, 1e-3))


def ease() -> Lines:
    both = irspack("ease", data="epinions"), our("ease", data="epinions")
    yield row("EASE, one fit, epinions", "irspack", *both, partial(within, 1e-4))


def wrmf() -> Lines:
    both = irspack("wrmf", data="movielens_folds"), our("wrmf", data="movielens_folds")
    yield row("WRMF, 64 factors, movielens_folds", "irspack", *both, as_good)


def neighbours() -> Lines:
    checks = dict.fromkeys(
        ["item-based", "item-based, shrunk Jaccard", "user-based", "RP3β"], same_hits
    )
    checks["RP3β, normalised"] = as_good  # irspack prunes and normalises in another order
    for data in ("movielens_folds", "epinions", "gowalla"):
        for name, check in checks.items():
            both = irspack("neighbours", name, data=data), our("neighbours", name, data=data)
            yield row(f"{name}, fit and top {shared.TOP}, {data}", "irspack", *both, check)


def tune() -> Lines:
    both = irspack("tune", data="movielens_folds"), our("tune", data="movielens_folds")
    yield row(f"{shared.TRIALS} trials of item-based, movielens_folds", "irspack", *both, as_good)


def learned() -> Lines:
    for name in ("SLIM", "EASE"):
        both = irspack(name.lower(), data="movielens_folds"), our("learned", data="movielens_folds")
        yield row("LearnedKNN, one fit, movielens_folds", f"irspack's {name}", *both, as_good)


def adaptive() -> Lines:
    both = irspack("tune", data="movielens_folds"), our("adaptive", data="movielens_folds")
    search = f"irspack's {shared.TRIALS} trials of item-based"
    yield row("AdaptiveKNN, one fit, movielens_folds", search, *both, as_good)
    both = our("learned", data="gowalla"), our("adaptive", data="gowalla")
    yield row("AdaptiveKNN, one fit, gowalla", "our LearnedKNN", *both, as_good)


def transformer() -> Lines:
    timed = our("next_item", shared.SASREC, f'{{"epochs": {TIMED_EPOCHS}}}', data="amazon_beauty")
    scaled = timed | {"seconds": timed["seconds"] * CHOSEN_EPOCHS / TIMED_EPOCHS}
    name = f"our SASRec, {TIMED_EPOCHS} epochs scaled to {CHOSEN_EPOCHS}"
    for features in "none", "tags":
        point = f'{{"features": "{features}"}}'
        ours = our("next_item", "AdaptiveSequenceKNN", point, data="amazon_beauty")
        work = f"AdaptiveSequenceKNN, features: {features}, amazon_beauty"
        yield row(work, name, scaled, ours, lambda _, ndcg: f"ours has nDCG@10 {ndcg:.4f}")


def evaluation() -> Lines:
    both = our("lists", data="gowalla"), our("evaluation", data="gowalla")
    work = "KUNN, all ranks, top 100s, 3 measures × 2 cut-offs, gowalla"
    yield row(work, "our top 100s alone", *both, same_hits)


def threads() -> Lines:
    for name in "KUNN", "LearnedKNN":
        one, two = our("fit", name), our("fit", name, threads=2)
        yield (
            f"One {name} fit: {one['seconds']:.2f} s on one thread and {two['seconds']:.2f} s on "
            f"two ({one['seconds'] / two['seconds']:.2f}×), "
            + ("with the same scores." if one["answer"] == two["answer"] else f"which {DISAGREE}.")
        )
    explained = our("explain")
    each = 1000 * explained["seconds"] / explained["answer"]
    yield f"One explanation, for the users with most preferences: {each:.1f} ms."


AGAINST_OTHERS = kunn, searches, item_based, rules, bpr, kernels
AGAINST_IRSPACK = ease, wrmf, neighbours, tune, learned, adaptive
AGAINST_OURS = transformer, evaluation, threads
ROWS = {rows.__name__: rows for rows in (*AGAINST_OTHERS, *AGAINST_IRSPACK, *AGAINST_OURS)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time knnlab against its peers.")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    chosen = parser.parse_args().rows
    if unknown := set(chosen) - ROWS.keys():
        parser.error(f"there is no row {min(unknown)}; choose from {', '.join(ROWS)}")
    with scratch:
        lines = [line for name in chosen or ROWS for line in ROWS[name]()]
    publish(
        "-".join(["peers", *chosen]) + ".md",
        ["work", "peer", "peer's cost", "ours", "faster", "answers"],
        [line for line in lines if isinstance(line, list)],
        [line for line in lines if isinstance(line, str)],
    )
    if DISAGREE in str(lines):
        sys.exit("Some answers disagree.")


if __name__ == "__main__":
    main()
