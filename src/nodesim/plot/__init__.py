"""Pictures. Each function returns a Matplotlib figure, and saves it if it is given a `path`."""

from nodesim.errors import require_extra

require_extra("plot", "matplotlib", "networkx")

from nodesim.plot.heat_map import heatmap  # noqa: E402
from nodesim.plot.metrics import calibration, comparison, curves  # noqa: E402
from nodesim.plot.networks import local_network, roles  # noqa: E402
from nodesim.plot.results import related, similarity, suggestions  # noqa: E402

__all__ = [
    "calibration",
    "comparison",
    "curves",
    "heatmap",
    "local_network",
    "related",
    "roles",
    "similarity",
    "suggestions",
]
