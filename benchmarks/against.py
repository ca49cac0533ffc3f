"""Time this tree and an earlier version in turns, and check that their results are equal."""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import graphs
import numpy as np
import polars as pl

import nodesim

ROOT = Path(__file__).resolve().parents[1]
CASES = {
    "load": lambda path, g, pairs: nodesim.load(path),
    "top 10": lambda path, g, pairs: nodesim.similar(g, "ra", k=10, threads=2),
    "given pairs": lambda path, g, pairs: nodesim.score(g, pairs, "ra", threads=2),
}


def digest(table):
    found = hashlib.sha256(str(table.columns).encode())
    for column in table:
        found.update(column.to_numpy().astype(float).tobytes())
    return found.hexdigest()


def serve(folder):
    """Answer each case named on standard input with its time and a digest of its result."""
    assert Path(nodesim.__file__).is_relative_to(os.environ["PYTHONPATH"]), nodesim.__file__
    path, pairs = Path(folder, "edges.txt"), pl.read_parquet(Path(folder, "pairs.parquet"))
    g = nodesim.load(path)
    for line in sys.stdin:
        fresh = replace(g)  # without its indexes
        start = time.perf_counter()
        result = CASES[line.strip()](path, fresh, pairs)
        seconds = time.perf_counter() - start
        table = result if isinstance(result, pl.DataFrame) else result.edges()
        print(seconds, digest(table), flush=True)
        del result, table


def write_inputs(folder, count):
    """A power-law graph, and a tenth as many pairs as edges: half are edges, half are not."""
    edges, rng = graphs.power_law_edges(count // 10, count), np.random.default_rng(0)
    pl.DataFrame(edges).write_csv(folder / "edges.txt", separator=" ", include_header=False)
    drawn = rng.choice(np.flatnonzero(np.bincount(edges.ravel())), (count // 20, 2))
    pairs = rng.permutation(np.vstack([edges[: count // 20], drawn]))
    pl.DataFrame(pairs, ["source", "target"], orient="row").write_parquet(folder / "pairs.parquet")


def exported(version, folder):
    if Path(version, "src", "nodesim").is_dir():
        return Path(version).resolve()
    archive = folder / "old.tar"
    if subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, version, "src"]).returncode:
        sys.exit(f"{version} is neither a commit nor a folder that holds src/nodesim")
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    return folder


def start_worker(tree, folder):
    command = [sys.executable, "-c", "import against, sys; against.serve(sys.argv[1])", folder]
    environment = {**os.environ, "PYTHONPATH": str(tree / "src")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=ROOT / "benchmarks", env=environment, **pipes)


def ask(worker, case):
    print(case, file=worker.stdin, flush=True)
    answer = worker.stdout.readline().split() or sys.exit(f"a version failed at: {case}")
    return float(answer[0]), answer[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", metavar="COMMIT", help="or a folder that holds src/nodesim")
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="the best counts; the first compiles")
    asked, differing = parser.parse_args(), []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        trees = exported(asked.version, folder), ROOT
        write_inputs(folder, asked.edges)
        workers = [stack.enter_context(start_worker(tree, folder)) for tree in trees]
        for case in CASES:
            answers = [ask(worker, case) for _ in range(max(asked.rounds, 2)) for worker in workers]
            old, new = (min(answers[side::2])[0] for side in (0, 1))
            equal = len({found for _, found in answers}) == 1
            differing += [case] * (not equal)
            outcome = f"{new / old:.2f} times as long, {'equal' if equal else 'DIFFERENT'} results"
            print(f"{case:12} then {old:.3f} s, now {new:.3f} s: {outcome}", flush=True)
    return f"results differ: {', '.join(differing)}" if differing else None


if __name__ == "__main__":
    sys.exit(main())
