"""Conditions on the rows of a table: Polars expressions, or the text of SQL's WHERE."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, quoted
from nodesim.io.table.names import find_column
from nodesim.kernels.arrays import flags_at
from nodesim.runtime.text import counted

NONE_LEFT = "no row meets the condition"


@dataclass(frozen=True)
class Condition:
    given: str | pl.Expr

    def columns(self) -> list[str]:
        """The names that it uses."""
        if not isinstance(self.given, str | pl.Expr):
            raise ArgumentError("a condition is SQL text, such as 'score >= 0.9', or an expression")
        with self._blamed():
            expression = pl.sql_expr(self.given) if isinstance(self.given, str) else self.given
            return list(dict.fromkeys(expression.meta.root_names()))

    def places(self, names: Sequence[Any] | None, width: int) -> list[int]:
        """Without a header, the columns are column_0, column_1 and so on."""
        names = names or [f"column_{place}" for place in range(width)]
        return [find_column(name, names, 0) for name in self.columns()]

    def holds(self, columns: Sequence[pl.Series], count: int) -> pl.Series:
        """For the `columns` at its `places`. A row for which it is unknown is left out."""
        named = [it.alias(name) for it, name in zip(columns, self.columns(), strict=True)]
        rows = pl.DataFrame([*named, pl.Series("\0", np.zeros(count, np.bool_))])
        with self._blamed():
            if isinstance(self.given, str):
                rows = rows.with_row_index("\1").sql(f"SELECT * FROM self WHERE {self.given}")
            else:
                rows = rows.with_row_index("\1").filter(self.given)
        return pl.Series(flags_at(rows["\1"].to_numpy(), count))

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0][:150]
            raise ArgumentError(
                f"the condition {quoted(self.given)} cannot be used ({cause}); put text in single "
                "quotes, and a column's name in double ones"
            ) from error


def dropped_note(count: int) -> list[str]:
    return [f"left out {counted(count, 'row')} by the condition"] * bool(count)
