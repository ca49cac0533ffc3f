"""Leave out each Fanconi anaemia gene, and see where the others rank it. Needs NODESIM_DATA."""

import os
from pathlib import Path

import nodesim

FANCONI = [2175, 2176, 2177, 2178, 2187, 2188, 2189, 55120, 55215, 57697]  # Entrez ids


def ranks(g, genes, measure="pagerank"):
    found = []
    for gene in genes:
        ranked = nodesim.related(g, [it for it in genes if it != gene], measure, k=g.n_nodes)
        found.append(ranked.filter(node=gene)["rank"].item())
    return found


if __name__ == "__main__":
    g = nodesim.load(Path(os.environ["NODESIM_DATA"], "linkpred", "biogrid.txt.gz"))
    print(g)
    for measure in ("pagerank", "ra"):
        print(f"| `{measure}` |", *(f"{rank} |" for rank in ranks(g, FANCONI, measure)))
