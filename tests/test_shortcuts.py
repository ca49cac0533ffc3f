"""Each shortcut against the plain way, on graphs that make it fire and tie at the k-th place.

The plain way is `matrix`, which prunes nothing and is checked against the naive reference.
"""

import math
import threading
from dataclasses import replace
from functools import partial

import naive
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import KINDS, generate, graph_of, views

import nodesim
from nodesim.families.registry import find_measure
from nodesim.graph import keys
from nodesim.ranking import overall
from nodesim.scoring.binding import bind


def skewed(seed, size=900, weights=None, **kind):
    """Over 64 hubs with long lists, many leaves, some isolated nodes and a few equal stars."""
    rng = np.random.default_rng(seed)
    ends = np.column_stack(
        [rng.integers(0, size, 3 * size), rng.random(3 * size) ** 5 * size]
    ).astype(int)
    heavy = np.column_stack([rng.integers(0, size // 3, 70 * 150), np.repeat(np.arange(70), 150)])
    leaves = np.column_stack(
        [np.arange(size, size + 450), np.repeat([1, size + 500, size + 501], 150)]
    )
    table = pl.DataFrame(np.vstack([ends, heavy, leaves]), ["source", "target"], orient="row")
    if weights:
        table = table.with_columns(weight=rng.choice(weights, len(table)))
    return nodesim.load(
        table, weight=bool(weights), duplicates=weights and "max", nodes=[-1, -2], **kind
    )


def plain_best(g, measure, k, **view):
    scores = nodesim.matrix(g, measure, **view)
    numbers = g.ids(view.get("side"))
    labels = g.labels_of(numbers, "node").to_numpy()
    np.fill_diagonal(scores, -np.inf)
    if measure != "relative_entropy":
        scores[scores == 0] = -np.inf
    by_standing = np.argsort(numbers)
    best = by_standing[np.argsort(-scores[:, by_standing], kind="stable")[:, :k]]
    rows = np.repeat(np.arange(len(best)), k)
    table = {
        "source": labels[rows],
        "target": labels[best.ravel()],
        "score": scores[rows, best.ravel()],
    }
    return pl.DataFrame(table).filter(pl.col("score").is_finite())


@pytest.mark.parametrize(
    ("kind", "view"),
    [
        ({}, {}),
        ({"weights": [1.0, 2.0]}, {}),
        ({"weights": list(np.linspace(0.1, 7, 40))}, {}),
        ({"directed": True}, {"direction": "path"}),
        ({"directed": True, "weights": [0.3, 1.0]}, {"direction": "out"}),
        ({"bipartite": True, "weights": [0.3, 1.0]}, {"side": "source"}),
    ],
)
@pytest.mark.parametrize("measure", [*naive.OVERLAP, "relative_entropy"])
def test_best_of_each_node_with_real_thresholds(kind, view, measure):
    g = skewed(len(measure), **kind)
    expected = plain_best(g, measure, 60, **view)
    for k in (1, 10, 20, 60):
        first = expected.filter(pl.int_range(pl.len()).over("source") < k)
        assert nodesim.similar(g, measure, k=k, **view).drop("rank").equals(first)


def assert_as_given_pairs(g, measure, k, **view):
    """The search beside `score`, which has no sums to sweep."""
    nodes = g.nodes.to_frame("source").with_columns(standing=g.ids())
    pairs = nodes.join(nodes.select(target="source", rank="standing"), how="cross")
    scores = nodesim.score(g, pairs.select("source", "target"), measure, **view).to_series(2)
    listed = pairs.with_columns(score=scores).filter(
        pl.col("score") > 0, pl.col("source") != pl.col("target")
    )
    listed = listed.sort("source", -pl.col("score"), "rank").select("source", "target", "score")
    best = listed.filter(pl.int_range(pl.len()).over("source") < k)
    assert nodesim.similar(g, measure, k=k, **view).drop("rank").equals(best)
    top = nodesim.similar(g, measure, top=40 * k, **view)["score"]
    once = listed.filter(pl.col("source") < pl.col("target"))["score"]
    assert top.equals(once.sort(descending=True).head(40 * k))


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    size=st.sampled_from([63, 64, 65, 128, 300]),
    density=st.sampled_from([0.03, 0.1, 0.5]),
    kind=st.sampled_from([{}, {}, {"directed": True}, {"weight": True, "duplicates": "max"}]),
    measure=st.sampled_from(naive.OVERLAP),
    k=st.sampled_from([1, 10, 16, 17, 33, 48, 49]),
)
@pytest.mark.usefixtures("shortcuts")
def test_sweeps_of_counts_and_of_rows(seed, size, density, kind, measure, k):
    rng = np.random.default_rng(seed)
    pull = rng.random(size) ** 2 * 3
    sources, targets = np.nonzero(rng.random((size, size)) < density * np.outer(pull, pull))
    edges = {"source": sources, "target": targets, "weight": rng.integers(1, 3, len(sources))}
    g = nodesim.load(pl.DataFrame(edges), nodes=range(size), **kind)
    assert_as_given_pairs(g, measure, k, **({"direction": "in"} if g.directed else {}))


@pytest.mark.parametrize("shared", [2**16 - 1, 2**16, 2**16 + 3])
def test_counts_too_large_for_narrow_sums(shared):
    g = nodesim.load([(hub, leaf) for hub in (-1, -2) for leaf in range(shared)])
    assert nodesim.similar(g, "cn", k=1).row(0) == (-2, -1, shared, 1)
    assert nodesim.matrix(g, "cn", nodes=[-1], among=[-1, -2]).tolist() == [[shared, shared]]


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(list(KINDS)),
    measure=st.sampled_from([*naive.OVERLAP, "relative_entropy"]),
    k=st.integers(1, 18),
)
@pytest.mark.usefixtures("shortcuts")
def test_best_of_each_node_with_low_thresholds(seed, kind, measure, k):
    network = generate(seed, 60, **KINDS[kind])
    g, view = graph_of(network), views(network)[seed % len(views(network))]
    assert (
        nodesim.similar(g, measure, k=k, **view)
        .drop("rank")
        .equals(plain_best(g, measure, k, **view))
    )


@pytest.mark.parametrize("measure", ["cn", "jaccard", "salton", "ra", "pa", "relative_entropy"])
def test_a_rising_floor_loses_nothing(measure):
    g = skewed(1, size=300)
    everything = nodesim.similar(g, measure, min_score=-100)
    for top in (1, 100, 5000):
        assert nodesim.similar(g, measure, top=top).equals(everything.head(top))
    least = everything["score"][3000]
    assert nodesim.similar(g, measure, min_score=least).equals(
        everything.filter(pl.col("score") >= least)
    )


@pytest.mark.usefixtures("shortcuts")
def test_runs_on_disk_merge_into_the_same_order(monkeypatch):
    monkeypatch.setattr(overall, "RUN", 300)
    g = graph_of(generate(1, 60))
    batches = list(nodesim.stream.similar(g, min_score=0.1))
    assert len(batches) > 20
    assert pl.concat(batches).equals(nodesim.similar(g, min_score=0.1))


@pytest.mark.parametrize("kind", [{}, {"directed": True, "weights": [0.5, 2.0]}])
def test_many_pairs_score_as_few_do(kind):
    """Many are counted into buckets and marked; few are sorted and searched."""
    g, view = skewed(2, **kind), {"direction": "path"} if kind else {}
    rng = np.random.default_rng(0)
    pairs = pl.DataFrame(
        {end: g.nodes.gather(rng.integers(0, 400, 60_000)) for end in ("source", "target")}
    )
    many = nodesim.score(g, pairs, naive.OVERLAP, **view)
    for start in range(0, 200, 5):
        assert nodesim.score(g, pairs[start : start + 5], naive.OVERLAP, **view).equals(
            many[start : start + 5]
        )


@pytest.mark.parametrize("label", [lambda n: n * 10**12, lambda n: f"node {n}"])
def test_hashed_labels_equal_sorted_ones(monkeypatch, label):
    ends = np.random.default_rng(0).integers(0, 90_000, (80_000, 2)).tolist()
    pairs = [(label(u), label(v)) for u, v in ends]
    plain = nodesim.load(pairs)
    expected = nodesim.score(plain, pairs[:9000], "pa")
    monkeypatch.setattr(keys, "HASH_TABLE_FROM", 0)
    monkeypatch.setattr(keys, "HASHED_LOOKUP_FROM", 0)
    hashed = nodesim.load(pairs)
    assert hashed.edges().equals(plain.edges())
    assert nodesim.score(hashed, pairs[:9000], "pa").equals(expected)
    assert nodesim.score(hashed, [(label(-1), pairs[0][0])], "pa", unknown="null")[0, 2] is None


def test_labels_that_share_a_hash_stay_apart(monkeypatch):
    real = keys._keys
    monkeypatch.setattr(
        keys, "_keys", lambda labels, seed: real(labels, seed) * np.uint64(seed > 0)
    )
    g = nodesim.load([("ash", "bay"), ("bay", "cob")])
    assert nodesim.score(g, [("ash", "cob")], "cn").rows() == [("ash", "cob", 1)]


@pytest.mark.parametrize("measure", naive.MEASURES)
def test_any_number_of_threads_gives_the_same_bits(measure, monkeypatch):
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda it: started.append(it) or start(it))
    monkeypatch.setattr("nodesim.runtime.runner.LEAST_WORK", 1000)
    g = skewed(3, size=400, weights=[0.1, 0.7, 3.0])
    pairs = g.edges()
    queries = [
        lambda **run: nodesim.similar(replace(g), measure, explain=True, **run),
        lambda **run: nodesim.predict(g, measure, top=500, **run),
        lambda **run: nodesim.score(g, pairs, measure, drop_edge=True, **run),
        lambda **run: nodesim.evaluate(g, measure, repeats=1, **run),
    ]
    for query in queries:
        alone = query(threads=1)
        for threads in (2, 5):
            started.clear()
            assert alone.equals(query(threads=threads))
            assert started


