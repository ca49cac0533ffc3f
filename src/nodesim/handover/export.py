"""`export`: a graph and its results as one file."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from nodesim.errors import ArgumentError, one_of
from nodesim.handover.network import network_of
from nodesim.handover.page import page
from nodesim.handover.xml_files import gexf, graphml
from nodesim.io.load import as_graph
from nodesim.runtime.atomic import PathLike, replacing
from nodesim.runtime.forking import refuse_after_fork

SUFFIXES = (".graphml", ".gexf", ".html")


def export(
    g: Any,
    path: PathLike,
    links: Any = None,
    *,
    sides: tuple[str | None, str | None] | None = None,
    about: dict[str, Any] | None = None,
) -> None:
    """Write a network for Gephi or Cytoscape (.graphml, .gexf), or as one web page (.html).

    Args:
        g: A `Graph`, or anything that `load` takes. Its node table goes along.
        links: A result. Pairs become edges with their columns, and with `predicted` true unless
            they are edges already. A table of nodes becomes attributes.
        sides: In a bipartite graph, those of the columns `source` and `target`. Needed if the
            labels of a column could all be on either side.
        about: For a page, what it should say of how the results were made.

    Examples:
        >>> g = nodesim.load([("a", "x"), ("b", "x")])
        >>> nodesim.export(g, "links.graphml", nodesim.predict(g))
        >>> nodesim.load("links.graphml", where="predicted").edges().rows()
        [('a', 'b')]
    """
    refuse_after_fork("export a network")
    suffix = one_of("suffix", Path(path).suffix.lower(), SUFFIXES)
    if about is not None and suffix != ".html":
        raise ArgumentError("about= applies only to a page")
    network = network_of(as_graph(g), links, sides)
    named = {"input": Path(g).name} if isinstance(g, str | os.PathLike) else {}
    writers: dict[str, Any] = {
        ".graphml": graphml,
        ".gexf": gexf,
        ".html": partial(page, about=named | (about or {})),
    }
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(writers[suffix](network))
