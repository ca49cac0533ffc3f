"""What loading did to the data."""

from dataclasses import dataclass
from html import escape

from nodesim.runtime.text import counted


@dataclass(frozen=True)
class Report:
    """What was merged or dropped on the way to a simple graph, and each guess about the source."""

    format: str = ""
    rows: int = 0
    duplicates: int = 0
    self_loops: int = 0
    zero_weights: int = 0
    notes: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        changes = [
            (self.duplicates, "merged", "repeated edge"),
            (self.self_loops, "dropped", "self-loop"),
            (self.zero_weights, "dropped", "zero-weight edge"),
        ]
        summary = [f"read {counted(self.rows, 'row')} ({self.format})"]
        summary += [f"{verb} {counted(count, noun)}" for count, verb, noun in changes if count]
        return ["; ".join(summary), *self.notes]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading $...$ in a column name as mathematics.
        items = "".join(f"<li>{escape(line)}</li>" for line in self.lines())
        return f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>'
