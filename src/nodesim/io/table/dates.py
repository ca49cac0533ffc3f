"""Times, and other columns of text that stand for numbers or dates."""

import functools
import re

import polars as pl
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, InputError, quoted
from nodesim.graph.labels import tidy
from nodesim.io.edges import Options
from nodesim.io.table.cells import DATE, line_of, numbers_in

_CLOCK = (
    r"(?i)^(?<day>.*?)(?:[ T,]+(?<h>\d\d?):(?<m>\d\d)(?::(?<s>\d\d(?:[.,]\d+)?))?\s*(?<half>[ap]m)?"
    r"\s*(?:Z|UTC|GMT)?\s*(?:(?<sign>[+\-])(?<zh>\d\d):?(?<zm>\d\d)?)?(?:\s*\(\w+\))?)?$"
)
# After all marks have become spaces, and any day of the week has gone.
_PLAIN_DAYS = ("%Y %m %d", "%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y")


def times_in(column: pl.Series, lines: NDArray | range | None, options: Options) -> pl.Series:
    """A column of numbers or of dates, without a gap."""
    if column.dtype.is_numeric() and options.time_format is not None:
        column = _digits(column, lines)
    if column.dtype.is_temporal() or column.dtype.is_numeric():
        times = column.fill_nan(None) if column.dtype.is_float() else column
        if isinstance(times.dtype, pl.Datetime):  # in UTC, as some zones cannot be shown
            times = times.to_physical().cast(pl.Datetime(times.dtype.time_unit))
    else:
        text = _trimmed(column)
        if not (options.time_format or options.decimal) and _are_months(text):
            raise InputError(
                f"{quoted(text[0])} could be a number, or a month and a year; "
                'say which with decimal="." or time_format="%m.%Y"',
                line_of(lines, 0),
            )
        times = _parsed(text, lines, options)
    if times.has_nulls():
        row = times.is_null().arg_true()[0]
        cause = f"{quoted(column[row])} is no time" if column[row] else "the time is missing"
        raise InputError(
            f"{cause}; write a number, or a date such as 2024-01-31", line_of(lines, row)
        )
    return times.alias("time")


def typed(text: pl.Series, options: Options) -> pl.Series:
    """A column of a text file as integers, numbers, truths or dates, if all its cells are."""
    text = _trimmed(text)
    given = text.set(text.str.to_lowercase().is_in(["na", "nan", "null", "n/a", "#n/a"]), None)
    cells = given.drop_nulls()
    if len(cells) and cells.str.to_lowercase().is_in(["true", "false"]).all():
        return given.str.to_lowercase() == "true"
    first = cells.head(200).to_list()
    coded = cells.str.contains(r"^(\+|0[0-9]|[0-9]{19})").any()  # such as 007, or a phone number
    if not first or not (all(map(DATE.fullmatch, first)) or (_are_numbers(first) and not coded)):
        return tidy(text)
    try:
        values = _parsed(given, None, options)
    except InputError:
        return text  # codes, and what could be read two ways, stay as they were written
    return values.alias(text.name) if values.null_count() == given.null_count() else text


def attribute(text: pl.Series, options: Options) -> pl.Series:
    """As `typed`, but codes stay text: 1.10 is not 1.1, and 555 1234 is no amount."""
    values = typed(text, options)
    if not values.dtype.is_numeric():
        return values
    cells = _trimmed(text).filter(values.is_not_null())
    spaced = cells.str.contains(r"\s") & ~cells.str.contains(r"^\D?\d{1,3}(\s\d{3})+[.,]\d+$")
    merged = values.drop_nulls().n_unique() < cells.n_unique()
    return tidy(_trimmed(text)) if merged or spaced.any() else values


def _digits(numbers: pl.Series, lines: NDArray | range | None) -> pl.Series:
    """Dates that were stored as numbers, as text."""
    whole = numbers.cast(pl.Int64, strict=False)
    if (broken := (whole != numbers).fill_null(False)).any():
        row = broken.arg_true()[0]
        raise InputError(
            f"the time {numbers[row]} is a fraction, which may have lost zeros; "
            "store the column as text, or leave out time_format=",
            line_of(lines, row),
        )
    return whole.cast(pl.String)


def _are_months(text: pl.Series) -> bool:
    months = r"^(0?[1-9]|1[0-2])\.(1[89]|20)\d\d$"
    return len(text) > 0 and all(
        part.str.contains(months).fill_null(False).all() for part in (text.head(100), text)
    )


