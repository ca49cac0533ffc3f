"""Every registered measure, and one that the package has never seen, through every query."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from distributed import Client
from networks import KINDS, generate, graph_of, views

import nodesim
from nodesim.families.registry import MEASURES
from nodesim.graph import indexes
from nodesim.kernels.arrays import Adjacency
from nodesim.kernels.weights import weight_sums
from nodesim.scoring.measure import Measure
from nodesim.scoring.scorer import Scorer


class DegreeGapScorer(Scorer):
    def pair_scorer(self, drop_edge):
        degrees = self.graph.degrees()
        return lambda sources, targets: 1 / (1 + abs(degrees[sources] - degrees[targets]))


@dataclass(frozen=True)
class DegreeGap(Measure):
    name = "degree_gap"
    dense = True

    def scorer_class(self):
        return DegreeGapScorer


def test_a_new_measure_has_its_values_also_on_dask():
    g = nodesim.load([(1, 2), (2, 3), (2, 4), (4, 5)])
    assert nodesim.score(g, [(1, 2), (1, 3)], DegreeGap())["degree_gap"].to_list() == [1 / 3, 1]
    with Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
        for query in (nodesim.similar, nodesim.predict, nodesim.evaluate):
            assert query(g, DegreeGap(), client=client).equals(query(g, DegreeGap()))


def test_what_a_measure_cannot_do_is_refused_by_name():
    g = nodesim.load([(1, 2), (2, 3)], directed=True)
    for query in (
        lambda: nodesim.similar(g, DegreeGap(), explain=True),
        lambda: nodesim.similar(g, DegreeGap(), direction="in"),
        lambda: nodesim.similar(g, DegreeGap(), other=g),
        lambda: nodesim.score(g, [(1, 2)], DegreeGap(), drop_edge=True),
    ):
        with pytest.raises(nodesim.ArgumentError, match="degree_gap"):
            query()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("measure", [*MEASURES, DegreeGap()], ids=lambda measure: measure.name)
def test_all_queries_agree(measure, kind):
    network = generate(1, 22 if "directed" not in kind else 14, **KINDS[kind])
    g, view = graph_of(network), views(network)[-1]
    if "by" in vars(measure):
        measure = nodesim.measure(measure, by="group")
        groups = g.node_table.with_columns(group=pl.int_range(pl.len()) % 2)
        g = nodesim.load(g, node_table=groups)
    if measure.direction == "refused":
        view.pop("direction", None)
    if not g.bipartite and not measure.suits(g):
        with pytest.raises(nodesim.ArgumentError, match=measure.name):
            nodesim.matrix(g, measure)
        return
    close = {"rtol": 1e-12, "atol": 2 * measure.tolerance}
    scores = nodesim.matrix(g, measure, **view)
    np.testing.assert_allclose(nodesim.matrix(g, measure, sparse=True, **view).toarray(), scores)

    rows = columns = network.side(view.get("side", "source"))
    if g.bipartite and measure.pairings[0] == "across":
        columns = network.side("source")
    pairs = [(u, v) for u in rows for v in columns]
    given = nodesim.score(g, pairs, measure, **view)[measure.title]
    np.testing.assert_allclose(given, scores.ravel(), **close)

    known = dict(zip(pairs, given, strict=True))
    links = {*g.edges()[:, :2].rows(), *(() if g.directed else g.edges()[:, [1, 0]].rows())}
    for query, pairing in ((nodesim.similar, "within"), (nodesim.predict, "across")):
        if g.bipartite and pairing not in measure.pairings:
            with pytest.raises(nodesim.ArgumentError, match=measure.name):
                query(g, measure, **view)
            continue
        listed = query(g, measure, k=3, **view)
        assert len(listed)
        assert query(g, measure, top=5, **view)["score"][0] == pytest.approx(listed["score"].max())
        if g.bipartite and pairing != measure.pairings[0]:
            continue
        for u in rows:
            allowed = [
                v for v in columns if v != u and (pairing == "within" or (u, v) not in links)
            ]
            best = sorted((known[u, v] for v in allowed), reverse=True)[:3]
            own = listed.filter(pl.col("source") == u)
            if not measure.lists_candidates:
                np.testing.assert_allclose([*own["score"], 0, 0, 0][: len(best)], best, **close)
            np.testing.assert_allclose([known[u, v] for v in own["target"]], own["score"], **close)
    if not g.bipartite or "across" in measure.pairings:
        assert nodesim.evaluate(g, measure, repeats=1, **view)["mean"].is_between(0, 1).all()
        chances = nodesim.predict(g, measure, top=9, probability="calibrated", **view)
        assert chances["probability"].is_between(0, 1, closed="left").all()


def test_indexes_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(indexes, "LEAST_BUDGET", 0)
    g = nodesim.load(np.random.default_rng(0).integers(0, 2000, (20_000, 2)))
    for measure in ("relative_entropy", "l3", "ra", "aa", "cosine", "pa"):
        nodesim.similar(g, measure)
    assert g.indexes.nbytes <= 3 * indexes.bytes_in(g.outgoing)


def test_a_kernel_checks_the_types_inside_its_records():
    lists = Adjacency(np.array([0, 1]), np.zeros(1, np.uint32), np.array([3]))
    with pytest.raises(TypeError, match="float64"):
        weight_sums(lists)
