"""The commands that list nodes."""

import sys
from typing import Annotated, Any

from typer import Argument, Option

import nodesim
from nodesim.cli import options as o
from nodesim.cli.session import Session
from nodesim.errors import ArgumentError
from nodesim.runtime.text import printable


def related(
    run: Session,
    listed: Annotated[str | None, Argument(metavar="SEEDS", help="Or give --seeds.")] = None,
    seeds: Annotated[list[str] | None, Option(metavar="FILE|A,B", help="The set of nodes.")] = None,
    seeds_where: Annotated[
        str | None, Option(metavar="SQL", help="Or those that meet this.")
    ] = None,
    measure: o.Measure = "pagerank",
    k: Annotated[int, Option("-k", "--k", help="How many nodes to list.")] = 20,
    among: o.Among = None,
    among_where: o.AmongWhere = None,
    min_degree: o.MinDegree = None,
    show: o.Show = None,
    plot: o.Plot = None,
    label: o.Label = None,
    color: o.Color = None,
    unknown: o.Unknown = "error",
    direction: o.Direction = None,
    side: o.Side = None,
    across: o.Across = None,
    output: o.Output = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Rank the other nodes against a set of nodes."""
    from nodesim.families.registry import find_measure
    from nodesim.scoring.binding import bind_all

    run.check(output, plot, label=label, color=color)
    graph, chosen = run.graph, find_measure(run.measure(measure))
    members = run.listed([*filter(None, [listed]), *(seeds or [])], None, seeds_where)
    asked: dict[str, Any] = {"k": k, "among": run.listed(among, None, among_where)}
    asked |= {"min_degree": min_degree, "unknown": unknown, "direction": direction, "side": side}
    asked["across"] = across
    with run.cluster(scheduler) as where:
        table = nodesim.related(graph, members, chosen, show=show, **asked, **where)
    run.emit(table, output, *bind_all("matrix", graph, [chosen], direction, side, across=across))
    if plot:
        nodesim.plot.related(graph, members, chosen, label=label, color=color, path=plot, **asked)


def features(
    run: Session,
    pairs: Annotated[str | None, Argument(metavar="[PAIRS]", help="A table of pairs.")] = None,
    side: o.Side = None,
    output: o.Output = None,
) -> None:
    """Describe each node, or the given pairs, by numbers for a model of your own."""
    from nodesim.graph.frozen import opposite

    source = pairs and run.pairs(pairs)
    run.check(output)
    if source:
        table = nodesim.pair_features(run.graph, source, side=side, **run.running)
        run.emit(table, output, sides=(side or "source", opposite(side or "source")))
    elif side:
        raise ArgumentError("--side applies only to pairs")
    else:
        run.emit(nodesim.node_features(run.graph, **run.running), output)


def profiles(
    run: Session,
    node: o.Node = None,
    nodes: o.Nodes = None,
    nodes_where: o.NodesWhere = None,
    show: o.Show = None,
    label: o.Label = None,
    unknown: o.Unknown = "error",
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
) -> None:
    """List the profiles that relative entropy compares."""
    run.check(output, plot, label=label)
    graph, chosen = run.graph, run.listed(nodes, node, nodes_where)
    if plot and (nodes_where or len(chosen or []) != 1):
        raise ArgumentError("--plot draws the local network of one --node")
    run.emit(
        nodesim.profiles(graph, chosen, unknown=unknown, show=show, side=side, **run.running),
        output,
    )
    if plot and chosen:
        nodesim.plot.local_network(graph, chosen[0], label=label, side=side, path=plot)


def roles(
    run: Session,
    classes: Annotated[int | None, Option(help="Group the nodes into this many roles.")] = None,
    measure: Annotated[
        str, Option("-m", "--measure", metavar="relative_entropy|structure")
    ] = "relative_entropy",
    seed: o.Seed = 0,
    show: o.Show = None,
    label: o.Label = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
) -> None:
    """Rank nodes from the most typical to the least, or group them into roles."""
    from nodesim.queries.roles import role_summary

    run.check(output, plot, label=label)
    asked: dict[str, Any] = {"classes": classes, "measure": measure, "seed": seed, "side": side}
    table = nodesim.roles(run.graph, show=show, **asked, **run.running)
    if classes and output is None and sys.stdout.isatty():
        print(*map(printable, role_summary(run.graph, table)), "", sep="\n")
    run.emit(table, output)
    if plot:
        nodesim.plot.roles(run.graph, table, label=label, path=plot)
