"""GraphML and GEXF in other hands, and the page in a browser."""

import json
import shutil
from datetime import timedelta
from itertools import pairwise

import igraph
import networkx as nx
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import nodesim

SCRIPT = "</script><script>document.title='run'</script><img src=x>"
NAMES = ["a&b", SCRIPT, 'say "hi"', "日本", "007", "two\nlines"]
TABLE = pl.DataFrame(
    {
        "id": NAMES,
        "name": [*"uvwxyz"],
        "age": [1, None, 3, 4, 5, 2**40],
        "share": [0.1, 1e-9, 3, 4, 5, 6],
        "ok": [True, False] * 3,
    }
)
EDGES = [(u, v, place + 0.5) for place, (u, v) in enumerate(pairwise(NAMES))]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_every_attribute_survives(tmp_path, suffix, directed):
    g = nodesim.load(EDGES, weight=True, directed=directed, node_table=TABLE)
    links, path = nodesim.predict(g, explain=True), tmp_path / f"g.{suffix}"
    nodesim.export(g, path, links)
    ours = nodesim.load(path, weight=True, where="not predicted")
    assert ours.node_table.equals(g.node_table)
    assert ours.edges().equals(g.edges())
    theirs = getattr(nx, f"read_{suffix}")(path)
    assert theirs.number_of_edges() == 5 + 4
    for row in TABLE.iter_rows(named=True):
        assert {key: theirs.nodes[row["id"]].get(key) for key in TABLE.columns[1:]} | {
            "id": row["id"]
        } == row
    for u, v, score in links["source", "target", "score"].rows():
        assert (theirs[u][v]["predicted"], theirs[u][v]["score"]) == (True, score)
    assert (theirs[NAMES[0]][NAMES[1]]["predicted"], theirs[NAMES[0]][NAMES[1]]["weight"]) == (
        False,
        0.5,
    )
    if suffix == "graphml":
        peer = igraph.Graph.Read_GraphML(str(path))
        assert (peer.vs["share"], sum(peer.es["predicted"])) == (g.node_table["share"].to_list(), 4)


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_two_sides_with_the_same_labels(tmp_path, suffix):
    g = nodesim.load([(1, 1), (1, 2), (2, 2)], bipartite=True)
    nodesim.export(g, tmp_path / f"g.{suffix}", nodesim.predict(g), sides=("source", "target"))
    back = nodesim.load(tmp_path / f"g.{suffix}", where="predicted")
    assert (back.node_table.equals(g.node_table), back.edges().rows()) == (True, [(2, 1)])


def test_a_workbook_is_readable(tmp_path):
    nodesim.stream.predict(
        [(1, 2), (2, 3), (1, 4), (4, 3)], top=1, explain=True, show="linked"
    ).write(tmp_path / "t.xlsx")
    assert CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    ).to_python()[1][-2:] == ["2, 4", False]


def test_the_page_in_a_browser(tmp_path):
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if program is None:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    g = nodesim.load(EDGES, node_table=TABLE.drop("name"))
    nodesim.export(g, tmp_path / "g.html", nodesim.predict(g), about={"measure": "ra"})
    with sync_playwright() as driver:
        page, seen = driver.chromium.launch(executable_path=program).new_page(offline=True), []
        page.on("request", lambda request: seen.append(request.url))
        page.on("pageerror", lambda error: seen.append(error))
        page.goto((tmp_path / "g.html").as_uri())
        page.fill("#search", "SCRIPT")
        page.click("#matches button")
        assert page.inner_text("#details h2") == SCRIPT
        assert page.inner_text("#details li") == '日本 0.5\nby way of say "hi"'

        spot = page.evaluate(
            "cy.nodes().filter((it) => it.data('name') == 'a&b').renderedPosition()"
        )
        page.click("#network", position=spot)
        assert f"by way of {SCRIPT}" in page.inner_text("#details")
        orders = []
        for _ in range(2):
            page.click("#results th button")
            orders.append(page.locator("#results td:first-child").all_inner_texts())
        assert orders[0] == orders[1][::-1] != orders[1]
        assert (page.title(), page.locator("img").count(), len(seen)) == ("nodesim", 0, 1)


