"""Reading networks, pairs and node lists, and writing tables."""
