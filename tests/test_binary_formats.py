"""JSON, NumPy, MATLAB, UCINET, DOT and Parquet, and the fine print of other formats."""

import io
import json
import uuid

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from scipy import sparse
from scipy.io import savemat

import nodesim
from nodesim import InputError

EDGES = [(0, 1, 2.0), (0, 2, 0.5), (1, 2, 1.0), (2, 3, 4.0)]
NETWORK = nx.Graph([(u, v, {"weight": weight}) for u, v, weight in EDGES])
DENSE = nx.to_numpy_array(NETWORK)


def written(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def as_json(content):
    return json.dumps(content).encode()


LINKS = [{"source": u, "target": v, "value": weight} for u, v, weight in EDGES]
FILES = {
    "node-link.json": as_json(nx.node_link_data(NETWORK, edges="edges")),
    "d3.json": as_json({"nodes": [{"name": str(n)} for n in range(4)], "links": LINKS}),
    "records.json": as_json(LINKS),
    "arrays.json": as_json([["source", "target", "weight"], *EDGES]),
    "g.cyjs": as_json(nx.cytoscape_data(NETWORK)),
    "dense.npy": written(lambda file: np.save(file, DENSE)),
    "rows.npy": written(lambda file: np.save(file, np.array(EDGES))),
    "sparse.npz": written(lambda file: sparse.save_npz(file, sparse.csr_array(DENSE))),
    "named.npz": written(lambda file: np.savez(file, a=DENSE, groups=np.ones((4, 7)))),
    "g.dot": b"graph { 0--1 [weight=2]; 0--2 [weight=.5]; 1--2; subgraph {2--3 [weight=4]} }",
    "full.dl": b"dl n=4\nlabels:\n0,1,2,3\ndata:\n0 2 .5 0\n2 0 1 0\n.5 1 0 4\n0 0 4 0\n",
    "half.dl": b"DL N=4 FORMAT=LOWERHALF DIAGONAL ABSENT\nLABELS:\n0 1 2 3\nDATA:\n2\n.5 1\n0 0 4",
    "list.dl": b"dl n=4 format=edgelist1\nlabels embedded:\ndata:\n"
    + b"0 1 2\n1 0 2\n0 2 .5\n2 0 .5\n1 2\n2 1\n2 3 4\n3 2 4\n",
}
MATLAB = written(lambda file: savemat(file, {"Problem": {"A": sparse.csc_array(DENSE), "id": 7}}))


@pytest.mark.parametrize("name", FILES)
def test_one_network_in_each_format(saved, name):
    assert nodesim.load(saved(FILES[name], name), weight=True).edges().rows() == EDGES


def test_matlab_counts_from_one_and_asks_which_matrix(saved):
    expected = [(u + 1, v + 1, weight) for u, v, weight in EDGES]
    assert nodesim.load(saved(MATLAB, "g.mat"), weight=True).edges().rows() == expected
    path = saved(written(lambda file: savemat(file, {"c": DENSE, "b": 1 - np.eye(3)})), "g.mat")
    with pytest.raises(InputError, match="name one with sheet="):
        nodesim.load(path)
    assert nodesim.load(path, sheet="b").n_edges == 3


def test_d3_gives_ends_as_places(saved):
    content = {"nodes": [{"name": name} for name in "abcd"], "links": LINKS[2:]}
    assert nodesim.load(saved(as_json(content))).edges().rows() == [("b", "c"), ("c", "d")]


def test_two_mode_ucinet(saved):
    text = "dl nr=2 nc=3\nlabels embedded\ndata:\nx y z\na 1 0 1\nb 0 1 0\n"
    g = nodesim.load(saved(text))
    assert (g.bipartite, g.edges().rows()) == (True, [("a", "x"), ("a", "z"), ("b", "y")])


@pytest.mark.parametrize("name", [*FILES, "g.mat"])
def test_a_truncated_file_gets_one_line(saved, cli, name):
    content = FILES.get(name, MATLAB)
    cut = content[:30] if name == "list.dl" else content[:-9]
    status, _, message = cli("info", saved(cut, name))
    assert (status, message.count("\n")) == (1, 1)


def test_nothing_is_unpickled(saved):
    content = written(lambda file: np.save(file, np.array([{}, {}], object)))
    with pytest.raises(InputError, match="Python objects"):
        nodesim.load(saved(content, "g.npy"))


def test_our_own_folder_of_parts_reads_back(tmp_path):
    nodesim.stream.similar(NETWORK).write(f"{tmp_path}/parts/")
    expected = nodesim.load(nodesim.similar(NETWORK)).edges()
    assert nodesim.load(tmp_path / "parts").edges().equals(expected)
    assert len(nodesim.score(NETWORK, tmp_path / "parts")) == len(nodesim.similar(NETWORK))


def test_parquet_with_bytes_uuids_and_an_odd_time_zone(tmp_path):
    id = uuid.UUID(int=2**100 + 7)
    columns = {
        "source": pa.array([id.bytes], pa.binary(16)),
        "target": [b"elm"],
        "at": pa.array([1], pa.timestamp("s", "+05:30")),
    }
    pq.write_table(pa.table(columns), tmp_path / "g.parquet")
    assert nodesim.load(tmp_path / "g.parquet").edges().rows() == [(str(id), "elm")]


def test_a_list_is_no_label():
    for frame in (pl.DataFrame, pd.DataFrame):
        with pytest.raises(InputError, match="is no label"):
            nodesim.load(frame({"source": ["a"], "target": [["b", "c"]]}))


GEXF = """<gexf><graph><attributes class="edge" mode="dynamic">
<attribute id="weight" title="Weight"/></attributes><edges>{}</edges></graph></gexf>"""


@pytest.mark.parametrize(
    ("edge", "weight"),
    [
        ("/>", 1),
        ('weight="2"><attvalues><attvalue for="weight" value="5"/></attvalues></edge>', 5),
        ('><attvalue for="weight" value="5"/><attvalue for="weight" value="4"/></edge>', 9),
    ],
)
def test_gexf_weights(saved, edge, weight):
    path = saved(GEXF.format(f'<edge source="a" target="b" {edge}'))
    assert nodesim.load(path, weight=True, duplicates="sum").edges().rows() == [("a", "b", weight)]


def test_a_repeated_gml_id_is_an_error(saved):
    with pytest.raises(InputError, match="two nodes have the id '1'"):
        nodesim.load(saved('graph [ node [ id 1 label "a" ] node [ id 1 label "b" ] ]'))


def test_a_hidden_sheet_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "g.xlsx") as book:
        old, new = book.add_worksheet("Edges"), book.add_worksheet("Data")
        old.write_row(0, 0, [1, 2])
        new.write_row(0, 0, [3, 4])
        new.activate()
        old.hide()
    assert nodesim.load(tmp_path / "g.xlsx").edges().rows() == [(3, 4)]


def test_absurd_shapes_are_refused_before_they_are_read(tmp_path, saved):
    with xlsxwriter.Workbook(tmp_path / "g.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [1, 2])
        sheet.write("AW1000001", "stray")
    with pytest.raises(InputError, match="reaches cell AW1000001"):
        nodesim.load(tmp_path / "g.xlsx")
    with pytest.raises(InputError, match="over 100,000 cells"):
        nodesim.load(saved(" ".join(map(str, range(10**6)))))


def test_a_second_graph_in_a_dot_file_is_not_dropped(saved):
    with pytest.raises(nodesim.InputError, match="several graphs"):
        nodesim.load(saved("graph a { x -- y }\ngraph b { y -- z }\n", "two.dot"))
    nested = "graph a { subgraph b { x -- y } graph [rankdir=LR] subgraph { y -- z } }"
    assert nodesim.load(saved(nested, "one.dot")).n_edges == 2
