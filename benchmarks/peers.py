"""The same jobs by other libraries, each from its own loaded graph to a finished table."""

from concurrent.futures import ThreadPoolExecutor

import graphblas as gb
import igraph
import networkit as nk
import networkx as nx
import numpy as np
import polars as pl
import similaripy
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn
from threadpoolctl import threadpool_limits

THREADS = 2
gb.ss.config["nthreads"] = THREADS
nk.setNumberOfThreads(THREADS)
BLOCK_ENTRIES = 20_000_000  # of a SciPy product at a time


def adjacency(g):
    a = sparse.csr_matrix(g.to_scipy()).sorted_indices()
    return sparse.csr_matrix(
        (a.data, a.indices.astype(np.int32), a.indptr.astype(np.int32)), a.shape
    )


def scaled(a, columns=None, rows=None):
    data = a.data if columns is None else a.data * columns[a.indices]
    data = data if rows is None else data * np.repeat(rows, np.diff(a.indptr))
    return sparse.csr_matrix((data, a.indices, a.indptr), shape=a.shape)


def factors(a, measure):
    """Two matrices whose product is the measure."""
    degrees = np.maximum(np.diff(a.indptr), 1)
    if measure == "ra":
        return scaled(a, 1 / degrees), a
    if measure == "aa":
        return scaled(a, 1 / np.log(np.maximum(degrees, 2))), a
    if measure == "salton":
        return scaled(a, rows=2 / np.sqrt(degrees)), scaled(a, 1 / np.sqrt(degrees))
    return a, a


def as_table(labels, rows, columns, scores, k):
    """Rows that are in order, without a node's own, cut to k for each."""
    other = rows != columns
    rows, columns, scores = rows[other], columns[other], scores[other]
    counts = np.bincount(rows, minlength=len(labels))
    ranks = np.arange(1, len(rows) + 1) - np.repeat(np.cumsum(counts) - counts, counts)
    table = {"source": labels.gather(rows), "target": labels.gather(columns)}
    return pl.DataFrame({**table, "score": scores, "rank": ranks}).filter(ranks <= k)


def topn(a, labels, measure, k=10):
    best = sp_matmul_topn(*factors(a, measure), k + 1, sort=True, n_threads=THREADS)
    rows = np.repeat(np.arange(a.shape[0]), np.diff(best.indptr))
    return as_table(labels, rows, best.indices, best.data, k)


def product_inputs(matrix, degrees, sources, targets):
    size = matrix.nrows
    keys, back = np.unique(sources * size + targets, return_inverse=True)
    rows, columns = np.divmod(keys, size)
    mask = gb.Matrix.from_coo(rows, columns, True, nrows=size, ncols=size)
    weighted = matrix.mxm(gb.Vector.from_dense(1 / degrees).diag(), gb.semiring.any_second).new()
    return weighted.wait(), mask.wait(), keys, back


def product_alone(matrix, weighted, mask):
    return weighted.mxm(matrix.T, gb.semiring.plus_first).new(mask=mask.S).wait()


def masked_product(matrix, degrees, sources, targets):
    """Resource allocation for pairs of places, in their order."""
    size = matrix.nrows
    weighted, mask, keys, back = product_inputs(matrix, degrees, sources, targets)
    product = product_alone(matrix, weighted, mask)
    found_rows, found_columns, values = product.to_coo()
    scores = np.zeros(len(keys))
    scores[keys.searchsorted((found_rows * size + found_columns).astype(np.int64))] = values
    return pl.DataFrame({"source": sources, "target": targets, "score": scores[back]})


def graphblas_matrix(a):
    return gb.io.from_scipy_sparse(a)


def igraph_of(g):
    return igraph.Graph(g.n_nodes, np.column_stack(g.edge_positions()[:2]).tolist())


def networkit_of(g):
    graph = nk.Graph(g.n_nodes)
    graph.addEdges(tuple(places.astype(np.uint64) for places in g.edge_positions()[:2]))
    return graph


def networkx_of(g):
    graph = nx.Graph()
    graph.add_nodes_from(g.nodes)
    graph.add_edges_from(g.edges().iter_rows())
    return graph


def networkit_jaccard(graph, pairs):
    """Its results come in another order."""
    return nk.linkprediction.JaccardIndex(graph).runOn(pairs)


def networkx_top(graph, node, k=10):
    near = {far for middle in graph[node] for far in graph[middle]} - {node} - set(graph[node])
    rows = nx.resource_allocation_index(graph, [(node, far) for far in near])
    return sorted((score for _, _, score in rows), reverse=True)[:k]


def scipy_l3(a, labels, k=10):
    """Walks of three steps. Linked pairs and walks that are no paths are not even taken out."""
    half = scaled(a, np.maximum(np.diff(a.indptr), 1) ** -0.5)
    best = sp_matmul_topn(half @ half, a, k + 1, sort=True, n_threads=THREADS)
    rows = np.repeat(np.arange(a.shape[0]), np.diff(best.indptr))
    return as_table(labels, rows, best.indices, best.data, k)


