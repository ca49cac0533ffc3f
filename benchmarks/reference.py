"""The measures from their definitions, in plain SciPy and NumPy, for a few sources or pairs."""

from functools import cached_property

import numpy as np
import polars as pl

STRUCTURE = {
    "degree": 1, "neighbor_degrees": 1, "triangles": 0.5, "neighbor_shares": 1, "degree_hop1": 1,
    "clustering_hop1": 2, "neighbor_degrees_hop1": 1, "core_hop2": 1,
}  # fmt: skip


def divided(above, below):
    return np.divide(above, below, out=np.zeros(len(above)), where=below != 0)


class Reference:
    """Takes only the labels and the adjacency matrix from nodesim. Nodes are places in that."""

    def __init__(self, g):
        self.labels, self.a, self.size = g.nodes, g.to_scipy(), g.n_nodes
        self.back = self.a.T.tocsr() if g.directed else self.a
        self.n_sources = int((g.sides == "source").sum()) if g.bipartite else self.size
        self.degrees, self.sums = np.diff(self.a.indptr), self.a.sum(axis=1)

    def places(self, labels, across=False):
        first = self.n_sources % self.size if across else 0
        side = self.labels[first:] if first else self.labels[: self.n_sources]
        known = pl.DataFrame({"label": side, "place": np.arange(len(side)) + first})
        wanted = pl.DataFrame({"label": labels})
        return wanted.join(known, "label", "left", maintain_order="left")["place"].to_numpy()

    def ends(self, table, across=False):
        return self.places(table["source"]), self.places(table["target"], across)

    def some_sources(self, count=4):
        """The largest, and a few at random."""
        drawn = np.random.default_rng(0).integers(0, self.n_sources, count)
        return [int(self.degrees[: self.n_sources].argmax()), *drawn.tolist()]

    def neighbours(self, u):
        return self.a.indices[self.a.indptr[u] : self.a.indptr[u + 1]]

    def row(self, measure, u):
        """`l3` and `rp3` count walks, which are all paths only where the pair is unlinked."""
        if callable(measure):
            return measure(u)
        if measure == "relative_entropy":
            return self._entropy(u)
        a, s, own = self.a, self.sums, self.a[[u]].toarray()[0]
        if measure == "l3":
            return a @ divided(a @ divided(own, s**0.5), s**0.5)
        if measure == "rp3":
            return divided(a @ divided(a @ divided(own, s**0.75), s**0.75), s**0.25) / s[u] ** 0.75
        if measure == "cosine":
            norms = np.sqrt(a.power(2).sum(axis=1))
            return divided(a @ own, norms * norms[u])
        middles = self.neighbours(u)
        paths = self.back[middles]
        counts = np.diff(paths.indptr)
        terms = np.minimum(paths.data, np.repeat(own[middles], counts))
        if measure in ("ra", "aa"):
            sizes = paths.sum(axis=1) if measure == "ra" else np.log(counts)
            terms = divided(terms, np.repeat(sizes, counts))
        shared = np.bincount(paths.indices, terms, self.size)
        return self._normalised(measure, shared, s[u], s)

    def pairs(self, sources, targets):
        """The six classic measures, in a plain graph."""
        shared, d = self.a[sources].multiply(self.a[targets]), self.sums
        found = {"ra": shared @ divided(d > 0, d), "aa": shared @ divided(d > 1, np.log(d.clip(1)))}
        for measure in ("cn", "sorensen", "salton", "jaccard"):
            found[measure] = self._normalised(measure, shared.sum(axis=1), d[sources], d[targets])
        return found

    def pagerank(self, u, damping=0.85):
        """Both ways in a plain graph, within 1e-12 for each walk."""
        stays = np.zeros(self.size)
        for _ in range(180):
            stays = damping * (self.a @ divided(stays, self.sums))
            stays[u] += 1 - damping
        return stays + divided(stays * self.sums[u], self.sums)

    def simrank(self, decay=0.8):
        """All pairs, within 1e-7."""
        step = self.back.multiply(1 / self.back.sum(axis=1).clip(1)[:, None]).tocsr()
        scores = np.eye(self.size)
        for _ in range(75):
            scores = decay * (step @ (step @ scores).T)
            np.fill_diagonal(scores, 1)
        return scores

    @staticmethod
    def _normalised(measure, shared, ours, theirs):
        if measure == "sorensen":
            return divided(2 * shared, ours + theirs)
        if measure == "salton":
            return divided(2 * shared, np.sqrt(ours * theirs))
        return divided(shared, ours + theirs - shared) if measure == "jaccard" else shared

    @cached_property
    def _profiles(self):
        """Every profile's entries end to end: their owners, ranks, shares and logarithms."""
        lengths, everyone = self.degrees + 1, np.arange(self.size)
        starts, degrees = np.cumsum(lengths) - lengths, self.degrees.clip(1).astype(np.int64)
        owners = np.append(np.repeat(everyone, self.degrees), everyone)
        keys = np.sort((owners << 32) - np.append(degrees[self.a.indices], degrees))
        owners = np.repeat(everyone, lengths)
        values = (owners << 32) - keys
        shares = values / np.bincount(owners, values)[owners]
        return owners, np.arange(len(keys)) - starts[owners], shares, np.log(shares)

    def _entropy(self, u):
        owners, ranks, shares, logs = self._profiles
        own, kept = slice(*owners.searchsorted([u, u + 1])), ranks <= self.degrees[u]
        at = ranks[kept]
        terms = (shares[own][at] - shares[kept]) * (logs[own][at] - logs[kept])
        return 1 - np.bincount(owners[kept], terms, self.size)


def structure_rows(features):
    points = features.select(*STRUCTURE).to_numpy() * list(STRUCTURE.values())
    return lambda u: 1 / (1 + np.linalg.norm(points - points[u], axis=1))
