"""Which format a file is in, and who reads it. Content counts for more than the suffix."""

import re
from importlib import import_module
from typing import NamedTuple

from nodesim.errors import InputError, one_of, quoted
from nodesim.io.edges import COLUMN_OPTIONS, ROW_OPTIONS, TEXT_OPTIONS, Edges, Options
from nodesim.io.files import File
from nodesim.io.table.names import WEIGHT_NAMES


class Format(NamedTuple):
    reader: str  # module.function in this folder, which takes a File and the Options
    suffixes: str
    start: bytes | None = None  # a pattern for the first bytes
    options: tuple[str, ...] = ("encoding",)  # those of `Options.allow` that apply
    named_weights: bool = False  # whether weight= may name a column or an attribute


def _table(reader: str, suffixes: str, start: bytes | None, *options: str) -> Format:
    return Format(reader, suffixes, start, (*COLUMN_OPTIONS, *options), True)


def _attributed(reader: str, suffixes: str, start: bytes) -> Format:
    return Format(reader, suffixes, start, ("encoding", *ROW_OPTIONS), True)


_LISTS = ("encoding", "sep", "comments")
_ARRAYS = (*COLUMN_OPTIONS, "sheet")
_SHEETS = ("sheet", "header", "skip_rows", "decimal")
_JSON = (
    rb"\s*\[\s*[{[]|\s*\{[ \t]*\n|"
    rb'\s*\{[^\n]*"(nodes|links|edges|elements)"\s*:\s*(\[\s*[{\]]|\{)'
)
_DOT = (
    rb"(?is)(\s*+(//[^\n]*\n|#[^\n]*\n|/\*.*?\*/)){0,50}+"
    rb"\s*(strict\s+)?(di)?graph\b[^\n[,]*\s*\{(?![\x27}])"
)
FORMATS = {
    "table": _table("edge_rows.read_text", "", None, *TEXT_OPTIONS),
    "matrix": _table("edge_rows.read_text", "", None, *TEXT_OPTIONS),
    "xlsx": _table("workbook.read_workbook", ".xlsx .xlsm .xls .ods", None, *_SHEETS),
    "parquet": _table("frames.read_parquet", ".parquet .pq", rb"PAR1\x15"),
    "arrow": _table("frames.read_arrow", ".arrow .feather .ipc .arrows", rb"ARROW1|\xff{4}"),
    "json": _table("node_link.read_json", ".json .cyjs", _JSON, "encoding"),
    "jsonl": _table("frames.read_jsonl", ".jsonl .ndjson", rb'\s*\{\s*"[^"\n]*"\s*:'),
    "numpy": Format("binary_matrices.read_numpy", ".npy .npz", rb"\x93NUMPY", _ARRAYS),
    "mat": Format("binary_matrices.read_matlab", ".mat", rb"MATLAB \d\.\d MAT", _ARRAYS),
    "graphml": _attributed(
        "markup.read_graphml", ".graphml .graphmlz", rb"(?s)\s*(<[?!].*)?<(\w+:)?graphml\b"
    ),
    "gexf": _attributed("markup.read_gexf", ".gexf", rb"(?s)\s*(<[?!].*)?<(\w+:)?gexf\b"),
    "mtx": Format("market.read_market", ".mtx .mm", rb"(?i)\s*%+[ \t]*MatrixMarket"),
    "konect": Format("konect.read_konect", ".konect", rb"\s*%[ \t]*(sym|asym|bip)[ \t]+[a-z]"),
    "pajek": Format(
        "pajek.read_pajek", ".net .paj .pajek", rb"(?i)(.*\n){0,200}?[ \t]*\*vertices[ \t]+\d"
    ),
    "gml": _attributed(
        "gml.read_gml", ".gml", rb"(\s*+(#|Creator|Version).*\n){0,50}\s*graph\s*\[\s"
    ),
    "dot": _attributed("dot.read_dot", ".dot .gv", _DOT),
    "dl": Format("ucinet.read_dl", ".dl", rb"(?i)\s*dl[\s,]+(n[rc]?|format)\s*="),
    "sif": Format("adjlist.read_sif", ".sif", rb"PARTICIPANT_A\tINTERACTION_TYPE", _LISTS),
    "metis": Format("metis.read_metis", ".metis .graph"),
    "adjlist": Format("adjlist.read_adjlist", ".adjlist .adj", None, _LISTS),
    "nodesim": Format("", ".nodesim", None, ()),
}
SHAPES = ("table", "matrix")  # which a workbook, an array or a Parquet file may have too
ALIASES = dict.fromkeys(("csv", "tsv", "txt", "edgelist"), "table")
ALIASES |= {"net": "pajek", "npy": "numpy", "npz": "numpy", "cyjs": "json", "gv": "dot"}
# Read as a table, each of these would give a graph of nonsense.
FOREIGN_SUFFIXES = ".cx .lgl .gdf .tgf .gr .leda .xgmml .html .pkl .pickle .gpickle .pt"
FOREIGN_START = rb"\s*(<[?!]|version \S+git-lfs)"


def checked_format(format: str | None) -> str | None:
    if format is None:
        return None
    name = str(format).lower().lstrip(".")
    return one_of("format", ALIASES.get(name, name), list(FORMATS))


def format_of(file: File, options: Options) -> str:
    if options.format and options.format not in SHAPES:
        return options.format
    if file.parts:
        return "parquet"
    if "nodesim.json" in file.members or file.suffix == ".nodesim":
        return "nodesim"
    if "xl/workbook.xml" in file.members or (file.members and file.suffix in (".xlsx", ".ods")):
        return "xlsx"
    if file.members and all(name.endswith(".npy") for name in file.members):
        return "numpy"
    start = file.start()
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):  # these patterns are ASCII, even in UTF-16
        start = start[2:].replace(b"\0", b"")
    start = start.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    by_content = (name for name, it in FORMATS.items() if it.start and re.match(it.start, start))
    by_suffix = (name for name, it in FORMATS.items() if file.suffix in it.suffixes.split())
    found = next(by_content, None) or next(by_suffix, None)
    if options.format:
        return found if found in ("parquet", "arrow", "numpy", "mat") else options.format
    if not found and (file.suffix in FOREIGN_SUFFIXES.split() or re.match(FOREIGN_START, start)):
        raise InputError(
            "this is in no format that nodesim reads; save it as CSV or GraphML, or if it is rows "
            'of edges, say format="table"'
        )
    return found or "table"


def read_file(file: File, format: str, options: Options) -> Edges:
    options.allow(FORMATS[format].options, f"a {format} file")
    usual = (None, True, False, *WEIGHT_NAMES)
    if not FORMATS[format].named_weights and options.weight not in usual:
        raise InputError(f"there is no column {quoted(options.weight)}; use weight=True")
    module, function = FORMATS[format].reader.split(".")
    edges = getattr(import_module(f"{__name__}.{module}"), function)(file, options)
    if file.guessed_encoding not in (None, "utf_8"):
        edges.notes.append(f"read the text as {file.guessed_encoding}; encoding= overrides that")
    return edges
