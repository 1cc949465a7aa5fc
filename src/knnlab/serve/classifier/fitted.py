"""A fitted classifier that answers in the user's own classes, and gives its reasons."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from knnlab.classify import kernels
from knnlab.classify.features import features
from knnlab.core.errors import InputError
from knnlab.data.read.files import split_member
from knnlab.serve import lists_file
from knnlab.serve.classifier import file, new_rows, predictions_file
from knnlab.serve.classifier.file import Classifier
from knnlab.serve.classifier.training import ClassName, TrainingRows
from knnlab.serve.output import log
from knnlab.serve.sources import File

REASONS = 5
BLOCK = 2000  # rows at a time, as each holds all its neighbours' weights


class FittedClassifier:
    """What `knnlab.fit_classifier` returns, and `knnlab.load` for a saved classifier."""

    def __init__(self, model: Classifier, standardised: bool, training: TrainingRows) -> None:
        reading, X = training.reading, training.X
        coded = [reading.features.index(column) for column in reading.categories]
        categorical = np.isin(np.arange(X.shape[1]), coded)
        self._features = features(X, standardised, categorical, form=reading.form)
        self._model = model.fit(self._features.fit_transform(X), training.labels)
        self._standardised, self._training = standardised, training

    @property
    def model(self) -> Classifier:
        """The fitted model itself. Its classes are positions in `classes`."""
        return self._model

    @property
    def classes(self) -> list[ClassName]:
        """The classes, as the training data names them."""
        return list(self._training.classes)

    def predict(
        self,
        rows: new_rows.NewInput,
        *,
        explain: bool = False,
        output: File | None = None,
        force: bool = False,
        quiet: bool = False,
        **options: Any,
    ) -> pd.DataFrame:
        """The class of each new row.

        Parameters
        ----------
        rows
            A DataFrame or a file with the training columns. For text, also a list of texts, or a
            folder with a file for each.
        explain
            Adds the column because: the five weightiest neighbours, each as a dict of its `row` in
            the training data, its `class`, its `weight` and, for text, its opening words as `text`.
        output
            Also write the predictions to this .csv, .parquet or .jsonl file.
        force
            Replace that file even if it holds something other than predictions.
        quiet
            Do not print the account of a file that was read.
        options
            How to read these rows, where they differ from the training file: `text_column`,
            `encoding`, `decimal`, `sheet`, ….

        Returns
        -------
        The columns row (counted from 1), predicted and share, which is that class's share of the
        vote. A document with no known word has the most common class, and NaN as its share.
        """
        # Path.exists would raise for a long text.
        if isinstance(rows, str) and not os.path.exists(split_member(rows)[0]):  # noqa: PTH110
            raise InputError(
                f"There is no file {rows[:80]}. Texts go in a list, even a single one."
            )
        if output is not None:
            predictions_file.require_free(Path(output), rows, force)
        given = {name: value for name, value in options.items() if value is not None}
        new = new_rows.read(rows, self._training.reading, list(map(str, self.classes)), given)
        if new.account and not (quiet or isinstance(rows, pd.DataFrame)):
            log(new.account)
        found: list[lists_file.Fields] = []
        for first in range(0, len(new.rows), BLOCK):
            block = slice(first, first + BLOCK)
            found += self._answers(new.X[block], new.texts[block], explain)
        found = [{"row": row} | answer for row, answer in zip(new.rows, found, strict=True)]
        columns = ["row", "predicted", "share", *(["because"] if explain else [])]
        if output is not None:
            predictions_file.write(Path(output), found, columns, self._training)
        index = rows.index if isinstance(rows, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(found, index, columns)

    def save(self, path: File, *, force: bool = False) -> None:
        """Write one file, whole or not at all. It holds the features of every training row.

        Parameters
        ----------
        path
            The file. A new one can be read by its owner alone.
        force
            Replace the file even if it holds something other than a saved classifier.
        """
        file.require_free(Path(path), force)
        file.write(Path(path), self._model, self._standardised, self._training)

    def __repr__(self) -> str:
        rows, classes = len(self._training.rows), len(self._training.classes)
        return f"<{self._model!r} fitted to {rows:,} rows in {classes:,} classes>"

    def _answers(self, X: np.ndarray, texts: list[str], explain: bool) -> list[lists_file.Fields]:
        training, labels = self._training, self._training.labels
        rows = self._features.transform(training.reading.values(X, texts))
        positions, weights = self._model.explain(rows)
        votes = kernels.votes(weights, labels[positions], len(training.classes))
        winners, shares = votes.argmax(axis=1), kernels.shares(votes).max(axis=1)
        is_unknown = np.zeros(len(texts), bool)
        if sparse.issparse(rows):
            is_unknown = abs(rows).sum(axis=1) == 0
        elif training.reading.takes_documents:
            is_unknown = np.array([not text.strip() for text in texts])
        winners[is_unknown], shares[is_unknown] = np.bincount(labels).argmax(), np.nan
        weights[is_unknown] = 0
        answers = []
        for row, winner in enumerate(winners):
            answer: lists_file.Fields = {"predicted": training.classes[winner]}
            answer["share"] = float(shares[row])
            if explain:
                answer["because"] = self._reasons(positions[row], weights[row])
            answers.append(answer)
        return answers

    def _reasons(self, positions: np.ndarray, weights: np.ndarray) -> list[lists_file.Fields]:
        training, reasons = self._training, []
        for neighbour in np.argsort(-weights, kind="stable")[:REASONS]:
            at, weight = positions[neighbour], float(weights[neighbour])
            if weight <= 0:
                break
            name = training.classes[training.labels[at]]
            reason = {"row": training.rows[at], "class": name, "weight": weight}
            if training.openings:
                reason["text"] = training.openings[at]
            reasons.append(reason)
        return reasons


def load_classifier(path: Path) -> FittedClassifier:
    file.require_saved(path)
    with file.opened(path) as parts:
        return FittedClassifier(*parts)
