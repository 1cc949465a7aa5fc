"""Data that needs no download: generated ratings and news, and scikit-learn's tables."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knnlab.data.datasets import Column, Corpus, Examples, NumberedRatings, RatingRows
from knnlab.data.events import Events

GENRES = ("Action", "Comedy", "Drama", "Horror", "Musical", "Romance", "Sci-Fi", "Western")
STARS_BELOW = (0.056, 0.164, 0.425, 0.774)  # the share of MovieLens's ratings under 2, 3, 4 and 5


def ratings(
    n_users: int, n_items: int, per_user: float, seed: int = 0, tested: int = 0
) -> NumberedRatings:
    """Users who rate popular items of their favourite genres, and `tested` random ones each.

    Activity and popularity are log-normal, with about the skew of MovieLens 1M.
    """
    rng = np.random.default_rng(seed)
    genre, appeal = np.arange(n_items) % len(GENRES), rng.normal(size=n_items)
    tastes = rng.normal(size=(n_users, len(GENRES)))
    activity = (per_user * rng.lognormal(-0.43, 0.93, n_users)).clip(5, n_items // 2).astype(int)
    popularity = np.exp(1.25 * appeal)
    chosen: list[np.ndarray] = []
    drawn: list[np.ndarray] = []
    for user, count in enumerate(activity):
        waits = rng.exponential(size=n_items) / (popularity * np.exp(tastes[user])[genre])
        order = np.argpartition(waits, count)
        chosen.append(np.sort(order[:count]))
        if tested:
            drawn.append(rng.choice(np.sort(order[count:]), tested, replace=False))

    def opinions(lists: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        users, items = np.arange(n_users).repeat(list(map(len, lists))), np.concatenate(lists)
        noise = rng.normal(size=len(users))
        return users, items, tastes[users, genre[items]] + 0.4 * appeal[items] + noise

    parts = [opinions(lists) for lists in ([chosen, drawn] if tested else [chosen])]
    cuts = np.quantile(parts[0][2], STARS_BELOW)
    rated = [RatingRows(Column.of(u), Column.of(i), np.digitize(x, cuts) + 1) for u, i, x in parts]
    result = NumberedRatings.of(*rated)
    result.names = {str(item): f"{GENRES[genre[item]]} no. {item}" for item in range(n_items)}
    return result


class Planted(NamedTuple):
    """Ratings with times, and each user's and item's group, which is -1 if they have no rating."""

    events: Events
    user_groups: np.ndarray
    item_groups: np.ndarray


def planted(n_users: int = 400, n_items: int = 240, per_user: int = 24, groups: int = 4) -> Planted:
    """Users who rate random items of their own group alone. No position tells a group.

    Three more users and items have no rating: near the start, in the middle and at the end. A
    model that leaves them out, and does not put them back, misplaces nearly all the others.
    """
    rng = np.random.default_rng(0)
    user_groups, item_groups = (
        np.insert(rng.permutation(n) % groups, [2, n // 2, n], -1) for n in (n_users, n_items)
    )
    users = np.flatnonzero(user_groups >= 0)
    items = np.concatenate(
        [rng.permutation(np.flatnonzero(item_groups == g))[:per_user] for g in user_groups[users]]
    )
    stars = rng.choice([2.0, 4.0, 5.0], len(items), p=[0.1, 0.5, 0.4])
    times = 1.6e9 + 86400.0 * rng.integers(365, size=len(items))
    events = Events(users.repeat(per_user), items, stars, times, like_from=4)
    return Planted(events, user_groups, item_groups)


def news(per_class: int = 80, seed: int = 0) -> Corpus:
    """Articles on two topics, in which most words are common to both."""
    rng = np.random.default_rng(seed)
    topics = {
        "business": "market shares profits trading banks investing prices economy growth firms",
        "sport": "match players scoring goals coaches winning league injured season champions",
    }
    syllables = ["ka", "lo", "mi", "ne", "ru", "ta", "vo", "zu"]
    invented = [a + b + c for a in syllables for b in syllables for c in syllables]
    common = ["the", "of", "and", "in", *invented[100:]]
    frequency = 1 / np.arange(5, len(common) + 5)
    jargon = [[*words.split(), *invented[at:100:2]] for at, words in enumerate(topics.values())]
    documents = []
    for label, own, other in zip(topics, jargon, jargon[::-1], strict=True):
        for length in rng.integers(40, 160, per_class):
            filler = rng.choice(common, length, p=frequency / frequency.sum())
            words = [*filler, *rng.choice(own, length // 3), *rng.choice(other, length // 20)]
            documents.append((label, " ".join(rng.permutation(words)).capitalize() + "."))
    return Corpus(documents)


def _bundled(name: str, first_class: int = 0) -> Examples:
    from sklearn import datasets

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return Examples(X, (y + first_class).astype(str))


MAKERS: dict[str, Callable[[], NumberedRatings | Corpus | Examples]] = {
    "generated_ratings": lambda: ratings(400, 240, per_user=30, tested=20),
    "generated_news": news,
    "sklearn_wine": lambda: _bundled("wine", first_class=1),  # as UCI numbers them
    "sklearn_iris": lambda: _bundled("iris"),
    "sklearn_breast_cancer": lambda: _bundled("breast_cancer"),
    "sklearn_digits": lambda: _bundled("digits"),
}
