"""Pictures of how well links are predicted."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from nodesim.errors import ArgumentError
from nodesim.evaluation.evaluate import evaluation
from nodesim.evaluation.results import Evaluation
from nodesim.evaluation.split import split
from nodesim.plot.canvas import COLOURS, DASHES, GREY, PLAIN, finished, new_figure, style_of
from nodesim.queries.tables import predict
from nodesim.runtime.atomic import PathLike

CURVE_POINTS = 2000
CALIBRATION_POINTS, HITS_A_POINT = 12, 15


def curves(
    g: Any,
    measures: str | Iterable[str] | None = None,
    *,
    path: PathLike | None = None,
    **options: Any,
) -> Figure:
    """ROC and precision-recall curves on one split. `options` are those of `evaluate`."""
    figure = new_figure(10, 4.6)
    _draw_curves(figure, evaluation(g, measures, **{**options, "repeats": 1}).by_graph[None])
    return finished(figure, path)


def comparison(table: pl.DataFrame, *, path: PathLike | None = None) -> Figure:
    """The table from `evaluate`: the measures side by side, with one standard deviation."""
    if not isinstance(table, pl.DataFrame) or not {"measure", "metric", "mean", "std"} <= {
        *table.columns
    }:
        raise ArgumentError("comparison draws the table that evaluate returns")
    figure = new_figure(12, 1.2 + 0.33 * table["measure"].n_unique())
    _draw_comparison(figure, table)
    return finished(figure, path)


def overview(result: Evaluation, metric: str, path: PathLike) -> Figure:
    height = 1.2 + 0.3 * len(result.values)
    figure = new_figure(13, 4.6 + height)
    grid = figure.add_gridspec(2, 1, height_ratios=[4.6, height])
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    _draw_curves(above, result)
    _draw_comparison(below, result.table())
    figure.suptitle(" ".join(result.verdict(metric)), fontsize=10, wrap=True)
    return finished(figure, path)


def calibration(
    g: Any,
    measure: str | None = None,
    *,
    probability: str = "calibrated",
    missing: float = 0.1,
    seed: int = 0,
    path: PathLike | None = None,
    **options: Any,
) -> Figure:
    """Hide `missing` of the edges, predict, and set the probabilities against what came true.

    `options` are those of `predict`.
    """
    train, hidden = split(g, missing, seed=seed)
    rows = predict(train, measure, probability=probability, missing=missing, **options)
    if rows.is_empty():
        raise ArgumentError("there are no suggestions to draw")
    truth, turned = (
        hidden.select("source", "target"),
        hidden.select(source="target", target="source"),
    )
    if train.bipartite:
        truth = turned if options.get("side") == "target" else truth
    elif not train.directed:
        truth = pl.concat([truth, turned])
    rows = rows.join(truth.with_columns(hit=1), on=["source", "target"], how="left").sort(
        "probability"
    )
    promised, hits = rows["probability"].to_numpy(), rows["hit"].fill_null(0).to_numpy()

    # Each point stands for about as many expected hits, so all have about the same relative error.
    count = int(np.clip(promised.sum() / HITS_A_POINT, 1, CALIBRATION_POINTS))
    cuts = np.searchsorted(np.cumsum(promised), promised.sum() * np.arange(1, count) / count)
    groups = [group for group in np.split(np.arange(len(hits)), cuts) if len(group)]
    x, y = (np.array([values[group].mean() for group in groups]) for values in (promised, hits))
    errors = 1.96 * np.sqrt(y * (1 - y) / [len(group) for group in groups])

    figure = new_figure(5.6, 5.4)
    axes, reach = figure.subplots(), min(1.02, 1.1 * max(x.max(), (y + errors).max(), 1e-3))
    axes.plot([0, reach], [0, reach], color=GREY, linestyle="--", label="perfect")
    axes.errorbar(x, y, errors, capsize=3, label="with 95% intervals", **style_of(0))
    axes.set(xlim=(0, reach), ylim=(0, reach), xlabel=f"{probability} probability")
    axes.set(ylabel="share that were hidden links", aspect="equal")
    axes.set_title(
        f"{len(hits):,} suggestions: {promised.sum():,.0f} links expected, {hits.sum():,} found",
        fontsize=11,
    )
    axes.legend(frameon=False, loc="upper left")
    return finished(figure, path)


def _draw_curves(figure: Any, result: Evaluation) -> None:
    roc, precise = figure.subplots(1, 2)
    for place, measure in enumerate(
        list(result.values)[: len(COLOURS)]
    ):  # more cannot be told apart
        false, recall, precision = result.curves[measure]
        kept = np.unique(np.linspace(0, len(false) - 1, CURVE_POINTS).astype(int))
        line: dict[str, Any] = {"color": COLOURS[place % len(COLOURS)], "label": measure}
        line["linestyle"] = DASHES[place % len(DASHES)]
        roc.plot(np.append(0, false[kept]), np.append(0, recall[kept]), **line)
        # Steps, because a group of ties has one precision; a slope would promise more.
        kept = np.flatnonzero(np.diff(recall, prepend=0))
        kept = kept[np.unique(np.linspace(0, len(kept) - 1, CURVE_POINTS).astype(int))]
        heights = precision[np.append(kept[0], kept)]
        precise.step(np.append(0, recall[kept]), heights, where="pre", **line)
    roc.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    roc.set(xlabel="false-positive rate", ylabel="recall", title="ROC, first split")
    precise.set(xlabel="recall", ylabel="precision", title="Precision and recall, first split")
    for axes in (roc, precise):
        axes.set(xlim=(-0.01, 1), ylim=(0, 1.02))
    for text in roc.legend(frameon=False, loc="lower right", fontsize=9).get_texts():
        text.set(**PLAIN)


def _draw_comparison(figure: Any, table: pl.DataFrame) -> None:
    measures = table["measure"].unique(maintain_order=True).to_list()
    by_metric = table.partition_by("metric", maintain_order=True)
    panels = figure.subplots(1, len(by_metric), sharey=True, squeeze=False)[0]
    for axes, rows in zip(panels, by_metric, strict=True):
        for measure, mean, spread in rows.select("measure", "mean", "std").rows():
            place = measures.index(measure)
            axes.errorbar(mean, place, xerr=spread, capsize=3, **style_of(place))
        axes.set_xlabel(rows["metric"][0])
        axes.locator_params(axis="x", nbins=3)
        axes.grid(axis="y", color="#EEEEEE")
    panels[0].set_yticks(range(len(measures)), measures, **PLAIN)
    panels[0].set_ylim(len(measures) - 0.5, -0.5)
