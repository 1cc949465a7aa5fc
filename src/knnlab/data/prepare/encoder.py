"""From texts to vectors, with sentence-transformers. Only this file needs the extra `encoders`."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from sklearn.preprocessing import normalize

from knnlab.core.errors import InputError
from knnlab.data.prepared import Labelled, Preferences

Prepared = TypeVar("Prepared", Labelled, Preferences)


def encode(texts: Sequence[str], name: str, revision: str | None = None) -> np.ndarray:
    """A vector for each text. `name` is a model of the Hugging Face Hub, or a folder."""
    return loaded(name, revision)(texts)


def loaded(name: str, revision: str | None = None) -> Callable[[Sequence[str]], np.ndarray]:
    """`encode` with its model in memory, to be called many times."""
    found = revision_of(name, revision)
    with _loading(name):
        from sentence_transformers import SentenceTransformer

        if _is_folder(name):
            model = SentenceTransformer(str(Path(name).expanduser()))
        else:
            model = SentenceTransformer(name, revision=found)

    def vectors_of(texts: Sequence[str]) -> np.ndarray:
        # A batch's padding changes the last digits, so copies are encoded once, in a fixed order.
        place = {text: at for at, text in enumerate(sorted(set(texts)))}
        vectors = np.asarray(model.encode(list(place)), float)
        return vectors[[place[text] for text in texts]]

    return vectors_of


def with_vectors(data: Prepared, name: str, revision: str | None = None) -> Prepared:
    """The data with vectors in place of the texts of its rows, or of its items."""
    if isinstance(data, Labelled):
        assert data.texts is not None
        vectors = encode(data.texts.tolist(), name, revision)
        categorical = np.append(data.categorical, np.zeros(vectors.shape[1], bool))
        return data._replace(X=np.hstack([data.X, vectors]), categorical=categorical, texts=None)
    table = data.item_table
    assert table and table.texts is not None
    vectors = normalize(encode(table.texts.tolist(), name, revision))
    vectors[table.texts == ""] = 0  # or all items without text would be each other's neighbours
    return replace(data, item_table=table._replace(vectors=vectors, texts=None))


def revision_of(name: str, revision: str | None = None) -> str:
    """The commit that a revision of the Hub stands for, or the checksum of a folder's files."""
    if _is_folder(name):
        found = _checksum(Path(name).expanduser())
        if revision not in (None, found):
            raise InputError(f"The encoder in {name} has the revision {found}, and not {revision}.")
        return found
    with _loading(name):
        from huggingface_hub import hf_hub_download

        # The Hub's cache keeps a file in a folder that is named after its commit.
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name


def _is_folder(name: str) -> bool:
    return Path(name).expanduser().is_dir()


def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in name.parts):
            with path.open("rb") as file:
                digest.update(bytes(name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"`encoder` needs sentence-transformers ({error}). Install it with: pip install "
            "'knnlab[encoders]'. Or give vectors of your own in a `vector_column`."
        ) from error
    except Exception as error:  # the Hub, its HTTP client and PyTorch share no class of errors
        cause = str(error).strip().partition("\n")[0]
        if _is_folder(name):
            advice = "The folder must hold a model that sentence-transformers has saved."
        else:
            advice = (
                "It is no folder here, so it was looked for on the Hugging Face Hub. Check its "
                "name, as in owner/model, and the connection. Or download the model elsewhere, and "
                "set `encoder` to its folder."
            )
        raise InputError(
            f"The encoder {name} could not be loaded.\n  Cause: {cause}\n  {advice}"
        ) from error
