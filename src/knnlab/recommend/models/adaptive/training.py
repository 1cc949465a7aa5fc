"""Training the network on hidden events, and applying it to every link."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knnlab.core.compiled import on_threads
from knnlab.recommend.models.adaptive import loss
from knnlab.recommend.models.adaptive.examples import UserBatch
from knnlab.recommend.models.adaptive.facts import LinkSet, blocks
from knnlab.recommend.models.adaptive.loss import Described, Learnt
from knnlab.recommend.models.adaptive.network import Network

NETWORK_RATE, SCALAR_RATE = 0.02, 0.07  # Adam's, at the peak
CYCLE = [0, 0.2, 1], [0.04, 1, 0]  # the share of that peak, against the share of the steps
MOMENTUM, MEMORY = 0.9, 0.99  # of Adam's mean and mean square
CONSTANT = 1e-4  # a fact that varies less is left out


class Trained(NamedTuple):
    learnt: Learnt
    mean: np.ndarray  # of each fact, over the links that were trained on
    scale: np.ndarray  # 1 over its deviation

    def weights(self, links: LinkSet) -> np.ndarray:
        """A row for each decay, with the sum of its terms' weights for each link."""
        heads = len(self.learnt.decays)
        weights = np.empty((heads, links.formula.nnz), np.float32)

        def fill(block: slice) -> None:
            x, terms = links.at(np.arange(block.start, block.stop))
            y = self.learnt.network.outputs((x - self.mean) * self.scale)
            weights[:, block] = loss.weights(y, terms).reshape(heads, -1, len(x)).sum(axis=1)

        on_threads(fill, blocks(links.formula.nnz))
        return weights


def train(
    links: LinkSet,
    batches: list[UserBatch],
    decays: tuple[float, ...],
    epochs: int,
    rng: np.random.Generator,
) -> Trained:
    described, mean, scale = _described(links, batches)
    typical = np.mean(
        [abs(loss.by_candidate(batch, terms)).mean() for batch, _, terms in described]
    )
    network = Network.initial(len(mean), len(described[0].terms), rng)
    learnt = Learnt.initial(network, decays, float(typical))
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(epochs)])
    gradients = (loss.loss_and_gradient(learnt, described[at])[1] for at in order)
    _descend(learnt, gradients, len(order))
    return Trained(learnt, mean, scale)


def _described(
    links: LinkSet, batches: list[UserBatch]
) -> tuple[list[Described], np.ndarray, np.ndarray]:
    """Each link's facts are found once, however many users have it."""
    is_used = np.zeros(links.formula.nnz, bool)
    for batch in batches:
        is_used[batch.link] = True
    used, place = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
    found = on_threads(lambda block: links.at(used[block]), blocks(len(used)))
    x, terms = np.vstack([x for x, _ in found]), np.hstack([terms for _, terms in found])
    del found
    x -= (mean := x.mean(axis=0, dtype=float).astype(np.float32))
    deviation = np.sqrt(np.einsum("lf,lf->f", x, x, dtype=float) / len(x))
    x *= (scale := ((deviation > CONSTANT) / deviation.clip(CONSTANT)).astype(np.float32))
    rows = [place[batch.link] for batch in batches]
    described = [
        Described(batch, x.take(own, axis=0), terms.take(own, axis=1))
        for batch, own in zip(batches, rows, strict=True)
    ]
    return described, mean, scale


def _descend(learnt: Learnt, gradients: Iterator[Learnt], steps: int) -> None:
    """Adam, in place, on gradients that are clipped to length 1."""
    arrays = learnt.arrays()
    rates = [NETWORK_RATE] * len(learnt.network) + [SCALAR_RATE] * len(learnt[1:])
    means, squares = ([np.zeros(array.shape) for array in arrays] for _ in range(2))
    for step, gradient in enumerate(gradients, 1):
        length = np.sqrt(sum(np.square(part, dtype=float).sum() for part in gradient.arrays()))
        share = np.interp(step / steps, *CYCLE)
        for array, part, mean, square, rate in zip(
            arrays, gradient.arrays(), means, squares, rates, strict=True
        ):
            clipped = part / max(length, 1)
            mean += (1 - MOMENTUM) * (clipped - mean)
            square += (1 - MEMORY) * (clipped**2 - square)
            spread = np.sqrt(square / (1 - MEMORY**step)) + 1e-8
            array -= share * rate * mean / (1 - MOMENTUM**step) / spread
