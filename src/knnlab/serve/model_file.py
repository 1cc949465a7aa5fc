"""The saved model: a zip of model.json and arrays. Reading it runs no code.

Compiled kernels check no index, so everything that is read is checked here or by the model.
"""

import json
import math
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple
from uuid import UUID

import numpy as np
import pyarrow as pa
from filelock import FileLock
from numpy.lib import format as npy
from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError
from scipy import sparse

import knnlab
from knnlab.core.built_in import RECOMMENDER_CLASSES
from knnlab.core.errors import InputError
from knnlab.core.files import replacing
from knnlab.core.user_code import is_built_in
from knnlab.data.events import Events
from knnlab.data.read.columns import named
from knnlab.data.read.own_items import ItemSheet
from knnlab.data.read.tabular import from_arrow
from knnlab.data.settings import Reading
from knnlab.recommend.base import Recommender, State
from knnlab.recommend.matrices import positions
from knnlab.serve import old_models
from knnlab.serve.ids import Id, Ids
from knnlab.serve.ledger import Ledger
from knnlab.serve.model_data import ModelData
from knnlab.serve.output import require_replaceable
from knnlab.serve.recommendations import Model

FORMAT, FORMAT_VERSION = "knnlab model", 3
MANIFEST, CLASSIFIER_MANIFEST = "model.json", "classifier.json"
EVENTS = ("user", "item", "value", "time", "basket")
CSR_PARTS = ("data", "indices", "indptr", "shape")

StoredId = str | bool | int | float | dict[Literal["uuid"], str]


class Saved(NamedTuple):
    model: Model
    data: ModelData
    account: str


class StoredLedger(BaseModel):
    """Its events are arrays, under events/."""

    reading: Reading
    events: list[str]  # which of the arrays it has
    baskets: list[str]
    item_header: list[str] | None
    item_columns: list[list[str]]  # each that the model does not use is empty, and has no name
    item_id_column: int
    names: dict[str, str]
    files: list[str]


class Manifest(BaseModel):
    model_config = ConfigDict(strict=True)

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    knnlab: str
    model: str
    parameters: dict[str, JsonValue]
    account: str
    users: list[StoredId]
    items: list[StoredId]
    names: list[str | None]  # by item, or empty
    ledger: StoredLedger | None = None  # since format 2


def write(path: Path, saved: Saved) -> None:
    model, data, account = saved
    if not (isinstance(model, Recommender) and is_built_in(type(model))):
        raise InputError(unsaveable(model))
    names = data.names
    manifest = Manifest(
        knnlab=knnlab.__version__,
        model=type(model).__name__,
        parameters=model.get_params(),
        account=account,
        users=[_stored(one) for one in data.users.values],
        items=[_stored(one) for one in data.items.values],
        names=[names.get(one) for one in data.items.values] if names else [],
        ledger=_stored_ledger(data.ledger) if data.ledger else None,
    )
    arrays = {"rated": data.rated} | {f"state/{k}": v for k, v in model._state().items()}
    if data.ledger and manifest.ledger:
        events = data.ledger.events
        arrays |= {f"events/{name}": getattr(events, name) for name in manifest.ledger.events}
    write_zip(path, MANIFEST, manifest, arrays)


def write_zip(path: Path, first: str, manifest: BaseModel, arrays: State) -> None:
    path = path.resolve()
    with locked(path), replacing(path) as [partial], zipfile.ZipFile(partial, "w") as file:
        partial.chmod(0o600)
        # A bare ZipInfo has a fixed date, so that the same model gives the same bytes.
        file.writestr(zipfile.ZipInfo(first), json.dumps(manifest.model_dump()))
        for name, array in _flat(arrays).items():
            with file.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


def require_free(path: Path, force: bool) -> None:
    require_replaceable(path, is_model_file, "a saved model", force)


def locked(path: Path) -> AbstractContextManager[object]:
    """Whoever would replace this file waits for this. A process may take it twice."""
    path = path.resolve()
    if not path.exists():  # so there is nothing to lose, and no lock's file need be left
        return nullcontext()
    return FileLock(path.with_name(f".{path.name}.lock"), is_singleton=True)


def unsaveable(model: Model) -> str:
    return (
        f"{type(model).__name__} cannot be saved: loading runs no code, so a file can hold only "
        "one of knnlab's own models. Fit yours again where you need it."
    )


def is_model_file(path: Path) -> bool:
    return _starts_with(path, MANIFEST)