@pytest.mark.parametrize("odd", ["7", "007", "+7", "-0", " 7", "-7", "3000000000"])
def test_integers_are_parsed_at_once_only_if_plain(saved, odd):
    rows = [(str(n), str(n + 1)) for n in range(500)] + [(odd, "1")]
    g = nodesim.load(saved("".join(f"{u},{v},x\n" for u, v in rows)))
    assert set(g.nodes.cast(pl.String)) == {label.strip() for row in rows for label in row}
    assert (g.nodes.dtype == pl.Int64) == (odd not in ("007", "+7", "-0"))


@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_built_in_pieces(directed):
    ends = np.random.default_rng(0).integers(0, 3000, (1_200_000, 2))
    table = pl.DataFrame(ends if directed else np.sort(ends), ["source", "target"])
    expected = table.filter(pl.col("source") != pl.col("target")).unique().sort(pl.all())
    assert nodesim.load(ends, directed=directed).edges().equals(expected)


@settings(max_examples=100)
@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from([{}, {"directed": True}, {"bipartite": True}]),
    measure=st.sampled_from(naive.OVERLAP),
    k=st.sampled_from([1, 3, 10, 60]),
)
@pytest.mark.usefixtures("shortcuts")
def test_members_of_groups(monkeypatch, seed, kind, measure, k):
    monkeypatch.setattr("nodesim.families.overlap.searcher.SUBSET_COST", -np.inf)
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 3, 3, 3, 5, 7], 90)
    edges = [(u, 100 + z) for u, size in enumerate(sizes) for z in rng.choice(9, size, False)]
    g = nodesim.load(edges, **kind)
    assert len(bind("similar", g, find_measure(measure)).searcher(None, True).grouped)
    view = {"side": "source"} if g.bipartite else {}
    assert nodesim.similar(g, measure, k=k).drop("rank").equals(plain_best(g, measure, k, **view))
    assert nodesim.similar(g, measure, top=9 * k).equals(
        nodesim.similar(g, measure, top=9 * k, among=g.nodes[: g.n_sources])
    )


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from([{}, {"bipartite": True}, {"bipartite": True, "weight": True}]),
    k=st.sampled_from([1, 3, 10]),
)
@pytest.mark.usefixtures("shortcuts")
def test_three_hops_beside_popular_items(monkeypatch, seed, kind, k):
    rng = np.random.default_rng(seed)
    edges = {(u, 1000 + min(z, 30)) for u in range(150) for z in rng.zipf(1.5, rng.integers(1, 5))}
    rows = [(*edge, 1 + sum(edge) % 2) for edge in edges]
    g, measure = nodesim.load(rows, **kind), ["l3", "rp3"][seed % (1 + bool(kind))]
    queries = [
        partial(nodesim.predict, k=k),
        partial(nodesim.predict, top=20 * k),
        partial(nodesim.similar, k=k),
    ][: 3 - bool(kind)]
    monkeypatch.setattr("nodesim.families.paths.searcher.LEAST_ENTRIES", math.inf)
    monkeypatch.setattr("nodesim.families.paths.measures.LEAST_WALK", math.inf)
    expected = [query(g, measure) for query in queries]
    for name, value in {
        "searcher.LEAST_ENTRIES": 0,
        "searcher.ROW_COST": 0,
        "measures.LEAST_WALK": -99,
    }.items():
        monkeypatch.setattr(f"nodesim.families.paths.{name}", value)
    assert len(bind("predict", g, find_measure(measure)).searcher(None, True).by_rows)
    for query, plain in zip(queries, expected, strict=True):
        found = query(g, measure)
        np.testing.assert_allclose(found["score"], plain["score"], rtol=1e-12)
        np.testing.assert_allclose(
            nodesim.score(g, found[:, :2], measure)[measure], found["score"], rtol=1e-12
        )


