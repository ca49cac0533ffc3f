"""The features of a pair in one view: their names, and their places in a row."""

from nodesim.families.learned import embedding

OF_PATHS = [
    *("common_neighbors", "resource_allocation", "adamic_adar", "jaccard", "cosine"),
    *("hub_promoted", "walk_2", "paths_3", "l3", "walk_3", "density_3", "cosine_3"),
]
# Each is summed over the shared neighbours; `pair_kernel._add_shared` has the terms.
OF_SHARED = [
    *("density_shared", "local_community", "local_allocation", "tie_product", "tie_least"),
    *("shared_clustering", "shared_wedges", "shared_exclusive", "best_allocation"),
]
OF_PAIR = [*OF_PATHS, *OF_SHARED, "mutual_best", "hops", "flow", "same_component", *embedding.NAMES]
FACTS = ["degree", "strength", "component_size", "clustering"]
FACTS += [
    f"neighbor_{mean}"
    for mean in ("degree", "inverse_degree", "leaves", "clustering", "log_degree", "spread")
]
FACTS += ["reach_2", "unlinked_walk_2", "best_walk_2"]
# Of one end: its cosines with the other end's neighbours, and how the pair ranks among its own.
OF_END = [
    *("mean_cosine", "squared_cosines", "max_cosine", "max_containment", "coverage"),
    *("share_of_unlinked", "share_of_best", "degree_gap", *FACTS),
]
NAMES = [*OF_PAIR, *(f"{name}_{end}" for end in "ab" for name in OF_END)]
N_SHARED, N_PAIR, N_FACTS, N_END, N_FEATURES = map(len, (OF_SHARED, OF_PAIR, FACTS, OF_END, NAMES))
WALK_2, SHARED, MUTUAL, HOPS = map(NAMES.index, ("walk_2", OF_SHARED[0], "mutual_best", "hops"))
CLUSTERING = FACTS.index("clustering")
LOG_DEGREE, SPREAD, REACH, UNLINKED, BEST = range(N_FACTS - 5, N_FACTS)
N_COSINES = OF_END.index("share_of_unlinked")
