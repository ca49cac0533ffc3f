"""Graph formats, written by other libraries where one can, and read back."""

import contextlib
import csv
import io
import random
import unicodedata

import igraph
import networkx as nx
import polars as pl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import assume, given
from hypothesis import strategies as st

import nodesim
from nodesim import InputError
from nodesim.io.writers import write_table

AWKWARD = [
    "007",
    "7",
    "NA",
    "null",
    "1.0",
    "-1",
    "é",
    "日本",
    "a b",
    "a,b",
    "a;b",
    "doc#1",
    "#tag",
    "%x",
]
AWKWARD += [
    'say "hi"',
    "it's",
    "<a&b>",
    "&amp;",
    "=1+1",
    "'=x",
    "@ann",
    "-a",
    "$x$",
    "[x]",
    "{}",
    "*",
    "\\",
]
letters = st.characters(categories=["L", "N", "P", "S"], max_codepoint=0xFFFD)
labels = st.sampled_from(AWKWARD) | st.text(letters, min_size=1, max_size=5).map(
    lambda text: unicodedata.normalize("NFC", text)
)


@st.composite
def networks(draw):
    names = [
        "first",
        *draw(
            st.lists(labels, min_size=3, max_size=7, unique=True).filter(lambda n: "first" not in n)
        ),
    ]
    rng = random.Random(draw(st.integers(0, 999)))
    graph = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    graph.add_nodes_from(names)
    pairs = [*nx.utils.pairwise(names, cyclic=True), tuple(rng.sample(names, 2))]
    graph.add_weighted_edges_from((u, v, rng.choice([0.125, 1.0, 2.5, 1e-7])) for u, v in pairs)
    return graph


def edges_of(graph):
    rows = graph.edges(data="weight") if isinstance(graph, nx.Graph) else graph.edges().rows()
    directed = graph.is_directed() if isinstance(graph, nx.Graph) else graph.directed
    return {((u, v) if directed else frozenset((u, v)), weight) for u, v, weight in rows}


def write_rows(rows, path, **style):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, **style).writerows(rows)


def write_matrix(graph, path):
    rows = (
        [node, *row] for node, row in zip(graph, nx.to_numpy_array(graph).tolist(), strict=True)
    )
    write_rows([["", *graph], *rows], path)


def write_pajek(graph, path):
    assume(not any('" ' in node for node in graph))  # the format has no way to write that
    number = {node: place for place, node in enumerate(graph, 1)}
    lines = [f"*Vertices {len(graph)}", *(f'{place} "{node}"' for node, place in number.items())]
    lines.append("*Arcs" if graph.is_directed() else "*Edges")
    lines += [f"{number[u]} {number[v]} {w}" for u, v, w in graph.edges(data="weight")]
    path.write_text("\n".join(lines), encoding="utf-8")


def by_igraph(graph, path):
    copy = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    copy.write_graphml(str(path))


DECLARING = {
    "graphml": nx.write_graphml,
    "xml": by_igraph,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "net": write_pajek,
    "csv": write_matrix,
}


@pytest.mark.parametrize("suffix", DECLARING)
@given(networks())
def test_formats_that_declare_their_nodes(tmp_path, suffix, graph):
    assume(suffix != "csv" or not any(node.startswith("'") for node in graph))
    path = tmp_path / f"graph.{suffix}"
    DECLARING[suffix](graph, path)
    g = nodesim.load(path, weight=True)
    assert (g.nodes.to_list(), g.directed) == (list(graph), graph.is_directed())
    assert edges_of(g) == edges_of(graph)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl", "xlsx"])
@given(networks())
def test_our_own_tables_read_back(tmp_path, suffix, graph):
    path = tmp_path / f"graph.{suffix}"
    write_table([nodesim.load(graph, weight=True).edges()], path)
    assert edges_of(nodesim.load(path, weight=True, directed=graph.is_directed())) == edges_of(
        graph
    )


@pytest.mark.parametrize("sep", ",; \t")
@given(networks())
def test_tables_without_a_header(tmp_path, sep, graph):
    assume(not any(node.startswith("'") for node in graph))
    write_rows(graph.edges(data="weight"), tmp_path / "graph.txt", delimiter=sep)
    g = nodesim.load(tmp_path / "graph.txt", weight=True, directed=graph.is_directed())
    assert edges_of(g) == edges_of(graph)


