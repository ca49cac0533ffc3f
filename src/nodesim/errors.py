"""The errors that users see, and the checks and phrases that they share."""

import operator
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import takewhile
from numbers import Real
from typing import Any


class NodesimError(Exception):
    """The base of every error that nodesim raises on purpose."""


class ArgumentError(NodesimError, ValueError):
    """An argument is out of range, or has no meaning for this graph."""


class UnknownNodeError(NodesimError, LookupError):
    """A node that was asked about is not in the graph."""


class NodesimWarning(UserWarning):
    """Something was left out or estimated, as was asked for or as a stated rule has it."""


class TooLargeError(NodesimError, MemoryError):
    """A result would not fit in memory, or the work is past a stated limit."""


class OutputError(NodesimError):
    """A result could not be written."""


class InputError(NodesimError, ValueError):
    """The data is not a readable network. `file` and `line` say where, when they are known."""

    def __init__(self, cause: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.file = cause, line, file

    def __str__(self) -> str:
        return located(self.cause, self.file, self.line)


def located(cause: str, file: str | None, line: int | None) -> str:
    place = ", ".join(filter(None, [file, f"line {line}" if line else None]))
    return f"{place}: {cause}" if place else cause


def quoted(value: object) -> str:
    """Show users' text in a message: on one line, cut short, with control characters escaped."""
    text = str(value)
    # With a double quote in it, repr always takes single ones, by which users' text is known.
    return repr((text if len(text) <= 80 else text[:77] + "...") + '"')[:-2] + "'"


def nearest(name: object, known: Iterable[object]) -> str:
    """A hint that names the closest of `known`, or nothing when none is close."""
    from difflib import get_close_matches

    by_folded = {str(option).casefold(): option for option in known}
    close = get_close_matches(str(name).casefold()[:200], by_folded, n=1)
    return f" (did you mean {quoted(by_folded[close[0]])}?)" if close else ""


def one_of(argument: str, value: Any, allowed: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise ArgumentError(
            f"unknown {argument} {quoted(value)}{nearest(value, allowed)}; "
            f"use one of: {', '.join(allowed)}"
        )
    return value


def whole_number(argument: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise ArgumentError(f"{argument} must be a whole number of at least {least}, not {value!r}")
    return operator.index(value)


def fraction(argument: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ArgumentError(f"{argument} must lie between 0 and 1, such as 0.1, not {value!r}")
    return float(value)


def exponent(argument: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 4:
        raise ArgumentError(f"{argument} must be a number from 0 to 4, not {value!r}")
    return float(value)


def tell(message: str) -> None:
    """A warning in Python, and a line on standard error on the command line."""
    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    ours = takewhile(lambda name: name.partition(".")[0] == "nodesim", modules)
    warnings.warn(message, NodesimWarning, stacklevel=1 + len(list(ours)))  # at the user's line


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise NodesimError(
                f"this needs {module}: install nodesim with its {extra} extra "
                f"(in a clone: pip install '.[{extra}]')"
            )


@contextmanager
def unpacking(what: str = "the file") -> Iterator[None]:
    """Each library has its own exceptions for damaged data; users get one."""
    try:
        yield
    except (NodesimError, MemoryError, PermissionError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        detail = (str(error).splitlines() or [type(error).__name__])[0][:120]
        raise InputError(f"{what} is truncated or damaged ({detail})") from error
