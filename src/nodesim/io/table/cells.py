"""Single cells: the labels and numbers in them, and keeping labels safe in spreadsheets."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError, quoted
from nodesim.graph.assemble import GREATEST_WEIGHT, LEAST_WEIGHT
from nodesim.graph.labels import integers_if_plain, tidy
from nodesim.kernels.arrays import Floats

# What a spreadsheet would run starts with a sign, unless it is only a number or a handle.
SIGNED = r"^'*\s*[=+\-@]"
HARMLESS = r"^'*([+\-]([0-9]+\.?[0-9]*([eE][+\-]?[0-9]+)?|\.[0-9]+)?|@[\w.\-@]*)$"
DOTTED = r"[+\-]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?"  # 1.200 or 1.200,5
NUMBER = re.compile(r"[+\-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+\-]?[0-9]+)?")
NO_VALUE = ("", "na", "nan", "null", "none", "inf", "\\n", "<na>", "nat")
_DAY = (
    r"(\d{4}([-/.])\d\d?(\2\d\d?)?(?<![.]\d)(?<!^\d{4}\.\d\d)|\d\d?([-/])\d\d?\4\d\d(\d\d)?"
    r"|\d\d?\.\d\d?\.\d{4}|([A-Z][a-z]+,? )?(\d\d?[ -][A-Z][a-z]+|[A-Z][a-z]+ \d\d?,?)[ -]\d{2,4})"
)
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|[+\-]\d\d:?\d\d)?"
DATE = re.compile(f"{_DAY}([ T,]+{_CLOCK})?|{_CLOCK}")
_AS_FLOAT = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+\-][0-9]{2})?$"


def is_numeric(cells: list[str]) -> bool:
    values = [cell for cell in cells if cell.lower() not in NO_VALUE]
    return bool(values) and all(map(NUMBER.fullmatch, values))


def whole_numbers(labels: pl.Series) -> pl.Series:
    """A column of nothing but whole numbers as integers, though some are written 2.0 or 1e+05."""
    if labels.dtype != pl.String or not all(
        part.str.contains(_AS_FLOAT).all() for part in (labels.head(100), labels)
    ):
        return labels
    numbers = labels.cast(pl.Float64)
    if (numbers != numbers.floor()).any() or (labels == "-0").any():
        return labels
    # R writes 1e+05 only where that is shorter. Excel and printf do it to drop digits.
    figures = labels.str.extract(r"^-?([0-9.]+)[eE]").str.replace(".", "", literal=True)
    digits = numbers.abs().log10().floor() + 1
    short = (labels.str.len_bytes() < digits) & (digits < 12)
    if (rounded := (figures.str.len_bytes() < digits) & ~short).any():
        raise InputError(
            f"the id {quoted(labels.filter(rounded)[0])} has lost digits, so different nodes may "
            "share it; export the ids again, as text"
        )
    return labels if (numbers.abs() >= 2.0**53).any() else numbers.cast(pl.Int64)


def _is_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(SIGNED) & ~text.str.contains(HARMLESS)


def escaped(text: pl.Expr) -> pl.Expr:
    return pl.when(_is_formula(text)).then("'" + text).otherwise(text)


def labels_in(text: pl.Series, unescape: bool = False) -> pl.Series:
    """The labels that a column of a file stands for. An empty cell is null."""
    labels = integers_if_plain(text) if text.dtype == pl.String else text
    if labels.dtype != pl.String:
        return labels
    labels = tidy(labels)
    if unescape and labels.str.starts_with("'").any():
        cell = pl.first()
        plain = pl.when(cell.str.starts_with("'") & _is_formula(cell)).then(cell.str.slice(1))
        labels = labels.to_frame().select(plain.otherwise(cell)).to_series()
    return integers_if_plain(labels.replace("", None) if (labels == "").any() else labels)


def numbers_in(text: pl.Series, lines: NDArray | range | None, decimal: str | None) -> Floats:
    """The numbers in a column, with NaN for an empty cell."""
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() > text.null_count() or decimal == ",":
        text = text.str.strip_chars().str.replace("−", "-", literal=True).replace("", None)
        text = text.str.replace_all(r"([0-9])\s([0-9]{3})", "$1$2")
        numbers = _with_decimal_points(text, lines, decimal).cast(pl.Float64, strict=False)
        wrong = numbers.is_null() & text.is_not_null()
        if wrong.any():
            row = wrong.arg_true()[0]
            raise InputError(
                f"{quoted(text[row])} is not a number; write it as a plain one", line_of(lines, row)
            )
    return numbers.fill_null(np.nan).to_numpy()


def _with_decimal_points(
    text: pl.Series, lines: NDArray | range | None, decimal: str | None
) -> pl.Series:
    with_comma = text.str.contains(",", literal=True)
    grouped = text.str.contains(r"^[+\-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?$")
    if decimal is None and with_comma.any():
        if (with_comma & ~grouped).any():
            decimal = ","
        elif not text.str.contains(r"\.|,.*,").any():
            row = with_comma.arg_true()[0]
            raise InputError(
                f"the comma in {quoted(text[row])} may mark decimals or thousands; "
                'say which with decimal="," or decimal="."',
                line_of(lines, row),
            )
    if decimal != ",":
        return text.zip_with(~grouped.fill_null(False), text.str.replace_all(",", ""))
    dotted = text.str.contains(f"^{DOTTED}$").fill_null(False)
    if dotted.any() and (text.str.contains(".", literal=True) & ~dotted).any():
        row = dotted.arg_true()[0]
        raise InputError(
            f"the dot in {quoted(text[row])} may mark thousands, and others in its column mark "
            "decimals; write all numbers one way",
            line_of(lines, row),
        )
    return text.zip_with(~dotted, text.str.replace_all(".", "", literal=True)).str.replace(",", ".")


def weights_in(
    column: pl.Series, lines: NDArray | range | None, decimal: str | None, signed: bool = False
) -> Floats:
    """Weights from a column of any type. Where lines are known, a bad one is reported by line."""
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        weights = column.cast(pl.Float64).fill_null(np.nan).to_numpy()
    elif column.dtype in (pl.String, pl.Categorical, pl.Enum):
        weights = numbers_in(column.cast(pl.String), lines, decimal)
    else:
        raise InputError(f"weights must be numbers, not {column.dtype}")
    if lines is not None and (fault := weight_fault(np.abs(weights) if signed else weights)):
        raise InputError(fault[1], line_of(lines, fault[0]))
    return weights


def weight_fault(weights: Floats) -> tuple[int, str] | None:
    """The first row whose weight cannot be used, and why."""
    usable = (weights == 0) | ((weights >= LEAST_WEIGHT) & (weights <= GREATEST_WEIGHT))
    if usable.all():
        return None
    weight = weights[row := int(usable.argmin())]
    if np.isnan(weight):
        return row, "the weight is missing; fill it in, or load the graph without weights"
    if weight < 0 or np.isinf(weight):
        kind = "negative" if weight < 0 else "infinite"
        return row, f"the weight {weight:g} is {kind}; mend it, or load the graph without weights"
    return row, f"the weight {weight:g} is outside {LEAST_WEIGHT:g} to {GREATEST_WEIGHT:g}; rescale"


def line_of(lines: NDArray | range | None, row: int) -> int | None:
    return None if lines is None else int(lines[row])
