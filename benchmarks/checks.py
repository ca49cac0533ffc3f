"""Compare nodesim's tables with what `reference` works out."""

import numpy as np
import polars as pl
from reference import Reference

import nodesim


def agree(mine, theirs, within=None):
    """To nine digits, or `within` the error that a measure's definition allows."""
    mine, theirs = np.asarray(mine, float), np.asarray(theirs, float)
    assert mine.size == theirs.size, f"{mine.size} values, but {theirs.size} expected"
    np.testing.assert_allclose(mine, theirs, rtol=0 if within else 1e-9, atol=within or 0)


def candidates(known, measure, u, unlinked):
    """A source's scores, with NaN for the targets that may not be listed."""
    row = known.row(measure, u)
    if measure != "relative_entropy":
        row[row == 0] = np.nan
    row[u] = np.nan
    if unlinked:
        row[known.neighbours(u)] = np.nan
    return row


def check_lists(known, table, measure, *, unlinked=False, k=10, sources=None, among=None):
    """Some sources' lists hold the right scores, and the best ones."""
    for u in known.some_sources() if sources is None else sources:
        row = candidates(known, measure, u, unlinked)
        listed = table.filter(pl.col("source") == known.labels[int(u)])
        targets = known.places(listed["target"], across=unlinked)
        agree(listed["score"], row[targets])
        assert len(set(targets)) == len(targets)
        assert among is None or np.isin(targets, among).all()
        row = row if among is None else row[among]
        agree(listed["score"], np.sort(row[~np.isnan(row)])[::-1][:k])


def check_overall(known, table, measure, *, unlinked=False, top=None, least=0):
    """The best pairs overall: some sources' scores are right, and none above the cut is missing."""
    scores, (sources, targets) = table["score"].to_numpy(), known.ends(table, across=unlinked)
    assert (np.diff(scores) <= 0).all() and (scores >= least).all()
    assert top is None or len(table) <= top
    cut = scores[-1] * (1 + 1e-9) if len(table) == top else least
    for u in [*known.some_sources(), *sources[:: len(table) // 4 + 1]]:
        row = candidates(known, measure, u, unlinked)
        own = (sources == u) | (targets == u)
        others = sources[own] + targets[own] - u
        agree(scores[own], row[others])
        assert np.isin(np.flatnonzero(row >= cut), others).all()


def check_suggestions(known, table, k=10):
    """What holds for any model: distinct unlinked pairs, the best first, at most k for a node."""
    sources, targets = known.ends(table)
    assert len(table) and (sources != targets).all() and not known.a[sources, targets].any()
    assert pl.Series(sources * known.size + targets).n_unique() == len(table)
    assert np.bincount(sources).max() <= k
    assert table["score"].is_between(0, 1, closed="none").all()
    assert not table.select((pl.col("score").diff().over("source") > 0).any()).item()


def check_auc(g, *results, draws=200_000):
    """Each table's AUC is within five standard errors of one from random unlinked pairs."""
    train, hidden = nodesim.split(g)
    whole, known = Reference(g), Reference(train)
    sources, targets = np.random.default_rng(0).integers(0, whole.size, (2, draws))
    free = (sources != targets) & (whole.a[sources, targets] == 0)
    positives = known.pairs(*known.ends(hidden))
    negatives = known.pairs(sources[free], targets[free])
    for table, measures in results:
        for measure, auc in zip(measures, table.filter(metric="auc")["mean"], strict=True):
            ranked, drawn = np.sort(positives[measure]), negatives[measure]
            below = ranked.searchsorted(drawn * (1 - 1e-12))
            beaten = 1 - (below + ranked.searchsorted(drawn * (1 + 1e-12), "right")) / 2 / len(
                ranked
            )
            agree(auc, beaten.mean(), within=5 * beaten.std() / np.sqrt(len(beaten)))


def check_roles(known, table):
    for u in known.some_sources():
        total = table.filter(node=known.labels[u])["similarity_sum"].item()
        agree(total, known.row("relative_entropy", u).sum() - 1)


def check_features(known, table):
    """Four of the columns, for a few nodes."""
    for u in known.some_sources():
        near = known.neighbours(u)
        counts = len(near), known.a[near][:, near].nnz / 2, known.degrees[near].sum()
        mean = np.log1p(known.degrees[near]).sum() / max(len(near), 1)
        row = table.filter(node=known.labels[u])
        columns = row.select("degree", "triangles", "neighbor_degrees", "degree_hop1")
        agree(columns.row(0), [*np.log1p(counts), mean])