def is_classifier_file(path: Path) -> bool:
    return _starts_with(path, CLASSIFIER_MANIFEST)


def _starts_with(path: Path, member: str) -> bool:
    """Whether it starts as a zip with this member does. It may still be cut or damaged."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256)
    return start.startswith(b"PK") and start[30:].startswith(member.encode())


def require_saved(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if is_classifier_file(path):
        raise InputError(
            f"{path} is a classifier, not a recommender. Ask it with knnlab predict, and to add "
            "rows, fit it anew."
        )
    if not is_model_file(path):
        raise InputError(f"{path} is not a model saved by knnlab. knnlab fit makes one.")


def read(path: Path) -> Saved:
    require_saved(path)
    with open_zip(path) as file:
        values = json.loads(file.read(MANIFEST))
        _require_readable(values, path)
        flat = arrays_in(file, MANIFEST)
        manifest = Manifest.model_validate(old_models.migrated(values, flat))
        return _restored(manifest, nested(flat))


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Whatever goes wrong in the block is reported as damage to the file."""
    try:
        with zipfile.ZipFile(path) as file:
            members = file.infolist()
            is_plain = all(m.compress_type == zipfile.ZIP_STORED for m in members)
            require(is_plain, "it has been packed anew")
            require(sum(m.file_size for m in members) < path.stat().st_size, "its sizes are wrong")
            yield file
    except (_Foreign, PermissionError, MemoryError):
        raise
    except Exception as error:  # zipfile, JSON, NumPy and the models each have kinds of their own
        raise InputError(
            f"{path} is cut short or damaged ({_cause(error)}). Copy it again, or fit anew."
        ) from error


def arrays_in(file: zipfile.ZipFile, manifest: str) -> dict[str, np.ndarray]:
    flat = {}
    for member in file.infolist():
        if member.filename != manifest:
            with file.open(member) as stream:
                flat[member.filename.removesuffix(".npy")] = _array(stream, member)
    return flat


def require_version(version: JsonValue, latest: int, path: Path) -> None:
    if isinstance(version, int) and version > latest:
        raise _Foreign(
            f"{path} has format version {version}, and knnlab {knnlab.__version__} reads up to "
            f"{latest}. Upgrade knnlab."
        )
    require(version in range(1, latest + 1), f"its format version is {version!r}")


class _Foreign(InputError):
    """The file is whole, but not for this release to read."""


def _require_readable(values: dict[str, JsonValue], path: Path) -> None:
    if values.get("format") != FORMAT:
        raise _Foreign(f"{path} is not a model saved by knnlab. knnlab fit makes one.")
    require_version(values["format_version"], FORMAT_VERSION, path)
    if values["model"] not in RECOMMENDER_CLASSES:
        raise _Foreign(
            f"{path} holds a model {values['model']!r}, which knnlab {knnlab.__version__} does not "
            f"have. It was saved by knnlab {values['knnlab']}."
        )


def _restored(manifest: Manifest, arrays: State) -> Saved:
    users, items = _ids(manifest.users, "user"), _ids(manifest.items, "item")
    rated: sparse.csr_array = arrays.pop("rated")
    ledger = _ledger(manifest.ledger, arrays, rated.shape) if manifest.ledger else None
    state = {name.removeprefix("state/"): array for name, array in arrays.items()}
    likes: sparse.csr_array = state["R"]
    for matrix in rated, likes:
        require(matrix.shape == (len(users), len(items)), "its ids and matrices differ in size")
        require(matrix.has_canonical_format and np.all(matrix.data == 1), "a history is garbled")
    require((likes > rated).nnz == 0, "an item is liked but not rated")
    model: Recommender = getattr(knnlab, manifest.model)(**manifest.parameters)
    model._restore(state)
    require(model._state().keys() == state.keys(), f"its arrays are not those of {manifest.model}")
    pairs = zip(items.values, manifest.names, strict=True) if manifest.names else ()
    names = {one: name for one, name in pairs if name is not None}
    return Saved(model, ModelData(users, items, model.R_, rated, names, ledger), manifest.account)


