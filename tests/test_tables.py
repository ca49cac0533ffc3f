"""Tables as people save and type them."""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile
from importlib import import_module

import polars as pl
import pytest
import xlsxwriter

import nodesim
from nodesim import InputError
from nodesim.io import files

EDGES = [("José", "bay", 0.5), ("José", "cob", 3.0), ("bay", "cob", 1.25), ("cob", "dew", 2.0)]
CLEAN = "source,target,weight\n" + "".join(f"{u},{v},{w}\n" for u, v, w in EDGES)
BODY = CLEAN.split("\n", 1)[1]


def each_row(template, text=CLEAN):
    return "".join(template.format(*line.split(",")) + "\n" for line in text.splitlines())


def zipped(*members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members:
            archive.writestr(name, text)
    return content.getvalue()


def workbook(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets:
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def frame_as(write):
    content = io.BytesIO()
    write(pl.read_csv(CLEAN.encode()), content)
    return content.getvalue()


WAYS = {
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("bay\t", "bay\t\t"),
    "spaces": BODY.replace(",", " "),
    "aligned": each_row("  {:8} {:>8}\t{} "),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": BODY.replace(",", " ").replace(".", ","),
    "quoted decimal commas": each_row('{},{},"{}"').replace(".", ","),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "rows of quotes and spaces": CLEAN.replace("\nbay", '\n"","",""\n , , \nbay'),
    "padded title": "Yearly report\t\t\n\t\t\n" + BODY.replace(",", "\t"),
    "trailing separators": each_row("{},{},{},,"),
    "leading separators": each_row(",{},{},{}"),
    "spaces around cells": each_row('{} , "{}" , {}'),
    "quotes": each_row('"{}","{}","{}"'),
    "comments": "# about it, at length\n% more\n" + CLEAN.replace("\nbay", '\n# a " mark\nbay'),
    "commented header": "#node1\tnode2\tcombined_score\n" + BODY.replace(",", "\t"),
    "title rows": "Contacts, 2026\nMade by export\n\n" + CLEAN,
    "title without a header": "Contacts of the year\n" + BODY,
    "columns elsewhere": each_row("x,{2},{1},{0}").replace("target,source", "To,From"),
    "a header of other words": "person,friend,calls\n" + BODY,
    "row numbers": ",source,target,weight\n"
    + "".join(f"{i},{r}\n" for i, r in enumerate(BODY.split())),
    "header again": CLEAN + CLEAN,
    "NetworkX's attributes": each_row("{} {} {{'weight': {}, 'kind': 'a b'}}", BODY),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows text": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": import_module(files.CODECS[b"\x28\xb5\x2f\xfd"]).compress(CLEAN.encode()),
    "zip": zipped(("edges.csv", CLEAN), ("__MACOSX/._edges.csv", "x")),
    "xlsx": workbook(
        ("Notes", [["About"]]),
        ("Edges", [["Title"], [], ["From", "To", "Weight"], EDGES[0], [], *EDGES[1:]]),
    ),
    "Parquet": frame_as(pl.DataFrame.write_parquet),
    "Arrow": frame_as(pl.DataFrame.write_ipc),
    "Arrow stream": frame_as(pl.DataFrame.write_ipc_stream),
    "JSON Lines": frame_as(pl.DataFrame.write_ndjson),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_gives_the_same_result(saved, cli, way):
    assert nodesim.load(saved(WAYS[way]), weight=True).edges().rows() == EDGES
    expected = cli("similar", saved(CLEAN, "clean.csv"), "--weighted", "-q")
    assert cli("similar", saved(WAYS[way]), "--weighted", "-q") == expected
    assert expected[0] == 0
    assert nodesim.score(saved(CLEAN, "clean.csv"), saved(WAYS[way]), "cn").rows()[-1] == (
        "cob",
        "dew",
        0,
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_blocks_may_end_anywhere(saved, monkeypatch, encoding):
    """The first blocks hold only integers; text, accents and a blank line come later."""
    rows = [(str(n), str(n + 1)) for n in range(3000)] + [("007", "Zoë"), ("7", "a, b")]
    text = "".join(f'{u},"{v}"\r\n' + "\r\n" * (u == "2500") for u, v in rows)
    monkeypatch.setattr(files, "BLOCK", 1001)
    assert nodesim.load(saved(text.encode(encoding))).edges().equals(nodesim.load(rows).edges())
    with pytest.raises(InputError, match="line 3004"):
        nodesim.load(saved((text + "lone\r\n").encode(encoding)))


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a,b\nb,c", [("a", "b"), ("b", "c")]),
        ("u,v\nv,w", [("u", "v"), ("v", "w")]),
        ("node1,node2\nnode3,node4", [("node1", "node2"), ("node3", "node4")]),
        ("gene1,gene2\nTP53,MDM2", [("MDM2", "TP53")]),
        ("x,y\n1,2\n2,3", [(1, 2), (2, 3)]),
        ("root,1\n1,2", [("1", "2"), ("1", "root")]),
        ("+1,2\n1,2", [("+1", "2"), ("1", "2")]),
        ("9223372036854775808,1", [("1", "9223372036854775808")]),
        ("#a,#b\n#b,c\n# remark", [("#a", "#b"), ("#b", "c")]),
        ("1 2\n#2 3\n3 4 # remark", [(1, 2), (3, 4)]),
        (
            "New York,Los Angeles\nRome,San Jose",
            [("Los Angeles", "New York"), ("Rome", "San Jose")],
        ),
        ('"New York" Rome\nRome Oslo', [("New York", "Rome"), ("Oslo", "Rome")]),
        ("Smith, J;Doe, A\nDoe, A;Roe, B", [("Doe, A", "Roe, B"), ("Doe, A", "Smith, J")]),
        ('5" disk,tape\ntape,drum', [('5" disk', "tape"), ("drum", "tape")]),
        ('a,"b\nc"\nd,a', [("a", "b\nc"), ("a", "d")]),
        ("source,target,note\na,b\nb,c,x", [("a", "b"), ("b", "c")]),
        ('"a" "b"\n"1" 7 8\n"2" 8 9\n"3" 9 5', [(5, 9), (7, 8), (8, 9)]),
        ("name,a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0", [("a", "b"), ("b", "c")]),
        (",b,a\na,1,\nb,,1", [("a", "b")]),
        (",0,1\n0,0,1\n1,0,2\n2,1,2", [(0, 1), (0, 2), (1, 2)]),
        (",0,1\n0,10,20\n1,20,30", [(10, 20), (20, 30)]),
        ("0,1\nann,bob", [("ann", "bob")]),
        ("Unnamed: 0,p,q\n0,x,y", [("x", "y")]),
        ("id,person,friend\n1,7,8\n2,8,9\n3,9,5", [(5, 9), (7, 8), (8, 9)]),
        ("1 2 3\n2 3 4\n3 4 5", [(1, 2), (2, 3), (3, 4)]),
        ("1 2 1\n2 3 1\n1 3 1", [(1, 2), (1, 3), (2, 3)]),
        ("a -> b\nb -> c", [("a", "b"), ("b", "c")]),
        ('"a" "b;c"\n"d" "b;c"', [("a", "b;c"), ("b;c", "d")]),
        ("#gene,partner\nx,y", [("x", "y")]),
        ('"from" "to"\n"1" "a" "b"\n"7" "b" "c"', [("a", "b"), ("b", "c")]),
        ("0 1 1 0\n1 0 0 1\n1 0 0 0\n0 1 0 0", [(0, 1), (0, 2), (1, 3)]),
        ("a,b,c\n0,1,0\n1,0,1\n0,1,0", [("a", "b"), ("b", "c")]),
        ('"","V1","V2","V3"\n"1",0,1,1\n"2",1,0,0\n"3",1,0,0', [(1, 2), (1, 3)]),
        (",A.B,C\nA B,FALSE,TRUE\nC,TRUE,FALSE", [("A B", "C")]),
        (",a,b,c\na,-,x,\nb,x,-,\nc,,,-", [("a", "b")]),
        ("kind,p,q,r\nbee,0,1,0\nfly,1,0,2", [("bee", "q"), ("fly", "p"), ("fly", "r")]),
    ],
)
def test_rows_that_could_be_misread(saved, text, edges):
    assert nodesim.load(saved(text)).edges().rows() == edges


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("hero,comic\na,b", {"header": True}, [("a", "b")]),
        ("from,to\na,b", {"header": False}, [("a", "b"), ("from", "to")]),
        ("junk,row\na,b", {"skip_rows": 1}, [("a", "b")]),
        ("a:b c", {"sep": ":"}, [("a", "b c")]),
        ("#a,b\nb,c", {"comments": ""}, [("#a", "b"), ("b", "c")]),
        ("n,p,q\nx,a,b", {"source": "P", "target": "q"}, [("a", "b")]),
        ("x,a,b", {"source": 1, "target": 2}, [("a", "b")]),
        ('a,b,"1,234"', {"weight": 2, "decimal": "."}, [("a", "b", 1234)]),
        ('a,b,"1,234"', {"weight": 2, "decimal": ","}, [("a", "b", 1.234)]),
        ("а,б".encode("cp1251"), {"encoding": "cp1251"}, [("а", "б")]),  # noqa: RUF001
        (workbook(("A", [["x", "y"]]), ("B", [[7, 8]])), {"sheet": "B"}, [(7, 8)]),
        (
            workbook(("A", [["n", "p", "q"], ["a", 2, 3]])),
            {"format": "matrix"},
            [("a", "p"), ("a", "q")],
        ),
        ("1 2 3\n2 3", {"format": "adjlist"}, [(1, 2), (1, 3), (2, 3)]),
    ],
)
def test_every_guess_has_an_override(saved, text, options, edges):
    assert nodesim.load(saved(text), **options).edges().rows() == edges


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("# only a remark\n\n", {}, "is empty"),
        ("source,target\n", {}, "line 1: the table has a header and no rows"),
        ("a\nb\n", {}, "one column"),
        ("a,b\nc\nd,e\n", {}, "line 2: this row has 1 cell"),
        ("a\nb,c\nd,e\n", {}, "line 1: this row has 1 cell"),
        ("a,b\nc,d\n\ne,f,g\n", {}, "line 4: this row has 3 cells"),
        ("Oslo Rome\nRome Bern\nNew York Oslo\n", {}, "line 3: .* quote a label"),
        ("a,b\n,c\nd,e\n", {}, "line 2: the source is empty"),
        ('a,b\nc,"d\ne,f\n', {}, "line 2: a quote opens"),
        ("source,target\na,b\n#c,d\n", {}, "line 3: .* comment or a row"),
        ("#ai,ann\n#ml,bob\nrust,cy", {}, "line 1: .* comment or a row"),
        ("source target\n1 2 5\n2 3 7\n3 4 9", {}, "line 2: this row has 3 cells"),
        ("Source,Target,Id\na,b,0\nb,c,1", {"weight": True}, "no column is plainly the weight"),
        ("<!DOCTYPE html><body>Not found</body></html>", {}, "no format that nodesim reads"),
        ('{"directed": false, "nodes": [{"id": 1}], "graph": 1}', {}, 'no list called "links"'),
        (CLEAN, {"weight": "wieght"}, "did you mean 'weight'"),
        ("a,b\nb,c", {"weight": True}, "no column is plainly the weight"),
        (CLEAN + "x,y,-1", {"weight": True}, "line 6: the weight -1 is negative"),
        (CLEAN + "x,y,", {"weight": True}, "line 6: the weight is missing"),
        (CLEAN + "x,y,inf", {"weight": True}, "line 6: the weight inf is infinite"),
        (CLEAN + "x,y,high", {"weight": True}, "line 6: 'high' is not a number"),
        (CLEAN + "cob,bay,2", {"weight": True}, "'bay' – 'cob' is there more than once"),
        ('a,b,"1,234"', {"weight": 2}, "line 1: .* decimals or thousands"),
        (bytes(range(256)) * 9, {}, "binary"),
        (gzip.compress(CLEAN.encode() * 99)[:-12], {}, "truncated"),
        (WAYS["Parquet"][:-30], {}, "truncated"),
        (WAYS["xlsx"][:-30], {}, "truncated"),
        (zipped(("a.csv", CLEAN), ("b.csv", CLEAN)), {}, "holds 2 files"),
        (WAYS["xlsx"], {"sheet": "Edge"}, "no sheet 'Edge' .did you mean 'Edges'"),
        (",a,b\na,0,1\nb,0,0", {}, "triangular"),
        (",a,b,c\na,0,1,n/a\nb,1,0,0\nc,0,0,0", {}, "line 2: 'n/a' is not a number"),
        (",a,b,c\na,0,1,1\nb,1,0,0", {}, "almost the same names"),
        (",A,B\na,0,1\nb,1,0", {}, "almost the same names"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(saved, content, options, message):
    with pytest.raises(InputError, match=rf"graph\.txt.*({message})"):
        nodesim.load(saved(content), **options)


@pytest.mark.parametrize(("rule", "weight"), [("sum", 6), ("max", 4), ("mean", 2)])
def test_duplicates(saved, rule, weight):
    g = nodesim.load(saved("a,b,1\nb,a,4\na,b,1\nb,c,0"), weight=True, duplicates=rule)
    assert g.edges().rows() == [("a", "b", weight)]
    assert (g.n_nodes, g.report.duplicates, g.report.zero_weights) == (3, 2, 1)


def test_weights_count_only_when_asked_for(saved):
    g = nodesim.load(saved(CLEAN))
    assert not g.weighted
    assert "'weight' is not used" in str(g.report)


def test_a_guessed_encoding_is_reported(saved):
    assert "as cp1252" in str(nodesim.load(saved(WAYS["Windows text"])).report)


def test_gephi_type_declares_direction(saved):
    g = nodesim.load(saved("Source,Target,Type\na,b,Directed\nb,c,Undirected"))
    assert g.edges().rows() == [("a", "b"), ("b", "c"), ("c", "b")]


def test_a_rectangular_matrix_is_bipartite(saved):
    g = nodesim.load(saved(",1,2,3\n1,0,1,1\n2,1,0,0"))
    assert (g.bipartite, g.edges().rows()) == (True, [(1, 2), (1, 3), (2, 1)])


@pytest.mark.parametrize(
    "text",
    [
        "Los Angeles\nRome\n",
        "node\nLos Angeles\n\nRome",
        "rank;name\n1;Los Angeles\n2;Rome",
        ",0\n0,Los Angeles\n1,Rome",
        "Los Angeles,Rome",
        '# mine\n"Los Angeles"\nRome',
    ],
)
def test_node_lists(saved, text):
    g = [("Los Angeles", "Oslo"), ("Oslo", "Rome")]
    assert nodesim.profiles(g, saved(text))["node"].to_list() == ["Los Angeles", "Rome"]


def test_a_node_may_be_called_like_a_header(saved):
    assert len(nodesim.profiles([("name", "x")], saved("name\nx"))) == 2


def test_open_files():
    assert (
        nodesim.load(io.StringIO(CLEAN)).n_edges
        == nodesim.load(io.BytesIO(WAYS["gzip"])).n_edges
        == 4
    )


@pytest.mark.parametrize(
    ("sep", "given"), [("::", None), ("::", "::"), (" -- ", " -- "), ("§", "§")]
)
def test_separators_of_several_bytes(saved, sep, given):
    g = nodesim.load(saved(f"1{sep}7{sep}5\n2{sep}7{sep}3.5\n"), sep=given, weight=True)
    assert g.edges().rows() == [(1, 7, 5), (2, 7, 3.5)]


def test_colons_in_labels_separate_nothing(saved):
    g = nodesim.load(saved("std::map std::pair\nstd::set std::pair\n"))
    assert g.nodes.to_list() == ["std::map", "std::pair", "std::set"]


def test_a_first_line_of_counts(saved):
    complete = saved("4 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n")
    assert (nodesim.load(complete).n_nodes, nodesim.load(complete).n_edges) == (4, 6)
    assert nodesim.load(complete, header=False).n_edges == 7
    with pytest.raises(InputError, match="line 1: this may be an edge, or the numbers"):
        nodesim.load(saved("5 3\n1 2\n2 3\n4 5\n"))
