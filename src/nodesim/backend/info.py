"""What NetworkX learns of the backend at every `import networkx`. It must import nothing."""

FUNCTIONS = {
    "adamic_adar_index": "aa",
    "jaccard_coefficient": "jaccard",
    "preferential_attachment": "pa",
    "resource_allocation_index": "ra",
}


def describe() -> dict[str, object]:
    return {
        "backend_name": "nodesim",
        "project": "nodesim",
        "package": "nodesim",
        "short_summary": "Exact, compiled node similarity and link prediction.",
        "functions": {name: {} for name in (*FUNCTIONS, "simrank_similarity")},
    }
