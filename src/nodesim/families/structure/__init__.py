"""Roles by a description of each node's position over two hops."""