@pytest.mark.parametrize("measure", ["ra", "jaccard", "pa", "relative_entropy"])
def test_one_node_among_a_few(monkeypatch, measure):
    g = skewed(4)
    expected = nodesim.predict(g, measure, nodes=[500], among=range(0, 900, 7), k=20)
    monkeypatch.setattr("nodesim.ranking.search.LEAST_WORK", -math.inf)
    assert nodesim.predict(g, measure, nodes=[500], among=range(0, 900, 7), k=20).equals(expected)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    density=st.sampled_from([0.03, 0.1, 0.6]),
    direction=st.sampled_from([None, None, "out", "in", "path"]),
    measures=st.lists(st.sampled_from(naive.OVERLAP), min_size=1, max_size=6, unique=True),
    sample=st.sampled_from([None, 40]),
)
@pytest.mark.usefixtures("shortcuts")
def test_counting_by_groups(seed, density, direction, measures, sample):
    """Beside a user's own measure with the same scores, for which every pair is listed."""
    rng = np.random.default_rng(seed)
    pull = rng.random(70) ** 2 * 3
    edges = np.argwhere(np.tril(rng.random((70, 70)) < density * np.outer(pull, pull), -1))
    edges = np.vstack([rng.permuted(edges, axis=1), [(v, 70) for v in range(40)]])
    g, view = nodesim.load(edges.tolist(), directed=bool(direction)), {"direction": direction}
    train, hidden = nodesim.split(g, 0.3, seed=seed)
    protocol = {"test": hidden, "k": 3, "sample": sample}
    together = nodesim.evaluate(train, measures, **protocol, **view)
    for measure, ours in zip(measures, together.partition_by("measure"), strict=True):

        def each_pair(g, pairs, measure=measure):
            return nodesim.score(g, pairs, measure, **view).to_series(2)

        theirs = nodesim.evaluate(train, each_pair, **protocol)["mean"][:5]  # it lists zeros too
        assert ours["mean"][:5].to_list() == pytest.approx(theirs.to_list(), rel=1e-12)


def test_counting_by_groups_when_the_room_runs_out(monkeypatch):
    g = skewed(1)
    expected = nodesim.evaluate(g, "ra,jaccard", repeats=1)
    monkeypatch.setattr("nodesim.families.overlap.histograms.PIECE", 10)
    monkeypatch.setattr("nodesim.families.overlap.histograms.FIRST_SLOT", 2**32 - 5000)
    assert nodesim.evaluate(g, "ra,jaccard", repeats=1).equals(expected)


@pytest.mark.parametrize("measure", ["cn", "ra", "jaccard", "l3"])
@pytest.mark.parametrize("limit", [{"k": 5}, {"top": 30}, {"min_score": 0.1}])
def test_a_few_nodes_among_many(monkeypatch, measure, limit):
    g = skewed(2)
    for seed, query in enumerate([nodesim.similar, nodesim.predict] * 2):
        asked = {"nodes": g.nodes.sample(9, seed=seed), "among": g.nodes.sample(1100, seed=seed)}
        ours = query(g, measure, **asked, **limit)
        with monkeypatch.context() as patch:
            patch.setattr("nodesim.ranking.search.MANY_TARGETS", math.inf)
            assert ours.equals(query(g, measure, **asked, **limit))
        assert len(ours)
