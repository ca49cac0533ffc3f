"""One web page that needs no network. Cytoscape.js draws it; users' text travels only as JSON."""

import json
import re
from collections.abc import Iterator
from importlib import resources
from typing import Any

import numpy as np
import polars as pl

from nodesim.graph.frozen import SIDES
from nodesim.graph.surroundings import around, between
from nodesim.handover.network import Network
from nodesim.io.writers import lists_as_words

MOST_NODES, MOST_EDGES, MOST_ROWS, REASONS = 300, 2000, 2000, 5


def page(network: Network, about: dict[str, Any]) -> Iterator[str]:
    graph, edges = network.graph, network.edges
    links = edges.filter(
        "predicted" if "score" not in edges.columns else pl.col("score").is_not_null()
    )
    # The best results come first, and leave a third of the room for what joins them.
    best = (
        links.sort("score", descending=True, maintain_order=True)
        if "score" in links.columns
        else links
    )
    ends = pl.Series(best.select("source", "target").to_numpy().ravel()).unique(maintain_order=True)
    listed = (ends.to_numpy() if len(ends) else network.listed)[: 2 * MOST_NODES // 3]
    best = best.filter(pl.col("source").is_in(listed), pl.col("target").is_in(listed))[:MOST_ROWS]
    pairs = [graph.ids()[best[end].to_numpy()] for end in SIDES]
    reasons = [between(graph, u, v)[:REASONS] for u, v in zip(*pairs, strict=True)]
    first = np.concatenate(
        [graph.ids()[listed], *reasons] if len(listed) else [np.arange(min(graph.n_nodes, 30))]
    )
    shown = graph.positions[around(graph, first.astype(np.uint32), MOST_NODES)]
    known = edges.filter(
        ~pl.col("predicted"), pl.col("source").is_in(shown), pl.col("target").is_in(shown)
    )
    if "shared" not in best.columns:
        names = [", ".join(map(str, graph.labels_of(ids, ""))) for ids in reasons]
        best = best.with_columns(shared=pl.Series(names, dtype=pl.String))
    nodes = lists_as_words(network.nodes[shown])
    renamed = dict(zip(graph.node_table.columns, nodes.columns, strict=False))  # see `with_column`
    data = {
        "label": renamed.get(about.get("label", ""), about.get("label")),
        "about": {"network": str(graph), **about},
        "counts": [graph.n_nodes, len(links), len(known)],
        "directed": graph.directed,
        "nodes": dict(zip(shown.tolist(), _records(nodes), strict=True)),
        "listed": listed.tolist(),
        "edges": known.sample(min(len(known), MOST_EDGES), seed=0)
        .select("source", "target")
        .rows(),
        "links": _records(best.drop("rank", "weight", "time", strict=False)),
    }
    files = resources.files(__package__)
    parts = {
        "DATA": json.dumps(data, default=str).replace("<", "\\u003c"),
        "LIBRARY": (files / "vendor" / "cytoscape.min.js").read_text(encoding="utf-8"),
        "SCRIPT": (files / "page.js").read_text(encoding="utf-8"),
    }
    template = (files / "page.html").read_text(encoding="utf-8")
    yield re.sub(r"@@(\w+)@@", lambda slot: parts[slot[1]], template)


def _records(table: pl.DataFrame) -> list[dict[str, Any]]:
    """JavaScript would round a long integer, and JSON has no NaN."""
    large = [
        it for it in table if it.dtype == pl.Int64 and not it.is_between(-(2**53), 2**53).all()
    ]
    finite = (
        pl.when(pl.col(it.name).is_finite()).then(it.name) for it in table if it.dtype.is_float()
    )
    return table.with_columns(*(it.cast(pl.String) for it in large), *finite).to_dicts()
