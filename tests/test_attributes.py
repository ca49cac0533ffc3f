"""Node tables, conditions on rows, counted rows and times."""

import json
from datetime import datetime
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from test_tables import workbook

import nodesim
from nodesim import ArgumentError, InputError

EDGES = [(1, 2), (2, 3), (3, 4), (2, 4)]
STAFF = """Name,Floor,Employee ID,Share,Zip
"Oak, Jr",1,1,0.5,01
José,1,2,1.25,02
Elm,2,3,,03
Yew,2,9,2,04
"""
TABLE = [
    (1, "Oak, Jr", 1, 0.5, "01"),
    (2, "José", 1, 1.25, "02"),
    (3, "Elm", 2, None, "03"),
    (4, None, None, None, None),
    (9, "Yew", 2, 2.0, "04"),
]
FRAME = pl.read_csv(STAFF.encode(), schema_overrides={"Zip": pl.String})
SAVED = {
    "plain": STAFF,
    "European": FRAME.write_csv(separator=";").replace(".", ",").encode("cp1252"),
    "title and gaps": "Staff of the year\n\n"
    + STAFF.replace("\nElm", "\n,,,,\nElm").replace("\n", "\r\n"),
    "ids as floats": FRAME.cast({"Employee ID": float}).write_csv(),
    "NA": FRAME.write_csv(null_value="NA"),
    "workbook": workbook(("Staff", [FRAME.columns, *FRAME.rows()])),
}


@pytest.fixture
def staff():
    return nodesim.load(EDGES, node_table=FRAME)


@pytest.mark.parametrize("way", SAVED)
def test_a_node_table_as_people_save_it(saved, way):
    assert nodesim.load(EDGES, node_table=saved(SAVED[way])).node_table.rows() == TABLE


