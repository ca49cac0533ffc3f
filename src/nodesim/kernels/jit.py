"""The decorators that own every dealing with Numba.

A kernel is serial and releases the GIL; threads come from `runtime`. It allocates nothing and
checks no bounds: it fills its caller's arrays, and trusts the ids that it is given.

Every use of Numba's private parts is in this file. Check them all before allowing a new version.
"""

import functools
import hashlib
import logging
import os
import re
import threading
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import cgutils
from numba.core.caching import FunctionCache

from nodesim.errors import NodesimError

if numba.config.DISABLE_JIT:
    raise NodesimError("nodesim's kernels must be compiled; unset NUMBA_DISABLE_JIT")

Function = TypeVar("Function", bound=Callable[..., Any])

_CHECKED = bool(os.environ.get("NUMBA_BOUNDSCHECK", "").strip("0"))
# Without Numba's runtime, passing or slicing an array costs no atomic reference count.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": _CHECKED, "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean, None: numba.none}
_compiling = threading.Lock()

if hasattr(os, "register_at_fork"):  # a child must not inherit a compilation half done
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def helper(function: Function) -> Function:
    """Compile a function into the kernels that call it."""
    return _callee(function, forceinline=True)


def rare_helper(function: Function) -> Function:
    """A helper that is not worth the time that it takes to compile a copy into each caller."""
    return _callee(function, forceinline=False)


def _callee(function: Function, forceinline: bool) -> Function:
    """An `int` parameter is always int64. Otherwise Numba would compile the function again for
    each kind of integer, and would turn the sum of a signed and an unsigned one into a float."""
    dispatcher = numba.njit(forceinline=forceinline, no_cpython_wrapper=True, **_OPTIONS)(function)
    template_for, hints = dispatcher.get_call_template, list(function.__annotations__.values())

    def widened(given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        pairs = zip(given, hints, strict=False)
        return template_for(tuple(numba.int64 if h is int else kind for kind, h in pairs), named)

    dispatcher.get_call_template = widened
    return dispatcher


def view_helper(function: Function) -> Function:
    """A helper that returns a slice, which without the runtime only pasted-in code may do."""
    return numba.njit(inline="always", **_OPTIONS)(function)


def kernel(function: Function, **chosen: Any) -> Function:
    """Compile a function on first use, for the one signature that its annotations give.

    Where one allows two types, `chosen` says which. Each choice is a kernel of its own, and
    what stands under `if argument is not None` is compiled only where that holds.
    """
    hints = typing.get_type_hints(function, include_extras=True) | chosen
    hints.pop("return")
    name = "_".join([function.__name__, *map(_name_of, chosen.values())])
    compiled: list[Callable[..., Any]] = []
    arrays = [path for place, hint in enumerate(hints.values()) for path in _arrays(hint, (place,))]

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled:
            with _compiling:
                if not compiled:
                    compiled.append(_compile(function, name, tuple(map(_type_of, hints.values()))))
        for path, dtype in arrays:  # the entry point reads memory without asking what is in it
            array: Any = arguments
            for index in path:
                array = array[index]
            if array.dtype != dtype or not array.flags.c_contiguous:
                raise TypeError(f"{function.__name__}: argument {path} must be contiguous {dtype}")
        return compiled[0](*arguments)

    return typing.cast(Function, call)


def _compile(function: Any, name: str, signature: tuple[Any, ...]) -> Callable[..., Any]:
    # Numba's cache sees neither edits to helpers in other files nor bounds checking.
    function.__qualname__ = f"{name}_{_digest(function.__module__)}{'_checked' * _CHECKED}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher._cache = _Cache(function)
    _dispatchers.append(dispatcher)
    return dispatcher.compile(signature)


class _Cache(FunctionCache):
    """A cache is only a cache: a damaged entry or a full disk costs a compilation, no more."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            if (found := super().load_overload(*arguments)) is not None:
                return found
        except Exception:
            with suppress(OSError):
                self.flush()
        logging.getLogger("nodesim").info("compiling; this happens only the first time")
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


_dispatchers: list[Any] = []  # an entry point lives only as long as its dispatcher


@functools.cache
def _digest(module: str) -> str:
    """Of a module's source, and that of all that it imports from this package, however far."""
    package, sources, waiting = Path(__file__).parents[2], {}, [module]
    while waiting:
        path = package.joinpath(*waiting.pop().split(".")).with_suffix(".py")
        if path not in sources and path.is_file():
            sources[path] = path.read_text(encoding="utf-8")
            for parent, name in re.findall(r"from (nodesim\S*) import (\w*)", sources[path]):
                waiting += [parent, f"{parent}.{name}"]
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:12]


def _name_of(hint: Any) -> str:
    return hint.__metadata__[0] if hasattr(hint, "__metadata__") else getattr(hint, "__name__", "")


def _fields(record: Any) -> list[Any]:
    return list(typing.get_type_hints(record, include_extras=True).values())


def _type_of(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        dtype, *marks = hint.__metadata__
        return numba.types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C", readonly=not marks)
    if hint in _SCALARS:
        return _SCALARS[hint]
    return numba.types.BaseTuple.from_types([_type_of(field) for field in _fields(hint)], hint)


def _arrays(hint: Any, path: tuple[int, ...]) -> list[tuple[tuple[int, ...], np.dtype]]:
    """Where the arrays are among nested arguments, and their dtypes."""
    if hasattr(hint, "__metadata__"):
        return [(path, np.dtype(hint.__metadata__[0]))]
    if hint in _SCALARS:
        return []
    return [a for place, field in enumerate(_fields(hint)) for a in _arrays(field, (*path, place))]


def element_address(target: Any, builder: Any, array: Any, args: Any) -> Any:
    return builder.gep(target.make_array(array)(target, builder, args[0]).data, [args[1]])


def vector_address(target: Any, builder: Any, array: Any, args: Any, kind: Any) -> Any:
    if target.enable_boundscheck:
        length = array_length(target, builder, array, args[0])
        last = builder.add(args[1], args[1].type(kind.count - 1))
        for index in (args[1], last):
            cgutils.do_boundscheck(target, builder, index, length)
    return builder.bitcast(element_address(target, builder, array, args), kind.as_pointer())


def array_length(target: Any, builder: Any, array: Any, value: Any) -> Any:
    return target.make_array(array)(target, builder, value).nitems


@contextmanager
def summing(builder: Any, start: Any, stop: Any, zero: Any) -> Iterator[tuple[Any, Any]]:
    """The body of a loop in LLVM: gives its index, and the address of a total."""
    total = cgutils.alloca_once_value(builder, zero)
    with cgutils.for_range(builder, stop, start=start) as loop:
        yield loop.index, total
