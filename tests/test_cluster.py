"""Dask: a real cluster of worker processes on this machine."""

import os
import signal

import networkx as nx
import polars as pl
import pytest
from distributed import Client, LocalCluster

import nodesim

GRAPH = nodesim.load(
    nx.relabel_nodes(nx.powerlaw_cluster_graph(3000, 4, 0.5, seed=0), "n{}".format)
)


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def graphs_held(dask_worker):
    return {
        name: plugin.graph.derived("file", lambda: None)
        for name, plugin in dask_worker.plugins.items()
        if "nodesim" in name
    }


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
    nodesim.similar(stored, client=client)
    for held in client.run(graphs_held).values():
        assert [file[0].name for file in held.values()] == ["g.nodesim"]

    sent, register = [], client.register_plugin
    monkeypatch.setattr(
        client,
        "register_plugin",
        lambda plugin, name: sent.append(name) or register(plugin, name=name),
    )
    for measure in ("cn", "ra"):
        nodesim.similar(GRAPH, measure, client=client)
    assert sum("graph" in name for name in sent) == 1


def test_a_replaced_file_is_not_trusted(client, tmp_path):
    GRAPH.save(tmp_path / "g.nodesim")
    stored = nodesim.load(tmp_path / "g.nodesim")
    nodesim.load([(1, 2)]).save(tmp_path / "g.nodesim")
    assert nodesim.similar(stored, client=client).equals(nodesim.similar(GRAPH))


def test_workers_write_the_parts(client, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("nodesim.schedule.MOST_WORK", 200_000)
    GRAPH.save(tmp_path / "g.nodesim")
    where = ["--scheduler", client.scheduler.address, "-o", f"{tmp_path}/parts/"]
    assert cli("predict", tmp_path / "g.nodesim", *where)[0] == 0
    assert len(list((tmp_path / "parts").iterdir())) > 1
    assert pl.read_parquet(tmp_path / "parts").equals(nodesim.predict(GRAPH))


def test_a_worker_may_die_midway(client, monkeypatch):
    monkeypatch.setattr("nodesim.schedule.MOST_WORK", 50_000)
    victim = next(iter(client.run(os.getpid).values()))
    batches = []
    for batch in nodesim.stream.similar(GRAPH, client=client):
        batches.append(batch)
        if len(batches) == 3:
            os.kill(victim, signal.SIGKILL)
    assert len(batches) > 20
    assert pl.concat(batches).equals(nodesim.similar(GRAPH))
