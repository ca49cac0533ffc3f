"""The queries that can stream, as functions that return their whole table."""

import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import polars as pl

from nodesim.queries import ranked
from nodesim.queries import score as given
from nodesim.queries.batches import Stream

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def as_table(
    query: Callable[Arguments, Result],
    finish: Callable[[Result], pl.DataFrame],
    name: str,
    module: str,
) -> Callable[Arguments, pl.DataFrame]:
    """A public function with the arguments and the documentation of `query`."""

    def table(*args: Arguments.args, **kwargs: Arguments.kwargs) -> pl.DataFrame:
        return finish(query(*args, **kwargs))

    table.__name__ = table.__qualname__ = name
    table.__module__, table.__doc__ = module, query.__doc__
    vars(table)["__signature__"] = inspect.signature(query).replace(return_annotation=pl.DataFrame)
    return table


score = as_table(given.score, Stream.collect, "score", __name__)
similar = as_table(ranked.similar, Stream.collect, "similar", __name__)
predict = as_table(ranked.predict, Stream.collect, "predict", __name__)
