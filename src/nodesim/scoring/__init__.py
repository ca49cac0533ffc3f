"""The interface that every measure implements."""
