"""A user's table of items: its columns as they are, its text and tags as features, and vectors."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.preprocessing import normalize

from knnlab.core.errors import InputError
from knnlab.data.datasets import fingerprint
from knnlab.data.prepare import terms
from knnlab.data.prepared import ItemTable
from knnlab.data.read import columns
from knnlab.data.read.dialect import key
from knnlab.data.read.numbers import numbers_in
from knnlab.data.read.own_items import ItemSheet
from knnlab.data.read.sheet import MISSING, Sheet
from knnlab.data.read.tabular import from_arrow
from knnlab.data.read.vectors import vectors_in
from knnlab.data.settings import RatingOptions


class Catalogue:
    """The table's rows by id. The weights of terms come from all of them, and from no event."""

    def __init__(self, table: ItemSheet, options: RatingOptions) -> None:
        sheet, at = table
        texts = [columns.named(sheet, name, "text_columns") for name in options.text_columns]
        tags = [columns.named(sheet, name, "tag_columns") for name in options.tag_columns]
        self._where = f"{sheet.name}, column {sheet.title(at)}"
        if options.encoder and not texts:
            raise InputError(f"{sheet.name}: `encoder` needs `text_columns` to read.")
        every, vector, used = _frame(table), None, [*texts, *tags]
        if options.vector_column is not None:
            vector = columns.named(sheet, options.vector_column, "vector_column")
            used.append(vector)
        cells = _one_row_each(every, at, used, self._where)
        self._texts = _joined(cells[texts]) if options.encoder else None
        self._vectors = None
        if vector is not None:
            row_of = {cell: row for row, cell in enumerate(every[vector])}
            vectors = vectors_in(sheet, vector, may_be_empty=True)
            self._vectors = normalize(vectors[[row_of[cell] for cell in cells[vector]]])
        self.ids: list[str] = cells[at].tolist()
        self._features, self._is_tag = _features(cells[texts], cells[tags], options, sheet.name)
        frame = {
            _title(sheet, n): cells[n] if n in (*texts, *tags) else _typed(sheet, cells[n])
            for n in cells
            if n not in (at, vector) and (any(cells[n]) or (sheet.header and sheet.header[n]))
        }
        self._frame = pd.DataFrame(frame, cells.index).reset_index(drop=True)
        self.fingerprint = fingerprint(cells.to_numpy().tolist())
        self._summary = (
            f"{sheet.summary}: ids in column {sheet.title(at)}; text in "
            f"{sheet.titles(texts) or 'none'}; tags in {sheet.titles(tags) or 'none'}; "
            f"{self._features.shape[1]:,} terms and tags"
        )
        if vector is not None:
            self._summary += f"; vectors in {sheet.title(vector)}"

    def account(self, items: Sequence[str]) -> str:
        """What the table and the events have in common. Nothing at all is an error."""
        if not (shared := len(set(items) & set(self.ids))):
            raise InputError(
                f"{self._where}: none of its ids, such as {self.ids[:3]}, is an item of the "
                f"events, such as {list(items[:3])}. Give the column of ids in the `item_table` "
                "the name that the events' column of items has."
            )
        return (
            f"{self._summary}\n{len(items) - shared:,} items have no row in the item table, and "
            f"{len(self.ids) - shared:,} of its rows have no event"
        )

    def of(self, items: Sequence[str]) -> ItemTable:
        """A row for each of these, which is empty if the table lacks it."""
        rows = pd.Index(self.ids).get_indexer(items)  # -1 if it does
        frame = self._frame.reindex(rows).reset_index(drop=True)
        frame = frame.fillna(dict.fromkeys(frame.select_dtypes(exclude="number"), ""))
        frame.insert(0, "id", items)
        nothing = sparse.csr_array((1, self._features.shape[1]))
        features = sparse.vstack([self._features, nothing], "csr")[rows]
        vectors = None if self._vectors is None else np.pad(self._vectors, ((0, 1), (0, 0)))[rows]
        texts = None if self._texts is None else np.append(self._texts, "")[rows]
        return ItemTable(frame, features, self._is_tag, vectors, texts)


def _joined(texts: pd.DataFrame) -> np.ndarray:
    """Each item's text, as an encoder reads it."""
    rows = ([cell for cell in row if cell.lower() not in MISSING] for row in texts.to_numpy())
    return np.array([terms.without_markup("\n".join(cells)) for cells in rows], object)


