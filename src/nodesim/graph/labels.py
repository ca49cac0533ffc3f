"""Turning what users call their nodes into labels, which are all int64 or all text."""

import re
import unicodedata
import uuid
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.runtime.forking import forked

INT64 = range(-(2**63), 2**63)
NO_BREAK = "[\u00a0\u2007\u202f]"


def tidy(text: pl.Series) -> pl.Series:
    """Trim text and give it one Unicode spelling."""
    if forked():
        spaced = (label and re.sub(NO_BREAK, " ", label) for label in text)
        tidied = [label and unicodedata.normalize("NFC", label.strip()) for label in spaced]
        return pl.Series(tidied, dtype=pl.String)
    text = text.str.strip_chars()
    if text.str.len_bytes().sum() == text.str.len_chars().sum():
        return text
    return text.str.replace_all(NO_BREAK, " ").str.normalize("NFC")


def plain_integers(text: pl.Series) -> pl.Series:
    """The int64 values of text, with null where it is written any other way (007, +5, 1.0)."""
    numbers = text.cast(pl.Int64, strict=False)
    unusual = (numbers.cast(pl.String) != text).arg_true()
    return numbers.scatter(unusual, None) if len(unusual) else numbers


def integers_if_plain(text: pl.Series) -> pl.Series:
    if plain_integers(text.head(100)).null_count() > text.head(100).null_count():
        return text
    numbers = plain_integers(text)
    return numbers if numbers.null_count() == text.null_count() else text


def of_one_type(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """The columns as they are if all hold integers, and otherwise all as text."""
    filled = [column for column in columns if len(column) > column.null_count()]
    if not all(column.dtype.is_integer() for column in filled):
        return [column.cast(pl.String) for column in columns]
    return [column if column.dtype.is_integer() else column.cast(pl.Int64) for column in columns]


def as_labels(values: Any, distinct: bool = True) -> pl.Series:
    """Labels from a column or any iterable. Missing values stay null.

    With `distinct`, different objects that would share a label are an error.
    """
    if not isinstance(values, pl.Series | list) and hasattr(values, "__array__"):
        values = _column(values)
    if not isinstance(values, pl.Series):
        return _from_objects(values if isinstance(values, list) else list(values), distinct)
    if values.dtype in (pl.Int64, pl.String):
        return values
    if values.dtype.is_signed_integer() and values.dtype != pl.Int128:
        return values.cast(pl.Int64)
    if values.dtype.is_float():  # a gap turns a column of ids into floats
        values = values.fill_nan(None)
    if values.dtype.is_numeric():
        whole = values.cast(pl.Int64, strict=False)
        if whole.null_count() == values.null_count() and (whole == values).all():
            return whole
    if values.dtype.is_integer() or values.dtype in (pl.Categorical, pl.Enum, pl.Null):
        return values.cast(pl.String)
    return _from_objects(values.to_list(), distinct)


def _column(values: Any) -> pl.Series | list[Any]:
    """A NumPy, pandas or Arrow column as a Series, or as a list where it holds objects."""
    if hasattr(values, "__arrow_c_array__") or hasattr(getattr(values, "dtype", 0), "storage"):
        return pl.Series(values)
    if hasattr(values, "isna") and values.isna().any():
        return values.astype(object).where(values.notna(), None).tolist()
    array = np.asarray(values)
    if array.ndim == 1 and array.dtype.kind in "iufU":
        return pl.Series(array.astype(array.dtype.newbyteorder("="), copy=False))
    return list(map(tuple, array.tolist())) if array.ndim > 1 else array.tolist()


def _from_objects(objects: list[Any], distinct: bool) -> pl.Series:
    kinds = set(map(type, objects)) - {type(None)}
    if nested := kinds & {list, dict, set, np.ndarray}:
        example = next(item for item in objects if type(item) in nested)
        raise InputError(f"{quoted(example)} is no label; give each pair of nodes its own row")
    if kinds == {bytes}:
        return pl.Series(_from_bytes(objects), dtype=pl.String)
    if kinds == {str}:
        return pl.Series(objects, dtype=pl.String)
    if all(issubclass(kind, Integral) and kind is not bool for kind in kinds):
        numbers = pl.Series(objects, dtype=pl.Int64, strict=False)
        if not numbers.has_nulls() or numbers.null_count() == objects.count(None):
            return numbers
    plain = [_plain(item) for item in objects]
    if all(item is None or (type(item) is int and item in INT64) for item in plain):
        return pl.Series(plain, dtype=pl.Int64)
    text = [None if item is None else str(item) for item in plain]
    if distinct:
        _refuse_collisions(zip(text, plain, strict=True))
    return pl.Series(text, dtype=pl.String)


def _from_bytes(items: list[bytes | None]) -> list[str | None]:
    """Parquet writers keep text, UUIDs and hashes as plain bytes."""
    present = {item for item in items if item is not None}
    text = {item: item.decode(errors="surrogateescape") for item in present}
    if not all(label.isprintable() for label in text.values()):
        uuids = all(len(item) == 16 for item in present)
        text = {item: str(uuid.UUID(bytes=item)) if uuids else item.hex() for item in present}
    return [None if item is None else text[item] for item in items]


def _plain(item: Any) -> Any:
    """Python's own form of a value, so that objects that are equal get one label."""
    if type(item).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(item, np.generic):
        item = item.item()
    if type(item) is tuple:
        return tuple(part.item() if isinstance(part, np.generic) else part for part in item)
    if isinstance(item, float):
        return None if item != item else int(item) if item.is_integer() else item
    return item


def _refuse_collisions(labelled: Iterable[tuple[str | None, Any]]) -> None:
    seen: dict[str | None, Any] = {}
    for label, item in labelled:
        first = seen.setdefault(label, item)
        if first is not item and first != item:
            raise collision(first, item)


def collision(first: object, second: object) -> InputError:
    return InputError(
        f"the nodes {first!r} and {second!r} would share the label {quoted(first)}; "
        "give all nodes one type, or rename one"
    )


def converted(wanted: pl.Series, dtype: pl.DataType) -> pl.Series:
    """`wanted` in a graph's label type, so that "5" finds 5 and 5 finds "5"."""
    if wanted.dtype == pl.String and dtype != pl.String:
        return plain_integers(wanted)
    return wanted if wanted.dtype == dtype else wanted.cast(dtype)
