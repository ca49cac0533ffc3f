"""Preferential attachment."""
