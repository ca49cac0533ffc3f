"""The options that several commands share, and the groups in which `--help` shows them."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from nodesim.cli.session import Session

OWN, WHICH, RESULT, KIND, FILE, RUNNING = GROUPS = (
    "Options",
    "Which nodes and pairs",
    "The result",
    "The kind of graph",
    "Reading the file, if a guess is wrong",
    "Running",
)


class GroupedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[Any]] = {title: [] for title in ("Arguments", *GROUPS)}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                own = "Arguments" if parameter.param_type_name == "argument" else OWN
                groups[getattr(parameter, "rich_help_panel", None) or own].append(record)
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def option(kind: Any, help: str, *names: str, metavar: str | None = None, group: str = OWN) -> Any:
    return Annotated[kind, Option(*names, help=help, metavar=metavar, rich_help_panel=group)]


_which, _result, _kind, _file, _running = (functools.partial(option, group=it) for it in GROUPS[1:])
_LIST = "FILE|A,B"
if TYPE_CHECKING:  # mypy takes no call for a type
    Output = Plot = Measure = Measures = K = Top = MinScore = Node = Nodes = Among = Any
    Unknown = Explain = Direction = Side = Holdout = Seed = Connected = Scheduler = Any
else:
    Output = _result(
        str | None, "Write a file, in the format of its suffix.", "-o", "--output", metavar="FILE"
    )
    Plot = _result(Path | None, "Also draw a .png, .svg or .pdf file.", metavar="FILE")
    Explain = _result(bool, "Name what makes up each score.", "--explain")
    Measure = option(
        str | None,
        "A name, as in jaccard or katz:beta=0.01, or my.py:name for your own function.",
        "-m",
        "--measure",
        metavar="NAME",
    )
    Measures = option(
        list[str] | None,
        "Measures, joined by commas.",
        "-m",
        "--measure",
        "--measures",
        metavar="NAMES",
    )
    K = _which(int | None, "Results for each node; 10 if nothing else is given.", "-k", "--k")
    Top = _which(int | None, "The best pairs overall, in place of -k.")
    MinScore = _which(float | None, "The lowest score to list.")
    Node = _which(list[str] | None, "Only this node; may be repeated.", "--node", metavar="LABEL")
    Nodes = _which(list[str] | None, "Only the nodes in this list.", metavar=_LIST)
    Among = _which(list[str] | None, "Only the targets in this list.", metavar=_LIST)
    Unknown = _which(str, "For listed nodes that the graph lacks.", metavar="error|skip")
    Direction = _which(str | None, "For a directed graph.", metavar="out|in|path")
    Side = _which(str | None, "For a bipartite graph.", metavar="source|target")
    Holdout = option(float, "The share of the edges to hide.")
    Seed = option(int, "Of the random choices.")
    Connected = option(bool, "Keep each component in one piece.", "--connected")
    Scheduler = _running(str | None, "Run on this Dask cluster.", metavar="ADDRESS")

GRAPH = Annotated[str, Argument(metavar="GRAPH", help="A network in any format, or - for stdin.")]
SESSION_OPTIONS = {
    "weight": _kind(str | None, "Use the weights in this column.", metavar="COLUMN"),
    "weighted": _kind(bool | None, "Use the format's own weights.", "--weighted/--unweighted"),
    "duplicates": _kind(str | None, "For repeats of an edge.", metavar="sum|max|mean"),
    "directed": _kind(bool | None, "Override the direction.", "--directed/--undirected"),
    "bipartite": _kind(bool | None, "Sources and targets are different nodes."),
    "add_nodes": _kind(list[str] | None, "Add the nodes in this list.", metavar=_LIST),
    "source": _file(str | None, "The source column: a name, or a place from 0.", metavar="COLUMN"),
    "target": _file(str | None, "The target column.", metavar="COLUMN"),
    "format": _file(str | None, "The file's format.", metavar="NAME"),
    "sep": _file(str | None, "What separates cells: any text, tab or space.", metavar="TEXT"),
    "header": _file(bool | None, "Whether the first row is a header."),
    "skip_rows": _file(int | None, "Lines to skip at the top."),
    "comments": _file(str | None, "The marks that start a comment line.", metavar="CHARS"),
    "decimal": _file(str | None, "The decimal mark.", metavar=".|,"),
    "encoding": _file(str | None, "The text encoding.", metavar="NAME"),
    "sheet": _file(str | None, "The workbook's sheet, or the matrix's name.", metavar="NAME"),
    "names": _file(bool | None, "Label nodes by the file's names, or its ids.", "--names/--ids"),
    "threads": _running(int | None, "Threads to use; by default all cores."),
    "progress": _running(bool | None, "A bar for long work; by default in a terminal."),
    "quiet": _running(bool | None, "Print no report of the loading.", "-q", "--quiet"),
}


def on_a_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter, a `Session`, with GRAPH and the options above."""

    @functools.wraps(command)
    def with_session(graph: str, **given: Any) -> None:
        with Session(graph, {name: given.pop(name) for name in SESSION_OPTIONS}) as session:
            command(session, **given)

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
