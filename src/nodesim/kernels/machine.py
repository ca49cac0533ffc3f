"""Single machine instructions that Numba has no name for, in portable LLVM."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

ONE = np.uint64(1)  # Numba adds a plain 1 to an unsigned number as floats
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # a kernel's int is an int64
LANES = 16  # values that are compared at once


@intrinsic
def count_bits(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.uint64(types.uint64), generate


@intrinsic
def highest_bit(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], cgutils.true_bit)
        return builder.sub(zeros.type(63), zeros)

    return types.uint64(types.uint64), generate


def _comparison(operator: str) -> Any:
    """A bit for each of array[start : start + LANES] that compares so with a value.

    The array must be long enough. LLVM does not find these instructions from a loop.
    """

    def typed(context: Any, array: Any, start: Any, value: Any) -> Any:
        def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
            kind = ir.VectorType(args[2].type, LANES)
            address = _address(target, builder, array, args)
            values = builder.load(builder.bitcast(address, kind.as_pointer()), align=1)
            first = builder.insert_element(kind(ir.Undefined), args[2], cgutils.int32_t(0))
            same = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
            is_float = isinstance(array.dtype, types.Float)
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            bits = builder.bitcast(compare(operator, values, same), ir.IntType(LANES))
            return builder.zext(bits, ir.IntType(64))

        return types.uint64(array, types.int64, array.dtype), generate

    return intrinsic(typed)


lanes_above, lanes_at_least, lanes_below = map(_comparison, (">", ">=", "<"))


@intrinsic
def prefetch(context: Any, array: Any, index: Any) -> Any:
    """Start to load array[index] into the cache. Any index is safe."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(target, builder, array, args), cgutils.voidptr_t)
        read, keep_everywhere, as_data = map(cgutils.int32_t, (0, 3, 1))
        arguments = [address, read, keep_everywhere, as_data]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), arguments
        )
        return target.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def keep_rolled(context: Any) -> Any:
    """Put this in a loop over a short list, to stop LLVM from unrolling it.

    An unrolled loop has a second one for the remainder, and so a second exit to mispredict. This
    is an empty piece of assembly, which LLVM takes for a call.
    """

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        return target.get_dummy_value()

    return types.void(), generate


def _address(target: Any, builder: Any, array: Any, args: Any) -> Any:
    return builder.gep(target.make_array(array)(target, builder, args[0]).data, [args[1]])
