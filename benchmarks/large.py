"""From a text file of 100 million edges to every node's top 10, with the time and peak memory."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

PIECE = 2_000_000
COMMUNITY = 1000


def write_edges(path, edges):
    """Ten edges for each node: half to its community of 1,000, half to anywhere."""
    rng, nodes = np.random.default_rng(0), edges // 10
    with path.open("wb") as file:
        for start in range(0, edges, PIECE):
            sources, anywhere = rng.integers(0, nodes, (2, min(PIECE, edges - start)))
            near = sources // COMMUNITY * COMMUNITY + anywhere % COMMUNITY
            table = pl.DataFrame([sources, np.where(rng.random(len(near)) < 0.5, near, anywhere)])
            table.write_csv(file, separator=" ", include_header=False)


def measure(folder, command):
    start = time.perf_counter()
    run = subprocess.Popen([sys.executable, "-m", *command.split()], cwd=folder)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    seconds, gigabytes = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9
    print(f"| `{command}` | {seconds:.0f} s | {gigabytes:.1f} GB |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=100_000_000)
    with tempfile.TemporaryDirectory() as folder:
        write_edges(Path(folder, "edges.txt"), parser.parse_args().edges)
        measure(folder, "nodesim convert edges.txt -o graph.nodesim")
        measure(folder, "nodesim predict graph.nodesim -k 10 -o top.parquet")
        print(f"stored graph: {Path(folder, 'graph.nodesim').stat().st_size / 1e9:.2f} GB")
        ranks = pl.scan_parquet(Path(folder, "top.parquet")).group_by("rank").len().collect()
        assert sorted(ranks["rank"]) == list(range(1, 11))
