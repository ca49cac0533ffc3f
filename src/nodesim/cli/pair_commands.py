"""The commands that list pairs of nodes."""

from typing import Annotated, Any

from typer import Argument, Option

import nodesim
from nodesim.cli import options as o
from nodesim.cli.session import Session
from nodesim.errors import ArgumentError


def similar(
    run: Session,
    measure: o.Measure = "jaccard",
    k: o.K = None,
    top: o.Top = None,
    min_score: o.MinScore = None,
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
    unknown: o.Unknown = "error",
    explain: o.Explain = False,
    other: Annotated[str | None, Option(metavar="GRAPH", help="Find counterparts here.")] = None,
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
    scheduler: o.Scheduler = None,
) -> None:
    """List the most similar nodes, linked or not."""
    run.check(output, plot)
    graph, measure, sources = run.graph, run.measure(measure), run.listed(nodes, node)
    if plot and (other or len(sources or []) != 1):
        raise ArgumentError("--plot colours one network by its similarity to one --node")
    selection: dict[str, Any] = {
        "k": k,
        "top": top,
        "min_score": min_score,
        "among": run.listed(among),
        "unknown": unknown,
    }
    view: dict[str, Any] = {"direction": direction, "side": side}
    with run.cluster(scheduler) as where:
        second = other and run.load(other)
        rows = nodesim.stream.similar(
            graph,
            measure,
            nodes=sources,
            explain=explain,
            other=second,
            **selection,
            **view,
            **where,
        )
        run.emit(rows, output)
    if plot and sources:
        nodesim.plot.similarity(graph, sources[0], measure, path=plot, **view)


def predict(
    run: Session,
    measure: o.Measure = None,
    k: o.K = None,
    top: o.Top = None,
    min_score: o.MinScore = None,
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
    unknown: o.Unknown = "error",
    explain: o.Explain = False,
    probability: Annotated[
        str | None, Option(metavar="proportional|calibrated", help="Add a probability.")
    ] = None,
    missing: Annotated[float, Option(help="The share of true links taken to be absent.")] = 0.1,
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
    scheduler: o.Scheduler = None,
) -> None:
    """List the likeliest missing links; by default by ra, or across two sides by l3."""
    run.check(output, plot)
    graph, measure = run.graph, run.measure(measure)
    asked: dict[str, Any] = {"k": k, "top": top, "min_score": min_score, "missing": missing}
    asked |= {"nodes": run.listed(nodes, node), "among": run.listed(among)}
    asked |= {"direction": direction, "side": side, "unknown": unknown}
    with run.cluster(scheduler) as where:
        listed = asked if probability or not plot else {**asked, "missing": 0.1}
        rows = nodesim.stream.predict(
            graph, measure, explain=explain, probability=probability, **listed, **where
        )
        run.emit(rows, output)
    if plot:
        asked["probability"] = probability or "calibrated"
        nodesim.plot.calibration(graph, measure, path=plot, **asked, **run.running)


def score(
    run: Session,
    pairs: Annotated[str, Argument(metavar="PAIRS", help="A table of pairs, or - for stdin.")],
    measure: o.Measures = None,
    drop_edge: Annotated[bool, Option("--drop-edge", help="Leave out each pair's edge.")] = False,
    unknown: Annotated[str, Option(metavar="error|null", help="For unknown nodes.")] = "error",
    pair_source: Annotated[str | None, Option(metavar="COLUMN", help="In PAIRS.")] = None,
    pair_target: Annotated[str | None, Option(metavar="COLUMN", help="In PAIRS.")] = None,
    pair_sep: Annotated[str | None, Option(metavar="TEXT", help="In PAIRS.")] = None,
    pair_sheet: Annotated[str | None, Option(metavar="NAME", help="In PAIRS.")] = None,
    pair_header: Annotated[bool | None, Option(help="Whether PAIRS has a header.")] = None,
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Score given pairs, by default by the six classic measures."""
    from nodesim.families.registry import CLASSIC
    from nodesim.io.edges import checked_separator

    layout: dict[str, Any] = {"source": pair_source, "target": pair_target, "sheet": pair_sheet}
    source = run.pairs(pairs, sep=checked_separator(pair_sep), header=pair_header, **layout)
    run.check(output)
    asked: dict[str, Any] = {"drop_edge": drop_edge, "direction": direction, "side": side}
    with run.cluster(scheduler) as where:
        rows = nodesim.stream.score(
            run.graph, source, run.measures(measure) or CLASSIC, unknown=unknown, **asked, **where
        )
        run.emit(rows, output)


def matrix(
    run: Session,
    measure: o.Measure = "jaccard",
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
    unknown: o.Unknown = "error",
    sparse: Annotated[bool, Option("--sparse", help="A row for each score that is not 0.")] = False,
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
) -> None:
    """Write all scores between nodes."""
    from nodesim.queries.matrix import matrix_table

    run.check(output, plot)
    graph = run.graph
    asked: dict[str, Any] = {"nodes": run.listed(nodes, node), "direction": direction, "side": side}
    asked["among"], measure = run.listed(among), run.measure(measure)
    if plot:
        nodesim.plot.heatmap(graph, measure, path=plot, unknown=unknown, **asked)
    if output or not plot:
        table = matrix_table(graph, measure, sparse, unknown=unknown, **asked, **run.running)
        run.emit(table, output)
