"""The learned measure: boosted trees on features of a pair, fitted to the graph's own edges."""
