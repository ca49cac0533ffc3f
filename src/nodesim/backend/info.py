"""What NetworkX learns of the backend at every `import networkx`. It must import nothing."""

FUNCTIONS = {
    "adamic_adar_index": "aa",
    "jaccard_coefficient": "jaccard",
    "preferential_attachment": "pa",
    "resource_allocation_index": "ra",
}
BY_COMMUNITY = {
    "cn_soundarajan_hopcroft": "cn_community",
    "ra_index_soundarajan_hopcroft": "ra_community",
}
OTHERS = ("within_inter_cluster", "common_neighbor_centrality", "simrank_similarity")


def describe() -> dict[str, object]:
    return {
        "backend_name": "nodesim",
        "project": "nodesim",
        "package": "nodesim",
        "short_summary": "Exact, compiled node similarity and link prediction.",
        "functions": {name: {} for name in (*FUNCTIONS, *BY_COMMUNITY, *OTHERS)},
    }
