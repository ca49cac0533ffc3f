"""How many links `learned` finds, with its defaults, on public networks. Writes a manual page."""

import argparse
import os
import time
import warnings
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import polars as pl
from page import table

import nodesim

DATA = Path(os.environ["NODESIM_DATA"])
SINGLE = ["ra", "aa", "jaccard", "l3"]
SEAL = {"USAir": 96.62, "NS": 98.85, "PB": 94.72, "Yeast": 97.91, "Power": 87.61}
OTHERS = {
    "hi-ii-14": "linkpred/hi-ii-14.txt.gz",
    "email-Enron": "large/email-Enron.txt.gz",
    "facebook-links": "large/facebook-links.txt.gz",
}
OPENING = """# How well `learned` does

`python benchmarks/quality.py --page docs/quality.md` writes this page from the
[public networks](sources.md). Every figure comes from the defaults, which were chosen on edges
hidden from training graphs. [The learned measure](learned.md) has the method.
"""


def read(name, **options):
    return pl.read_csv(DATA / name, separator=" ", **options)


def edges_of(name):
    return read(f"splits/{name}-edges.txt.gz", has_header=False, new_columns=["source", "target"])


def both_ways(pairs):
    return pl.concat(
        [pairs.select("source", "target"), pairs.select(source="target", target="source")]
    )


def mean_of(results, metric):
    return dict(results.filter(metric=metric)["measure", "mean"].rows())


def found(train, hidden, measure, **selection):
    truth = hidden if train.directed else both_ways(hidden)
    return len(nodesim.predict(train, measure, **selection).join(truth, on=["source", "target"]))


def among_candidates(train, hidden):
    from nodesim.families.learned.features import Describer

    counts, targets = Describer(train).shortlister(train.ids())(train.ids())
    listed = {"source": train.nodes.gather(np.repeat(np.arange(train.n_nodes), counts))}
    listed["target"] = train.labels_of(targets, "target")
    truth = hidden if train.directed else both_ways(hidden)
    return len(pl.DataFrame(listed).join(truth, on=["source", "target"]))


def areas():
    rows = []
    for name, seal in SEAL.items():
        edges, aucs, start = edges_of(name), [], time.perf_counter()
        for pairs in read(f"splits/{name}-test.txt.gz").partition_by("split"):
            links, others = (pairs.filter(label=label)[:, :2] for label in (1, 0))
            kept = edges.join(both_ways(links), on=["source", "target"], how="anti")
            train = nodesim.load(kept, nodes=both_ways(edges)["source"])
            results = nodesim.evaluate(train, "ra,learned", test=links, negatives=others)
            aucs.append(list(mean_of(results, "auc").values()))
        ra, ours = 100 * np.mean(aucs, axis=0)
        seconds = (time.perf_counter() - start) / len(aucs)
        rows.append([name, f"{ra:.2f}", seal, f"{ours:.2f}", f"{seconds:.1f}"])
    return (
        "## AUC\n\nIn %, as the mean over WalkPool's ten splits. SEAL is a graph neural network; "
        "its figures are on\nother splits (Zhang and Chen 2018).\n\n"
        + table(["network", "`ra`", "SEAL", "`learned`", "seconds a split"], rows)
    )


def citeseer():
    folder, rows = DATA / "linkpred" / "citeseer", []
    train = nodesim.load(folder / "train_pos.txt")
    for name, file in {
        "shared": "test_neg.txt",
        "500 hard ones each": "hard_negatives.npz",
    }.items():
        results = nodesim.evaluate(
            train, "cn,aa,ra,learned", test=folder / "test_pos.txt", negatives=folder / file
        )
        rows.append([name, *(f"{100 * mrr:.2f}" for mrr in mean_of(results, "mrr").values())])
    return "## Citeseer\n\nMRR in %, on HeaRT's split (Li et al. 2023).\n\n" + table(
        ["negatives", "`cn`", "`aa`", "`ra`", "`learned`"], rows
    )


