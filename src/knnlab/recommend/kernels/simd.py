"""Eight float32 values as one, for kernels whose rows are too short for Numba to vectorise well.

`load` and `store` count from the start of a contiguous array, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from knnlab.recommend.kernels.prefetch import CACHE_LINE

LANES = 8
VECTOR, INDEX = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
FUSED = ("contract",)  # a product and a sum may be one instruction


class LanesType(types.Type):
    pass


Lanes = LanesType("Lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def padded(rows: np.ndarray) -> np.ndarray:
    """A float32 copy that starts on a cache line, with zeros up to a whole number of lanes."""
    shape = len(rows), -(-rows.shape[1] // LANES) * LANES
    buffer = np.zeros(shape[0] * shape[1] + CACHE_LINE, np.float32)
    skip = -buffer.ctypes.data % CACHE_LINE // buffer.itemsize
    copy = buffer[skip : skip + shape[0] * shape[1]].reshape(shape)
    copy[:, : rows.shape[1]] = rows
    return copy


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(INDEX, LANES)(order))


def _load(typing: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=4)

    return Lanes(array, types.intp), emit


def _store(typing: Any, array: Any, at: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, Lanes), emit


def _spread(typing: Any, value: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(VECTOR(None), *arguments, INDEX(0))
        return _shuffled(builder, first, [0] * LANES)

    return Lanes(types.float32), emit


def _picked(typing: Any, value: Any, places: Any, at: Any) -> Any:
    """The lanes that eight int32 values of `places` name. With AVX2 it is one instruction."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        pointer = builder.bitcast(
            builder.gep(data, [arguments[2]]), ir.VectorType(INDEX, LANES).as_pointer()
        )
        order, result = builder.load(pointer, align=4), VECTOR(None)
        if "+avx2" in context.codegen().magic_tuple()[2].split(","):
            kind = ir.FunctionType(VECTOR, [VECTOR, order.type])
            permute = builder.module.declare_intrinsic("llvm.x86.avx2.permps", fnty=kind)
            return builder.call(permute, [arguments[0], order])
        for lane in map(INDEX, range(LANES)):
            chosen = builder.extract_element(arguments[0], builder.extract_element(order, lane))
            result = builder.insert_element(result, chosen, lane)
        return result

    return Lanes(Lanes, places, types.intp), emit


def _total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        [vector] = arguments
        for distance in (4, 2, 1):
            partners = [lane ^ distance for lane in range(LANES)]
            vector = builder.fadd(vector, _shuffled(builder, vector, partners))
        return builder.extract_element(vector, INDEX(0))

    return types.float32(Lanes), emit


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=FUSED)

        return Lanes(Lanes, Lanes), emit

    apply: Any = intrinsic(typed)
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == Lanes else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
spread: Any = intrinsic(_spread)
picked: Any = intrinsic(_picked)
total: Any = intrinsic(_total)
