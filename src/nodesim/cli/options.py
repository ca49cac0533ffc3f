"""The options that several commands share, and the groups in which `--help` shows them."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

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


def option(help: str, *names: str, metavar: str | None = None, group: str = OWN) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=group)


_which, _result, _kind, _file, _running = (functools.partial(option, group=it) for it in GROUPS[1:])
_LIST = "FILE|A,B"
Output = Annotated[
    str | None,
    _result("Write a file, in the format of its suffix.", "-o", "--output", metavar="FILE"),
]
Plot = Annotated[Path | None, _result("Also draw a .png, .svg or .pdf file.", metavar="FILE")]
Explain = Annotated[bool, _result("Name what makes up each score.", "--explain")]
Show = Annotated[
    str | None, _result("Add these columns of the node table, or degree or linked.", metavar="A,B")
]
Label = Annotated[
    str | None, _result("Name the nodes in a picture or a page by this.", metavar="COLUMN")
]
Color = Annotated[str | None, _result("Colour the nodes in a picture by this.", metavar="COLUMN")]
NodesWhere = Annotated[
    str | None, _which("Only the nodes whose attributes meet this.", metavar="SQL")
]
AmongWhere = Annotated[
    str | None, _which("Only the targets whose attributes meet this.", metavar="SQL")
]
MinDegree = Annotated[int | None, _which("Leave out nodes with fewer edges.")]
By = Annotated[str, option("Hide random edges, or the newest.", metavar="random|time")]
Measure = Annotated[
    str | None,
    option(
        "A name, as in jaccard or katz:beta=0.01, or my.py:name for your own function.",
        "-m",
        "--measure",
        metavar="NAME",
    ),
]
Measures = Annotated[
    list[str] | None,
    option("Measures, joined by commas.", "-m", "--measure", "--measures", metavar="NAMES"),
]
K = Annotated[
    int | None, _which("Results for each node; 10 if nothing else is given.", "-k", "--k")
]
Top = Annotated[int | None, _which("The best pairs overall, in place of -k.")]
MinScore = Annotated[float | None, _which("The lowest score to list.")]
Node = Annotated[
    list[str] | None, _which("Only this node; may be repeated.", "--node", metavar="LABEL")
]
Nodes = Annotated[list[str] | None, _which("Only the nodes in this list.", metavar=_LIST)]
Among = Annotated[list[str] | None, _which("Only the targets in this list.", metavar=_LIST)]
Unknown = Annotated[str, _which("For listed nodes that the graph lacks.", metavar="error|skip")]
Direction = Annotated[str | None, _which("For a directed graph.", metavar="out|in|path")]
Side = Annotated[str | None, _which("For a bipartite graph.", metavar="source|target")]
Across = Annotated[
    bool | None, _which("Pair nodes of opposite sides, or of one.", "--across/--within")
]
Holdout = Annotated[float, option("The share of the edges to hide.")]
Seed = Annotated[int, option("Of the random choices.")]
Connected = Annotated[bool, option("Keep each component in one piece.", "--connected")]
Scheduler = Annotated[str | None, _running("Run on this Dask cluster.", metavar="ADDRESS")]

GRAPH = Annotated[str, Argument(metavar="GRAPH", help="A network in any format, or - for stdin.")]
SESSION_OPTIONS = {
    "weight": Annotated[str | None, _kind("Use the weights in this column.", metavar="COLUMN")],
    "weighted": Annotated[
        bool | None, _kind("Use the format's own weights.", "--weighted/--unweighted")
    ],
    "duplicates": Annotated[
        str | None, _kind("For repeats of an edge.", metavar="sum|max|mean|count")
    ],
    "where": Annotated[str | None, _kind("Keep only the rows that meet this.", metavar="SQL")],
    "time": Annotated[str | None, _kind("The column of times.", metavar="COLUMN")],
    "node_table": Annotated[
        list[str] | None,
        _kind("The nodes' attributes; source=FILE for one side's.", metavar="FILE"),
    ],
    "node_key": Annotated[
        str | None, _file("The node table's column of labels.", metavar="COLUMN")
    ],
    "time_format": Annotated[
        str | None, _file("The form of dates, such as %d/%m/%Y.", metavar="FORMAT")
    ],
    "directed": Annotated[bool | None, _kind("Override the direction.", "--directed/--undirected")],
    "bipartite": Annotated[bool | None, _kind("Sources and targets are different nodes.")],
    "add_nodes": Annotated[list[str] | None, _kind("Add the nodes in this list.", metavar=_LIST)],
    "source": Annotated[
        str | None, _file("The source column: a name, or a place from 0.", metavar="COLUMN")
    ],
    "target": Annotated[str | None, _file("The target column.", metavar="COLUMN")],
    "format": Annotated[str | None, _file("The file's format.", metavar="NAME")],
    "sep": Annotated[
        str | None, _file("What separates cells: any text, tab or space.", metavar="TEXT")
    ],
    "header": Annotated[bool | None, _file("Whether the first row is a header.")],
    "skip_rows": Annotated[int | None, _file("Lines to skip at the top.")],
    "comments": Annotated[
        str | None, _file("The marks that start a comment line.", metavar="CHARS")
    ],
    "decimal": Annotated[str | None, _file("The decimal mark.", metavar=".|,")],
    "encoding": Annotated[str | None, _file("The text encoding.", metavar="NAME")],
    "sheet": Annotated[
        str | None, _file("The workbook's sheet, or the matrix's name.", metavar="NAME")
    ],
    "names": Annotated[
        bool | None, _file("Label nodes by the file's names, or its ids.", "--names/--ids")
    ],
    "threads": Annotated[int | None, _running("Threads to use; by default all cores.")],
    "progress": Annotated[bool | None, _running("A bar for long work; by default in a terminal.")],
    "quiet": Annotated[bool | None, _running("Print no report of the loading.", "-q", "--quiet")],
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
