"""The table of measures."""

import polars as pl

from nodesim.formulas import MEASURES


def measures() -> pl.DataFrame:
    """The measures, with the columns `name, alias, formula, weighted_formula`."""
    columns = ("name", "alias", "formula", "weighted_formula")
    return pl.DataFrame({column: [getattr(m, column) for m in MEASURES] for column in columns})
