"""The NetworkX backend."""
