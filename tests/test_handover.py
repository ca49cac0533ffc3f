"""GraphML and GEXF in other hands, and the page in a browser."""

import shutil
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
    nodesim.export(g, tmp_path / f"g.{suffix}", nodesim.predict(g))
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
