"""MovieLens 1M for the scripts in this folder, from data/ or KNNLAB_DATA."""

import sys

from scipy import sparse

from knnlab.data.prepare.preferences import binarise
from knnlab.data.sources import local, published
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Split, one_of_each, where

SEED = derived(2014, "movielens", 1)


def first_split() -> Split:
    """The workflow's first outer split under the default seed."""
    path = local.find("ml-1m.zip") or sys.exit("ml-1m.zip is missing. Run `snakemake kunn` first.")
    data = published.load("movielens", str(path))
    likes, _ = binarise(data.train, (len(data.users), len(data.items)), 4, 2, "movielens")
    return held_out(likes, SEED)


def held_out(likes: sparse.csr_array, seed: int) -> Split:
    is_target = one_of_each(likes, seed)
    return Split(where(likes, ~is_target), where(likes, is_target))