def test_a_node_table_lasts(staff, tmp_path):
    staff.save(tmp_path / "g.nodesim")
    others = [
        nodesim.load(tmp_path / "g.nodesim"),
        nodesim.split(staff).train,
        nodesim.load(staff, directed=True),
        nodesim.load(staff.to_networkx()),
        nodesim.load(EDGES, node_table=FRAME.to_pandas().set_index("Employee ID")),
    ]
    assert all(g.node_table.rows() == TABLE for g in others)
    stored = nodesim.load(Path(__file__).with_name("version-2.nodesim"))
    assert (stored.node_table["age"][0], stored.edges()["time"][1]) == (3, datetime(2024, 2, 1))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x\n1,a\n2,b\n1,c\n", {}, "line 4: the node table has '1' twice"),
        ("id,x\n71,a\n", {}, "no node of the graph"),
        ("1,a\n2,b\n", {}, "add a header"),
        ("id,x\n1,a\n", {"bipartite": True}, "which side"),
    ],
)
def test_bad_node_tables(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        nodesim.load(EDGES, node_table=saved(text), **options)


def test_the_side_of_a_node_table():
    ratings, films = (
        pl.DataFrame({"userId": [1, 2], "movieId": [1, 1]}),
        pl.DataFrame({"movieId": [1], "title": ["Up"]}),
    )
    for table in (
        films,
        {"target": films},
        films.rename({"movieId": "id"}).with_columns(side=pl.lit("target")),
    ):
        assert nodesim.load(ratings, node_table=table).node_table["title"].to_list() == [
            None,
            None,
            "Up",
        ]


def test_attributes_of_other_sources(saved):
    graph = nx.Graph([("a", "b")])
    graph.add_node("a", Age=3, tall=True, height=1.5)
    sources = [
        igraph.Graph.from_networkx(graph, vertex_attr_hashable="name"),
        saved(json.dumps(nx.node_link_data(graph, edges="edges"))),
    ]
    sources += [
        saved("\n".join(write(graph)), write.__name__)
        for write in (nx.generate_graphml, nx.generate_gexf, nx.generate_gml)
    ]
    for source in sources:
        assert nodesim.load(source).node_table.to_dicts()[0] == {
            "node": "a",
            "Age": 3,
            "tall": True,
            "height": 1.5,
        }


def test_showing_and_selecting_by_attributes(staff):
    shown = nodesim.similar(
        staff, nodes=pl.col("Floor") == 1, among=[3], show=["name", "degree", "linked"]
    )
    assert shown.columns[4:] == [
        "source_Name",
        "target_Name",
        "source_degree",
        "target_degree",
        "linked",
    ]
    assert [row[4:] for row in shown.rows()] == [
        ("Oak, Jr", "Elm", 1, 2, False),
        ("José", "Elm", 3, 2, True),
    ]
    assert nodesim.related(staff, pl.col("Zip") == "01", k=1, show="Name")["Name"][0] == "José"
    assert 1 not in nodesim.similar(staff, min_degree=2)["source", "target"].to_numpy()
    assert nodesim.score(staff, [(1, 2), (7, 2)], "cn", unknown="null", show="linked")[
        "linked"
    ].to_list() == [True, None]
    with pytest.raises(ArgumentError, match="did you mean 'Floor'"):
        nodesim.similar(staff, show="Flor")


LOG = """u,v,score,day,kind
a,b,0.95,2024-03-01,x
b,a,0.9,2024-01-31,x
b,c,0.4,2024-02-01,y
c,d,1,2024-02-13,x
"""


@pytest.mark.parametrize(
    "where", ["score >= 0.9", "kind = 'x'", pl.col("score") > 0.5, "day <> '2024-02-01'"]
)
def test_conditions_on_rows(saved, where):
    for source in (saved(LOG), pl.read_csv(LOG.encode()), pl.read_csv(LOG.encode()).to_pandas()):
        g = nodesim.load(source, where=where, duplicates="count")
        assert g.edges().rows() == [("a", "b", 2), ("c", "d", 1)]
        assert "left out 1 row" in str(g.report)


def test_only_a_sum_must_not_be_negative(saved):
    assert nodesim.load(
        saved("a b 3\na b -1\nb c -1\nb c 1"), weight=2, duplicates="sum"
    ).edges().rows() == [("a", "b", 2)]
    with pytest.raises(InputError, match="negative"):
        nodesim.load(saved("a b 3\nb c -1"), weight=2, duplicates="sum")


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M",
        "%d %b %Y %H:%M",
        "%B %d, %Y %H:%M",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%a, %d %b %Y %H:%M:%S +0000",
    ],
)
def test_dates_as_people_write_them(saved, form):
    times = [datetime(2024, 2, 1, 0, 5), datetime(2024, 1, 31, 15, 30), datetime(2024, 3, 2, 12, 0)]
    rows = "".join(
        f'{pair},"{time:{form}}"\n' for pair, time in zip(["a,b", "b,c", "b,a"], times, strict=True)
    )
    assert nodesim.load(saved(f"u,v,at\n{rows}"), time="at").edges()["time"].to_list() == times[:2]


def test_doubtful_and_missing_times(saved):
    path = saved("u,v,at\na,b,01/02/2024\nb,c,03/02/2024\n")
    with pytest.raises(InputError, match=r"line 2: .*could be swapped.*time_format="):
        nodesim.load(path, time="at")
    assert nodesim.load(path, time="at", time_format="%d/%m/%Y").edges()["time"][0].month == 2
    for cell, message in (("", "missing"), ("soon", "no time")):
        with pytest.raises(InputError, match=f"line 3: .*{message}"):
            nodesim.load(saved(f"u,v,at\na,b,2024-01-31\nb,c,{cell}\n"), time="at")


def test_later_rows_change_nothing_in_the_training_graph():
    rng = np.random.default_rng(0)
    edges = rng.permutation(np.array(nx.gnm_random_graph(60, 200, seed=0).edges))

    def split(later):
        table = pl.DataFrame(np.vstack([edges[:180], later]), ["u", "v"], orient="row")
        return nodesim.split(
            nodesim.load(table.with_columns(t=np.minimum(np.arange(200), 180)), time="t"), by="time"
        )

    (train, hidden), (other, none) = split(edges[180:]), split(edges[180:] + np.array([0, 1000]))
    assert (train.n_edges, len(none)) == (180, 0)
    assert hidden["time"].min() > train.edges()["time"].max()
    assert train.edges().equals(other.edges())
    assert train.nodes.equals(other.nodes)


