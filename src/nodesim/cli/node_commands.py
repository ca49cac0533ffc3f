"""The commands that list nodes."""

from typing import Annotated, Any

from typer import Argument, Option

import nodesim
from nodesim.cli import options as o
from nodesim.cli.session import Session
from nodesim.errors import ArgumentError


def related(
    run: Session,
    listed: Annotated[str | None, Argument(metavar="SEEDS", help="Or give --seeds.")] = None,
    seeds: Annotated[list[str] | None, Option(metavar="FILE|A,B", help="The set of nodes.")] = None,
    measure: o.Measure = "pagerank",
    k: Annotated[int, Option("-k", "--k", help="How many nodes to list.")] = 20,
    among: o.Among = None,
    unknown: o.Unknown = "error",
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Rank the other nodes against a set of nodes."""
    run.check(output)
    graph, members = run.graph, run.listed([*filter(None, [listed]), *(seeds or [])])
    asked: dict[str, Any] = {"k": k, "among": run.listed(among), "unknown": unknown}
    asked |= {"direction": direction, "side": side}
    with run.cluster(scheduler) as where:
        table = nodesim.related(graph, members, run.measure(measure), **asked, **where)
    run.emit(table, output)


def profiles(
    run: Session,
    node: o.Node = None,
    nodes: o.Nodes = None,
    unknown: o.Unknown = "error",
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
) -> None:
    """List the profiles that relative entropy compares."""
    run.check(output, plot)
    graph, chosen = run.graph, run.listed(nodes, node)
    if plot and len(chosen or []) != 1:
        raise ArgumentError("--plot draws the local network of one --node")
    run.emit(nodesim.profiles(graph, chosen, unknown=unknown, side=side, **run.running), output)
    if plot and chosen:
        nodesim.plot.local_network(graph, chosen[0], side=side, path=plot)


def roles(
    run: Session,
    classes: Annotated[int | None, Option(help="Group the nodes into this many roles.")] = None,
    seed: o.Seed = 0,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
) -> None:
    """Rank nodes from the most typical to the most marginal."""
    run.check(output, plot)
    table = nodesim.roles(run.graph, classes=classes, seed=seed, side=side, **run.running)
    run.emit(table, output)
    if plot:
        nodesim.plot.roles(run.graph, table, path=plot)
