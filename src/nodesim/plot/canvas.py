"""What all pictures share: the figure, the colours, safe text and saving."""

import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from nodesim.errors import OutputError
from nodesim.runtime.atomic import PathLike, check_destination, replacing
from nodesim.runtime.text import printable

# Okabe and Ito's colours, which colour-blind people can tell apart. Shapes and dashes repeat them.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
MARKERS = "os^DvPX"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
RAMP = "viridis"
GREY = "#B8B8B8"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # for any text with a label in it
SUFFIXES = (".png", ".svg", ".pdf")


class Picture(Figure):
    """A figure that shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png")
        return content.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return Picture(figsize=(width, height), dpi=130, layout="constrained")


def short(label: object) -> str:
    return printable(label, 28)


def style_of(place: int) -> dict[str, Any]:
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)]}


def check_picture_path(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise OutputError(f"cannot draw to {path}: use one of {' '.join(SUFFIXES)}")
    check_destination(path)
    return suffix


def finished(figure: Figure, path: PathLike | None) -> Figure:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    if path is not None:
        suffix = check_picture_path(path)
        with replacing(path) as scratch:
            figure.savefig(scratch, format=suffix[1:])
    return figure
