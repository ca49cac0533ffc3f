"""From a search's numbers to the table that users see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nodesim.kernels.arrays import Flags, Floats, Ids, Ints
from nodesim.kernels.rows import spell_out
from nodesim.queries.nodes import pair_describer
from nodesim.ranking.overall import Pairs
from nodesim.ranking.search import Finder, Found, Search
from nodesim.runtime.forking import stacked
from nodesim.runtime.memory import Slabs
from nodesim.runtime.tasks import Task
from nodesim.scoring.scorer import Scorer

Probability = Callable[[Ids, Floats, Ints], Floats]  # from sources, scores and ranks


@dataclass(frozen=True)
class Listing:
    scorer: Scorer
    explain: bool
    probability: Probability | None
    show: Any

    def labeller(self) -> Callable[[Found, int | None], pl.DataFrame]:
        """Makes the table of some rows, ranked for each source or on from a given rank."""
        graph, targets_graph = self.scorer.graph, self.scorer.target_graph
        explainer = self.scorer.explainer() if self.explain else None
        slabs, describe = Slabs(), pair_describer(graph, targets_graph, self.show)

        def table(found: Found, first_rank: int | None) -> pl.DataFrame:
            block = slabs.take(4 * len(found.scores)).reshape(4, -1)
            spell_out(*found[:3], graph.label_codes, targets_graph.label_codes, block[:3].ravel())
            ranks, scores = block[2], block[3].view(np.float64)
            scores[:] = found.scores
            if first_rank is not None:
                ranks[:] = np.arange(first_rank, first_rank + len(ranks))
            columns = [
                graph.labels_by_code(block[0], "source"),
                targets_graph.labels_by_code(block[1], "target"),
                pl.Series("score", scores),
                pl.Series("rank", ranks),
            ]
            if self.probability is not None:
                chances = self.probability(found.each_source(), scores, ranks)
                columns.append(pl.Series("probability", chances))
            if explainer is not None:
                columns += explainer(found.each_source(), found.targets)
            if self.show:
                columns += describe(found.each_source(), found.targets)
            return pl.DataFrame(columns)

        return table


@dataclass(frozen=True)
class EachSource(Task[Ids, pl.DataFrame]):
    """Each source's best targets."""

    search: Search
    listing: Listing

    def worker(self) -> Callable[[Ids], pl.DataFrame]:
        finder, table = Finder(self.search), self.listing.labeller()

        def rows(sources: Ids) -> pl.DataFrame:
            return stacked([table(found, None) for found in finder.pieces(sources)])

        return rows


@dataclass(frozen=True)
class Labelling(Task[Found, pl.DataFrame]):
    """Each source's best targets, when they have been found already."""

    listing: Listing

    def worker(self) -> Callable[[Found], pl.DataFrame]:
        table = self.listing.labeller()
        return lambda found: table(found, None)


@dataclass(frozen=True)
class Overall(Task[tuple[int, Pairs], pl.DataFrame]):
    """Pairs that are already in order, from a given rank on."""

    listing: Listing
    mirrored: Flags

    def worker(self) -> Callable[[tuple[int, Pairs]], pl.DataFrame]:
        table, places = self.listing.labeller(), self.listing.scorer.graph.positions

        def rows(chunk: tuple[int, Pairs]) -> pl.DataFrame:
            rank, (sources, targets, scores) = chunk
            if len(self.mirrored):  # where either could be the source, the earlier one is
                turn = (
                    self.mirrored[sources]
                    & self.mirrored[targets]
                    & (places[targets] < places[sources])
                )
                sources, targets = (
                    np.where(turn, targets, sources),
                    np.where(turn, sources, targets),
                )
            return table(Found(sources, np.ones(len(scores), np.int64), targets, scores), rank)

        return rows