def compared(name, splits, singles):
    """A row of the hidden edges that top-10 lists find, beside the best single measure."""
    counts = {it: sum(found(*split, it) for split in splits) for it in [*singles, "learned"]}
    best = max(singles, key=counts.get)
    reach = sum(among_candidates(*split) for split in splits)
    share = reach / sum(len(split.test) * (2 - split.train.directed) for split in splits)
    ratio = counts["learned"] / counts[best]
    return [
        name,
        f"`{best}`",
        counts[best],
        counts["learned"],
        f"{ratio:.2f}",
        f"{share:.0%}",
    ], ratio


LIST_HEADER = ["network", "best single", "finds", "`learned` finds", "ratio", "among candidates"]


def lists():
    graphs = {name: edges_of(name) for name in SEAL} | {
        name: DATA / it for name, it in OTHERS.items()
    }
    rows = []
    for name, g in ((name, nodesim.load(source)) for name, source in graphs.items()):
        splits = [nodesim.split(g, seed=seed) for seed in range(5 if g.n_edges < 50_000 else 1)]
        rows.append(compared(name, splits, SINGLE))
    rows, ratios = zip(*rows, strict=True)
    return (
        "## Top-10 lists\n\nHidden edges in each node's top 10, with a tenth hidden, summed over "
        "five splits (one for the last\ntwo). The single measures are `ra`, `aa`, `jaccard` and "
        f"`l3`. The ratios' geometric mean is {geometric_mean(ratios):.2f}.\nThe last column is "
        "the share of the hidden edges that a node's candidates hold.\n\n"
        + table(LIST_HEADER, rows)
    )


def kinds():
    singles = [*SINGLE, "cn", "pa", "katz", "pagerank"]
    mail = nodesim.load(DATA / "formats/edgelist/snap_email-Eu-core.txt.gz", directed=True)
    air = nodesim.load(DATA / "linkpred/USAir.txt", weight=True)
    splits = {
        "email-Eu-core, directed": [nodesim.split(mail, seed=seed) for seed in range(3)],
        "USAir, weighted": [nodesim.split(air, seed=seed) for seed in range(5)],
    }
    for name in ("CollegeMsg", "bitcoin-otc"):
        log = nodesim.load(DATA / "temporal" / f"{name}.txt.gz", time="time")
        splits[f"{name}, the newest tenth"] = [nodesim.split(log, by="time")]
    rows = [compared(name, own, singles)[0] for name, own in splits.items()]
    return (
        "## Direction, weights and time\n\nThe same, also beside `cn`, `pa`, `katz` and `pagerank`."
        "\n\n" + table(LIST_HEADER, rows)
    )


def recommendations():
    train, test = (DATA / "recommend" / f"gowalla-{part}.txt.gz" for part in ("train", "test"))
    recalls = mean_of(nodesim.evaluate(train, "rp3,learned", test=test, k=20), "recall@20")
    return (
        f"## Recommendations\n\nRecall@20 on LightGCN's Gowalla split is {recalls['learned']:.4f} "
        f"by `learned` and {recalls['rp3']:.4f} by `rp3`, whose default\nparameters were picked "
        "on this test set. The BARS leaderboard has 0.1820 for LightGCN.\n"
    )


def many_fields():
    singles, rows = "cn,jaccard,ra,aa,pa,l3,pagerank,katz,inverse_distance", []
    for edges in read("linkpred/many.txt.gz").partition_by("network"):
        if (g := nodesim.load(edges[:, :2])).n_edges >= 100:
            aucs = mean_of(nodesim.evaluate(g, f"learned,{singles}", holdout=0.2, repeats=1), "auc")
            rows.append((aucs.pop("learned"), max(aucs.values())))
    ours, best = np.array(rows).T
    return (
        f"## Many fields\n\nOn {len(rows)} small networks of Ghasemian et al. (2020), with a fifth "
        f"hidden, the mean AUC is {ours.mean():.3f}.\nThe best of nine single measures on each has "
        f"{best.mean():.3f}, and leads by more than 0.03 on {(best - ours > 0.03).sum()} of them.\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, help="write the results to this Markdown file")
    asked, parts = parser.parse_args(), [OPENING]
    warnings.simplefilter("ignore", nodesim.NodesimWarning)
    for section in (areas, citeseer, lists, kinds, recommendations, many_fields):
        parts.append(section())
        print(parts[-1], flush=True)
    if asked.page:
        asked.page.write_text("\n".join(parts), encoding="utf-8")
