"""The relative-entropy similarity of structural roles."""