@pytest.mark.parametrize(("suffix", "middle", "sep"), [("sif", ["pp"], "\t"), ("adjlist", [], " ")])
@given(networks())
def test_lists(saved, suffix, middle, sep, graph):
    assume(not any(sep in node or node == "#" for node in graph))  # a lone # starts a comment
    lines = [sep.join([u, *middle, *graph[u]]) for u in graph] + ["lone"]
    g = nodesim.load(saved("\n".join(lines), f"graph.{suffix}"), directed=graph.is_directed())
    assert set(g.nodes) == {*graph, "lone"}
    assert g.n_edges == graph.number_of_edges()
    assert all(graph.has_edge(u, v) for u, v in g.edges().rows())


@pytest.mark.parametrize("kind", ["sparse", "dense", "konect", "metis"])
@given(networks())
def test_numbered_formats(saved, kind, graph):
    graph = nx.convert_node_labels_to_integers(
        graph.to_undirected() if kind == "metis" else graph, 1
    )
    content, rows = io.BytesIO(), graph.edges(data="weight")
    if kind == "konect":
        content.write(f"% {'asym' if graph.is_directed() else 'sym'} posweighted\n".encode())
        content.write("".join(f"{u}\t{v} {w}\n" for u, v, w in rows).encode())
    elif kind == "metis":
        lines = [" ".join(f"{v} {data['weight']}" for v, data in graph[u].items()) for u in graph]
        content.write("\n".join([f"{len(graph)} {len(rows)} 001", *lines]).encode())
    else:
        matrix = nx.to_scipy_sparse_array(graph)
        scipy.io.mmwrite(content, matrix if kind == "sparse" else matrix.toarray())
    g = nodesim.load(saved(content.getvalue(), f"graph.{kind}"), weight=True)
    assert edges_of(g) == edges_of(graph)


