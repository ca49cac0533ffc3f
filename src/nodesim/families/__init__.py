"""The measures: a folder or a file for each family, and the registry of them all."""
