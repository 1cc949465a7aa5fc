"""SASRec (Kang and McAuley, 2018), trained with a softmax over all items.

It needs PyTorch, which knnlab does not install. studies/transformer/study.yaml runs it.
"""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import nn


class Network(nn.Module):
    """A causal transformer. Several users' items lie in one row, which saves any padding."""

    def __init__(self, items: int, length: int, width: int, blocks: int, dropout: float) -> None:
        super().__init__()
        self.items, self.ages = nn.Embedding(items, width), nn.Embedding(length, width)
        for embedding in self.items, self.ages:
            nn.init.normal_(embedding.weight, std=0.02)
        self.entry = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout))
        block = nn.TransformerEncoderLayer(width, 2, 4 * width, dropout, "gelu")
        self.blocks = nn.TransformerEncoder(block, blocks, enable_nested_tensor=False)

    def forward(self, histories: list[np.ndarray]) -> torch.Tensor:
        """The state after each item, from that item and its user's earlier ones."""
        items = torch.from_numpy(np.concatenate(histories))
        ages = torch.from_numpy(np.concatenate([np.arange(len(h))[::-1] for h in histories]))
        owner = torch.from_numpy(np.repeat(range(len(histories)), [len(h) for h in histories]))
        is_hidden = (owner[:, None] != owner) | (ages[:, None] > ages)
        return self.blocks(self.entry(self.items(items) + self.ages(ages)), is_hidden)

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return states @ self.items.weight.T


class SASRec:
    """Learns to predict each next item of the `length` latest, with Adam, `batch` users a step.

    The search stops after `patience` epochs without a better score on the validation items. The
    final fit runs for the best number of epochs.
    """

    needs = frozenset({"order", "validation"})

    def __init__(
        self,
        width: int = 64,
        blocks: int = 1,
        length: int = 50,
        dropout: float = 0.5,
        learning_rate: float = 0.003,
        batch: int = 64,
        epochs: int = 200,
        patience: int = 4,
        seed: int = 0,
    ) -> None:
        self.width, self.blocks, self.length, self.dropout = width, blocks, length, dropout
        self.learning_rate, self.batch, self.epochs = learning_rate, batch, epochs
        self.patience, self.seed = patience, seed

    def fit(self, R: sparse.csr_array, context: Any) -> None:
        torch.manual_seed(self.seed)
        rng, best = np.random.default_rng(self.seed), -np.inf
        self.histories = _histories(context.events, R.shape[0])
        self.network = Network(R.shape[1], self.length, self.width, self.blocks, self.dropout)
        optimiser = torch.optim.Adam(self.network.parameters(), self.learning_rate, fused=True)
        examples = [own[-self.length - 1 :] for own in self.histories if len(own) > 1]
        for epoch in range(1, self.epochs + 1):
            self._train([examples[at] for at in rng.permutation(len(examples))], optimiser)
            if context.validate is None:
                continue
            score = context.validate(self)
            print(f"epoch {epoch}: {score:.4f}", flush=True)
            if score > best:
                best, kept, self.chosen_ = score, deepcopy(self.network), {"epochs": epoch}
            elif epoch >= self.chosen_["epochs"] + self.patience:
                break
        if context.validate:
            self.network = kept  # so that the trial is scored at its best epoch

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._scores([self.histories[user] for user in users])

    def scores_new(self, histories: sparse.csr_array, context: Any) -> np.ndarray:
        return self._scores(_histories(context.events, histories.shape[0]))

    def _train(self, examples: list[np.ndarray], optimiser: torch.optim.Optimizer) -> None:
        self.network.train()
        for first in range(0, len(examples), self.batch):
            batch = examples[first : first + self.batch]
            logits = self.network.logits(self.network([own[:-1] for own in batch]))
            # The gradient of the cross-entropy, written out. That saves a third of an epoch's time.
            errors = logits.detach().softmax(1)
            errors[np.arange(len(errors)), np.concatenate([own[1:] for own in batch])] -= 1
            optimiser.zero_grad()
            logits.backward(errors.div_(len(errors)))
            optimiser.step()

    @torch.no_grad()
    def _scores(self, histories: list[np.ndarray]) -> np.ndarray:
        """Someone without a history scores 0 throughout."""
        self.network.eval()
        scores = np.zeros((len(histories), self.network.items.num_embeddings), np.float32)
        rows = [row for row, own in enumerate(histories) if len(own)]
        for first in range(0, len(rows), self.batch):
            some = rows[first : first + self.batch]
            batch = [histories[row][-self.length :] for row in some]
            latest = np.cumsum([len(own) for own in batch]) - 1
            scores[some] = self.network.logits(self.network(batch)[latest]).numpy()
        return scores


def _histories(events: pd.DataFrame, users: int) -> list[np.ndarray]:
    """Each user's items, oldest first."""
    return np.split(events.item.to_numpy(), events.user.searchsorted(np.arange(1, users)))
