"""Pair files, test sets and node lists as people save and type them."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import nodesim
from nodesim import InputError

TAGS = [("ann", "#ai"), ("bob", "#ai"), ("ann", "#ml"), ("Doe, Jane", "ann"), ("Roe, Al", "bob")]
SQUARE = [(1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (1, 6)]


@pytest.mark.parametrize("header", ["", "source,target\n", "# two tags\n"])
def test_a_pair_may_start_with_a_comment_mark_if_a_node_does(saved, header):
    pairs = saved(f"{header}ann,bob\n#ai,ann\n#ml,#ai\n")
    assert nodesim.score(TAGS, pairs, "cn")["source"].to_list() == ["ann", "#ai", "#ml"]


@pytest.mark.parametrize(
    "nodes", [["#ai", "ann"], ["#ml", "#ai"], ["Doe, Jane", "Roe, Al"], ["Doe, Jane"]]
)
def test_a_list_has_the_nodes_that_the_graph_knows(saved, nodes):
    listed = saved("\n".join(nodes))
    assert nodesim.profiles(TAGS, listed)["node"].to_list() == nodes
    assert nodesim.profiles(TAGS, str(listed))["node"].to_list() == nodes


def test_added_names_with_commas_need_quotes(saved):
    with pytest.raises(InputError, match="line 1: 'Poe, Ed' could be one name"):
        nodesim.load(TAGS, nodes=saved("Poe, Ed\nLee, Jo\n"))
    assert "Lee, Jo" in nodesim.load(TAGS, nodes=saved('"Poe, Ed"\n"Lee, Jo"\n')).nodes


@pytest.mark.parametrize("names", ["label,a,b", "id,left,right", "id,p,q", "weight,p,q"])
@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, "file"])
def test_a_leading_column_that_holds_no_nodes(saved, names, form):
    columns = dict(zip(names.split(","), ([0, 1], [3, 4], [5, 6]), strict=True))
    pairs = saved(pl.DataFrame(columns).write_csv()) if form == "file" else form(columns)
    assert nodesim.score(SQUARE, pairs, "cn").rows() == [(3, 5, 1), (4, 6, 1)]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("x,y,day\n1,2,9\n2,3,9\n", [(1, 2), (2, 3)]),
        ("Drug,Target,Source\nd1,p1,bank\nd2,p1,atlas\n", [("d1", "p1"), ("d2", "p1")]),
        ("note,Target,Source\nn,b,a\nm,c,a\n", [("a", "b"), ("a", "c")]),
        ("ash,bay\n#ash,dew\nbay,cob\n", [("ash", "bay"), ("bay", "cob")]),
    ],
)
def test_the_ends_of_edges(saved, text, edges):
    assert nodesim.load(saved(text), directed=True).edges().rows() == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tag,user,w\n#ai,ann,1\n#ml,bob,1\n", "line 2: .* a comment or a row"),
        ("a;b;weight\nA;B;1.200\nB;C;950\n", "line 2: .* decimals or thousands"),
        ("a;b;weight\nA;B;0.900\nB;C;0,45\nC;D;1.000\n", "line 4: .* one way"),
    ],
)
def test_doubtful_rows_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        nodesim.load(saved(text), weight=True)


def test_a_decimal_comma_is_reported(saved):
    g = nodesim.load(saved("a;b;weight\nA;B;2\nB;C;0,45\n"), weight=True)
    assert "read '0,45' as 0.45" in str(g.report)


@pytest.mark.parametrize("length", [3, 4])
def test_two_arrays_are_the_two_ends(length):
    ends = np.arange(length), np.arange(length) + 1
    assert nodesim.load(ends).edges().rows() == list(zip(*ends, strict=True))


def test_what_excel_did_to_cells_is_reported(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "genes.xlsx", {"default_date_format": "d-mmm"}) as book:
        sheet = book.add_worksheet()
        rows = [("source", "target"), ("TP53", "MDM2"), (), (date(2020, 9, 2), "TP53")]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        for column in (0, 1):
            sheet.write_formula(2, column, "=NA()", None, "#N/A")
    report = str(nodesim.load(tmp_path / "genes.xlsx").report)
    assert "skipped 1 row with nothing, or only errors" in report
    assert "2020-09-02 stands among names" in report


@pytest.mark.parametrize(
    ("edges", "text", "message"),
    [
        (TAGS, "left_one,right_one\nann,bob\n", "may be a header"),
        (SQUARE, "source,target,label\n1,3,1\n1,4,0\n", "'label' may tell links"),
    ],
)
@pytest.mark.parametrize("bipartite", [False, True])
def test_slips_in_a_test_set_are_refused(saved, edges, text, message, bipartite):
    with pytest.raises(InputError, match=message):
        nodesim.evaluate(nodesim.load(edges, bipartite=bipartite), "pa", test=saved(text))


def test_evaluate_counts_the_nodes_that_it_adds(cli, saved):
    graph, test = saved("1 2\n2 3\n3 4\n"), saved("1 3\n4 9\n", "test.txt")
    assert "took 1 node that the graph lacks" in cli("evaluate", graph, "--test", test)[2]


@pytest.mark.parametrize("command", ["score", "evaluate --test", "similar --nodes"])
def test_no_input_is_written_over(cli, saved, command):
    graph, listed = saved("1 2\n2 3\n3 4\n"), saved("1,3\n2,4\n", "listed.csv")
    name, *option = command.split()
    status, _, message = cli(name, graph, *option, listed, "-o", listed)
    assert (status, listed.read_text()) == (1, "1,3\n2,4\n")
    assert "is an input" in message


def test_whole_floats_in_lists_are_the_graphs_integers(saved):
    assert nodesim.score(SQUARE, saved("u,v\n1.0,3.0\n"), "cn").rows() == [(1, 3, 1)]
    assert nodesim.profiles(SQUARE, saved("1.0\n3.0\n"))["node"].to_list() == [1, 3]
    versions = [("1.0", "a"), ("2.0", "a")]
    assert nodesim.score(versions, saved("1.0,2.0\n"), "cn").rows() == [("1.0", "2.0", 1)]


def test_a_mistyped_path_is_no_node(cli, saved):
    with pytest.raises(InputError, match=r"all_nodez\.txt: no such file"):
        nodesim.load(SQUARE, nodes="all_nodez.txt")
    assert cli("info", saved("1 2\n"), "--add-nodes", "all_nodez.txt")[0] == 1


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0)])
def test_the_column_of_a_node_list_is_the_one_with_the_graphs_labels(saved, cli, order):
    staff = pl.DataFrame({"Employee ID": [1, 4, 9], "Name": [*"abc"], "Department": [*"xxy"]})
    staff = staff.select(pl.nth(order))
    listed = saved(staff.write_csv(), "staff.csv")
    for nodes in (listed, staff, staff.to_pandas()):
        assert nodesim.load([(1, 4)], nodes=nodes).nodes.to_list() == [1, 4, 9]
    assert "nodes,3" in cli("info", saved("1 4\n"), "--add-nodes", listed)[1]


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(nodesim.NodesimWarning) as caught:
        nodesim.similar([(1, 2), (2, 3)], nodes=[1, 9], unknown="skip")
    assert caught[0].filename == __file__
