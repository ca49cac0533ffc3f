"""Hiding edges, and measuring how well each measure finds them again."""
