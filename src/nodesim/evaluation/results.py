"""The results of an evaluation, and the ways to show them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nodesim.kernels.arrays import Floats


@dataclass(frozen=True)
class Evaluation:
    """Each measure's metrics on each split, and its curves on the first."""

    values: dict[str, dict[str, list[float]]]
    curves: dict[str, tuple[Floats, Floats, Floats]]
    sampled_sources: int | None

    def table(self) -> pl.DataFrame:
        rows = [
            (measure, metric, np.mean(values), np.std(values, ddof=min(1, len(values) - 1)))
            for measure, metrics in self.values.items()
            for metric, values in metrics.items()
        ]
        table = pl.DataFrame(rows, schema=["measure", "metric", "mean", "std"], orient="row")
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
