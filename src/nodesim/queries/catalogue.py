"""Tables that describe: the measures, and a graph."""

import polars as pl

from nodesim.families.registry import MEASURES
from nodesim.graph.frozen import Graph


def measures() -> pl.DataFrame:
    """List the measures.

    Returns:
        The table `name, alias, formula, weighted_formula, parameters, citation`.

    Examples:
        >>> nodesim.measures().filter(name="katz").select("parameters", "citation").row(0)
        ('beta=0.001, steps=5', 'Katz 1953')
    """
    rows = [
        {
            "name": it.name,
            "alias": next(iter(it.aliases), None),
            "formula": it.formula,
            "weighted_formula": it.weighted_formula,
            "parameters": ", ".join(f"{p.name}={p.default}" for p in it.parameters()),
            "citation": it.citation,
        }
        for it in MEASURES
    ]
    return pl.DataFrame(rows)


def describe(graph: Graph) -> pl.DataFrame:
    degrees = graph.degrees()
    facts = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "directed": graph.directed,
        "weighted": graph.weighted,
        "bipartite": graph.bipartite,
        "labels": "text" if graph.labels.dtype == pl.String else "integers",
        "isolated_nodes": (degrees == 0).sum(),
        "mean_degree": round(degrees.sum() / max(graph.n_nodes, 1), 2),
        "max_degree": degrees.max(initial=0),
        "merged_duplicates": graph.report.duplicates,
        "dropped_self_loops": graph.report.self_loops,
    }
    values = [str(value).lower() for value in facts.values()]
    return pl.DataFrame({"property": list(facts), "value": values})
