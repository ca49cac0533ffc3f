"""Which format a file is in, and who reads it. Content counts for more than the suffix."""

import re
from collections.abc import Callable
from importlib import import_module

from nodesim.errors import InputError, one_of
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File

# For each format: its suffixes, and how its text starts.
FORMATS = {
    "table": ("", None),
    "matrix": ("", None),
    "xlsx": (".xlsx .xlsm .xls .ods", None),
    "parquet": (".parquet .pq", rb"PAR1\x15"),
    "arrow": (".arrow .feather .ipc .arrows", rb"ARROW1|\xff\xff\xff\xff"),
    "jsonl": (".jsonl .ndjson", rb'\s*\{\s*"[^"\n]*"\s*:'),
    "graphml": (".graphml .graphmlz", rb"(?s)\s*(<[?!].*)?<(\w+:)?graphml\b"),
    "gexf": (".gexf", rb"(?s)\s*(<[?!].*)?<(\w+:)?gexf\b"),
    "mtx": (".mtx .mm", rb"(?i)\s*%+[ \t]*MatrixMarket"),
    "konect": (".konect", rb"\s*%[ \t]*(sym|asym|bip)[ \t]+[a-z]"),
    "pajek": (".net .paj .pajek", rb"(?i)(.*\n){0,200}?[ \t]*\*vertices[ \t]+\d"),
    "gml": (".gml", rb"(\s*+(#|Creator|Version).*\n){0,50}\s*graph\s*\[\s"),
    "sif": (".sif", None),
    "metis": (".metis .graph", None),
    "adjlist": (".adjlist .adj", None),
    "nodesim": (".nodesim", None),
}
SHAPES = ("table", "matrix")  # which a workbook or a Parquet file may have too
ALIASES = {"csv": "table", "tsv": "table", "txt": "table", "edgelist": "table", "net": "pajek"}
# Read as a table, each of these would give a graph of nonsense.
FOREIGN_SUFFIXES = (
    ".json .cyjs .cx .dot .gv .lgl .gdf .tgf .gr .dl .leda .xgmml .html .npy .npz .mat .pkl"
)
FOREIGN_START = rb"\s*(\[\s*[{[]|<[?!]|(strict\s+)?(di)?graph[^\n]*\{|version \S+git-lfs)"
READERS = {
    "graphml": "markup.read_graphml",
    "gexf": "markup.read_gexf",
    "mtx": "market.read_market",
    "konect": "lists.read_konect",
    "pajek": "pajek.read_pajek",
    "gml": "gml.read_gml",
    "sif": "lists.read_sif",
    "metis": "lists.read_metis",
    "adjlist": "lists.read_adjlist",
}


def checked_format(format: str | None) -> str | None:
    if format is None:
        return None
    name = str(format).lower().lstrip(".")
    return one_of("format", ALIASES.get(name, name), list(FORMATS))


def format_of(file: File, options: Options) -> str:
    if options.format and options.format not in SHAPES:
        return options.format
    if "nodesim.json" in file.members or file.suffix == ".nodesim":
        return "nodesim"
    if "xl/workbook.xml" in file.members or (file.members and file.suffix in (".xlsx", ".ods")):
        return "xlsx"
    start = file.start()
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):  # these patterns are ASCII, even in UTF-16
        start = start[2:].replace(b"\0", b"")
    start = start.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    by_content = (
        name for name, (_, begins) in FORMATS.items() if begins and re.match(begins, start)
    )
    by_suffix = (name for name, (suffixes, _) in FORMATS.items() if file.suffix in suffixes.split())
    found = next(by_content, None) or next(by_suffix, None)
    if options.format:
        return found if found in ("parquet", "arrow") else options.format
    if not found and (file.suffix in FOREIGN_SUFFIXES.split() or re.match(FOREIGN_START, start)):
        raise InputError(
            "this is in no format that nodesim reads; save it as CSV or GraphML, or if it is rows "
            'of edges, say format="table"'
        )
    return found or "table"


def graph_reader(format: str) -> Callable[[File, Options], Edges]:
    module, function = READERS[format].split(".")
    return getattr(import_module(f"nodesim.io.{module}"), function)
