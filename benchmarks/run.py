"""Time nodesim and its peers in one run, check that they agree, and print the ratios."""

import argparse
from importlib import import_module
from pathlib import Path

import graphs
import networkx
import page
from jobs import JOBS

for module in ("searches", "pairs", "processes"):  # each adds its jobs to the table
    import_module(module)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of: {' '.join(JOBS)}")
    parser.add_argument("--graphs", help=f"joined by commas; any of: {','.join(graphs.names())}")
    parser.add_argument("--page", type=Path, help="write the results to this Markdown file")
    asked = parser.parse_args()
    networkx.config.warnings_to_ignore.add("cache")

    chosen = asked.graphs.split(",") if asked.graphs else graphs.names()
    results = {}
    for name in asked.jobs or JOBS:
        job = JOBS[name]
        print(f"\n{job.title}, beside {job.beside}")
        results[job] = []
        for row in job.run(chosen):
            row = row._replace(
                ours=row.ours._replace(result=None), theirs=row.theirs._replace(result=None)
            )
            results[job].append(row)
            times = f"{page.duration(row.ours.seconds):>10} {page.duration(row.theirs.seconds):>10}"
            print(
                f"  {row.graph:17} {row.case:30} {times} {page.ratio(job, row.speedup)}", flush=True
            )
        print(f"  {page.summary(job, results[job])}")
        if asked.page:  # after each job, so that a late failure loses nothing
            asked.page.write_text(page.render(results, chosen), encoding="utf-8")


if __name__ == "__main__":
    main()