def _stored_ledger(ledger: Ledger) -> StoredLedger:
    header, columns, id_column = None, list[list[str]](), 0
    if table := ledger.item_table:
        from knnlab.data.prepare.item_table import cells_of

        (sheet, id_column), reading = table, ledger.reading
        used = {named(sheet, n, "") for n in reading.described}
        is_used = [at in used or at == id_column for at in range(len(sheet.columns))]
        columns = [cells_of(table, at).tolist() if kept else [] for at, kept in enumerate(is_used)]
        if titles := sheet.header:
            header = [title if kept else "" for title, kept in zip(titles, is_used, strict=True)]
    return StoredLedger(
        reading=ledger.reading,
        events=[name for name in EVENTS if getattr(ledger.events, name) is not None],
        baskets=ledger.baskets,
        item_header=header,
        item_columns=columns,
        item_id_column=id_column,
        names=ledger.names,
        files=ledger.files,
    )


def _ledger(stored: StoredLedger, arrays: dict[str, Any], shape: tuple[int, int]) -> Ledger:
    """It takes its own out of the arrays."""
    own = {name: arrays.pop(f"events/{name}") for name in EVENTS if name in stored.events}
    events, table = Events(**own), None
    require({array.shape for array in own.values()} == {(len(events),)}, "its events are garbled")
    for name, size in {"user": shape[0], "item": shape[1], "basket": len(stored.baskets)}.items():
        positions(own.get(name, []), size, name)
    if stored.item_columns:
        titles = stored.item_header or [""] * len(stored.item_columns)
        ids = stored.item_columns[stored.item_id_column]
        cells = pa.table([column or [""] * len(ids) for column in stored.item_columns], titles)
        sheet = replace(from_arrow("The model's item table", cells), header=stored.item_header)
        table = ItemSheet(sheet, stored.item_id_column)
    return Ledger(stored.reading, events, stored.baskets, table, stored.names, stored.files)


def _stored(one: Id) -> StoredId:
    if isinstance(one, UUID):
        return {"uuid": str(one)}
    if isinstance(one, np.number | np.bool_ | np.str_):
        one = one.item()
    if type(one) not in (str, bool, int, float):
        raise InputError(
            f"The id {one!r} cannot be saved with its type, as text, numbers and UUIDs can. "
            "Convert its column with astype(str), and fit again."
        )
    return one  # type: ignore[return-value]


def _ids(stored: list[StoredId], what: str) -> Ids:
    values = [UUID(one["uuid"]) if isinstance(one, dict) else one for one in stored]
    require(len(set(values)) == len(values), f"two {what}s have one id")
    return Ids(values, what)


def _flat(arrays: State) -> dict[str, np.ndarray]:
    flat: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        if sparse.issparse(array):
            flat |= {f"{name}.{part}": np.asarray(getattr(array, part)) for part in CSR_PARTS}
        else:
            flat[name] = np.asarray(array)
    return flat


def nested(flat: dict[str, np.ndarray]) -> State:
    arrays = dict(flat)
    for name in [key.removesuffix(".indptr") for key in flat if key.endswith(".indptr")]:
        data, indices, indptr, shape = (arrays.pop(f"{name}.{part}") for part in CSR_PARTS)
        require(all(a.dtype.kind == "i" for a in (indices, indptr, shape)), f"{name} is garbled")
        rows, columns = shape.tolist()
        is_ordered = indptr[0] == 0 and np.all(indptr[:-1] <= indptr[1:])
        require(is_ordered and indptr[-1] == len(indices), f"the rows of {name} are out of range")
        is_inside = not len(indices) or 0 <= indices.min() <= indices.max() < columns
        require(is_inside, f"an index of {name} is out of range")
        arrays[name] = sparse.csr_array((data, indices, indptr), shape=(rows, columns))
    return arrays


def _array(stream: IO[bytes], member: zipfile.ZipInfo) -> np.ndarray:
    """An array of finite numbers. Its header is checked before any memory is taken."""
    name = member.filename
    require(npy.read_magic(stream) == (1, 0), f"{name} is not an array")
    shape, _, dtype = npy.read_array_header_1_0(stream)
    require(dtype.kind in "biuf" and dtype.isnative, f"{name} does not hold numbers")
    size = math.prod(shape) * dtype.itemsize
    require(size == member.file_size - stream.tell(), f"{name} has the wrong size")
    stream.seek(0)
    array = npy.read_array(stream, allow_pickle=False)
    require(np.isfinite(array).all(), f"{name} holds NaN or infinity")
    return array


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    if isinstance(error, ValidationError):
        return f"its entry {error.errors()[0]['loc'][0]} is not valid"
    return "its end is missing" if "not a zip file" in str(error) else str(error).rstrip(".")
