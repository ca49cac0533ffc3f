"""GraphML and GEXF, straight from the XML parser's events.

NetworkX refuses mixed edges, undeclared keys and some GEXF versions that real files have.
A document that declares entities is refused, so none can reach a file or the network.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from xml.parsers import expat

from nodesim.errors import InputError, quoted
from nodesim.io.attributed import Document
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File

Attributes = dict[str, Any]
OURS = "nodesim"  # in the files that `export` writes, whose ids are the labels
TYPES: dict[str, Callable[[str], Any]] = {"boolean": lambda text: text.lower() in ("true", "1")}
TYPES |= dict.fromkeys(("int", "integer", "long"), int) | dict.fromkeys(("float", "double"), float)


class _Reader:
    root: str

    def __init__(self, format: str) -> None:
        self.document = Document(format)
        self.owners: list[Attributes] = []  # the attributes of the open nodes and edges
        self.titles: Attributes = {}  # of attribute ids
        self.types: Attributes = {}
        self.node_defaults: Attributes = {}
        self.text: list[str] = []
        self.depth = 0

    def read(self, file: File, options: Options) -> Edges:
        # Text that is valid UTF-8 is read so: what XML files declare is often untrue.
        declared = re.match(rb"\s*<\?xml[^>]*encoding=.(?i:(?!utf))([\w-]+)", file.start())
        file.legacy_encoding = declared[1].decode() if declared else file.legacy_encoding
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self.text.append
        self.parser.EntityDeclHandler = self._refuse_entity
        try:
            for block in file.lines(options.encoding):
                if self.parser.CurrentByteIndex <= 0 and block[:1].isspace():
                    block = block.lstrip()
                self.parser.Parse(block, False)
            self.parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"the XML is broken or cut short ({expat.ErrorString(error.code)})"
            raise InputError(cause, error.lineno) from error
        for key, value in self.node_defaults.items():
            for attributes in self.document.nodes.values():
                attributes.setdefault(key, value)
        return self.document.edges(options)

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(
            f"XML entities such as {quoted(name)} are not read; write them out", self.line
        )

    def _start(self, name: str, given: Attributes) -> None:
        name = name.rpartition(":")[2]
        if not self.depth and name != self.root:
            raise InputError(f"the document is {quoted(name)}, not {self.root}", self.line)
        self.depth += 1
        self.text.clear()
        if name == "node":
            self.owners.append({})
            self.document.add_node(given.get("id"), self.owners[-1], self.line)
        elif name == "edge":
            self.owners.append({})
            self.document.add_edge(given, self.owners[-1], self.is_arc(given), self.line)
        self.start(name, given)

    def _end(self, name: str) -> None:
        name = name.rpartition(":")[2]
        self.depth -= 1
        if name in ("node", "edge"):
            self.owners.pop()
        elif name in ("desc", "creator") and "".join(self.text) == OURS:
            self.document.name_keys = ("node",)
        else:
            self.end(name, "".join(self.text).strip())
        self.text.clear()

    def put(self, key: str, value: str) -> None:
        if self.owners and value:
            self.owners[-1].setdefault(self.titles.get(key, key), self.value(key, value))

    def value(self, key: str, text: str) -> Any:
        with suppress(KeyError, ValueError):  # what is not of its declared type stays text
            return TYPES[self.types[key]](text)
        return text

    def default(self, kind: str, key: str, text: str) -> None:
        for own, defaults in (("node", self.node_defaults), ("edge", self.document.defaults)):
            if kind in (own, "all"):
                defaults[self.titles.get(key, key)] = self.value(key, text)

    def is_arc(self, given: Attributes) -> bool:
        raise NotImplementedError

    def start(self, name: str, given: Attributes) -> None:
        raise NotImplementedError

    def end(self, name: str, text: str) -> None:
        raise NotImplementedError


class _GraphML(_Reader):
    root = "graphml"

    def __init__(self) -> None:
        super().__init__("GraphML")
        self.directed: list[bool] = []  # for each open graph
        self.key: Attributes = {}
        self.graphs = 0

    def is_arc(self, given: Attributes) -> bool:
        if "directed" in given:
            return given["directed"].strip().lower() in ("true", "1")
        return any(self.directed[-1:])

    def start(self, name: str, given: Attributes) -> None:
        if name == "graph":
            self.graphs += not self.directed
            if self.graphs > 1:
                raise InputError("a second graph starts here; save one graph to a file", self.line)
            self.directed.append(given.get("edgedefault") == "directed")
        elif name == "hyperedge":
            raise InputError("hyperedges are not read; replace them with edges", self.line)
        elif name in ("key", "data"):
            self.key = given
            if name == "key":
                self.types[given.get("id", "")] = given.get("attr.type")
                self.titles[given.get("id", "")] = given.get("attr.name", given.get("id", ""))

    def end(self, name: str, text: str) -> None:
        if name == "graph":
            self.directed.pop()
        elif name == "data":
            self.put(self.key.get("key", ""), text)
        elif name == "NodeLabel":  # yEd's
            self.put("label", text)
        elif name == "default":
            self.default(self.key.get("for", "all"), self.key.get("id", ""), text)


class _GEXF(_Reader):
    root = "gexf"

    def __init__(self) -> None:
        super().__init__("GEXF")
        self.default_type, self.kind, self.title = "undirected", "node", ""
        self.document.defaults["weight"] = "1"  # the format's own default
        self.document.name_keys = ("label",)  # GEXF has a label of its own
        self.static_weight = False  # whether the open edge has only its weight attribute so far

    def is_arc(self, given: Attributes) -> bool:
        return given.get("type", self.default_type).lower() == "directed"

    def start(self, name: str, given: Attributes) -> None:
        if name == "graph":
            self.default_type = given.get("defaultedgetype", "undirected")
        elif name == "attributes":
            self.kind = given.get("class", "node")
        elif name == "attribute":
            self.title = f"{self.kind} {given.get('id')}"
            self.titles[self.title] = given.get("title", given.get("id", ""))
            self.types[self.title] = given.get("type")
        elif name == "node":
            self.kind = name
            self.put("label", given.get("label", ""))
        elif name == "edge":
            self.kind = name
            self.static_weight = "weight" in given
            self.put("weight", given.get("weight", ""))
        elif name == "attvalue":
            key = f"{self.kind} {given.get('for', given.get('id'))}"
            if self.owners and key == "edge weight":
                # A dynamic weight overrides the static one. Each of several is a row of its own.
                if "weight" in self.owners[-1] and not self.static_weight:
                    self.owners[-1] = self.document.repeat_edge()
                self.owners[-1]["weight"], self.static_weight = given.get("value", ""), False
            else:
                self.put(key, given.get("value", ""))

    def end(self, name: str, text: str) -> None:
        if name == "default":
            self.default(self.kind, self.title, text)


def read_graphml(file: File, options: Options) -> Edges:
    return _GraphML().read(file, options)


def read_gexf(file: File, options: Options) -> Edges:
    return _GEXF().read(file, options)