SHARED = [(1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 1), (4, 1)]


def test_results_land_on_their_own_side(tmp_path, cli, saved):
    g, path = nodesim.load(SHARED, bipartite=True), tmp_path / "g.graphml"

    def scored():
        return {frozenset(ends) for *ends, it in nx.read_graphml(path).edges(data="score") if it}

    table = nodesim.related(g, [1], "rp3")
    assert table["node", "side"].row(-1)[1] == "target"
    nodesim.export(g, path, table)
    assert {node for node, it in nx.read_graphml(path).nodes(data="score") if it} == {
        f"target:{node}" for node in table["node"]
    }
    items, buyers = nodesim.similar(g, side="target"), nodesim.predict(g, side="target")
    for links in (table.drop("side"), items, buyers):
        with pytest.raises(nodesim.ArgumentError, match=r"either side.*sides="):
            nodesim.export(g, path, links)
    nodesim.export(g, path, buyers, sides=("target", "source"))
    assert scored() == {frozenset([f"target:{u}", f"source:{v}"]) for u, v, *_ in buyers.rows()}
    edges = saved(g.edges().write_csv())
    for command in (["similar"], ["matrix", "--sparse"]):
        assert cli(*command, edges, "--bipartite", "--side", "target", "-o", path)[0] == 0
        assert {node[:6] for ends in scored() for node in ends} == {"target"}


def test_results_keep_the_columns_of_the_node_table(tmp_path):
    own = pl.DataFrame({"id": [1, 2, 3], "rank": [*"abc"], "degree": [*"xyz"], "name": [*"uvw"]})
    g, path = nodesim.load([(1, 2), (2, 3)], node_table=own), tmp_path / "g.graphml"
    for show in (None, ["rank", "name"]):
        nodesim.export(g, path, nodesim.related(g, [1], k=1, show=show).drop("score"))
        assert [it for _, it in nx.read_graphml(path).nodes(data=True)][:2] == [
            {"rank_": "a", "degree": "x", "name": "u"},
            {"rank_": "b", "degree": "y", "name": "v", "rank": 1},
        ]
    roles = nodesim.roles(g, show="degree")
    assert roles.filter(node=2)["degree", "degree_"].row(0) == (2, "y")
    nodesim.export(g, path, roles)
    assert nodesim.load(path).node_table["degree", "degree_"].row(1) == (2, "y")


@pytest.mark.parametrize(
    ("value", "text"),
    [(timedelta(hours=2), "2:00:00"), ({"a": 1}, "{'a': 1}"), (b"\xff", "b'\\xff'")],
)
def test_attributes_of_any_type_are_written(tmp_path, value, text):
    g = nodesim.load([(1, 2), (2, 3)], node_table=pl.DataFrame({"id": [1], "x": [value]}))
    for suffix in ("graphml", "gexf", "html"):
        nodesim.export(g, tmp_path / f"g.{suffix}")
    assert nx.read_graphml(tmp_path / "g.graphml").nodes["1"]["x"] == text
    for suffix in ("csv", "xlsx"):
        nodesim.stream.predict(g, show="x").write(tmp_path / f"t.{suffix}")
    assert pl.read_csv(tmp_path / "t.csv")["source_x"][0] == text


def test_a_page_is_labelled_by_the_users_column_not_a_result_of_that_name(tmp_path):
    staff = pl.DataFrame({"node": [1, 2, 3], "rank": ["major", "captain", "private"]})
    g = nodesim.load([(1, 2), (2, 3)], node_table=staff)
    nodesim.export(g, tmp_path / "g.html", nodesim.roles(g), about={"label": "rank"})
    text = (tmp_path / "g.html").read_text(encoding="utf-8")
    data = json.JSONDecoder().raw_decode(text, text.index('{"label": '))[0]
    assert {node[data["label"]] for node in data["nodes"].values()} == {*staff["rank"]}
