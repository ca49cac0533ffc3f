"""Measures of the paths of three hops between two nodes."""
