"""GML. NetworkX refuses files with repeated edges, without labels or with text outside ASCII."""

import re
from contextlib import suppress
from typing import Any

from nodesim.errors import InputError, quoted
from nodesim.io.attributed import Document, unescaped
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File

TOKEN = re.compile(r'"[^"]*"|#[^\n]*|[\[\]\n"]|[^\s\[\]"]+')


def read_gml(file: File, options: Options) -> Edges:
    document = Document("GML")
    graph: dict[str, str] | None = None
    # The open lists: the key, the first line and the plain values of each.
    stack: list[tuple[str, int, dict[str, Any]]] = [("", 1, {})]
    key, line = None, 1
    for token in TOKEN.findall(file.text(options.encoding)):
        if token == "\n" or token[0] == "#":
            line += token == "\n"
        elif token == '"':
            raise InputError("a quote opens here and is never closed", line)
        elif key is not None and token == "[":
            stack.append((key.lower(), line, {}))
            key = None
        elif key is not None and token != "]":
            if token[0] == '"':
                line += token.count("\n")
                token = unescaped(token[1:-1])
            elif key not in ("id", "source", "target", "directed", "label", "name"):
                token = _number(token)
            stack[-1][2].setdefault(key, token)
            key = None
        elif key is None and token == "]" and len(stack) > 1:
            kind, start, values = stack.pop()
            if kind == "graph" and len(stack) == 1:
                if graph is not None:
                    raise InputError("a second graph starts here; save one graph to a file", start)
                graph = values
            elif kind == "node" and stack[-1][0] == "graph":
                document.add_node(values.pop("id", values.get("label")), values, start, once=True)
            elif kind == "edge" and stack[-1][0] == "graph":
                ends = {end: values.pop(end, "") for end in ("source", "target")}
                document.add_edge(ends, values, False, start)
        elif key is None and token[0] not in '[]"':
            key = token
        else:
            raise InputError(f"{quoted(token)} is out of place", line)
    if len(stack) > 1:
        raise InputError("this list is never closed; the file may be cut short", stack[-1][1])
    if graph is None:
        raise InputError("there is no graph [ ... ] in this GML file")
    usual = graph.get("directed", "0")
    document.arcs = [
        edge.get("directed", usual).lower() in ("1", "true") for edge in document.attributes
    ]
    return document.edges(options)


def _number(token: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(token)
    return token
