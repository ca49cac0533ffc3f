"""The results as a page of the manual."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import graphs
import psutil

PACKAGES = (
    "nodesim numba numpy polars scipy sparse-dot-topn python-graphblas igraph networkit networkx"
)
METHOD = """# Speed

This page is written by the benchmark:

```text
pip install '.[bench]'
python benchmarks/run.py --page docs/speed.md
```

Name jobs or `--graphs` to run a part. With `NODESIM_DATA` set, the files in its folder `large`
are timed beside the generated graphs.

Both sides run in one process with two threads, from a loaded graph to a finished table, and their
results are compared. A time is the best of the runs that fit in a second, and of at least two
unless the first takes 20 s. Our times include building every index, and exclude compiling, except
where a table says otherwise. Memory is the peak above what the process already held, so reused
memory is not counted. Means are geometric. Rows in **bold** miss their target. On a shared virtual
machine such as this one, a single ratio can move by a third between runs, and by more where a job
mostly fills fresh memory.
"""
GAPS = Path(__file__).with_name("gaps.md")  # from profiles, not from this run


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def ratio(job, speedup):
    """Jobs that set us beside ourselves read better as a share of the other time."""
    if job.least < 1 and job.mean is None:
        return f"{1 / speedup:.2f} times as long"
    return f"{speedup:.0f}×" if speedup >= 20 else f"{speedup:.1f}×"


def target(job):
    if job.least < 1 and job.mean is None:
        return f"at most {1 / job.least:g} times"
    return f"mean {job.mean:g}×, none under {job.least:g}×" if job.mean else f"{job.least:g}×"


def outcome(job, rows):
    speedups = [row.speedup for row in rows]
    mean, missed = geometric_mean(speedups), sum(speedup < job.least for speedup in speedups)
    verdict = f"{missed} of {len(rows)} miss" if missed else "met"
    if job.mean and mean < job.mean:
        verdict = f"mean missed; {verdict}" if missed else "mean missed"
    return ratio(job, mean), ratio(job, min(speedups)), verdict


def summary(job, rows):
    return "mean {}, worst {}: {}".format(*outcome(job, rows)) + f" (target: {target(job)})"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) + "\n"


def machine():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    return (
        f"Measured on {model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, {versions}.\n"
    )


def details(job, rows):
    def line(row):
        shown = ratio(job, row.speedup)
        memory = [
            "" if side.megabytes is None else f"{side.megabytes:,.0f}"
            for side in (row.ours, row.theirs)
        ]
        times = [duration(side.seconds) for side in (row.ours, row.theirs)]
        return [
            row.graph,
            row.case,
            *times,
            f"**{shown}**" if row.speedup < job.least else shown,
            *memory,
        ]

    header = ["graph", "case", "ours", "beside", "ratio", "our MB", "their MB"]
    about = f"Beside {job.beside}. {job.run.__doc__ or ''}".strip()
    return f"## {job.title}\n\n{about}\n\n{table(header, map(line, rows))}"


def render(results, chosen):
    overview = [
        [job.title, job.beside, target(job), *outcome(job, rows)] for job, rows in results.items()
    ]
    sizes = []
    for name in chosen:
        g = graphs.graph(name)
        paths = int((g.outgoing.degrees() ** 2).sum())
        origin = "generated" if name in graphs.GENERATED else "real"
        sizes.append([name, origin, f"{g.n_nodes:,}", f"{g.n_edges:,}", f"{paths:,}"])
    parts = [
        METHOD,
        machine(),
        "## Summary\n\n" + table(["job", "beside", "target", "mean", "worst", ""], overview),
        GAPS.read_text(encoding="utf-8"),
        "## Graphs\n\nThe real ones are credited in [sources](sources.md).\n\n"
        + table(["graph", "", "nodes", "edges", "two-hop paths"], sizes),
        *(details(job, rows) for job, rows in results.items()),
    ]
    return "\n".join(parts)
