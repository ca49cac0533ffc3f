"""The frozen graph: its labels, how it is built, and its stored form."""