def _one_row_each(cells: pd.DataFrame, at: int, used: list[int], where: str) -> pd.DataFrame:
    """By id. Further rows, as of variants, are no conflict if they only leave cells empty."""
    cells = cells[cells[at] != ""].drop_duplicates()
    if used:  # a row without any text or tag describes a variant, and not the item
        is_described = (cells[used] != "").any(axis=1)
        cells = cells[is_described | ~cells[at].isin(cells[at][is_described])]
    by_id = cells.mask(cells == "").groupby(cells[at].to_numpy())
    if len(conflicts := by_id.size()[(by_id.nunique() > 1).any(axis=1)]):
        raise InputError(
            f"{where}: the id '{conflicts.index[0]}' is in {conflicts.iloc[0]} rows that differ. "
            "An `item_table` has one row for each item."
        )
    return by_id.first().fillna("").reset_index(drop=True)


def renewed(old: ItemSheet, new: ItemSheet, options: RatingOptions) -> ItemSheet:
    """The new table, and the rows of the old one that it lacks. Columns go by their names."""
    for name in options.described:
        columns.named(new.sheet, name, "item_table")
    if bool(old.sheet.header) != bool(new.sheet.header):
        raise InputError(
            f"{new.sheet.name} must have a header if the model's item table had, else none."
        )
    frames, titles = [], dict[str, str]()
    for table in old, new:
        header = table.sheet.header or [""] * len(table.sheet.columns)
        keys = [key(title) or str(n) for n, title in enumerate(header)]
        keys[table.id_column] = ""
        frames.append(_frame(table).set_axis(keys, axis=1))
        titles = dict(zip(keys, header, strict=True)) | titles
    before, after = frames
    whole = pd.concat([before[~before[""].isin(after[""])], after]).fillna("")
    header = [titles[name] for name in whole]
    cells = pa.table([pa.array(whole[n], pa.string()) for n in whole], header)
    sheet = from_arrow(f"{new.sheet.name} with the earlier table", cells)
    return ItemSheet(replace(sheet, header=old.sheet.header and header), old.id_column)


def cells_of(table: ItemSheet, column: int) -> np.ndarray:
    """Its text. Several tags are joined by |, however the file has them."""
    sheet = table.sheet
    if column in sheet.lists:
        lists = sheet.lists[column].to_pylist()
        return np.array(["|".join(map(str, tags or ())) for tags in lists], object)
    codes, values = table.ids if column == table.id_column else sheet.cells(column)
    if sheet.header and sheet.header[column].strip().lower().endswith(":token_seq"):  # RecBole's
        values = ["|".join(value.split()) for value in values]
    return np.array(values, object)[codes]


def _frame(table: ItemSheet) -> pd.DataFrame:
    return pd.DataFrame({n: cells_of(table, n) for n in range(len(table.sheet.columns))})


def _title(sheet: Sheet, column: int) -> str:
    """Its name, or its number where it has none of its own."""
    name = sheet.header[column] if sheet.header else ""
    return name if name not in ("", "id", *(sheet.header or [])[:column]) else str(column + 1)


def _typed(sheet: Sheet, cells: pd.Series) -> pd.Series:
    """Numbers if all its cells are, and else the text."""
    alone = from_arrow(sheet.name, pa.table({"": pa.array(cells, pa.string())}))
    with suppress(InputError):
        return pd.Series(numbers_in(replace(alone, separator=sheet.separator), [0], None)[:, 0])
    return cells


def _features(
    texts: pd.DataFrame, tags: pd.DataFrame, options: RatingOptions, where: str
) -> tuple[sparse.csr_array, np.ndarray]:
    """Items × terms, and which of the terms are tags."""
    if texts.columns.empty and tags.columns.empty:
        return sparse.csr_array((len(texts), 0)), np.zeros(0, bool)
    stem, stop_words = terms.stemmer(options.language), terms.stop_words(options.stop_words)
    documents = []
    plain = (part.map(partial(unicodedata.normalize, "NFKC")).to_numpy() for part in (texts, tags))
    for text, cells in zip(*plain, strict=True):
        listed = ((n, tag) for n, cell in enumerate(cells) for tag in re.split("[|,]", cell))
        parts = {(n, tag.strip().lower()) for n, tag in listed}
        words = terms.words(" ".join(cell for cell in text if cell.lower() not in MISSING))
        documents.append([f"{n}:{tag}" for n, tag in parts if tag not in MISSING])
        documents[-1] += [stem(word) for word in words if word not in stop_words]
    if not any(documents):
        raise InputError(f"{where} has no word and no tag in `text_columns` and `tag_columns`.")
    features = sparse.csr_array(
        normalize(terms.PosterTfidf().fit_transform(terms.counts(documents)))
    )
    features.eliminate_zeros()
    in_order = sorted(set().union(*documents))
    return features.sorted_indices(), np.array([":" in term for term in in_order])
