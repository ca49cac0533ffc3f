"""Small made-up files, each after a real one that is easy to misread."""

import csv
import re
import shlex
from pathlib import Path

import pytest

import nodesim

CASES = Path(__file__).parent / "cases"
with (CASES / "expected.tsv").open() as table:
    EXPECTED = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
# The files that ask, with the answer that their message must offer.
ANSWERS = {
    "indexed_features.csv": "--format table",
    "user_then_items.txt": "--format adjlist --bipartite",
    "labelled_pairs.csv": "--weight label",
    "hash_labels_first.txt": '--comments ""',
}
TO_MEND = {
    "several_recipients.csv": "lists several nodes; give each pair its own row",
    "r_missing.csv": "line 5: the target is empty or missing",
    "nested.jsonl": "is no label; give each pair of nodes its own row",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_graph_or_a_question(cli, name):
    expected, (status, out, message) = EXPECTED[name], cli("info", CASES / name)
    assert bool(status) == (name in ANSWERS or name in TO_MEND), message
    if status:
        assert expected["may_ask"] == "yes"
        assert (ANSWERS | TO_MEND)[name] in message
    if name not in TO_MEND:
        out = cli("info", CASES / name, *shlex.split(ANSWERS.get(name, "")), "--undirected")[1]
        assert re.findall(r"(?m)^(?:nodes|edges),(\d+)", out) == [
            expected["nodes"],
            expected["edges"],
        ]


@pytest.mark.parametrize(
    ("name", "nodes"),
    [
        ("contacts_time_first.dat", list(range(1101, 1107))),
        ("numpy_savetxt.txt", list(range(6))),
        ("r_scientific.csv", [99999, 100000, 100001, 100002]),
        ("escapes.net", ["Čash", "elm"]),
        ("latin2.graphml", ["Łódź", "elm"]),
        ("numbered_lists.adjlist", [1, 2, 3]),
        ("tiny.mat", list(range(1, 7))),
        ("tiny.npz", list(range(6))),
        ("flight_routes.dat", ["ASH", "BAY", "ELM", "FIR", "OAK", "YEW"]),
    ],
)
def test_the_labels(name, nodes):
    assert nodesim.load(CASES / name, directed=False).nodes.to_list() == nodes


def test_direction_and_sides():
    assert nodesim.load(CASES / "mixed.gml").edges().rows() == [(1, 2), (2, 3), (3, 2)]
    assert nodesim.load(CASES / "dynamic.konect").edges().rows() == [(2, 3)]
    assert nodesim.load(CASES / "neo4j_id_spaces.csv").bipartite
    assert not nodesim.load(CASES / "indexed_events.csv").bipartite
