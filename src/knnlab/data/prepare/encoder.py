"""From texts to vectors, with sentence-transformers. Only this file needs the extra `encoders`."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from knnlab.core.errors import InputError


def encode(texts: Sequence[str], name: str, revision: str | None = None) -> np.ndarray:
    """A vector for each text. `name` is a model of the Hugging Face Hub, or a folder."""
    found = revision_of(name, revision)
    with _loading(name):
        from sentence_transformers import SentenceTransformer

        if _is_folder(name):
            model = SentenceTransformer(str(Path(name).expanduser()))
        else:
            model = SentenceTransformer(name, revision=found)
    # A batch's padding changes the last digits, so copies are encoded once and in a fixed order.
    place = {text: at for at, text in enumerate(sorted(set(texts)))}
    vectors = np.asarray(model.encode(list(place)), float)
    return vectors[[place[text] for text in texts]]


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
