"""Graphviz DOT, by Graphviz's own parser."""

import re
from functools import partial

from nodesim.errors import InputError
from nodesim.io.attributed import Document
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File
from nodesim.runtime.forking import in_new_process

SECOND_GRAPH = re.compile(r'(?i)\}\s*+(strict\s+)?(di)?graph\s*+("[^"\n]*"|\w+)?\s*\{')


def read_dot(file: File, options: Options) -> Edges:
    if SECOND_GRAPH.search(text := file.text(options.encoding)):  # Graphviz would skip it silently
        raise InputError("this holds several graphs; save the one that you want by itself")
    # Graphviz prints its errors itself, so it runs where they can be caught.
    document = in_new_process(partial(_parse, text), "the DOT file")
    return document.edges(options)


def _parse(text: str) -> Document:
    from pygraphviz import AGraph

    graph, document = AGraph(), Document("DOT")
    graph.from_string(text.encode())
    for node in graph.nodes_iter():
        attributes = {key: value for key, value in node.attr.to_dict().items() if value != "\\N"}
        document.add_node(str(node), {key: it for key, it in attributes.items() if it}, None)
    for edge in graph.edges_iter():
        attributes = {key: value for key, value in edge.attr.to_dict().items() if value}
        ends = {"source": str(edge[0]), "target": str(edge[1])}
        arc = graph.is_directed() and attributes.get("dir") not in ("none", "both")
        document.add_edge(ends, attributes, arc, 0)
    document.defaults["weight"] = "1"  # the format's own default
    return document