SAMPLES = {
    "a.net": '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Edgeslist\n2 1 3\n',
    "b.net": "*Network x\n*Vertices 3\n1 a\n2 b\n3 c\n*Matrix\n0 1 0\n1 0 1\n0 1 0"
    "\n*Partition p\n*Vertices 3\n1\n1\n2",
    "a.gml": 'graph [ node [ id 5 label "a" ] node [ id 6 label "b" ] '
    'node [ id 7 label "c" graphics [ x 1 ] ]\n'
    "edge [ source 5 target 6 ] edge [ source 6 target 7 ] edge [ source 7 target 6 ] ]",
    "a.graphml": '<graphml><graph edgedefault="undirected"><node id="a"/><node id="b"/>'
    '<edge source="a" target="b"/><edge source="b" target="c"/></graph></graphml>',
    "a.gexf": '<gexf><graph><nodes><node id="0" label="a"/><node id="1" label="b"/>'
    '<node id="2" label="c"/>'
    '</nodes><edges><edge source="0" target="1"/>'
    '<edge source="1" target="2" weight="2"/></edges></graph></gexf>',
    "a.sif": "b pp a c\n",
    "a.adjlist": "# made by hand\na b\nb a c\nc\n",
    "a.csv": " ,a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
    "b.csv": 'source,target,weight\na,b,1\n"b",c,2\n',
    "a.mtx": "%MatrixMarket matrix coordinate pattern symmetric\n% 3 3 2\n2 1\n3 2\n",
    "b.mtx": "%%MatrixMarket matrix coordinate real general\n"
    "3 3 5\n1 2 1\n2 1 1\n2 3 4\n3 2 4\n1 3 0\n",
    "a.graph": "% sizes\n3 2 11\n9 2 1\n9 1 1 3 1\n9 2 1\n",
    "out.a": "% sym unweighted\n% 2 3 3\n1 2\n2 3\n",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_one_network_in_every_format(saved, cli, name):
    _, out, _ = cli("predict", saved(SAMPLES[name], name))
    assert out.translate(str.maketrans("ac", "13")).splitlines()[1:] == ["1,3,0.5,1", "3,1,0.5,1"]


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_graph_or_our_own_error(saved, name):
    rng, text, graphs = random.Random(name), SAMPLES[name], 0
    pieces = [
        "",
        "\n",
        " ",
        '"',
        "-1",
        "0",
        "9" * 20,
        "1e999",
        "*",
        "%",
        "#",
        "[",
        "]",
        ",",
        "\t",
        "é",
        "<",
    ]
    for _ in range(120):
        start = rng.randrange(len(text))
        damaged = text[:start] + rng.choice(pieces) + text[start + rng.choice([0, 1, 3, 999]) :]
        with contextlib.suppress(nodesim.NodesimError):
            g = nodesim.load(saved(damaged, name), weight=rng.random() < 0.3)
            graphs += len(g.edges()) == g.n_edges
    assert graphs


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.net", "*Vertices 3000000000\n*Edges\n1 2", "line 1: the header declares 3,000,000,000"),
        ("a.net", "*Vertices 2\n*Edges\n1 2\n2 3", "line 4: node 3 is outside"),
        ("a.net", "*Vertices 2\n*Edges\n1 2\n2", "line 4: a whole number is needed"),
        ("a.net", "*Vertices 3 1\n*Edges\n2 3", "stays on one side"),
        ("a.net", "*Vertices 2\n*Matrix\n0 1\n1", "needs 2 × 2 values"),
        (
            "a.mtx",
            "%%MatrixMarket matrix coordinate pattern general\n9999999999 9999999999 0",
            "limit",
        ),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2", "cut short"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 2", "triangular"),
        ("a.graph", "3 2\n2\n1", "cut short"),
        ("a.graph", "5000000000 1\n", "limit"),
        ("out.a", "% bip unweighted\n% 1 5000000000 1\n1 1", "limit"),
        ("a.sif", "a pp b\nb c", "line 2: a SIF line needs"),
        ("a.gml", "graph [\nnode [ id 1 ]\nedge [ source 1", "line 3: this list is never closed"),
        ("a.graphml", "<graphml>\n<graph>\n<node id='a'/>", "broken or cut short"),
        (
            "a.graphml",
            "<graphml><graph><edge source='a'/></graph></graphml>",
            "lacks its source or",
        ),
    ],
)
def test_bad_files(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        nodesim.load(saved(text, name))


@pytest.mark.parametrize("root", ["graphml", "gexf"])
def test_xml_entities_reach_nothing(saved, root):
    secret = saved("secret", "secret.txt")
    declared = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(InputError, match="entities"):
        nodesim.load(saved(f'{declared}<{root}><graph><node id="a">&e;</node></graph></{root}>'))
    outside = (
        f'<!DOCTYPE x SYSTEM "{secret.as_uri()}"><{root}><graph><node id="a"/></graph></{root}>'
    )
    assert nodesim.load(saved(outside)).nodes.to_list() == ["a"]


def test_names_are_labels_only_if_unique(saved):
    text = '*Vertices 2\n1 "a"\n2 "{}"\n*Edges\n1 2'
    assert nodesim.load(saved(text.format("b"))).nodes.to_list() == ["a", "b"]
    assert nodesim.load(saved(text.format("b")), names=False).nodes.to_list() == [1, 2]
    assert nodesim.load(saved(text.format("a"))).nodes.to_list() == [1, 2]


def test_edges_among_arcs_go_both_ways(saved):
    g = nodesim.load(saved("*Vertices 3\n*Arcs\n1 2 5\n*Edges\n2 3"), weight=True)
    assert g.edges().rows() == [(1, 2, 5), (2, 3, 1), (3, 2, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3 1\n1 1\n2 1\n3 2\n*Edges\n1 2\n3 1",
        "% bip unweighted\n1 1\n1 2",
        "%%MatrixMarket matrix coordinate pattern general\n1 2 2\n1 1\n1 2",
    ],
)
def test_formats_that_declare_two_sides(saved, text):
    g = nodesim.load(saved(text))
    assert pl.DataFrame([g.nodes, g.sides]).rows() == [(1, "source"), (1, "target"), (2, "target")]
    assert g.edges().rows() == [(1, 1), (1, 2)]


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml])
def test_sides_from_an_attribute(tmp_path, write):
    graph = nx.davis_southern_women_graph()
    graph.graph.clear()
    write(graph, tmp_path / "graph")
    assert nodesim.load(tmp_path / "graph").n_sources == 18
