"""GraphML and GEXF, as Gephi, Cytoscape, NetworkX and igraph read them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from nodesim.errors import OutputError, quoted
from nodesim.handover.network import Network, with_column
from nodesim.io.formats.markup import OURS
from nodesim.io.writers import lists_as_words

_MARKS = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\n": "&#10;",
    "\r": "&#13;",
    "\t": "&#9;",
}
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'


def graphml(network: Network) -> Iterator[str]:
    ids, nodes, ends, edges = _parts(network)
    yield f'{_HEAD}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n<desc>{OURS}</desc>\n'
    for kind, table in (("node", nodes), ("edge", edges)):
        for place, column in enumerate(table):
            named = f'attr.name="{_name(column)}" attr.type="{_type(column)}"'
            yield f'<key id="{kind[0]}{place}" for="{kind}" {named}/>\n'
    yield f'<graph edgedefault="{_direction(network)}">\n'
    yield from _lines('<node id="' + ids + '">', nodes, '<data key="n{}">', "</data>", "</node>")
    yield from _lines("<edge " + ends + ">", edges, '<data key="e{}">', "</data>", "</edge>")
    yield "</graph>\n</graphml>\n"


def gexf(network: Network) -> Iterator[str]:
    ids, nodes, ends, edges = _parts(network)
    labels, opening = (
        ids,
        "<edge " + ends + ' id="' + pl.Series(np.arange(len(ends))).cast(pl.String) + '"',
    )
    labels = _escaped(nodes["node"]) if "node" in nodes.columns else labels
    if "label" in nodes.columns and nodes["label"].dtype == pl.String:  # GEXF has its own of these
        labels, nodes = _escaped(nodes["label"]).fill_null(ids), nodes.drop("label")
    if "weight" in edges.columns:
        opening += (' weight="' + _escaped(edges["weight"]) + '"').fill_null("")
        edges = edges.drop("weight")
    yield f'{_HEAD}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield f"<meta><creator>{OURS}</creator></meta>\n"
    yield f'<graph defaultedgetype="{_direction(network)}">\n'
    for kind, table in (("node", nodes), ("edge", edges)):
        yield f'<attributes class="{kind}">\n'
        for place, column in enumerate(table):
            yield f'<attribute id="{place}" title="{_name(column)}" type="{_type(column)}"/>\n'
        yield "</attributes>\n"
    value = '<attvalue for="{}" value="', '"/>'
    yield "<nodes>\n"
    starts = '<node id="' + ids + '" label="' + labels + '"><attvalues>'
    yield from _lines(starts, nodes, *value, "</attvalues></node>")
    yield "</nodes>\n<edges>\n"
    yield from _lines(opening + "><attvalues>", edges, *value, "</attvalues></edge>")
    yield "</edges>\n</graph>\n</gexf>\n"


def _parts(network: Network) -> tuple[pl.Series, pl.DataFrame, pl.Series, pl.DataFrame]:
    """The nodes' ids and attributes, and the edges' ends and attributes."""
    nodes, edges = lists_as_words(network.nodes), network.edges
    ids = nodes["node"].cast(pl.String)
    if network.graph.bipartite:
        if ids.n_unique() < len(ids):  # then the labels stay as an attribute
            ids = nodes["side"] + ":" + ids
        flags = (nodes["side"] == "target").cast(pl.Int64).alias("bipartite")
        if not flags.equals(nodes.get_column("bipartite", default=flags[:0])):
            nodes = with_column(nodes, flags)
        nodes = nodes.drop("side")
    if ids.equals(nodes["node"].cast(pl.String)):
        nodes = nodes.drop("node")
    ids = _escaped(ids)
    ends = (
        'source="' + ids.gather(edges["source"]) + '" target="' + ids.gather(edges["target"]) + '"'
    )
    return ids, nodes, ends, edges.drop("source", "target")


def _lines(
    starts: pl.Series, table: pl.DataFrame, before: str, after: str, end: str
) -> Iterator[str]:
    for first in range(0, len(starts), 2**16):
        rows = slice(first, first + 2**16)
        lines = starts[rows]
        for place, column in enumerate(table):
            lines += (before.format(place) + _escaped(column[rows]) + after).fill_null("")
        yield (lines + f"{end}\n").str.join("").item()


def _escaped(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String)
    if (odd := text.str.contains(_FORBIDDEN)).any():
        raise OutputError(f"XML cannot hold the control character in {quoted(text.filter(odd)[0])}")
    return text.str.replace_many(_MARKS)


def _name(column: pl.Series) -> str:
    return _escaped(pl.Series([column.name]))[0]


def _type(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "long" if column.dtype.is_integer() else "double"
    return "boolean" if column.dtype == pl.Boolean else "string"


def _direction(network: Network) -> str:
    return "directed" if network.graph.directed else "undirected"
