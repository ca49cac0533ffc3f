"""The reference: every measure and query from sets and loops, sharing no code with nodesim.

It restates each formula on purpose.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

OVERLAP = [
    "common_neighbors",
    "sorensen",
    "salton",
    "jaccard",
    "resource_allocation",
    "adamic_adar",
    "cosine",
    "hub_promoted",
    "hub_depressed",
    "leicht_holme_newman",
]
ACROSS = ["preferential_attachment", "l3"]
MEASURES = [*OVERLAP, *ACROSS, "relative_entropy"]


def ratio(top, bottom):
    return top / bottom if bottom else 0.0


@dataclass(frozen=True)
class Network:
    nodes: list
    edges: dict  # (u, v) to weight; an undirected edge stands once
    directed: bool = False
    weighted: bool = False
    n_sources: int | None = None

    @cached_property
    def out(self):
        return self._lists(forward=True)

    @cached_property
    def into(self):
        return self._lists(forward=False)

    def _lists(self, forward):
        lists = {node: {} for node in self.nodes}
        for (u, v), weight in self.edges.items():
            if forward or not self.directed:
                lists[u][v] = weight
            if not forward or not self.directed:
                lists[v][u] = weight
        return lists

    def without(self, u, v):
        gone = {(u, v)} if self.directed else {(u, v), (v, u)}
        return replace(self, edges={e: w for e, w in self.edges.items() if e not in gone})

    def side(self, name):
        if self.n_sources is None:
            return self.nodes
        return self.nodes[self.n_sources :] if name == "target" else self.nodes[: self.n_sources]

    @cached_property
    def standing(self):
        """The tie rule: more edges first, then the earlier node."""
        ends = [node for edge in self.edges for node in edge]
        return {node: (-ends.count(node), place) for place, node in enumerate(self.nodes)}

    def middle(self, z, direction):
        """The weights of the edges that count in a shared neighbour's degree."""
        if not self.directed or direction == "in":
            return list(self.out[z].values())
        arriving = list(self.into[z].values())
        return arriving if direction == "out" else [*arriving, *self.out[z].values()]

    def ends(self, u, v, direction):
        return (self.into if direction == "in" else self.out)[u], (
            self.out if direction == "out" else self.into
        )[v]

    def terms(self, measure, u, v, direction="out"):
        a, b = self.ends(u, v, direction)
        terms = {}
        for z in a.keys() & b.keys():
            terms[z] = a[z] * b[z] if measure in ("cosine", "salton") else min(a[z], b[z])
            if measure == "resource_allocation":
                terms[z] /= sum(self.middle(z, direction))
            if measure == "adamic_adar":
                terms[z] = ratio(terms[z], math.log(len(self.middle(z, direction))))
        return terms

    def score(self, measure, u, v, direction="out"):
        if measure == "l3":
            return sum(self.paths(u, v).values())
        if measure == "relative_entropy":
            return similarity(self.profile(u), self.profile(v))
        a, b = self.ends(u, v, direction)
        su, sv, c = (
            sum(a.values()),
            sum(b.values()),
            sum(self.terms(measure, u, v, direction).values()),
        )
        norms = math.hypot(*a.values()) * math.hypot(*b.values())
        return {
            "sorensen": ratio(2 * c, su + sv),
            "salton": ratio(2 * c, norms),
            "jaccard": ratio(c, su + sv - c),
            "cosine": ratio(c, norms),
            "hub_promoted": ratio(c, min(su, sv)),
            "hub_depressed": ratio(c, max(su, sv)),
            "leicht_holme_newman": ratio(c, su * sv),
            "preferential_attachment": su * sv,
        }.get(measure, c)

    def paths(self, u, v):
        """What the paths through each first step add to L3."""
        parts = {}
        for x, first in self.out[u].items():
            for y, second in self.out[x].items():
                if v in self.out[y] and len({u, x, y, v}) == 4:
                    sizes = sum(self.middle(x, "path")) * sum(self.middle(y, "path"))
                    parts[x] = parts.get(x, 0) + first * second * self.out[y][v] / math.sqrt(sizes)
        return parts

    def around(self, u):
        if not self.directed:
            return self.out[u]
        both = self.out[u].keys() | self.into[u].keys()
        if not self.weighted:
            return dict.fromkeys(both, 1)
        return {z: self.out[u].get(z, 0) + self.into[u].get(z, 0) for z in both}

    def profile(self, u):
        if not self.around(u):
            return [1.0]
        sizes = sorted((sum(self.around(z).values()) for z in [u, *self.around(u)]), reverse=True)
        return [size / sum(sizes) for size in sizes]


def similarity(p, q):
    return 1 - sum((a - b) * math.log(a / b) for a, b in zip(p, q, strict=False))


def select(network, scores, *, ordered, k=None, top=None, min_score=None, zeros=False):
    """The rows of `similar` or `predict`, from the score of each candidate pair."""
    standing, place = network.standing, network.nodes.index
    scores = {
        pair: score
        for pair, score in scores.items()
        if pair[0] != pair[1] and (score or zeros) and (min_score is None or score >= min_score)
    }
    if k is not None:
        rows = []
        for u in dict.fromkeys(source for source, _ in scores):
            own = [pair for pair in scores if pair[0] == u]
            own.sort(key=lambda pair: (-scores[pair], standing[pair[1]]))
            rows += [(*pair, scores[pair], rank) for rank, pair in enumerate(own[:k], 1)]
        return rows
    pairs = [(u, v) for u, v in scores if ordered or (v, u) not in scores or place(u) < place(v)]
    pairs.sort(key=lambda p: (-scores[p], *sorted(standing[end] for end in p), standing[p[0]]))
    return [(*pair, scores[pair], rank) for rank, pair in enumerate(pairs[:top], 1)]


def metrics(positives, negatives, rivals, k):
    """`rivals` has each ranked positive's score, with the scores that it is ranked among."""

    def tied(a, b):
        return math.isclose(a, b, rel_tol=1e-12)

    def above(score, others):
        return sum(other > score and not tied(other, score) for other in others)

    def level(score, others):
        return sum(tied(other, score) for other in others)

    everything, wanted = positives + negatives, len(positives)
    ranks = [1 + above(score, others) + level(score, others) / 2 for score, others in rivals]
    beaten = sum(above(p, negatives) + level(p, negatives) / 2 for p in positives)
    return {
        "auc": 1 - beaten / (wanted * len(negatives)),
        "average_precision": sum(
            (above(p, positives) + level(p, positives))
            / (above(p, everything) + level(p, everything))
            for p in positives
        )
        / wanted,
        "precision": sum(
            min(max(wanted - above(p, everything), 0) / level(p, everything), 1) for p in positives
        )
        / wanted,
        f"hits@{k}": sum(rank <= k for rank in ranks) / len(ranks),
        "mrr": sum(1 / rank for rank in ranks) / len(ranks),
    }
