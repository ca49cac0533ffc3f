"""The commands that hide edges."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import nodesim
from nodesim.cli import options as o
from nodesim.cli.graph_commands import write_graph
from nodesim.cli.session import Session, is_network
from nodesim.errors import ArgumentError, whole_number


def evaluate(
    run: Session,
    more: Annotated[list[str] | None, Argument(metavar="[GRAPH]...", help="Others.")] = None,
    measure: o.Measures = None,
    holdout: o.Holdout = 0.1,
    repeats: Annotated[int, Option(help="The number of splits.")] = 10,
    seed: o.Seed = 0,
    connected: o.Connected = False,
    by: o.By = "random",
    k: Annotated[
        list[str] | None, Option("-k", "--k", metavar="10,50", help="Cut-offs.  [default: 10]")
    ] = None,
    per_split: Annotated[bool, Option("--per-split", help="A row for each split.")] = False,
    test: Annotated[str | None, Option(metavar="FILE", help="Positives, not in GRAPH.")] = None,
    negatives: Annotated[str | None, Option(metavar="FILE", help="Rank against these.")] = None,
    sample: Annotated[int | None, Option(help="Estimate from this many source nodes.")] = None,
    rank_by: Annotated[
        str, Option(metavar="METRIC", help="Orders the table.")
    ] = "average_precision",
    direction: o.Direction = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Hide edges, and see which measure finds them again."""
    from nodesim.errors import one_of
    from nodesim.evaluation.evaluate import evaluation
    from nodesim.evaluation.metrics import metric_names

    positives, others = (None if path is None else run.pairs(path) for path in (test, negatives))
    run.check(output, plot)
    if output is not None and is_network(output):
        raise ArgumentError(
            f"an evaluation is a table, and {output} is for a network; use .csv or .md"
        )
    texts = ",".join(k or ["10"]).split(",")
    ks = [whole_number("k", int(text) if text.strip().isdecimal() else text) for text in texts]
    one_of("metric", rank_by, metric_names(ks, lists=negatives is None))
    if more and plot:
        raise ArgumentError("--plot draws the results of one graph")
    asked: dict[str, Any] = {"holdout": holdout, "repeats": repeats, "seed": seed, "k": ks}
    asked |= {"test": positives, "negatives": others, "sample": sample, "connected": connected}
    asked |= {"by": by, "per_split": per_split, "direction": direction, "side": side}
    paths = [run.path, *(more or [])]
    names = [Path(path).name.partition(".")[0] for path in paths]
    names = names if len(set(names)) == len(names) else paths
    graphs = dict(zip(names, map(run.load, paths), strict=True)) if more else run.graph
    with run.cluster(scheduler) as where:
        results = evaluation(graphs, run.measures(measure), **asked, **where).ranked_by(rank_by)
    if Path(output or "").suffix.lower() in (".md", ".tex") and not per_split:
        run.emit(results.for_a_paper(names[0]), output)
    elif output is None and sys.stdout.isatty() and not per_split:
        for name, result in results.by_graph.items():
            run.emit(result.side_by_side().rename({"measure": name or "measure"}), None)
    else:
        run.emit(results.table(), output)
    for name, result in results.by_graph.items():
        run.say(*(f"{name}: {line}" if name else line for line in result.verdict(rank_by)))
    if plot:
        from nodesim.plot.metrics import overview

        overview(results.by_graph[None], rank_by, plot)


def split(
    run: Session,
    train: Annotated[str, Option(metavar="FILE", help="For the rest: .nodesim, or a table.")],
    test: Annotated[str, Option(metavar="FILE", help="For the table of hidden edges.")],
    holdout: o.Holdout = 0.1,
    seed: o.Seed = 0,
    connected: o.Connected = False,
    by: o.By = "random",
) -> None:
    """Hide a share of the edges."""
    run.check(test)
    if Path(train).resolve() == Path(test).resolve():
        raise ArgumentError("--train and --test name the same file")
    kept, hidden = nodesim.split(
        run.graph, holdout, seed=seed, connected=connected, by=by, **run.running
    )
    write_graph(run, kept, train)
    run.emit(hidden, test, sides=("source", "target"))
