"""The overlap measures. To add one, add a row here and perhaps a normalisation to `formulas`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from nodesim.families.overlap import formulas as f
from nodesim.families.overlap.given_pairs import Intersector
from nodesim.families.overlap.searcher import OverlapSearcher
from nodesim.families.overlap.terms import factors
from nodesim.kernels.arrays import Floats, Ids
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Binning, Counts
from nodesim.scoring.measure import Measure
from nodesim.scoring.patterns import lists_of
from nodesim.scoring.scorer import Explainer, PairScorer, Scorer, Searcher


@dataclass(frozen=True)
class Overlap(Measure):
    name: str
    aliases: tuple[str, ...] = ()
    formula: str = ""
    weighted_formula: str = ""
    citation: str = ""
    normalisation: int = f.SUM
    term: f.Term = "count"

    direction = "needed"
    pairings = ("within",)
    drops_edge = True

    def scorer_class(self) -> type[Scorer]:
        return OverlapScorer


@dataclass(frozen=True)
class OverlapScorer(Scorer):
    measure: Overlap

    @property
    def dot(self) -> bool:
        return self.graph.weighted and self.measure.term == "dot"

    @property
    def counting(self) -> bool:
        """Whether every shared neighbour adds 1."""
        return not self.graph.weighted and self.measure.term in ("count", "dot")

    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        joint = self.joint_scorer([self], drop_edge)
        return lambda sources, targets: joint(sources, targets)[0]

    @classmethod
    def joint_scorer(
        cls, scorers: Sequence[Self], drop_edge: bool
    ) -> Callable[[Ids, Ids], list[Floats]]:
        return partial(Intersector(scorers).scores, drop_edge)

    @classmethod
    def joint_histograms(
        cls, scorers: Sequence[Self], sources: Ids, binnings: Sequence[Binning], runner: Runner
    ) -> list[Counts] | None:
        from nodesim.families.overlap.histograms import histograms  # only evaluation needs it

        return histograms(scorers, sources, binnings, runner)

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return OverlapSearcher(self, among, pruning)

    def explainer(self) -> Explainer:
        return Intersector([self]).explain

    def total(self) -> float | None:
        """Each z adds its term once for each way in and each way out."""
        graph = self.graph
        if self.measure.normalisation != f.SUM or graph.weighted:
            return None
        first, second, _ = lists_of(graph, self.direction)
        arriving = (graph.incoming if first is graph.outgoing else graph.outgoing).degrees()
        return (
            factors(graph, self.direction, self.measure.term) * arriving * second.degrees()
        ).sum()


_COSINE = "a·b / (‖a‖ ‖b‖)"
# fmt: off
OVERLAP_MEASURES = (
    Overlap("common_neighbors", ("cn",), "c", "C = Σ min(a_z, b_z)", "Newman 2001"),
    Overlap("sorensen", ("dice",), "2c / (d_u + d_v)", "2C / (s_u + s_v)",
            "Sørensen 1948", f.SORENSEN),
    Overlap("salton", (), "2c / √(d_u d_v)", f"2 {_COSINE}", "Hamilton 2020", f.SALTON, "dot"),
    Overlap("jaccard", (), "c / (d_u + d_v − c)", "C / (s_u + s_v − C)", "Jaccard 1901", f.JACCARD),
    Overlap("resource_allocation", ("ra",), "Σ 1 / d_z", "Σ min(a_z, b_z) / s_z",
            "Zhou, Lü and Zhang 2009", term="per_strength"),
    Overlap("adamic_adar", ("aa",), "Σ 1 / ln d_z", "Σ min(a_z, b_z) / ln d_z",
            "Adamic and Adar 2003", term="per_log_degree"),
    Overlap("cosine", (), "c / √(d_u d_v)", _COSINE, "Salton and McGill 1983", f.COSINE, "dot"),
    Overlap("hub_promoted", ("hpi",), "c / min(d_u, d_v)", "C / min(s_u, s_v)",
            "Ravasz et al. 2002", f.OVER_MIN),
    Overlap("hub_depressed", ("hdi",), "c / max(d_u, d_v)", "C / max(s_u, s_v)",
            "Zhou, Lü and Zhang 2009", f.OVER_MAX),
    Overlap("leicht_holme_newman", ("lhn",), "c / (d_u d_v)", "C / (s_u s_v)",
            "Leicht, Holme and Newman 2006", f.OVER_PRODUCT),
)
# fmt: on


def shared_neighbours(scorer: Scorer) -> Explainer:
    """For a measure of another family: the pair's shared neighbours, by their weights."""
    return OverlapScorer(scorer.graph, OVERLAP_MEASURES[0], scorer.direction).explainer()
