"""Time nodesim and its peers in one run, check the results, and print the ratios."""

import argparse
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

import graphs
import networkx
import page
import results
from jobs import JOBS

for module in ("searches", "walks", "pairs", "small", "processes", "growth"):
    import_module(module)  # each adds its jobs to the table


def verdict(job, ratios):
    mean, worst = geometric_mean(ratios), max(ratios) if job.cost else min(ratios)
    sign, bound = (1, "at most") if job.cost else (-1, "at least")
    missed = sum(sign * ratio > sign * job.worst for ratio in ratios)
    faults = [f"{missed} of {len(ratios)} MISS"] if missed else []
    if job.mean and sign * mean > sign * job.mean:
        faults.append("mean MISSED")
    target = f"each {bound} {job.worst:g}×" + (f", mean {job.mean:g}×" if job.mean else "")
    outcome = ", ".join(faults) or "met"
    return f"mean {page.times(mean)}, worst {page.times(worst)}: {outcome} (target: {target})"


def run_job(name, chosen):
    job, records, judged, start = JOBS[name], [], [], time.perf_counter()
    print(f"\n{name}: {job.title}, beside {job.beside}", flush=True)
    for row in job.run(chosen):
        records.append(results.record(name, job, row))
        ratio = results.ratio(job, records[-1])
        judged += [ratio] * row.judged
        both = "".join(f"{side.seconds * 1e3:12.3f} ms" for side in (row.ours, row.theirs))
        shown = page.times(ratio) + " as long" * job.cost
        print(f"  {row.graph:17} {row.case:29}{both}  {shown} {row.peer or ''}", flush=True)
    outcome = verdict(job, judged) if judged else "skipped: none of its graphs is here"
    print(f"  {outcome} [{time.perf_counter() - start:.0f} s]", flush=True)
    return records


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help=f"any of: {' '.join(JOBS)}")
    add("--graphs", help=f"joined by commas; any of: {','.join(graphs.names())}")
    add("--results", type=Path, default=Path(__file__).with_name("results.csv"), help="to update")
    add("--page", type=Path, help="write this Markdown file and its chart from the results")
    add("--no-run", action="store_true", help="time nothing, only write the page")
    add("--quick", action="store_true", help="try the jobs on smaller inputs, and save nothing")
    asked = parser.parse_args()
    asked.chosen = asked.graphs.split(",") if asked.graphs else graphs.names()
    if unknown := (set(asked.jobs) - set(JOBS)) | (set(asked.chosen) - set(graphs.names())):
        parser.error(f"no such job or graph: {', '.join(sorted(unknown))}")
    if asked.no_run and not asked.page:
        parser.error("--no-run needs --page")
    return asked


def main():
    asked, failed = arguments(), []
    networkx.config.warnings_to_ignore.add("cache")
    graphs.SHRINK = 50 if asked.quick else 1
    if asked.no_run:
        return page.write(asked.page, results.read(asked.results), JOBS)
    for name in asked.jobs or JOBS:
        try:
            records = run_job(name, asked.chosen)
        except Exception:  # a job that fails a check saves nothing, and the others go on
            traceback.print_exc()
            failed.append(name)
            continue
        if not asked.quick:  # after each job, so that the run can be stopped at any time
            results.update(asked.results, records, ("job", "graph") if asked.graphs else ("job",))
            if asked.page:
                page.write(asked.page, results.read(asked.results), JOBS)
    return f"failed: {' '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
