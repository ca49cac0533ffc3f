"""The table of jobs, and what they share. A job times both sides and checks that they agree."""

from dataclasses import dataclass, replace

import numpy as np
import peers
from timing import timed

import nodesim

SOCIAL = ("email-Enron", "facebook-links", "gowalla")
JOBS = {}


@dataclass(frozen=True)
class Job:
    title: str
    beside: str
    least: float  # the speed-up that every row should reach
    mean: float | None  # and their geometric mean
    run: object


def job(title, beside, least, mean=None):
    def register(run):
        JOBS[run.__name__] = Job(title, beside, least, mean, run)
        return run

    return register


def ours(query, g, *args, **options):
    """Each run gets a graph that has worked nothing out yet, so that its indexes are timed too."""
    return timed(lambda: query(replace(g), *args, threads=peers.THREADS, **options))


def agree(mine, theirs):
    np.testing.assert_allclose(np.asarray(mine, float), np.asarray(theirs, float), rtol=1e-9)


def spot_check(g, table, measure):
    """Where the peer cannot make the same table: pair scores, and some sources' whole rows."""
    view = {"direction": "out"} if g.directed else {}
    rows = table.sample(min(len(table), 2000), seed=0)
    agree(rows["score"], nodesim.score(g, rows, measure, **view).to_series(2))
    for source in rows["source"].head(5):
        row = np.sort(nodesim.matrix(g, measure, nodes=[source], **view)[0])[::-1]
        own = nodesim.score(g, [(source, source)], measure, **view)[0, 2]
        listed = table.filter(source=source)["score"]
        agree(listed, np.delete(row, np.flatnonzero(row == own)[0])[: len(listed)])


def some(chosen, wanted):
    return [name for name in chosen if name in wanted] or chosen[-2:][:1]
