"""JSON: the node-link form of NetworkX and D3, Cytoscape's elements, or an array of edges."""

import csv
import io
import json
from dataclasses import replace
from typing import Any

import polars as pl

from nodesim.errors import InputError, unpacking
from nodesim.io.attributed import Document
from nodesim.io.edges import ROW_OPTIONS, Edges, Options
from nodesim.io.files import File
from nodesim.io.formats.edge_rows import read_text
from nodesim.io.formats.frames import frame_edges

EDGE_KEYS = (("source", "target"), ("from", "to"))


def read_json(file: File, options: Options) -> Edges:
    try:
        content = json.loads(file.text(options.encoding))
    except (ValueError, RecursionError) as error:
        cause = f"the JSON is broken or cut short ({getattr(error, 'msg', 'past a limit')})"
        raise InputError(cause, getattr(error, "lineno", None)) from error
    about = content if isinstance(content, dict) else {}
    arcs = about.get("directed") is True or _record(about.get("options")).get("type") == "directed"
    content = about.get("elements", content)
    if "nodes" not in about and isinstance(rows := about.get("edges"), list) and rows:
        content = rows if isinstance(rows[0], list) else content
    if isinstance(content, list) and content and all(isinstance(row, list) for row in content):
        text = io.StringIO()  # an array of arrays may be anything that a table of text may
        csv.writer(text, quoting=csv.QUOTE_MINIMAL).writerows(content)
        return read_text(File(io.StringIO(text.getvalue())), replace(options, sep=",", comments=""))
    if isinstance(content, list) and content and all("data" in _record(it) for it in content):
        is_edge = ["source" in _record(element) for element in content]
        content = {
            kind: [element for element, edge in zip(content, is_edge, strict=True) if edge == of]
            for kind, of in (("nodes", False), ("edges", True))
        }
    if isinstance(content, list) and content and isinstance(content[0], dict):
        with unpacking("the array of edges"):
            frame = pl.DataFrame(content, orient="row", strict=False, infer_schema_length=None)
        return frame_edges(frame, "JSON", options)
    links = content.get("links", content.get("edges")) if isinstance(content, dict) else None
    if not isinstance(links, list) or not isinstance(content.get("nodes", []), list):
        raise InputError('this JSON has no list called "links" or "edges"; save it as node-link')
    options.allow(("encoding", *ROW_OPTIONS), "node-link JSON")
    nodes, links = list(map(_record, content.get("nodes", []))), list(map(_record, links))
    return _document(nodes, links, arcs).edges(options)


def _record(element: Any) -> dict[str, Any]:
    """An element's attributes. Cytoscape keeps them under `data`."""
    if not isinstance(element, dict):
        return {"id": element}
    return element | (element["data"] if isinstance(element.get("data"), dict) else {})


def _document(nodes: list[dict[str, Any]], links: list[dict[str, Any]], arcs: bool) -> Document:
    keys = next((keys for keys in EDGE_KEYS if links and keys[0] in links[0]), EDGE_KEYS[0])
    ends: list[list[Any]] = [[link.get(key) for key in keys] for link in links]
    ends = [[end.get("id") if isinstance(end, dict) else end for end in pair] for pair in ends]
    used = {_text(end) for pair in ends for end in pair}
    ids = [_text(node.get("id", node.get("key", node.get("name")))) for node in nodes]
    if used - {*ids} and all(type(e) is int and 0 <= e < len(ids) for pair in ends for e in pair):
        # D3 and old NetworkX give an end as its place in the list of nodes.
        if None in ids or len({*ids}) < len(ids):
            ids = list(map(str, range(len(ids))))
        ends = [[ids[end] for end in pair] for pair in ends]
    elif not used & {*ids} and used <= {_text(node.get("name")) for node in nodes}:
        ids = [_text(node.get("name")) for node in nodes]
    document = Document("JSON")
    for id, node in zip(ids, nodes, strict=True):
        document.add_node(id, _plain(node, ("id",)), None, once=True)
    for (source, target), link in zip(ends, links, strict=True):
        named = {"source": _text(source) or "", "target": _text(target) or ""}
        document.add_edge(named, _plain(link, keys), link.get("directed", arcs) is True, 0)
    return document


def _text(value: Any) -> str | None:
    """NetworkX saves a tuple as a list."""
    return None if value is None else str(tuple(value) if isinstance(value, list) else value)


def _plain(record: dict[str, Any], without: tuple[str, ...]) -> dict[str, Any]:
    plain = str | int | float
    return {key: it for key, it in record.items() if isinstance(it, plain) and key not in without}
