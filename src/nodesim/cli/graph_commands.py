"""The commands that describe or convert a graph."""

from typing import Annotated

from typer import Argument, Option

import nodesim
from nodesim.cli import options as o
from nodesim.cli.session import Session, is_network
from nodesim.errors import ArgumentError


def convert(
    run: Session,
    destination: Annotated[str | None, Argument(metavar="OUTPUT", help="Or give -o.")] = None,
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="A .nodesim, .graphml, .gexf or .html file, or a table.",
        ),
    ] = None,
) -> None:
    """Store a graph so that it opens at once, or write it in another format."""
    if output and destination:
        raise ArgumentError("name one file to write")
    write_graph(run, run.graph, output or destination)


def write_graph(run: Session, graph: "nodesim.Graph", output: str | None) -> None:
    import polars as pl

    if output is not None and output.lower().endswith(".nodesim"):
        run.protect(output)
        graph.save(output)
        run.say(f"wrote {output}")
        run.flush()
        return
    run.check(output)
    if output is not None and is_network(output):
        return run.export(None, output)
    edges = graph.edges()
    if graph.bipartite or not (graph.outgoing.degrees() + graph.incoming.degrees()).all():
        run.say("a table holds neither sides nor nodes without edges; a .nodesim file does")
    run.emit(edges.with_columns(type=pl.lit("Directed")) if graph.directed else edges, output)


def info(run: Session, output: o.Output = None) -> None:
    """Describe a graph, and how it was read."""
    from nodesim.queries.catalogue import describe

    run.check(output)
    run.emit(describe(run.graph), output)


def measures(output: o.Output = None) -> None:
    """List the measures and their formulas."""
    Session("", {"quiet": False, "threads": None, "progress": None}).emit(
        nodesim.measures(), output
    )
