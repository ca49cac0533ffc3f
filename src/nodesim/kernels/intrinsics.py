"""Single machine instructions that Numba has no name for, in portable LLVM."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from nodesim.kernels.jit import array_length, element_address, summing, vector_address

ONE = np.uint64(1)  # Numba adds a plain 1 to an unsigned number as floats
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # a kernel's int is an int64
narrowed: Callable[[int], int] = np.uint32  # type: ignore[assignment]  # a node's number
INT32 = ir.IntType(32)
LANES, FEW_LANES = 16, 8  # values that are compared at once
ROW_BYTES = 128  # of a row of lanes: two cache lines, and few enough registers on any machine
ROW = ir.VectorType(ir.FloatType(), ROW_BYTES // 4)
WIDE = 64  # the same in a long array: one for each bit of a word


@intrinsic
def count_bits(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.uint64(types.uint64), generate


@intrinsic
def highest_bit(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], ir.IntType(1)(1))
        return builder.sub(zeros.type(63), zeros)

    return types.uint64(types.uint64), generate


def _comparison(operator: str, lanes: int = LANES) -> Any:
    """A bit for each of array[start : start + lanes] that compares so with a value.

    The array must be long enough. LLVM does not find these instructions from a loop.
    """

    def typed(context: Any, array: Any, start: Any, value: Any) -> Any:
        def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
            same = _repeated(builder, args[2], lanes)
            address = vector_address(target, builder, array, args, same.type)
            is_float = isinstance(array.dtype, types.Float)
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            flags = compare(operator, builder.load(address, align=1), same)
            return builder.zext(builder.bitcast(flags, ir.IntType(lanes)), ir.IntType(64))

        return types.uint64(array, types.int64, array.dtype), generate

    return intrinsic(typed)


lanes_above, lanes_at_least, lanes_below = map(_comparison, (">", ">=", "<"))
wide_above, wide_at_least = _comparison(">", WIDE), _comparison(">=", WIDE)
few_above = _comparison(">", FEW_LANES)


@intrinsic
def add_at_bits(context: Any, array: Any, start: Any, bits: Any, value: Any) -> Any:
    """Add a value to each of array[start : start + WIDE] whose bit is set."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        same = _repeated(builder, args[3], WIDE)
        address = vector_address(target, builder, array, args, same.type)
        flags = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), WIDE))
        add = builder.fadd if isinstance(array.dtype, types.Float) else builder.add
        before = builder.load(address, align=1)
        builder.store(builder.select(flags, add(before, same), before), address, align=1)
        return target.get_dummy_value()

    return types.void(array, types.int64, types.uint64, array.dtype), generate


@intrinsic
def insert_lane(context: Any, array: Any, start: Any, before: Any, value: Any) -> Any:
    """Put a value into array[start : start + LANES], and return the one that falls off the end.

    `before` has a bit for each of the leading lanes that stay where they are.
    """

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        same, bits = _repeated(builder, args[3], LANES), builder.trunc(args[2], ir.IntType(LANES))
        address = vector_address(target, builder, array, args, same.type)
        old, flags = builder.load(address, align=1), ir.VectorType(ir.IntType(1), LANES)
        onwards = ir.VectorType(INT32, LANES)([LANES, *range(LANES - 1)])
        pushed = builder.select(builder.bitcast(bits, flags), same, old)
        moved = builder.shuffle_vector(pushed, same, onwards)
        builder.store(builder.select(builder.bitcast(bits, flags), old, moved), address, align=1)
        return builder.extract_element(pushed, INT32(LANES - 1))

    return array.dtype(array, types.int64, types.uint64, array.dtype), generate


@intrinsic
def sum_rows(context: Any, lists: Any, node: Any, table: Any, out: Any) -> Any:
    """Set `out` to the sum of the rows of `table` for the neighbours of `node`, by their weights.

    A row has a lane for each of several sources. LLVM would keep the sum in memory, not registers.
    """

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, word = 8 * ROW_BYTES // table.dtype.bitwidth, ir.IntType(64)
        kind = ir.VectorType(target.get_value_type(table.dtype), lanes)

        def item(part: int, place: Any) -> Any:
            array = builder.extract_value(args[0], part)
            return builder.load(element_address(target, builder, lists[part], [array, place]))

        def add_up(weighted: bool) -> None:
            with summing(builder, start, stop, kind(None)) as (entry, total):
                first = builder.mul(builder.zext(item(1, entry), word), word(lanes))
                row = builder.load(
                    vector_address(target, builder, table, [args[2], first], kind), align=1
                )
                if weighted:
                    weight = builder.fptrunc(item(2, entry), kind.element)
                    row = builder.fmul(row, _repeated(builder, weight, lanes))
                builder.store(builder.fadd(builder.load(total), row), total)
            address = vector_address(target, builder, out, [args[3], word(0)], kind)
            builder.store(builder.load(total), address, align=1)

        start, stop = item(0, args[1]), item(0, builder.add(args[1], word(1)))
        count = array_length(target, builder, lists[2], builder.extract_value(args[0], 2))
        with builder.if_else(builder.icmp_signed(">", count, word(0))) as branches:
            for branch, weighted in zip(branches, (True, False), strict=True):
                with branch:
                    add_up(weighted)
        return target.get_dummy_value()

    return types.void(lists, types.int64, table, out), generate


@intrinsic
def add_scaled(context: Any, out: Any, start: Any, table: Any, first: Any, factor: Any) -> Any:
    """Add `factor` times the row of singles at table[first] to as many values at out[start]."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        same, row = _repeated(builder, args[4], ROW.count), _row(target, builder, table, args[2:4])
        address = vector_address(target, builder, out, args, same.type)
        term = builder.fmul(builder.fpext(row, same.type), same)
        builder.store(builder.fadd(builder.load(address, align=1), term), address, align=1)
        return target.get_dummy_value()

    return types.void(out, types.int64, table, types.int64, out.dtype), generate


@intrinsic
def triple_product(context: Any, weights: Any, start: Any, table: Any, a: Any, b: Any) -> Any:
    """Σ w·x·y over the rows of singles at weights[start], table[a] and table[b]."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, y = (_row(target, builder, table, [args[2], first]) for first in args[3:])
        sums = builder.fmul(builder.fmul(x, y), _row(target, builder, weights, args))
        while half := sums.type.count // 2:
            places = (ir.VectorType(INT32, half)([*range(at, at + half)]) for at in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, it) for it in places))
        return builder.extract_element(sums, INT32(0))

    return types.float32(weights, types.int64, table, types.int64, types.int64), generate


def _row(target: Any, builder: Any, table: Any, args: Any) -> Any:
    return builder.load(vector_address(target, builder, table, args, ROW), align=1)


@intrinsic
def prefetch(context: Any, array: Any, index: Any) -> Any:
    """Start to load array[index] into the cache. Any index is safe."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(
            element_address(target, builder, array, args), ir.IntType(8).as_pointer()
        )
        read, keep_everywhere, as_data = map(INT32, (0, 3, 1))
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


def _repeated(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(empty, value, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, lanes)(None))
