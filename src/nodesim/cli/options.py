"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nodesim.cli.session import Session


def option(kind: Any, help: str, *names: str, metavar: str | None = None) -> Any:
    return Annotated[kind, Option(*names, help=help, metavar=metavar, show_default=False)]


Output = Annotated[
    str | None,
    Option("-o", "--output", metavar="FILE", help="A .csv, .tsv, .parquet, .jsonl or .xlsx file."),
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw a .png, .svg or .pdf file.")]
Measures = Annotated[
    list[str] | None,
    Option("-m", "--measure", "--measures", metavar="NAMES", help="Measures, joined by commas."),
]
K = Annotated[int | None, Option("-k", "--k", help="Results for each node.  [default: 10]")]
Top = Annotated[int | None, Option(help="The best pairs overall, in place of -k.")]
MinScore = Annotated[float | None, Option(help="The lowest score to list.")]
Node = Annotated[
    list[str] | None, Option("--node", metavar="LABEL", help="Only this node; may be repeated.")
]
Nodes = Annotated[
    list[str] | None, Option(metavar="FILE", help="Only the nodes in this list, or a,b,c.")
]
Among = Annotated[
    list[str] | None, Option(metavar="FILE", help="Only the targets in this list, or a,b,c.")
]
Explain = Annotated[bool, Option("--explain", help="Name the shared neighbours.")]
Direction = Annotated[str | None, Option(metavar="out|in|path", help="For a directed graph.")]
Side = Annotated[str | None, Option(metavar="source|target", help="For a bipartite graph.")]
Holdout = Annotated[float, Option(help="The share of the edges to hide.")]
Seed = Annotated[int, Option(help="Of the random choices.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

GRAPH = Annotated[str, Argument(metavar="GRAPH", help="A network in any format, or - for stdin.")]
SESSION_OPTIONS = {
    "source": option(str | None, "The source column: a name, or a place from 0.", metavar="COLUMN"),
    "target": option(str | None, "The target column.", metavar="COLUMN"),
    "weight": option(str | None, "Use the weights in this column.", metavar="COLUMN"),
    "weighted": option(bool | None, "Use the format's own weights.", "--weighted/--unweighted"),
    "duplicates": option(str | None, "For unequal repeats of an edge.", metavar="sum|max|mean"),
    "directed": option(bool | None, "Override the direction.", "--directed/--undirected"),
    "bipartite": option(bool | None, "Sources and targets are different nodes."),
    "add_nodes": option(list[str] | None, "Add the nodes in this list.", metavar="FILE"),
    "format": option(str | None, "The file's format, if the guess is wrong.", metavar="NAME"),
    "sep": option(str | None, "What separates cells: any text, tab or space.", metavar="TEXT"),
    "header": option(bool | None, "Whether the first row is a header."),
    "skip_rows": option(int | None, "Lines to skip at the top."),
    "comments": option(str | None, "The marks that start a comment line.", metavar="CHARS"),
    "decimal": option(str | None, "The decimal mark.", metavar=".|,"),
    "encoding": option(str | None, "The text encoding.", metavar="NAME"),
    "sheet": option(str | None, "The workbook's sheet.", metavar="NAME"),
    "names": option(
        bool | None, "Label nodes by the file's names, or by its ids.", "--names/--ids"
    ),
    "threads": option(int | None, "Threads to use.  [default: all cores]"),
    "progress": option(bool | None, "A bar for long work.  [default: in a terminal]"),
    "quiet": option(bool | None, "Print no report of the loading.", "-q", "--quiet"),
}


def on_a_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter, a `Session`, with GRAPH and the options above."""

    @functools.wraps(command)
    def with_session(graph: str, **given: Any) -> None:
        shared = {name: given.pop(name) for name in SESSION_OPTIONS}
        command(Session(graph, shared), **given)

    named = inspect.Parameter.KEYWORD_ONLY
    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [
        inspect.Parameter("graph", named, annotation=GRAPH),
        *(parameter.replace(kind=named) for parameter in own),
        *(
            inspect.Parameter(name, named, default=None, annotation=annotation)
            for name, annotation in SESSION_OPTIONS.items()
        ),
    ]
    vars(with_session)["__signature__"] = inspect.Signature(parameters)
    with_session.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_session
