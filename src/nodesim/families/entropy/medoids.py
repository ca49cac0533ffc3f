"""Grouping profiles into roles.

k-means on the profiles' sketches gives a first grouping. It is then settled in the measure's own
terms: a role's exemplar is the member with the highest similarity sum in it, and each profile goes
to the exemplar that it is most like.
"""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from nodesim.families.entropy.kd_tree import sketches_of
from nodesim.families.entropy.profiles import Profiled
from nodesim.kernels.arrays import Floats, Ids, Ints

SAMPLE = 20_000  # nodes that k-means sees
STARTS = 4
MOST_ROUNDS = 20


def k_medoids(
    profiled: Profiled, groups: Ids, repeats: Ints, count: int, seed: int
) -> tuple[Ints, Ints]:
    """Each of the distinct `groups`' role, and each role's exemplar as a place in `groups`."""
    roles = _first_grouping(profiled, groups, repeats, count, seed)
    exemplars = np.empty(0, np.int64)
    for _ in range(MOST_ROUNDS):
        chosen = _exemplars(profiled, groups, repeats, roles)
        if np.array_equal(chosen, exemplars):
            break
        exemplars = chosen
        roles, likeness = _nearest(profiled, groups, exemplars)
        while len(exemplars) < count:  # k-means may leave a role empty
            exemplars = np.append(exemplars, likeness.argmin())
            roles, likeness = _nearest(profiled, groups, exemplars)
    return roles, exemplars


def _first_grouping(profiled: Profiled, groups: Ids, repeats: Ints, count: int, seed: int) -> Ints:
    points = np.nan_to_num(sketches_of(profiled, groups))
    random = np.random.default_rng(seed)
    nodes = np.repeat(np.arange(len(groups)), repeats)
    sample = points[random.permutation(nodes)[:SAMPLE]]
    count = min(count, len(np.unique(sample, axis=0)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        fits = [kmeans2(sample, count, minit="++", seed=random)[0] for _ in range(STARTS)]
    best = min(fits, key=lambda centres: float((vq(sample, centres)[1] ** 2).sum()))
    return vq(points, best)[0].astype(np.int64)


def _exemplars(profiled: Profiled, groups: Ids, repeats: Ints, roles: Ints) -> Ints:
    order = np.argsort(roles, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(roles[order])) + 1)
    return np.array([m[profiled.similarity_sums(groups[m], repeats[m]).argmax()] for m in members])


def _nearest(profiled: Profiled, groups: Ids, exemplars: Ints) -> tuple[Ints, Floats]:
    roles, best = np.zeros(len(groups), np.int64), np.full(len(groups), -np.inf)
    for role, exemplar in enumerate(exemplars):
        likeness = profiled.similarities(groups, np.full(len(groups), groups[exemplar]))
        likeness[exemplar] = np.inf
        roles[likeness > best] = role
        best = np.maximum(best, likeness)
    return roles, best
