"""Vectors for each node, whose products say how alike two nodes are in the graph at large.

Method: random signs are smoothed by a lazy walk, so nodes of one region end up with like vectors.
The same signs start a subspace iteration for the leading eigenvectors of D^-¼ A D^-¼, which lies
midway between the adjacency matrix and the normalised one. Its low-rank approximation is large
where an edge would fit the graph's blocks.

Invariants: the signs go by position, so they stay with their nodes when edges are deleted. No sum
goes through BLAS, whose rounding depends on its threads.

Cost: about 40 sweeps of the edges.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels.arrays import (
    NO_WEIGHTS,
    TINY,
    Adjacency,
    Floats,
    FloatsOut,
    Singles,
    SinglesOut,
    aligned_zeros,
)
from nodesim.kernels.intrinsics import ROW_BYTES, add_scaled, prefetch, sum_rows, triple_product
from nodesim.kernels.jit import helper, kernel
from nodesim.scoring.patterns import reciprocal

SCALES = (3, 10, 30)  # steps of diffusion
WIDTH = ROW_BYTES // 4
ROUNDS = 5  # of two sweeps; two rounds found 1% fewer links, and eight no more
FEW = 8  # eigenvectors in the coarser approximation
NAMES = [f"diffusion_{steps}" for steps in SCALES]
NAMES += [f"low_rank_{FEW}", f"low_rank_{WIDTH}", "low_rank_cosine", "low_rank_cosine_2"]
N_SCALES = len(SCALES)
STRIDE = (N_SCALES + 1) * WIDTH
ONES, LEADING, VALUES, SIZES, SQUARES = range(0, 5 * WIDTH, WIDTH)


class Embedding(NamedTuple):
    vectors: Singles  # for each node, a unit vector at each scale, and then its eigenvector entries
    weights: Singles  # a row of ones; the first few eigenvalues; all, their sizes and squares


def embed(lists: Adjacency, shares: Floats, positions: NDArray) -> Embedding:
    count = len(shares)
    signs = 2 * np.random.default_rng(0).integers(0, 2, (count, WIDTH), np.int8)[positions] - 1
    vectors = aligned_zeros(count * STRIDE, np.float32).reshape(-1, N_SCALES + 1, WIDTH)
    table, spare = (aligned_zeros(count * WIDTH, np.float32).reshape(-1, WIDTH) for _ in range(2))
    table[:] = signs * np.sqrt(shares, dtype=np.float32)[:, None]
    mass, halves = reciprocal(shares), shares / 2
    mass = (mass / max(mass.sum(), TINY)).astype(np.float32)
    for scale, steps in enumerate(np.diff(SCALES, prepend=0)):
        for _ in range(steps):
            _sweep(lists, 0.5, halves, table.ravel(), spare.ravel())
            table, spare = spare, table
        table -= np.einsum("i,ij", mass, table)  # what all nodes end up with says nothing
        lengths = np.sqrt(np.einsum("ij,ij->i", table, table))
        np.divide(table, np.maximum(lengths, 1e-18)[:, None], out=vectors[:, scale])
    table[:] = signs
    values, vectors[:, -1] = _eigenvectors(lists._replace(weights=NO_WEIGHTS), table, spare)
    weights = [np.ones(WIDTH), values * (np.arange(WIDTH) < FEW), values, abs(values), values**2]
    return Embedding(vectors.ravel(), np.concatenate(weights, dtype=np.float32))


def _eigenvectors(pattern: Adjacency, basis: NDArray, spare: NDArray) -> tuple[Floats, NDArray]:
    """The eigenvalues, greatest in size first, and their vectors. Spoils the two tables."""
    scales = np.maximum(pattern.degrees(), 1.0) ** -0.25
    singles = scales.astype(np.float32)[:, None]
    for _ in range(ROUNDS):
        basis *= singles
        _sweep(pattern, 0.0, scales**2, basis.ravel(), spare.ravel())
        _sweep(pattern, 0.0, scales, spare.ravel(), basis.ravel())
        squares, axes = np.linalg.eigh(_products(basis, basis))
        # Directions that a small graph does not have hold only rounding errors, and become 0.
        _turn(basis, axes * reciprocal(np.sqrt(squares * (squares > 1e-9 * squares[-1]))), spare)
        basis, spare = spare, basis
    _sweep(pattern, 0.0, scales, (basis * singles).ravel(), spare.ravel())
    values, axes = np.linalg.eigh(_products(basis, spare))
    order = np.argsort(-abs(values), kind="stable")
    _turn(basis, axes[:, order], spare)
    return values[order], spare


def _products(a: NDArray, b: NDArray) -> NDArray:
    products = np.zeros((WIDTH, WIDTH))
    _add_outer_products(a.ravel(), b.ravel(), products.ravel())
    return products


def _turn(table: NDArray, axes: NDArray, out: NDArray) -> None:
    _multiply(table.ravel(), axes.astype(np.float32).ravel(), out.ravel())


@kernel
def _sweep(lists: Adjacency, kept: float, scales: Floats, table: Singles, out: SinglesOut) -> None:
    """Each row becomes a share of itself, plus the scaled sum of its neighbours' rows."""
    for v in range(len(scales)):
        row, own = out[v * WIDTH :], table[v * WIDTH :]
        sum_rows(lists, v, table, row)
        for lane in range(WIDTH):
            row[lane] = np.float32(kept) * own[lane] + np.float32(scales[v]) * row[lane]


@kernel
def _add_outer_products(a: Singles, b: Singles, out: FloatsOut) -> None:
    for start in range(0, len(a), WIDTH):
        for i in range(WIDTH):
            add_scaled(out, i * WIDTH, b, start, np.float64(a[start + i]))


@kernel
def _multiply(table: Singles, matrix: Singles, out: SinglesOut) -> None:
    for start in range(0, len(table), WIDTH):
        for i in range(WIDTH):
            out[np.uint64(start + i)] = 0
        for i in range(WIDTH):
            add_scaled(out, start, matrix, i * WIDTH, table[start + i])


@helper
def look_ahead(embedding: Embedding, v: int) -> None:
    for line in range(0, STRIDE, 16):
        prefetch(embedding.vectors, v * STRIDE + line)


@helper
def fill_products(embedding: Embedding, u: int, v: int, row: SinglesOut) -> None:
    """The features in NAMES."""
    vectors, weights = embedding
    for scale in range(N_SCALES):
        a, b = u * STRIDE + scale * WIDTH, v * STRIDE + scale * WIDTH
        row[scale] = triple_product(weights, ONES, vectors, a, b)
    a, b = u * STRIDE + N_SCALES * WIDTH, v * STRIDE + N_SCALES * WIDTH
    row[N_SCALES] = triple_product(weights, LEADING, vectors, a, b)
    row[N_SCALES + 1] = triple_product(weights, VALUES, vectors, a, b)
    row[N_SCALES + 2] = row[N_SCALES + 1] / _norms(embedding, SIZES, a, b)
    two_hops = triple_product(weights, SQUARES, vectors, a, b)
    row[N_SCALES + 3] = two_hops / _norms(embedding, SQUARES, a, b)


@helper
def _norms(embedding: Embedding, by: int, a: int, b: int) -> float:
    vectors, weights = embedding
    first = np.float64(triple_product(weights, by, vectors, a, a))
    return np.sqrt(first * triple_product(weights, by, vectors, b, b)) + 1e-24
