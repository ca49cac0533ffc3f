"""Which columns are the ends: the right graph or a question, and advice that works."""

import random
import re
import shlex
from datetime import datetime, timedelta

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import nodesim
from nodesim import ArgumentError, InputError

LABELS = [lambda n: n, lambda n: n + 1, lambda n: 5000 + 37 * n, "p{}".format, "N-{:04}".format]
HEADERS = [("source", "target"), ("caller", "callee"), ("who", "whom"), ("hero", "ally")]


def other_columns(rng, count):
    start = datetime(2021, 3, 1)
    moments = sorted(start + timedelta(seconds=rng.randrange(10**7)) for _ in range(count))
    return {
        "seen": [int(moment.timestamp()) for moment in moments],
        "tick": sorted(20 * rng.randrange(5000, 9000) for _ in range(count)),
        "on": [moment.strftime(rng.choice(["%Y-%m-%d", "%d/%m/%Y %H:%M"])) for moment in moments],
        "season": [rng.randrange(1990, 2021) for _ in range(count)],
        "n": list(range(count)),
        "ref": [f"T{900 + row}" for row in range(count)],
        "paid": [round(rng.lognormvariate(3, 1), 2) for _ in range(count)],
        "cents": [rng.randrange(10**4, 10**6) for _ in range(count)],
        "channel": [rng.choice(["mail", "phone", "chat"]) for _ in range(count)],
    }


def hidden_ends(seed):
    """A table with a graph's ends among other columns, and that graph's edges."""
    rng = random.Random(seed)
    size, label = rng.choice([12, 40, 300]), rng.choice(LABELS)
    network = rng.choice(
        [nx.gnm_random_graph(size, 3 * size, seed), nx.barabasi_albert_graph(size, 2, seed)]
    )
    edges = [(label(u), label(v)) for u, v in network.edges]
    if rng.random() < 0.5:
        rng.shuffle(edges)
    others = rng.sample(sorted(other_columns(rng, len(edges)).items()), rng.randint(1, 4))
    columns = [*zip(rng.choice(HEADERS), map(list, zip(*edges, strict=True)), strict=True), *others]
    rng.shuffle(columns)
    return pl.DataFrame(dict(columns)), {frozenset(edge) for edge in edges}


@pytest.mark.parametrize("form", ["header", "bare", "memory"])
def test_the_right_graph_or_a_question(saved, form):
    asked = 0
    for seed in range(300):
        table, edges = hidden_ends(seed)
        if form != "memory":
            table = saved(table.write_csv(include_header=form == "header"))
        try:
            g = nodesim.load(table, header=True if form == "header" else None)
        except InputError as error:
            assert "unclear which columns" in str(error), seed
            asked += 1
        else:
            assert set(map(frozenset, g.edges().rows())) == edges, seed
    print(f"{form}: asked {asked} times of 300")
    assert asked < 45


