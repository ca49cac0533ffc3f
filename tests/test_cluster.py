"""Dask: a real cluster of worker processes on this machine."""

import os
import signal
import time
from dataclasses import replace

import networkx as nx
import polars as pl
import pytest
from distributed import Client, LocalCluster

import nodesim
from nodesim.runtime import cluster

GRAPH = nodesim.load(
    nx.relabel_nodes(nx.powerlaw_cluster_graph(3000, 4, 0.5, seed=0), "n{}".format)
)


OPTIONS = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(**OPTIONS) as workers, Client(workers) as client:
        yield client


def held_by(client):
    return [key for keys in client.has_what().values() for key in keys if "nodesim" in str(key)]


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize(
    "query",
    [
        lambda **run: nodesim.similar(GRAPH, explain=True, **run),
        lambda **run: nodesim.similar(
            GRAPH, "relative_entropy", other=nx.karate_club_graph(), **run
        ),
        lambda **run: nodesim.predict(GRAPH, top=700, probability="calibrated", **run),
        lambda **run: nodesim.predict(
            GRAPH, "l3", min_score=0.9, probability="proportional", **run
        ),
        lambda **run: nodesim.predict(GRAPH, k=3, probability="calibrated", **run),
        lambda **run: nodesim.score(GRAPH, GRAPH.edges(), drop_edge=True, **run),
        lambda **run: nodesim.predict(GRAPH, "learned", k=3, **run),
        lambda **run: nodesim.score(GRAPH, GRAPH.edges()[:500], ["ppr", "katz", "cn"], **run),
        lambda **run: nodesim.related(
            GRAPH, ["n1"], lambda g, p: p["target"].str.len_chars(), **run
        ),
        lambda **run: nodesim.evaluate(GRAPH, "ra,pa", repeats=2, **run),
    ],
)
def test_results_equal_the_local_ones(client, query):
    assert query(client=client).equals(query())


def test_errors_come_back_as_ours(client):
    with pytest.raises(nodesim.UnknownNodeError, match="oak"):
        nodesim.score(GRAPH, [("n1", "oak")], client=client)


def test_a_graph_travels_once_or_not_at_all(client, tmp_path, monkeypatch):
    GRAPH.save(tmp_path / "g.nodesim")
    stored = nodesim.load(tmp_path / "g.nodesim")
    sent, send = [], cluster._send
    monkeypatch.setattr(cluster, "_send", lambda *given: sent.append(given[-1]) or send(*given))
    for g in (stored, stored, GRAPH, GRAPH):
        nodesim.similar(g, client=client)
    assert [reopens for reopens in sent if isinstance(reopens, bool)] == [True, False]


def test_clients_share_a_graph_and_leave_nothing_behind(client):
    expected, before = nodesim.similar(GRAPH), set(held_by(client))
    with Client(client.scheduler.address) as first, Client(client.scheduler.address) as second:
        assert nodesim.similar(GRAPH, client=first).equals(expected)
        assert nodesim.similar(GRAPH, client=second).equals(expected)
        nodesim.similar([(1, 2)], client=first)
        assert nodesim.similar(GRAPH, client=second).equals(expected)
    assert soon(lambda: set(held_by(client)) <= before)


def test_a_worker_that_joins_late_has_the_same_graph(tmp_path, monkeypatch):
    monkeypatch.setattr("nodesim.runtime.runner.MOST_WORK", 50_000)
    GRAPH.save(tmp_path / "g.nodesim")
    stored, expected = nodesim.load(tmp_path / "g.nodesim"), nodesim.similar(GRAPH)
    with LocalCluster(**{**OPTIONS, "n_workers": 0}) as workers, Client(workers) as client:
        assert cluster.Cluster(client, None).in_flight >= 32
        workers.scale(1)
        assert nodesim.similar(stored, client=client).equals(expected)
        nodesim.load(nx.path_graph(3000)).save(tmp_path / "g.nodesim")
        workers.scale(2)
        client.wait_for_workers(2)
        assert nodesim.similar(stored, client=client).equals(expected)
        assert min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 3


def test_a_worker_may_die_as_a_query_starts(client):
    os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
    assert nodesim.predict(replace(GRAPH), client=client).equals(nodesim.predict(GRAPH))
    client.wait_for_workers(2)


def test_a_replaced_file_is_not_trusted(client, tmp_path):
    GRAPH.save(tmp_path / "g.nodesim")
    stored = nodesim.load(tmp_path / "g.nodesim")
    nodesim.load([(1, 2)]).save(tmp_path / "g.nodesim")
    assert nodesim.similar(stored, client=client).equals(nodesim.similar(GRAPH))


def test_workers_write_the_parts(client, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("nodesim.runtime.runner.MOST_WORK", 200_000)
    GRAPH.save(tmp_path / "g.nodesim")
    where = ["--scheduler", client.scheduler.address, "-o", f"{tmp_path}/parts/"]
    assert cli("predict", tmp_path / "g.nodesim", *where)[0] == 0
    assert len(list((tmp_path / "parts").iterdir())) > 1
    assert pl.read_parquet(tmp_path / "parts").equals(nodesim.predict(GRAPH))


def test_a_worker_may_die_midway(client, monkeypatch):
    monkeypatch.setattr("nodesim.runtime.runner.MOST_WORK", 50_000)
    victim = next(iter(client.run(os.getpid).values()))
    batches = []
    for batch in nodesim.stream.similar(GRAPH, client=client):
        batches.append(batch)
        if len(batches) == 3:
            os.kill(victim, signal.SIGKILL)
    assert len(batches) > 20
    assert pl.concat(batches).equals(nodesim.similar(GRAPH))
