"""Calls between a job and its worker, over a socket of their own, which no print can reach.

A message is a line of JSON, and then the bytes of its arrays. Nothing is pickled, as the two sides
have different versions of NumPy, SciPy and pandas.
"""

import json
import socket
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.core.user_code import described


class Wire:
    """Either side may call the other, also while it answers a call."""

    def __init__(self, connection: socket.socket, answer: Callable[..., Any]) -> None:
        self._stream, self._answer = connection.makefile("rwb"), answer

    def call(self, *arguments: Any) -> Any:
        self._send(_encoded("call", arguments))
        return self.serve()

    def serve(self) -> Any:
        """Answer the other side's calls until it replies. Raise EOFError if it has gone."""
        while True:
            kind, content = self._receive()
            if kind == "result":
                return content
            if kind != "call":
                raise MemoryError(content) if kind == "memory" else InputError(content)
            self._send(self._reply(content))

    def _reply(self, arguments: list[Any]) -> list[Any]:
        try:
            return _encoded("result", self._answer(*arguments))
        except MemoryError as error:
            return _encoded("memory", str(error))
        except InputError as error:
            return _encoded("error", str(error))
        except (Exception, SystemExit) as error:
            return _encoded("error", described(error))

    def _send(self, parts: list[Any]) -> None:
        self._stream.writelines(parts)
        self._stream.flush()

    def _receive(self) -> tuple[str, Any]:
        if not (line := self._stream.readline()).endswith(b"\n"):
            raise EOFError
        kind, content, layouts = json.loads(line)
        arrays = [np.empty(shape, dtype) for shape, dtype in layouts]
        for array in arrays:
            if self._stream.readinto(_bytes(array)) != array.nbytes:
                raise EOFError
        return kind, _rebuilt(content, iter(arrays))


def _encoded(kind: str, value: Any) -> list[Any]:
    arrays: list[np.ndarray] = []
    content = _plain(value, arrays)
    line = json.dumps([kind, content, [(array.shape, array.dtype.str) for array in arrays]])
    return [f"{line}\n".encode(), *map(_bytes, arrays)]


def _bytes(array: np.ndarray) -> memoryview:
    return array.ravel().view(np.uint8).data


def _plain(value: Any, arrays: list[np.ndarray]) -> Any:
    """A scalar as it is, and anything else as its kind and its parts. Arrays join `arrays`."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | int | float | None):
        return value
    kind, parts = _taken_apart(value)
    if kind == "array":
        arrays.extend(parts)
        return [kind]
    return [kind, *(_plain(part, arrays) for part in parts)]


def _taken_apart(value: Any) -> tuple[str, list[Any]]:
    if isinstance(value, list | tuple):
        return "list", [*value]
    if isinstance(value, Mapping):
        return "dict", [*value.items()]
    if isinstance(value, pd.DataFrame):
        return "frame", [(name, column.to_numpy()) for name, column in value.items()]
    if sparse.issparse(value):
        rows = value.tocsr()
        return "sparse", [rows.data, rows.indices, rows.indptr, rows.shape]
    if np.ma.is_masked(value):
        return "masked", [value.data, value.mask]
    if not hasattr(value, "__array__"):
        raise InputError(f"A {type(value).__name__} cannot pass between a model and knnlab.")
    array = np.asarray(value)
    return ("objects", [array.tolist()]) if array.dtype.hasobject else ("array", [array])


def _rebuilt(content: Any, arrays: Iterator[np.ndarray]) -> Any:
    if not isinstance(content, list):
        return content
    parts = [_rebuilt(part, arrays) for part in content[1:]]
    match content[0]:
        case "array":
            return next(arrays)
        case "dict":
            return dict(parts)
        case "frame":
            return pd.DataFrame(dict(parts))
        case "sparse":
            return sparse.csr_array(tuple(parts[:3]), tuple(parts[3]))
        case "masked":
            return np.ma.masked_array(*parts)
        case "objects":
            return np.array(parts[0], object)
    return parts