def ordinary(seed):
    rng = np.random.default_rng(seed)
    count, size = int(rng.choice([6, 50, 4000])), int(rng.choice([10, 80, 3000]))
    u, v = rng.integers(0, size, (2, count))
    u = np.sort(u) if seed % 2 else u
    firsts = [(u, v), ([f"u{n}" for n in u], v), ([f"u{n}" for n in u], [f"i{n}" for n in v])]
    thirds = [
        rng.integers(1, 6, count),
        rng.geometric(0.1, count),
        rng.integers(1, 1000, count),
        rng.random(count),
        rng.integers(10**9, 15 * 10**8, count),
        np.arange(count),
    ]
    columns = [*firsts[seed % 3], *(thirds[i] for i in rng.permutation(6)[: 1 + seed % 5 // 4])]
    return pl.DataFrame({f"c{place}": column for place, column in enumerate(columns)})


def test_the_first_two_columns_win_where_nothing_speaks_against_them(saved):
    for seed in range(300):
        table = ordinary(seed)
        path = saved(table.write_csv(include_header=False, separator=" "))
        expected = nodesim.load(path, source=0, target=1).edges()
        assert nodesim.load(path).edges().equals(expected), seed


@pytest.mark.parametrize(
    ("header", "bipartite"),
    [
        ("user_id,item_id", True),
        ("CustomerID,ProductID", True),
        ("author,paper", True),
        (":START_ID(A),:END_ID(B)", True),
        (":START_ID(A),:END_ID(A)", False),
        ("follower,followee", False),
        ("user_id,friend_id", False),
        ("user1,user2", False),
        ("u,i", False),
    ],
)
def test_a_header_may_declare_two_sides(saved, header, bipartite):
    path = saved(f"{header}\n1,2\n2,1\n2,3\n")
    for source in (path, pd.read_csv(path), pl.read_csv(path)):
        assert nodesim.load(source).bipartite == bipartite
    assert not nodesim.load(path, bipartite=False).bipartite


@pytest.mark.parametrize("third", [lambda n: n % 3 + 1, lambda n: n / 7, lambda n: "ab"[n % 2]])
def test_the_children_of_a_tree_are_no_row_numbers(saved, third):
    rows = "".join(f"{child} {child // 2} {third(child)}\n" for child in range(1, 60))
    assert nodesim.load(saved(rows)).edges().rows() == [(n // 2, n) for n in range(1, 60)]


def layouts():
    rng, count = np.random.default_rng(0), 2000
    u, v = rng.integers(0, 90_000, (2, count))
    few, other_few = rng.integers(0, 12, (2, count))
    near, far = rng.integers(0, 700, (2, count))
    text = np.strings.add
    return {
        "page,linked_page,likes,shares": ([u, v, few, other_few], 0, 1),
        "a,b,c,d": ([10**9 + 9000 * u, 10**9 + 9000 * v, few, other_few], 0, 1),
        "h,r,t2": ([near, rng.integers(0, 200, count), far], 0, 2),
        "id,parent_id,depth": ([np.arange(count) + 2, np.arange(count) // 3 + 1, few], 0, 1),
        "srcip,sport,dstip": ([text("a", few.astype(str)), u, text("b", near.astype(str))], 0, 2),
        "gene,go_term,evidence": (
            [text(mark, it.astype(str)) for mark, it in (("G", u), ("GO:", far), ("E", few))],
            0,
            1,
        ),
    }


@pytest.mark.parametrize("header", layouts())
def test_layouts_of_real_exports(saved, header):
    columns, source, target = layouts()[header]
    table = pl.DataFrame(columns, header.split(","), orient="col")
    expected = nodesim.load(table, source=source, target=target).edges()
    assert nodesim.load(saved(table.write_csv())).edges().equals(expected)
    assert nodesim.load(table).edges().equals(expected)


def test_ids_numbered_as_two_sides_are_pointed_out(saved):
    rows = "".join(f"{item % 7} {item}\n" for item in range(40))
    assert "bipartite=True" in str(nodesim.load(saved(rows)).report)


DENSE = ",a,b,c,d,e\n0,1,2,9,9,9\n1,2,3,8,8,8\n"


@pytest.mark.parametrize(
    ("text", "given", "advice", "nodes", "edges"),
    [
        ("user,badge_code\n1,2\n2,1\n", "", "--bipartite", 4, 2),
        ("user,buddy\n1,2\n2,1\n", "", "--no-bipartite", 2, 1),
        ("u,v,label\n1,2,1\n2,3,0\n", "", "--weight label", 3, 1),
        ("u,v,label\n1,2,1\n2,3,0\n", "", "--source u --target v", 3, 2),
        (
            "".join(f"ego p{n % 9} q{n % 7}\n" for n in range(30)),
            "",
            "--source 1 --target 2",
            16,
            30,
        ),
        ("5 3\n1 2\n2 3\n4 5\n", "", "--header", 5, 3),
        ("5 3\n1 2\n2 3\n4 5\n", "", "--no-header", 5, 4),
        ("9\n1 2\n2 3\n", "", "--skip-rows 1", 3, 2),
        (DENSE, "", "--format matrix", 7, 10),
        (DENSE, "", "--format table", 3, 2),
        ("1 2 3\n2 3\n4 1\n", "", "--format adjlist", 4, 4),
        ("a,b\n#c,d\nb,d\n", "", '--comments ""', 4, 3),
        ("a,b\n#c,d\nb,d\n", "", "--comments '#'", 3, 2),
        ('a,b,"1,234"\n', "--weighted", "--decimal ,", 2, 1),
        ("a,b,1\na,b,2\n", "--weighted", "--duplicates sum", 2, 1),
        (",a,b\na,0,1\nb,0,0\n", "", "--undirected", 2, 1),
        (",a,b,c\na,0,1,1\nb,1,0,0\n", "", "--bipartite", 5, 3),
        ("<?a> <b>\n", "", "--format table", 2, 1),
    ],
)
def test_the_option_that_an_error_names_gives_the_right_graph(
    cli, saved, text, given, advice, nodes, edges
):
    command = ["info", saved(text), *given.split()]
    assert advice in cli(*command)[2]
    out = cli(*command, *shlex.split(advice))[1]
    assert re.findall(r"(?m)^(?:nodes|edges),(\d+)", out) == [str(nodes), str(edges)]


def test_a_name_may_hold_other_names(saved):
    path = saved('from,to\n"Paris, Texas",Paris\nTexas,Paris\n')
    with pytest.raises(InputError, match=r"lists several nodes.*source= and target="):
        nodesim.load(path)
    assert nodesim.load(path, source="from", target="to").n_nodes == 3


@pytest.mark.parametrize(
    ("cells", "nodes"),
    [
        ("2.0 1e+05", [1, 2, 100000]),
        ("2.0 2.5", ["1", "2.0", "2.5"]),
        ("2.0 007", ["007", "1", "2.0"]),
        ("2.0 2E10", ["1", "2.0", "2E10"]),
        ("2.0 9007199254740993.0", ["1", "2.0", "9007199254740993.0"]),
    ],
)
def test_whole_numbers(saved, cells, nodes):
    text = "".join(f"1,{cell}\n" for cell in cells.split())
    assert nodesim.load(saved(text)).nodes.to_list() == nodes


def test_ids_that_a_spreadsheet_rounded_are_refused(saved):
    with pytest.raises(InputError, match="has lost digits"):
        nodesim.load(saved("u,v\n1,1.23457E+11\n2,1.23457E+11\n"))


def test_a_no_break_space_is_a_space(saved):
    assert nodesim.load(saved("New\u00a0York,a\nNew York,b\n")).n_nodes == 3


def test_no_row_vanishes_uncounted(saved):
    text = "source,target,note\nsource,sink,\nsource,target,\n,,x\n,,\n# remark\nsink,target,\n"
    report = str(nodesim.load(saved(text)).report)
    assert all(it in report for it in ("1 repeated header", "2 empty rows", "1 comment line"))


@pytest.mark.parametrize(
    "options", [{"duplicates": "sum"}, {"sheet": "A"}, {"format": "adjlist", "header": True}]
)
def test_an_option_that_cannot_apply_is_an_error(saved, options):
    for source in (saved("1 2\n"), [(1, 2)], nx.path_graph(2), nodesim.load([(1, 2)])):
        with pytest.raises(ArgumentError, match=r"does not apply|needs weight"):
            nodesim.load(source, **options)
        assert nodesim.load(source, directed=False).n_edges == 1


@pytest.mark.parametrize(
    "header", ["InvoiceNo,StockCode", "CustomerNumber,ProductCode", "patient_id,doctor_id"]
)
def test_numbered_things_of_two_kinds_are_two_sides(saved, header):
    g = nodesim.load(saved(f"{header}\n1,1\n1,2\n2,1\n3,2\n"))
    assert (g.bipartite, g.n_nodes, g.n_edges) == (True, 5, 4)


@pytest.mark.parametrize("again", ["Account", "Account.1"])
def test_accounts_beside_their_banks_get_a_question(saved, again):
    edges = list(nx.gnm_random_graph(60, 200, seed=0).edges)
    rows = [f"{u % 5},A{u},{v % 5},A{v}\n" for u, v in edges]
    path = saved("".join([f"From Bank,Account,To Bank,{again}\n", *rows]))
    with pytest.raises(InputError, match="unclear which columns") as error:
        nodesim.load(path)
    source, target = re.findall(r'source="?([^" ]+)"? target="?([^" ]+)', str(error.value))[-1]
    g = nodesim.load(path, source=source, target=target)
    assert {*map(frozenset, g.edges().rows())} == {frozenset([f"A{u}", f"A{v}"]) for u, v in edges}


def test_small_sorted_times_before_the_ends_get_a_question(saved):
    rng = np.random.default_rng(0)
    rows = zip(np.sort(rng.integers(1, 200, 3000)), *rng.integers(0, 400, (2, 3000)), strict=True)
    with pytest.raises(InputError, match="source=1 target=2"):
        nodesim.load(saved("".join(f"{t} {u} {v}\n" for t, u, v in rows)))