def scipy_attachment(a, labels, k=10):
    """A node's best unlinked targets are among the degree + k + 1 largest nodes."""
    degrees = np.diff(a.indptr)
    order = np.argsort(-degrees, kind="stable")
    counts = np.minimum(degrees + k + 1, len(degrees))
    offsets = np.append(0, np.cumsum(counts))
    places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts)
    wanted = sparse.csr_matrix((np.ones(len(places)), places, offsets), shape=a.shape)
    free = (wanted > a[:, order].sorted_indices()).tocoo()
    columns = order[free.col]
    return as_table(labels, free.row, columns, degrees[free.row] * 1.0 * degrees[columns], k)


def scipy_explain(a, labels):
    """The top 10 by resource allocation, each with its shared neighbours of least degree."""
    table = topn(a, pl.Series(np.arange(a.shape[0])), "ra")
    order = np.argsort(np.diff(a.indptr), kind="stable")
    by_degree = a[:, order].sorted_indices().astype(bool)
    sources, targets = table["source"].to_numpy(), table["target"].to_numpy()
    counts, names = [], []
    for first in range(0, len(table), 20_000):
        span = slice(first, first + 20_000)
        shared = by_degree[sources[span]].multiply(by_degree[targets[span]])
        counts.append(np.diff(shared.indptr))
        picks = np.minimum(shared.indptr[:-1, None] + np.arange(5), shared.nnz - 1)
        names.append(order[shared.indices[picks]])
    named = labels.gather(np.concatenate(names).ravel()).reshape((-1, 5)).arr.to_list()
    table = table.with_columns(shared_count=np.concatenate(counts), shared=named)
    return table.with_columns(pl.col("shared").list.head("shared_count"))


def scipy_proportional(a, labels):
    """Ten pairs a node by resource allocation, and the sum over all unlinked pairs."""
    left, right = factors(a, "ra")
    degrees = np.diff(a.indptr)
    step = max(1, a.shape[0] * BLOCK_ENTRIES // int((degrees * 1.0) @ degrees))
    spans = [slice(first, first + step) for first in range(0, a.shape[0], step)]
    linked = sum((left[span] @ right).multiply(a[span]).sum() for span in spans)
    total = np.maximum(degrees - 1, 0).sum() - linked
    table = topn(a, labels, "ra")
    return table.with_columns(probability=(pl.col("score") * a.nnz / 9 / total).clip(0, 1))


def scipy_jaccard(a, rows):
    counts = a[:rows] @ a
    degrees = np.diff(a.indptr)
    sizes = np.repeat(degrees[:rows], np.diff(counts.indptr)) + degrees[counts.indices]
    counts.data /= sizes - counts.data
    return counts


def best_of_rows(rows, sources, k=10):
    """The places and scores of each dense row's best k, without its source."""
    rows[np.arange(len(sources)), sources] = 0
    places = np.argpartition(rows, -k, axis=1)[:, -k:]
    scores = np.take_along_axis(rows, places, axis=1)
    order = np.argsort(-scores, axis=1)
    return np.take_along_axis(places, order, axis=1), np.take_along_axis(scores, order, axis=1)


def igraph_pagerank(graph, sources, threads):
    """One walk for each source. The walk back follows from the degrees."""
    degrees = np.maximum(graph.degree(), 1)
    with threadpool_limits(threads, "openmp"):
        rows = np.array([graph.personalized_pagerank(reset_vertices=int(u)) for u in sources])
    return best_of_rows(rows * (1 + degrees[sources, None] / degrees), sources)[1]


def scipy_katz(a, sources, beta=0.001, steps=5):
    """Sparse products while the walks are few, then dense blocks, on every thread."""

    def block(part):
        walks = total = beta * a[part]
        done = 1
        while done < steps and walks.nnz < 0.01 * len(part) * a.shape[0]:
            walks = beta * (walks @ a)
            total, done = total + walks, done + 1
        walks, total = walks.T.toarray(order="C"), total.T.toarray(order="C")
        for _ in range(done, steps):
            walks = damped @ walks
            total += walks
        return best_of_rows(np.ascontiguousarray(total.T), part)[1]

    damped = beta * a
    with ThreadPoolExecutor(THREADS) as pool:
        return np.vstack(list(pool.map(block, np.array_split(sources, 2 * THREADS))))


def similaripy_rp3(bought, neighbours, k=20, alpha=0.75, beta=0.25):
    """Its own model keeps each item's best `neighbours`. With None, SciPy makes the whole one."""
    options = {"verbose": False, "num_threads": THREADS, "format_output": "csr"}
    buyers = bought.T.tocsr()
    of_users, of_items = (np.maximum(np.diff(m.indptr), 1).astype("f") for m in (bought, buyers))
    first = scaled(bought, rows=of_users**-alpha)
    if neighbours:
        model = similaripy.rp3beta(buyers, alpha=alpha, beta=beta, k=neighbours, **options)
    else:
        model = scaled(buyers, rows=of_items**-alpha) @ scaled(first, of_items**-beta)
    return similaripy.dot_product(first, model, k=k, filter_cols=bought, **options)