def test_weights_from_different_times_are_refused(saved):
    with pytest.raises(ArgumentError, match="different times"):
        nodesim.split(nodesim.load(saved(LOG), time="day", duplicates="count"), by="time")


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64])
def test_the_form_of_dates_that_are_stored_as_numbers(tmp_path, dtype):
    frame = pl.DataFrame(
        {"u": [1, 2], "v": [2, 3], "t": pl.Series([31012024, 1012024]).cast(dtype)}
    )
    frame.write_parquet(path := tmp_path / "g.parquet")
    for source in (frame, frame.to_pandas(), path):
        times = nodesim.load(source, time="t", time_format="%d%m%Y").edges()["time"]
        assert times.to_list() == [datetime(2024, 1, 31), datetime(2024, 1, 1)]
    with pytest.raises(InputError, match="lost zeros"):
        nodesim.load(frame.with_columns(t=1.2020), time="t", time_format="%m.%Y")


@pytest.mark.parametrize(
    ("cells", "message", "form", "first"),
    [
        ("24/01/15;24/02/20;23/12/25", "first or last", "%y/%m/%d", datetime(2024, 1, 15)),
        ("12.2023;01.2024", "a month and a year", "%m.%Y", datetime(2023, 12, 1)),
        ("2024-01-01 99:00", "is no time", None, None),
        ("2024-01-01 10:60", "is no time", None, None),
        ("2024-01-01 10:00:99", "is no time", None, None),
        ("2024-01-01 14:00 am", "is no time", None, None),
        ("24/1/5", "is no time", "%y/%m/%d", datetime(2024, 1, 5)),
    ],
)
def test_times_are_not_guessed(saved, cells, message, form, first):
    path = saved(
        "u,v,at\n"
        + "".join(f"a,{v},{at}\n" for v, at in zip("bcd", cells.split(";"), strict=False))
    )
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        nodesim.load(path, time="at")
    if form:
        assert nodesim.load(path, time="at", time_format=form).edges()["time"][0] == first


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        (["1,200", "900"], ".", [1200, 900]),
        (["1,200", "900"], ",", [1.2, 900]),
        (["1.200", "900"], ",", [1200, 900]),
        (["1 200,5", "900"], None, [1200.5, 900]),
        (["1.10", "1.2"], None, [1.1, 1.2]),
        (["1,200", "900"], None, None),
        (["1.10", "1.1"], None, None),
        (["555 1234", "555 123"], None, None),
        (["2.7.11.1", "10.0.0.1"], None, None),
        (["3,4,5", "6"], None, None),
    ],
)
def test_numbers_and_codes_in_a_node_table(saved, cells, decimal, values):
    table = saved(pl.DataFrame({"id": ["a", "b"], "x": cells}).write_csv(), "nodes.csv")
    for edges in ([("a", "b")], saved("source,target\na,b\n")):
        g = nodesim.load(edges, node_table=table, decimal=decimal)
        assert g.node_table["x"].to_list() == (values or cells)


def test_a_condition_on_dotted_codes(saved):
    path = saved("source,target,ec\na,b,2.7.11.1\nb,c,3.1.1.1\n")
    assert nodesim.load(path, where="ec = '2.7.11.1'").edges().rows() == [("a", "b")]


def test_node_tables_in_memory():
    both = FRAME.to_pandas().set_index("Employee ID", drop=False)
    assert nodesim.load(EDGES, node_table=both).node_table.rows() == TABLE
    for wrong in (5, [], object(), {"id": [1, 2], "x": [1, 2, 3]}):
        with pytest.raises(ArgumentError, match="node_table must be"):
            nodesim.load(EDGES, node_table=wrong)
