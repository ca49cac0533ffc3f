"""Measures of the neighbours that two nodes share."""
