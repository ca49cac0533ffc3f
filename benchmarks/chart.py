"""The chart of speed-ups: a row for each job and peer, and a dot for each case."""

import matplotlib
import numpy as np
from matplotlib.figure import Figure


def draw(speedups, path):
    """`speedups` maps a row's label to its ratios."""
    figure = Figure(figsize=(9, 0.9 + 0.27 * len(speedups)), layout="constrained")
    axes = figure.subplots()
    for place, ratios in enumerate(speedups.values()):
        colors = np.where(np.array(ratios) < 1, "#d55e00", "#0072b2")
        axes.scatter(ratios, [place] * len(ratios), s=26, c=colors, alpha=0.6, linewidths=0)
    axes.axvline(1, color="0.3", linewidth=1)
    axes.set(xscale="log", ylim=(len(speedups) - 0.4, -0.6))
    axes.set_xlabel("the peer's time over nodesim's")
    axes.set_yticks(range(len(speedups)), [label.replace("`", "") for label in speedups], size=8.5)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.grid(color="0.9")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.hashsalt": "nodesim"}):  # equal results give an equal file
        figure.savefig(path, metadata={"Date": None})
