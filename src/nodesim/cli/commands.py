"""The commands. Each only passes its options on to the function of the same name."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import nodesim
from nodesim.cli import options as o
from nodesim.cli.options import on_a_graph
from nodesim.cli.session import Session
from nodesim.errors import ArgumentError

app = typer.Typer(
    help="Which nodes of a network are alike, and which links are missing.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nodesim {nodesim.__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
@on_a_graph
def similar(
    run: Session,
    measure: Annotated[str, Option("-m", "--measure", metavar="NAME")] = "jaccard",
    k: o.K = None,
    top: o.Top = None,
    min_score: o.MinScore = None,
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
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
    graph, sources = run.graph, run.listed(nodes, node)
    if plot and (other or len(sources or []) != 1):
        raise ArgumentError("--plot colours one network by its similarity to one --node")
    selection: dict[str, Any] = {
        "k": k,
        "top": top,
        "min_score": min_score,
        "among": run.listed(among),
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


@app.command()
@on_a_graph
def predict(
    run: Session,
    measure: Annotated[
        str | None, Option("-m", "--measure", metavar="NAME", help="[default: ra; bipartite: l3]")
    ] = None,
    k: o.K = None,
    top: o.Top = None,
    min_score: o.MinScore = None,
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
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
    """List the likeliest missing links."""
    run.check(output, plot)
    graph = run.graph
    asked: dict[str, Any] = {"k": k, "top": top, "min_score": min_score, "missing": missing}
    asked |= {"nodes": run.listed(nodes, node), "among": run.listed(among)}
    asked |= {"direction": direction, "side": side}
    with run.cluster(scheduler) as where:
        listed = asked if probability or not plot else {**asked, "missing": 0.1}
        rows = nodesim.stream.predict(
            graph, measure, explain=explain, probability=probability, **listed, **where
        )
        run.emit(rows, output)
    if plot:
        asked["probability"] = probability or "calibrated"
        nodesim.plot.calibration(graph, measure, path=plot, **asked, **run.running)


@app.command()
@on_a_graph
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
            run.graph, source, measure or CLASSIC, unknown=unknown, **asked, **where
        )
        run.emit(rows, output)


@app.command()
@on_a_graph
def matrix(
    run: Session,
    measure: Annotated[str, Option("-m", "--measure", metavar="NAME")] = "jaccard",
    node: o.Node = None,
    nodes: o.Nodes = None,
    among: o.Among = None,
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
    asked["among"] = run.listed(among)
    if plot:
        nodesim.plot.heatmap(graph, measure, path=plot, **asked)
    if output or not plot:
        table = matrix_table(graph, measure, sparse, **asked, **run.running)
        run.emit(table, output)
    run.flush()


@app.command()
@on_a_graph
def profiles(
    run: Session,
    node: o.Node = None,
    nodes: o.Nodes = None,
    side: o.Side = None,
    output: o.Output = None,
    plot: o.Plot = None,
) -> None:
    """List the profiles that relative entropy compares."""
    run.check(output, plot)
    graph, chosen = run.graph, run.listed(nodes, node)
    if plot and len(chosen or []) != 1:
        raise ArgumentError("--plot draws the local network of one --node")
    run.emit(nodesim.profiles(graph, chosen, side=side, **run.running), output)
    if plot and chosen:
        nodesim.plot.local_network(graph, chosen[0], side=side, path=plot)


@app.command()
@on_a_graph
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


@app.command()
@on_a_graph
def evaluate(
    run: Session,
    measure: o.Measures = None,
    holdout: o.Holdout = 0.1,
    repeats: Annotated[int, Option(help="The number of splits.")] = 10,
    seed: o.Seed = 0,
    k: Annotated[int, Option("-k", "--k", help="For hits@k.")] = 10,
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
    one_of("metric", rank_by, metric_names(k))
    asked: dict[str, Any] = {"holdout": holdout, "repeats": repeats, "seed": seed, "k": k}
    asked |= {"test": positives, "negatives": others, "sample": sample}
    with run.cluster(scheduler) as where:
        result = evaluation(run.graph, measure, direction=direction, side=side, **asked, **where)
    result = result.ranked_by(rank_by)
    for_a_person = output is None and sys.stdout.isatty()
    run.emit(result.side_by_side() if for_a_person else result.table(), output)
    run.say(*result.verdict(rank_by))
    run.flush()
    if plot:
        from nodesim.plot.metrics import overview

        overview(result, rank_by, plot)


@app.command()
@on_a_graph
def split(
    run: Session,
    train: Annotated[str, Option(metavar="FILE", help="For the rest: .nodesim, or a table.")],
    test: Annotated[str, Option(metavar="FILE", help="For the table of hidden edges.")],
    holdout: o.Holdout = 0.1,
    seed: o.Seed = 0,
) -> None:
    """Hide a random share of the edges."""
    run.check(test)
    if Path(train).resolve() == Path(test).resolve():
        raise ArgumentError("--train and --test name the same file")
    kept, hidden = nodesim.split(run.graph, holdout, seed=seed, **run.running)
    _write_graph(run, kept, train)
    run.emit(hidden, test)


@app.command()
@on_a_graph
def convert(
    run: Session,
    destination: Annotated[str | None, Argument(metavar="OUTPUT", help="Or give -o.")] = None,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="A .nodesim file, or a table.")
    ] = None,
) -> None:
    """Store a graph so that it opens at once, or write its clean edge table."""
    if output and destination:
        raise ArgumentError("name one file to write")
    _write_graph(run, run.graph, output or destination)


def _write_graph(run: Session, graph: "nodesim.Graph", output: str | None) -> None:
    import polars as pl

    if output is not None and output.lower().endswith(".nodesim"):
        run.protect(output)
        graph.save(output)
        run.say(f"wrote {output}")
        run.flush()
        return
    run.check(output)
    edges = graph.edges()
    if graph.bipartite or not (graph.outgoing.degrees() + graph.incoming.degrees()).all():
        run.say("a table holds neither sides nor nodes without edges; a .nodesim file does")
    run.emit(edges.with_columns(type=pl.lit("Directed")) if graph.directed else edges, output)


@app.command()
@on_a_graph
def info(run: Session, output: o.Output = None) -> None:
    """Describe a graph, and how it was read."""
    from nodesim.queries.catalogue import describe

    run.check(output)
    run.emit(describe(run.graph), output)


@app.command()
def measures(output: o.Output = None) -> None:
    """List the measures and their formulas."""
    Session("", {"quiet": False, "threads": None, "progress": None}).emit(
        nodesim.measures(), output
    )
