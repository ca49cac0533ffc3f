"""Networks that are already in memory."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import nodesim
from nodesim import InputError

EDGES = [(0, 1), (0, 2), (1, 2), (2, 3)]
COLUMNS = dict(zip(("source", "target"), map(list, zip(*EDGES, strict=True)), strict=True))
DENSE = nx.to_numpy_array(nx.Graph(EDGES))
SOURCES = {
    "pairs": lambda: EDGES,
    "generator": lambda: (pair for pair in EDGES),
    "sets": lambda: set(map(frozenset, EDGES)),
    "N×2": lambda: np.array(EDGES, np.uint8),
    "2×N": lambda: np.array(EDGES).T,
    "floats": lambda: np.array(EDGES, float),
    "objects": lambda: np.array(EDGES, object),
    "big-endian": lambda: np.array(EDGES, ">i4"),
    "Polars": lambda: pl.DataFrame(COLUMNS).select("target", pl.lit("x"), "source"),
    "lazy Polars": lambda: pl.LazyFrame(COLUMNS),
    "pandas": lambda: pd.DataFrame(COLUMNS, index=[9, 8, 7, 6]),
    "pandas without names": lambda: pd.DataFrame(EDGES),
    "pandas categories": lambda: pd.DataFrame(COLUMNS).astype("category"),
    "nullable pandas": lambda: pd.DataFrame(COLUMNS).astype("Int32"),
    "pandas adjacency": lambda: pd.DataFrame(DENSE),
    "pandas index": lambda: pd.DataFrame(COLUMNS).assign(n=7).set_index("source"),
    "pandas groups": lambda: pd.DataFrame(EDGES).assign(n=7, m=8).groupby([0, 1]).sum(),
    "adjacency with a column of names": lambda: pa.table(pd.DataFrame(DENSE, index=np.arange(4))),
    "records": lambda: pd.DataFrame(COLUMNS).to_dict("records"),
    "Arrow": lambda: pa.table(COLUMNS),
    "Arrow batch": lambda: pa.record_batch(COLUMNS),
    "NetworkX": lambda: nx.Graph(EDGES),
    "NetworkX edges": lambda: nx.Graph(EDGES).edges,
    "multigraph": lambda: nx.MultiGraph([*EDGES, (1, 0), (3, 3)]),
    "igraph": lambda: igraph.Graph(EDGES),
}


@pytest.mark.parametrize("name", SOURCES)
def test_sources(name):
    g = nodesim.load(SOURCES[name]())
    assert (g.edges().rows(), g.directed, g.nodes.dtype) == (EDGES, False, pl.Int64)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float32, np.longdouble, complex])
@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.coo_matrix])
def test_sparse_matrices(layout, dtype, kind):
    assert nodesim.load(kind(DENSE.astype(dtype)).asformat(layout)).edges().rows() == EDGES


def test_what_a_matrix_says_about_its_graph():
    triangle = sparse.csr_array(np.triu(DENSE))
    with pytest.raises(InputError, match="triangular"):
        nodesim.load(triangle)
    assert nodesim.load(triangle, directed=False).edges().rows() == EDGES
    assert nodesim.load(sparse.csr_array([[0, 1], [2, 0]])).directed
    assert nodesim.load(sparse.csr_array(DENSE[:3])).bipartite
    assert nodesim.load(sparse.csr_array(DENSE), bipartite=True).n_nodes == 8
    assert nodesim.load(DENSE, format="matrix").edges().rows() == EDGES
    assert (
        nodesim.load(sparse.csr_array(DENSE), weight=True, duplicates="sum").edges()["weight"].max()
        == 1
    )


def test_stored_zeros_and_repeats_in_a_matrix():
    entries = np.array([100, 100, 0], np.int8), ([0, 0, 1], [1, 1, 2])
    matrix = sparse.coo_array(entries, shape=(3, 3))
    assert nodesim.load(matrix, weight=True, directed=True).edges().rows() == [(0, 1, 200)]
    assert matrix.nnz == 3


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_in_pandas(dtype):
    g = nodesim.load(pd.DataFrame({"from": ["007", "7"], "to": ["NA", "NA"]}).astype(dtype))
    assert g.nodes.to_list() == ["007", "7", "NA"]


def test_a_cross_table_is_bipartite():
    g = nodesim.load(pd.crosstab(pd.Series(["u", "v", "v"]), pd.Series(["a", "b", "c"])))
    assert (g.bipartite, g.edges().rows()) == (True, [("u", "a"), ("v", "b"), ("v", "c")])


def test_any_object_can_be_a_node():
    g = nodesim.load(nx.grid_2d_graph(2, 2))
    assert nodesim.score(g, [((0, 0), (1, 1))], "cn").rows() == [("(0, 0)", "(1, 1)", 2)]
    assert nodesim.similar(g, nodes=[(0, 1)])["target"].to_list() == ["(1, 0)"]
    assert nodesim.load(np.array([[2**63, 1], [1, 2], [2, 3]], np.uint64)).nodes.dtype == pl.String


def test_declared_nodes_keep_their_order():
    graph = nx.DiGraph([("z", "a")])
    graph.add_node("m")
    g = nodesim.load(graph, nodes=["b", "a"])
    assert (g.nodes.to_list(), g.directed) == (["z", "a", "m", "b"], True)
    assert nodesim.load(nx.Graph([(1, 2)]), directed=True).edges().rows() == [(1, 2), (2, 1)]


def test_weights_and_names_from_libraries():
    graph = igraph.Graph([(0, 1)], vertex_attrs={"name": ["b", "a"]}, edge_attrs={"calls": [3]})
    assert nodesim.load(graph, weight="calls").edges().rows() == [("b", "a", 3)]
    multi = nx.MultiGraph([(1, 2, {"weight": 1}), (1, 2, {"weight": 2})])
    assert nodesim.load(multi, weight=True, duplicates="sum").edges().rows() == [(1, 2, 3)]
    assert nodesim.load(np.array([[1, 2, 0.5]]), weight=True).edges().rows() == [(1, 2, 0.5)]
    assert nodesim.load(igraph.Graph.Full_Bipartite(2, 3)).n_sources == 2


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (np.eye(2), {}, "2×2 array is ambiguous"),
        (np.eye(3), {}, 'format="matrix"'),
        ([1, 2, 3], {}, "not a pair"),
        (["ab", "bc"], {}, "not a pair"),
        ({"a": ["b"]}, {}, "is no network"),
        (None, {}, "is no network"),
        ([(1, "1")], {}, "share the label"),
        (pl.DataFrame({"a": [1], "b": ["1"]}), {}, "share the label"),
        ([(1, None)], {}, "target in row 0"),
        ([("a", pd.NA)], {}, "target in row 0"),
        (pd.DataFrame({"a": [1, 2], "b": [2, np.nan]}), {}, "target in row 1"),
        (pl.DataFrame({"a": [1]}), {}, "one column"),
        ([(1, 2, -1)], {"weight": True}, "'1' – '2': the weight -1 is negative"),
        (nx.Graph([(1, 2, {"weight": 1}), (2, 3)]), {"weight": True}, "'2' – '3': .* missing"),
        (nx.path_graph(3), {"bipartite": True}, "declare no sides"),
    ],
)
def test_bad_sources(source, options, message):
    with pytest.raises(InputError, match=message):
        nodesim.load(source, **options)
