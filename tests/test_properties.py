"""What must not change a result."""

import random
from dataclasses import replace

import naive
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import KINDS, generate, graph_of

import nodesim

seeds, measures = st.integers(0, 10**6), st.sampled_from(naive.MEASURES)


def ranking(network, measure, **view):
    query = nodesim.predict if network.n_sources and measure == "l3" else nodesim.similar
    return query(graph_of(network), measure, k=5, **view)


@given(seeds, measures, st.sampled_from(["plain", "directed", "bipartite"]))
def test_unit_weights_equal_no_weights(seed, measure, kind):
    network = generate(seed, **KINDS[kind])
    if measure == "relative_entropy" and network.directed:  # opposite weights add up to 2
        network = replace(network, edges={(u, v): 1 for u, v in network.edges if u < v})
    assert ranking(replace(network, weighted=True), measure).equals(ranking(network, measure))


@given(
    seeds,
    measures,
    st.sampled_from([kind for kind in KINDS if "weighted" in kind]),
    st.integers(-40, 40),
)
def test_weights_times_a_power_of_two_keep_every_ranking(seed, measure, kind, power):
    network = generate(seed, **KINDS[kind])
    scaled = replace(network, edges={edge: w * 2.0**power for edge, w in network.edges.items()})
    assert ranking(scaled, measure).drop("score").equals(ranking(network, measure).drop("score"))


@given(seeds, st.sampled_from(naive.OVERLAP), st.sampled_from(["out", "in"]), st.booleans())
def test_arcs_both_ways_score_as_edges(seed, measure, direction, weighted):
    network = generate(seed, weighted=weighted)
    arcs = network.edges | {(v, u): weight for (u, v), weight in network.edges.items()}
    directed = replace(network, edges=arcs, directed=True)
    assert ranking(directed, measure, direction=direction).equals(ranking(network, measure))


@given(seeds, measures)
def test_the_order_of_rows_changes_nothing(seed, measure):
    rng = random.Random(seed)
    rows = [(*edge, rng.random()) for edge in generate(seed).edges for _ in range(3)]
    mixed = [
        (v, u, w) if rng.random() < 0.5 else (u, v, w) for u, v, w in rng.sample(rows, len(rows))
    ]
    one, other = (nodesim.load(edges, weight=True, duplicates="sum") for edges in (rows, mixed))
    assert nodesim.similar(one, measure).equals(nodesim.similar(other, measure))


@given(seeds, measures)
def test_relabelling_changes_no_metric(seed, measure):
    network = generate(seed * 4 + 1, weighted=seed % 2)
    train, test = nodesim.split(graph_of(network), 0.2)
    names = dict(
        zip(network.nodes, random.Random(seed).sample(range(100), len(network.nodes)), strict=True)
    )
    rename = pl.col("source", "target").replace_strict(names)
    renamed = nodesim.load(
        train.edges().with_columns(rename), weight=train.weighted, nodes=names.values()
    )
    ours = nodesim.evaluate(train, measure, test=test)["mean"].to_list()
    theirs = nodesim.evaluate(renamed, measure, test=test.with_columns(rename))["mean"].to_list()
    # The last two are of predicted lists, in which the order of the nodes settles ties.
    assert ours[:-2] == pytest.approx(theirs[:-2], rel=1e-12)
