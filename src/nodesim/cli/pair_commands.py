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
    nodes_where: o.NodesWhere = None,
    among_where: o.AmongWhere = None,
    min_degree: o.MinDegree = None,
    unknown: o.Unknown = "error",
    explain: o.Explain = False,
    show: o.Show = None,
    other: Annotated[str | None, Option(metavar="GRAPH", help="Find counterparts here.")] = None,
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
    label: o.Label = None,
    color: o.Color = None,
    scheduler: o.Scheduler = None,
) -> None:
    """List the most similar nodes, linked or not."""
    run.check(output, plot, label=label, color=color)
    graph, measure, sources = run.graph, run.measure(measure), run.listed(nodes, node, nodes_where)
    if plot and (other or nodes_where or len(sources or []) != 1):
        raise ArgumentError("--plot draws the nodes of one network that are like one --node")
    asked: dict[str, Any] = {"k": k, "top": top, "min_score": min_score, "min_degree": min_degree}
    asked |= {"among": run.listed(among, None, among_where), "unknown": unknown}
    asked |= {"direction": direction, "side": side}
    with run.cluster(scheduler) as where:
        where = where | {"explain": explain, "show": show, "other": other and run.load(other)}
        run.emit(nodesim.stream.similar(graph, measure, nodes=sources, **asked, **where), output)
    if plot:
        nodesim.plot.similarity(
            graph, sources[0], measure, label=label, color=color, path=plot, **asked
        )


def predict(
    run: Session,
    measure: o.Measure = None,
    k: o.K = None,
    top: o.Top = None,
    min_score: o.MinScore = None,
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
    nodes_where: o.NodesWhere = None,
    among_where: o.AmongWhere = None,
    min_degree: o.MinDegree = None,
    unknown: o.Unknown = "error",
    explain: o.Explain = False,
    show: o.Show = None,
    probability: Annotated[
        str | None, Option(metavar="proportional|calibrated", help="Add a probability.")
    ] = None,
    missing: Annotated[float, Option(help="The share of true links taken to be absent.")] = 0.1,
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
    label: o.Label = None,
    color: o.Color = None,
    scheduler: o.Scheduler = None,
) -> None:
    """List the likeliest missing links; by default by ra, or across two sides by l3."""
    run.check(output, plot, label=label, color=color)
    if probability and color:
        raise ArgumentError(
            "with --probability, --plot draws the calibration, which has no --color"
        )
    graph, measure = run.graph, run.measure(measure)
    asked: dict[str, Any] = {"k": k, "top": top, "min_score": min_score, "min_degree": min_degree}
    asked |= {"nodes": run.listed(nodes, node, nodes_where), "unknown": unknown}
    asked |= {"among": run.listed(among, None, among_where), "direction": direction, "side": side}
    asked |= {"probability": probability, "missing": missing}
    with run.cluster(scheduler) as where:
        rows = nodesim.stream.predict(graph, measure, explain=explain, show=show, **asked, **where)
        run.emit(rows, output)
        if plot and probability:
            nodesim.plot.calibration(graph, measure, path=plot, **asked, **where)
        elif plot:
            sides = rows.scorer.side, rows.scorer.target_side
            nodesim.plot.suggestions(
                graph, rows.collect(), label=label, color=color, sides=sides, path=plot
            )


def score(
    run: Session,
    pairs: Annotated[str, Argument(metavar="PAIRS", help="A table of pairs, or - for stdin.")],
    measure: o.Measures = None,
    drop_edge: Annotated[bool, Option("--drop-edge", help="Leave out each pair's edge.")] = False,
    unknown: Annotated[str, Option(metavar="error|null", help="For unknown nodes.")] = "error",
    show: o.Show = None,
    pair_source: Annotated[str | None, Option(metavar="COLUMN", help="In PAIRS.")] = None,
    pair_target: Annotated[str | None, Option(metavar="COLUMN", help="In PAIRS.")] = None,
    pair_sep: Annotated[str | None, Option(metavar="TEXT", help="In PAIRS.")] = None,
    pair_sheet: Annotated[str | None, Option(metavar="NAME", help="In PAIRS.")] = None,
    pair_header: Annotated[bool | None, Option(help="Whether PAIRS has a header.")] = None,
    direction: o.Direction = None,
    side: o.Side = None,
    across: o.Across = None,
    output: o.Output = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Score given pairs, by default by the six classic measures."""
    from nodesim.families.registry import CLASSIC
    from nodesim.io.edges import checked_separator

    layout: dict[str, Any] = {"source": pair_source, "target": pair_target, "sheet": pair_sheet}
    source = run.pairs(pairs, sep=checked_separator(pair_sep), header=pair_header, **layout)
    run.check(output)
    asked: dict[str, Any] = {
        "drop_edge": drop_edge,
        "show": show,
        "direction": direction,
        "side": side,
        "across": across,
    }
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
    nodes_where: o.NodesWhere = None,
    among_where: o.AmongWhere = None,
    min_degree: o.MinDegree = None,
    unknown: o.Unknown = "error",
    sparse: Annotated[bool, Option("--sparse", help="A row for each score that is not 0.")] = False,
    direction: o.Direction = None,
    side: o.Side = None,
    across: o.Across = None,
    output: o.Output = None,
    plot: o.Plot = None,
    label: o.Label = None,
) -> None:
    """Write all scores between nodes."""
    from nodesim.queries.matrix import matrix_table

    run.check(output, plot, label=label)
    graph, measure = run.graph, run.measure(measure)
    asked: dict[str, Any] = {"nodes": run.listed(nodes, node, nodes_where), "unknown": unknown}
    asked |= {"among": run.listed(among, None, among_where), "min_degree": min_degree}
    asked |= {"direction": direction, "side": side, "across": across}
    if plot:
        nodesim.plot.heatmap(graph, measure, label=label, path=plot, **asked)
    if output or not plot:
        table, sides = matrix_table(graph, measure, sparse, **asked, **run.running)
        run.emit(table, output, sides=sides)
