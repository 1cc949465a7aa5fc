"""What the network learns from: users' candidates, and the links from their items to those."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.rows import Rows, rows_of
from knnlab.recommend.neighbours.scorer import item_products

BEST, POPULAR = 150, 25  # a user's candidates: by the starting formula, and by their counts
MOST_LINKS = 9_000_000  # from all the drawn users' items to their candidates
MOST_ITEMS = 400_000  # of the users that are drawn from
LONGEST = 2_500  # items of one user; with more, that one would take much of the links
REPEATS = 0.05  # the share of hidden items above which a user's own items are candidates too
DAMPING = 0.7  # each of a user's n hidden items weighs n^−0.7
BATCHES = 150


class Lesson(NamedTuple):
    """The training data, cut in two. Each matrix is users × items."""

    known: sparse.csr_array
    ages: sparse.csr_array  # an entry for each known item, at each of the ages at which it votes
    hidden: sparse.csr_array


class UserBatch(NamedTuple):
    """Some users, each with a hidden item among their candidates."""

    link: np.ndarray  # of each link from their items to a candidate: its place in the formula,
    candidate: np.ndarray  # its end's place in the flattened `targets`,
    log_age: np.ndarray  # and the log of its start's age
    targets: np.ndarray  # users × candidates: the weight of a hidden item, and else 0
    is_open: np.ndarray  # likewise: false where there is no candidate
    item_counts: np.ndarray  # likewise: c(i) / max c
    user_counts: np.ndarray  # one column: c(u)


def batches_of(
    lesson: Lesson, votes: sparse.csr_array, formula: sparse.csr_array, rng: np.random.Generator
) -> list[UserBatch]:
    """Of random users. The starting formula's scores are `votes` times `formula`."""
    known, ages, hidden = lesson
    repeats = hidden.multiply(known)
    barred = sparse.csr_array(known.shape)
    if repeats.nnz <= REPEATS * hidden.nnz:
        barred, hidden = known, hidden - repeats
    sizes, counts = np.diff(ages.indptr), np.bincount(known.indices, minlength=known.shape[1])
    is_fit = (np.diff(hidden.indptr) > 0) & (sizes > 0) & (sizes <= LONGEST)
    users = rng.permutation(np.flatnonzero(is_fit))
    users = users[np.cumsum(sizes[users]) <= MOST_ITEMS]
    scorer = item_products(known, [formula])._replace(P=votes).scorer()
    best, _ = scorer._replace(known=rows_of(barred)).top(users, BEST)
    candidates = _with_popular(best, counts, barred[users])
    targets = _targets(candidates, hidden[users])
    useful = np.flatnonzero(targets.any(axis=1))
    users, candidates, targets = users[useful], candidates[useful], targets[useful]
    link, column, age, ends = _paths(rows_of(ages), rows_of(formula), users, candidates)
    batches, user_counts = [], np.diff(known.indptr)
    for rows in np.array_split(np.arange(len(ends) - 1), BATCHES):
        if not len(rows):
            break
        own = slice(ends[rows[0]], ends[rows[-1] + 1])
        row = np.arange(len(rows), dtype=np.int32).repeat(ends[rows + 1] - ends[rows])
        batch = UserBatch(
            link=link[own],
            candidate=row * candidates.shape[1] + column[own],
            log_age=np.log(age[own]),
            targets=targets[rows],
            is_open=candidates[rows] >= 0,
            item_counts=counts[candidates[rows]] / counts.max(),
            user_counts=user_counts[users[rows], None],
        )
        batches.append(batch)
    return batches


def _with_popular(best: np.ndarray, counts: np.ndarray, barred: sparse.csr_array) -> np.ndarray:
    """Each user's candidates, each once. Any place may hold -1 for none."""
    popular = np.argsort(-counts, kind="stable")[:POPULAR]
    others = np.where(np.isin(best, popular), -1, best)
    return np.hstack([others, np.where(barred[:, popular].toarray(), -1, popular)])


def _targets(candidates: np.ndarray, hidden: sparse.csr_array) -> np.ndarray:
    user, item = hidden.tocoo().coords
    entry, column = np.nonzero(candidates[user] == item[:, None])
    targets = np.zeros(candidates.shape)
    targets[user[entry], column] = np.diff(hidden.indptr)[user[entry]] ** -DAMPING
    return targets


@kernel
def _paths(
    ages: Rows, formula: Rows, users: np.ndarray, candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each link, its candidate's column and its age, and where each user's links start and end.

    It stops after the user with whom there are enough.
    """
    room = MOST_LINKS + LONGEST * candidates.shape[1]
    link, column = np.empty(room, np.int32), np.empty(room, np.int32)
    age, ends, n = np.empty(room, np.float32), [0], 0
    column_of = np.full(len(formula.start), -1, np.int32)  # its spare last place takes the -1s
    for row, user in enumerate(users):
        column_of[candidates[row]] = np.arange(candidates.shape[1])
        for p in range(ages.start[user], ages.start[user + 1]):
            j = ages.column[p]
            for q in range(formula.start[j], formula.start[j + 1]):
                link[n], column[n], age[n] = q, column_of[formula.column[q]], ages.value[p]
                n += column[n] >= 0
        column_of[candidates[row]] = -1
        ends.append(n)
        if n >= MOST_LINKS:
            break
    return link[:n], column[:n], age[:n], np.array(ends)
