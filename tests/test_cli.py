"""The commands, run in this process."""

import io
import sys

import polars as pl
import pytest

import nodesim


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch, examples):
    for file in examples.glob("*.[ct]*"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            "similar --node gzip --node bz2 -k 3 -m ra",
            lambda g: nodesim.similar(g, "ra", k=3, nodes=["gzip", "bz2"]),
        ),
        (
            "similar --top 5 --among gzip,bz2",
            lambda g: nodesim.similar(g, top=5, among=["gzip", "bz2"]),
        ),
        (
            "similar -m relative_entropy --other a21-edges.csv",
            lambda g: nodesim.similar(g, "relative_entropy", other="a21-edges.csv"),
        ),
        (
            "predict --min-score 0.5 --probability proportional",
            lambda g: nodesim.predict(g, min_score=0.5, probability="proportional"),
        ),
        (
            "predict --directed --direction in",
            lambda g: nodesim.predict(nodesim.load(g, directed=True), direction="in"),
        ),
        (
            "predict --bipartite --side target",
            lambda g: nodesim.predict(nodesim.load(g, bipartite=True), side="target"),
        ),
        (
            "score pairs.csv -m cn,aa --drop-edge",
            lambda g: nodesim.score(g, "pairs.csv", ["cn", "aa"], drop_edge=True),
        ),
        ("roles --classes 3", lambda g: nodesim.roles(g, classes=3)),
        ("evaluate -m ra --repeats 2 -k 5", lambda g: nodesim.evaluate(g, "ra", repeats=2, k=5)),
        ("convert", lambda g: nodesim.load(g).edges()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pipe_gets_what_python_returns(cli, arguments, expected):
    command, *options = arguments.split()
    status, out, err = cli(command, "imports.csv", *options)
    assert status == 0
    assert pl.read_csv(out.encode()).equals(expected("imports.csv"))
    assert "imports.csv: " in err


def test_tables_of_the_other_commands(cli):
    assert (
        cli("matrix", "follows.csv", "--nodes", "@ash", "--among", "@ash,@dew", "-m", "cn")[1]
        == "node,@ash,@dew\n@ash,3.0,3.0\n"
    )
    assert (
        cli("matrix", "follows.csv", "--node", "@ash", "--among", "@bay,@dew", "--sparse")[1]
        == "source,target,score\n@ash,@dew,1.0\n"
    )
    assert (
        cli("profiles", "a21-edges.csv", "--node", "9")[1]
        == 'node,degree,profile\n9,1,"[0.75,0.25]"\n'
    )
    assert "nodes,21\nedges,33\n" in cli("info", "a21-edges.csv")[1]
    assert len(cli("measures")[1].splitlines()) == 1 + 24
    assert cli("--version")[:2] == (0, f"nodesim {nodesim.__version__}\n")


@pytest.mark.parametrize("train", ["train.csv", "train.nodesim"])
def test_split_then_evaluate(cli, train):
    assert cli("split", "imports.csv", "--directed", "--train", train, "--test", "test.csv")[0] == 0
    expected = cli("evaluate", "imports.csv", "--directed", "--repeats", 1)[1]
    assert cli("evaluate", train, "--test", "test.csv")[1] == expected


def test_the_verdict_says_whether_a_lead_holds(cli):
    _, out, err = cli("evaluate", "a21-edges.csv", "-m", "jaccard,sorensen")
    assert "jaccard and sorensen tie" in err
    _, out, err = cli("evaluate", "imports.csv", "-m", "lhn,ra", "--holdout", 0.3)
    assert out.splitlines()[1].startswith("resource_allocation")
    assert "wins 10 of 10 splits: the lead holds" in err


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 2\n2 3\n")))
    assert cli("predict", "-", "--top", 1)[1] == "source,target,score,rank\n1,3,0.5,1\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("similar imports.csv --node gzp", "unknown node 'gzp' (did you mean 'gzip'?)"),
        ("similar imports.csv -m jacard", "did you mean 'jaccard'?"),
        ("similar imports.csv -k 0", "k must be a whole number of at least 1"),
        ("similar imports.csv -k many", "Invalid value for '-k'"),
        ("similar imports.csv --source sorce", "did you mean 'source'?"),
        ("similar imports.csv --nodes lost.txt", "lost.txt: no such file"),
        ("similar imports.csv --plot a.png", "one --node"),
        ("similar imports.csv -o imports.csv", "is an input of this command"),
        ("similar lost.csv", "lost.csv: no such file"),
        ("similar .", "this is a folder"),
        ("similar targets.txt", "targets.txt, line 1: the table has one column"),
        ("roles imports.csv --plot a.gif", ".png .svg .pdf"),
        ("roles imports.csv -o folder/", "cannot write"),
        ("score imports.csv follows.csv", "follows.csv, line 2: unknown node '@ash'"),
        ("score imports.csv follows.csv", "; --unknown null gives"),
        ("similar imports.csv --side target", "load this one with --bipartite"),
        ("predikt imports.csv", "No such command"),
    ],
)
def test_an_error_is_one_line(cli, arguments, message):
    status, out, err = cli(*arguments.split())
    assert (status > 0, out, err.count("\n")) == (True, "", 1)
    assert message in err


def test_a_terminal_gets_a_short_table_of_plain_text(cli, saved, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    graph = saved(
        "".join(f"hub,{leaf}\n" for leaf in ["\x1b[31mred", "[bold]x", ":smile:", *"abcdefg"])
    )
    _, out, err = cli("similar", graph)
    assert "\x1b" not in out + err
    assert all(label in out for label in ("\\x1b[31mred", "[bold]x", ":smile:", "there is more"))
    assert len(out.splitlines()) < 40


def test_long_work_shows_a_bar(cli, monkeypatch):
    monkeypatch.setattr("nodesim.runtime.runner.QUIET_SECONDS", -1)
    assert "100%" in cli("similar", "imports.csv", "--progress")[2]
    assert "100%" not in cli("similar", "imports.csv")[2]
