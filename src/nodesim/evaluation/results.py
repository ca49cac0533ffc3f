"""The results of an evaluation, and the ways to show them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from nodesim.kernels.arrays import Floats


@dataclass(frozen=True)
class Evaluation:
    """Each measure's metrics on each split, and its curves on the first."""

    values: dict[str, dict[str, list[float]]]
    curves: dict[str, tuple[Floats, Floats, Floats]]
    sampled_sources: int | None

    def table(self, per_split: bool = False) -> pl.DataFrame:
        listed = [(it, *item) for it, metrics in self.values.items() for item in metrics.items()]
        rows: list[tuple[Any, ...]] = [
            (measure, metric, np.mean(values), np.std(values, ddof=min(1, len(values) - 1)))
            for measure, metric, values in listed
        ]
        if per_split:
            rows = [(*names, *split) for *names, values in listed for split in enumerate(values)]
        names = ["measure", "metric", *(("split", "value") if per_split else ("mean", "std"))]
        table = pl.DataFrame(rows, schema=names, orient="row")
        if self.sampled_sources is None:
            return table
        return table.with_columns(sampled_sources=pl.lit(self.sampled_sources, pl.Int64))

    def ranked_by(self, metric: str) -> "Evaluation":
        order = sorted(self.values, key=lambda measure: -np.mean(self.values[measure][metric]))
        return replace(self, values={measure: self.values[measure] for measure in order})

    def side_by_side(self) -> pl.DataFrame:
        """A row for each measure, with the means."""
        return self.table().pivot("metric", index="measure", values="mean")

    def verdict(self, metric: str) -> list[str]:
        """Whether the first measure's lead over the second holds from split to split."""
        lines = []
        if self.sampled_sources is not None:
            lines.append(f"These are estimates from {self.sampled_sources:,} sampled source nodes.")
        if len(self.values) < 2:
            return lines
        (best, ours), (second, theirs) = list(self.values.items())[:2]
        leads = np.subtract(ours[metric], theirs[metric])
        wins, splits = int((leads > 0).sum()), len(leads)
        if not leads.any():
            return [f"{best} and {second} tie on {metric}.", *lines]
        lead = f"{best} leads {second} on {metric} by {leads.mean():.2g}"
        if splits == 1:
            return [f"{lead}; one split cannot show whether that holds.", *lines]
        holds = "the lead holds" if wins == splits else "the lead is not consistent"
        return [f"{lead}, and wins {wins} of {splits} splits: {holds}.", *lines]


@dataclass(frozen=True)
class Evaluations:
    """An evaluation for each named graph, or for one graph without a name."""

    by_graph: dict[str | None, Evaluation]
    per_split: bool

    def table(self) -> pl.DataFrame:
        if None in self.by_graph:
            return self.by_graph[None].table(self.per_split)
        tables = [
            result.table(self.per_split).select(pl.lit(name).alias("graph"), pl.all())
            for name, result in self.by_graph.items()
        ]
        return pl.concat(tables, how="diagonal")

    def ranked_by(self, metric: str) -> "Evaluations":
        return replace(self, by_graph={g: it.ranked_by(metric) for g, it in self.by_graph.items()})

    def for_a_paper(self, unnamed: str) -> list[pl.DataFrame]:
        """For each metric a table of measures by graphs, with mean ± std over several splits."""
        cells: dict[str, dict[str, dict[str, str]]] = {}
        for graph, result in self.by_graph.items():
            for measure, metric, mean, std, *_ in result.table().rows():
                row = cells.setdefault(metric, {}).setdefault(measure, {metric: measure})
                several = len(result.values[measure][metric]) > 1
                row[graph or unnamed] = f"{mean:.3f}" + f" ± {std:.3f}" * several
        samples = {
            graph or unnamed: str(result.sampled_sources)
            for graph, result in self.by_graph.items()
            if result.sampled_sources is not None
        }
        return [
            pl.DataFrame(
                [*rows.values(), *[{metric: "sampled_sources", **samples}] * bool(samples)]
            )
            for metric, rows in cells.items()
        ]
