"""`score`, `similar` and `predict` for results that need not fit in memory.

Each takes the same arguments as its namesake and returns a `Stream`:

    nodesim.stream.predict(g, k=10).write("suggestions.parquet")
    for batch in nodesim.stream.score(g, "pairs.csv"): ...
"""

from nodesim.queries.batches import Stream
from nodesim.queries.ranked import predict, similar
from nodesim.queries.score import score

__all__ = ["Stream", "predict", "score", "similar"]
