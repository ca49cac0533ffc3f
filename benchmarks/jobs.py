"""The table of jobs, and what they share. A job times both sides and checks that they agree."""

from dataclasses import dataclass, replace
from functools import cache, partial

import peers
from graphs import graph
from timing import timed

SOCIAL = ("email-Enron", "facebook-links", "gowalla")
CLASSIC = ("cn", "sorensen", "salton", "jaccard", "ra", "aa")
JOBS = {}


@dataclass(frozen=True)
class Job:
    title: str
    beside: str
    worst: float  # the target for every row
    mean: float | None  # and for their geometric mean
    cost: bool  # whether ratios are our time over the other, not speed-ups
    run: object

    def ratio(self, ours, theirs):
        return ours / theirs if self.cost else theirs / ours


def job(title, beside, *, least=None, most=None, mean=None):
    """A race with a peer has a `least` speed-up. A cost takes at `most` so many times as long."""

    def register(run):
        JOBS[run.__name__] = Job(title, beside, least or most, mean, most is not None, run)
        return run

    return register


def ours(query, g, *args, **options):
    """Each run gets a graph that has worked nothing out yet, so that its indexes are timed too."""
    return timed(lambda: query(replace(g), *args, threads=peers.THREADS, **options))


@cache
def peer_top10(name, measure):
    g = graph(name)
    timing = timed(partial(peers.topn, peers.adjacency(g), g.nodes, measure))
    return timing._replace(result=timing.result["score"])


def some(chosen, wanted):
    return [name for name in chosen if name in wanted] or chosen[-2:][:1]
