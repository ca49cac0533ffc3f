"""The file of results: a row for each case that was timed."""

import csv
from itertools import groupby

COLUMNS = ["job", "peer", "graph", "case", "our_seconds", "their_seconds", "our_mb", "their_mb"]


def record(name, job, row):
    sides = row.ours, row.theirs
    seconds = [f"{side.seconds:.4g}" for side in sides]
    memory = ["" if side.megabytes is None else f"{side.megabytes:.0f}" for side in sides]
    values = [name, row.peer or job.beside, row.graph, row.case, *seconds, *memory]
    return dict(zip(COLUMNS, values, strict=True))


def ratio(job, record):
    return job.ratio(float(record["our_seconds"]), float(record["their_seconds"]))


def read(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines())) if path.exists() else []


def update(path, records, keys):
    """Replace the rows that equal one of `records` in the columns `keys`, and keep the others."""
    fresh = {tuple(map(row.get, keys)) for row in records}
    kept = [row for row in read(path) if tuple(map(row.get, keys)) not in fresh]
    draft = path.with_suffix(".part")
    with draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(kept + records, key=lambda row: row["job"]))
    draft.replace(path)


def grouped(records, jobs):
    """Each job with each of its peers and their rows, in the order of the table of jobs."""
    for name, job in jobs.items():
        own = sorted((row for row in records if row["job"] == name), key=lambda row: row["peer"])
        for peer, rows in groupby(own, key=lambda row: row["peer"]):
            yield job, peer, list(rows)