def _trimmed(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().replace("", None)


def _are_numbers(cells: list[str]) -> bool:
    return all(
        re.fullmatch(r"[+\-−]?[\d\s.,]*\d([eE][+\-]?\d+)?", it) and not DATE.fullmatch(it)
        for it in cells
    )


def _parsed(text: pl.Series, lines: NDArray | range | None, options: Options) -> pl.Series:
    if options.time_format is not None:
        # As a number, 01012024 loses its zero. Each field but these is as wide as its code.
        width = len(options.time_format.replace("%Y", "yyyy").replace("%j", "jjj"))
        text = text.zip_with(text.str.contains(r"\D").fill_null(True), text.str.zfill(width))
        try:
            return text.str.to_datetime(options.time_format, strict=False, time_unit="us")
        except pl.exceptions.PolarsError as error:
            raise ArgumentError(f"{quoted(options.time_format)} is no format of a time") from error
    if _are_numbers(text.drop_nulls().head(200).to_list()):
        whole = text.cast(pl.Int64, strict=False)
        if whole.null_count() == text.null_count():
            return whole
        return pl.Series(numbers_in(text, lines, options.decimal)).fill_nan(None)
    parts = text.str.replace_all(r"\s+", " ").str.extract_groups(_CLOCK).struct.unnest()
    h, m, s, zh, zm = (
        pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)
        for name in ("h", "m", "s", "zh", "zm")
    )
    half = pl.col("half").str.to_lowercase()
    possible = (m < 60) & (s < 61) & (zh < 24) & (zm < 60) & ~(half.eq_missing("am") & (h > 12))
    possible &= (h < 24) | ((h == 24) & (m + s == 0) & half.is_null())
    h = pl.when(half.is_null()).then(h).otherwise(h % 12 + 12 * (half == "pm"))
    zone = (60 * zh + zm) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    seconds = pl.when(possible).then(60 * (60 * h + m - zone) + s)
    clock = parts.select((seconds * 1e6).round().cast(pl.Int64)).to_series()
    return _days(parts["day"], text, lines).cast(pl.Datetime("us")) + clock.cast(pl.Duration("us"))


def _days(days: pl.Series, text: pl.Series, lines: NDArray | range | None) -> pl.Series:
    days = days.str.replace(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\w*,? ", "")
    days = days.str.replace_all(r"[/.,\- ]+", " ").str.replace(r"^(\d{4} \d\d)$", "${1} 1")
    written, short = days, days.str.contains(r"^\d\d \d\d? \d\d$").fill_null(False)
    short_year = r"^(\d\d? \w+|[A-Za-z]+ \d\d?) "  # from 69 to 68, as POSIX has it
    days = days.str.replace(short_year + r"(69|[7-9]\d)$", "${1} 19${2}")
    days = days.str.replace(short_year + r"(\d\d)$", "${1} 20${2}")
    year_last = days.str.contains(r"^\d\d? \d\d? \d{4}$").fill_null(False)

    def read(rows: pl.Series, *formats: str) -> pl.Series:
        chosen = days.set(~rows, None)
        tried = [chosen.str.to_date(format, strict=False) for format in formats]
        return functools.reduce(pl.Series.fill_null, tried)

    day_first, month_first = read(year_last, "%d %m %Y"), read(year_last, "%m %d %Y")
    if day_first.null_count() == month_first.null_count() and not day_first.equals(month_first):
        row = day_first.ne_missing(month_first).arg_true()[0]
        raise InputError(
            f"in {quoted(text[row])} the day and the month could be swapped; write dates as "
            '2024-01-31, or give their form, as in time_format="%d/%m/%Y"',
            line_of(lines, row),
        )
    best = min(day_first, month_first, key=pl.Series.null_count)
    year_first = written.set(~short, None).str.to_date("%y %m %d", strict=False)
    if year_first.null_count() <= best.null_count() and (other := year_first != best).any():
        row = other.arg_true()[0]
        raise InputError(
            f"in {quoted(text[row])} the year could be first or last; write dates as "
            '2024-01-31, or give their form, as in time_format="%y/%m/%d"',
            line_of(lines, row),
        )
    has_year = days.str.contains(r"\d{4}").fill_null(False)
    return read(has_year & ~year_last, *_PLAIN_DAYS).fill_null(best)
