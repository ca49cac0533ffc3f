"""The results as a page of the manual."""

import os
import platform
import re
import textwrap
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import psutil
import results

PACKAGES = (
    "nodesim numba scipy sparse-dot-topn python-graphblas similaripy igraph networkit networkx"
)
PAGE = """# Speed

`pip install '.[bench]'`, then `python benchmarks/run.py --page docs/speed.md` writes this page, and
[every case's time and memory](../benchmarks/results.csv). The graphs are generated ones of up to a
million nodes, and [real ones](sources.md) from the folder that `NODESIM_DATA` names.

Both sides go from a loaded graph to a finished result, on two threads where the peer can use them.
A time is the best of at least two runs, or one run if that takes over 1.5 s. Ours include building
indexes, except for warm and one-node queries, and exclude compiling. Each result is checked against
the peer's, or in samples against plain SciPy; `learned` only for its form. Means are geometric.
On a shared machine, a ratio can move by a third between runs.

{machine}

## Beside other libraries

A ratio is the peer's time over nodesim's, so above 1× nodesim is faster.

{races}
![The ratio of each case, by job]({chart})

For Jaccard and Sørensen, sparse_dot_topn does only the counts of shared neighbours, and it never
leaves out linked pairs. Our glue for GraphBLAS sorts the pairs into a mask, scales the matrix and
puts the scores back in order. Pruned similaripy keeps 100 neighbours an item, so it is not exact.

## Where a peer is faster

{losses}
## What size and options cost

A ratio is the job's time over that of the yardstick, which is nodesim unless another is named.

{costs}"""


def times(ratio):
    return f"{ratio:.0f}×" if ratio >= 10 else f"{ratio:.1f}×" if ratio >= 1 else f"{ratio:.2f}×"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) + "\n"


def machine():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    text = (
        f"Measured on {model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, {versions}."
    )
    return textwrap.fill(text, 100, break_on_hyphens=False)


def lost_cases(rows, ratios):
    """By graph, with the case too if the job has several."""
    several, by_graph = len({row["case"] for row in rows}) > 1, {}
    for row, ratio in zip(rows, ratios, strict=True):
        if ratio < 1:
            case = f"{row['case']} {times(ratio)}" if several else times(ratio)
            by_graph.setdefault(row["graph"], []).append(case)
    return ", ".join(f"{graph} ({', '.join(cases)})" for graph, cases in by_graph.items())


def write(path, records, jobs):
    import chart  # Matplotlib is slow to load, and `table` is used without it

    races, costs, losses, speedups = [], [], [], {}
    for job, peer, rows in results.grouped(records, jobs):
        ratios = [results.ratio(job, row) for row in rows]
        spread = map(times, (geometric_mean(ratios), min(ratios), max(ratios)))
        (costs if job.cost else races).append([job.title, peer, *spread])
        if not job.cost:
            speedups[f"{job.title} ({peer})"] = ratios
            if lost := lost_cases(rows, ratios):
                losses.append(f"- {job.title}, beside {peer}: {lost}.\n")
    chart.draw(speedups, path.with_suffix(".svg"))
    text = PAGE.format(
        machine=machine(),
        races=table(["job", "peer", "mean", "lowest", "highest"], races),
        chart=path.with_suffix(".svg").name,
        losses="".join(losses) or "In none of these cases.\n",
        costs=table(["job", "yardstick", "mean", "lowest", "highest"], costs),
    )
    path.write_text(text, encoding="utf-8")
