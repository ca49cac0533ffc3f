"""Measures of walks of any length: rooted PageRank, Katz, inverse distance and SimRank."""
