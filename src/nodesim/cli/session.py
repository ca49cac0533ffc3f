"""One run of a command: its graph, its lists, and where its results go."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nodesim
from nodesim.cli.wording import for_the_terminal
from nodesim.errors import ArgumentError, NodesimError, require_extra

if TYPE_CHECKING:
    import polars as pl

    from nodesim.graph import Graph
    from nodesim.io.lookups import PairSource
    from nodesim.queries.batches import Stream

CONNECT_SECONDS = 10


class Session:
    def __init__(self, path: str, options: dict[str, Any]) -> None:
        self.path, self.quiet = path, options.pop("quiet")
        self.running = {name: options.pop(name) for name in ("threads", "progress")}
        self._loading = {name: value for name, value in options.items() if value is not None}
        self._unsaid: list[str] = []
        self._inputs = [path]

    @cached_property
    def graph(self) -> "Graph":
        return self.load(self.path)

    def load(self, path: str) -> "Graph":
        options = dict(self._loading)
        self._inputs.append(path)
        weighted = options.pop("weighted", None)
        if weighted is False and "weight" in options:
            raise ArgumentError("--weight and --unweighted contradict each other")
        options.setdefault("weight", weighted)
        if str(options["weight"]).lower() == "true":
            options["weight"] = True
        graph = nodesim.load(path, nodes=self.listed(options.pop("add_nodes", None)), **options)
        self.say(f"{path}: {graph}", *(f"  {line}" for line in graph.report.lines()))
        return graph

    def listed(self, lists: list[str] | None, labels: list[str] | None = None) -> list[str] | None:
        """Labels, from files or from names joined by commas."""
        from nodesim.io.files import File
        from nodesim.io.node_lists import LIST_SUFFIXES, read_nodes

        if not lists and not labels:
            return None
        found = list(labels or [])
        known = self.graph.labels if "graph" in vars(self) else None
        for item in lists or []:
            is_label = known is not None and (known.cast(str) == item).any()
            is_path = Path(item).suffix.lower() in LIST_SUFFIXES
            if (
                item == "-"
                or (len(item) < 250 and Path(item).exists())
                or (is_path and not is_label)
            ):
                self._inputs.append(item)
                found += read_nodes(File(item), known=known).cast(str).to_list()
            else:
                found += [item] if is_label else item.split(",")
        return found

    def pairs(self, path: str, **layout: Any) -> "PairSource":
        from nodesim.io.edges import Options
        from nodesim.io.lookups import PairSource

        if path == "-" and path in self._inputs:
            raise ArgumentError("only one file can come from standard input")
        self._inputs.append(path)
        options = Options(comments=self._loading.get("comments"), **layout)
        return PairSource(path, options, tell=lambda note: self.say(f"{path}: {note}"))

    def say(self, *lines: str) -> None:
        """Tell the user something. Outside a terminal it waits, so that an error stands alone."""
        self._unsaid += [] if self.quiet else lines
        if sys.stderr.isatty():
            self.flush()

    def flush(self) -> None:
        for line in self._unsaid:
            print(for_the_terminal(line), file=sys.stderr, flush=True)
        self._unsaid = []

    def check(self, output: str | None, plot: Path | None = None) -> None:
        """Refuse a destination before the work, not after it."""
        from nodesim.io.writers import check_table_path
        from nodesim.queries.batches import is_folder

        if output not in (None, "-") and not is_folder(output):
            check_table_path(output)
            self.protect(output)
        if plot is not None:
            from nodesim.plot.canvas import check_picture_path

            check_picture_path(plot)

    def protect(self, output: str) -> None:
        inputs = [path for path in map(Path, self._inputs) if path.exists()]
        if Path(output).exists() and any(map(Path(output).samefile, inputs)):
            raise ArgumentError(f"{output} is an input of this command; name another file to write")

    def emit(self, rows: "Stream | pl.DataFrame", output: str | None) -> None:
        from nodesim.cli.terminal import print_table
        from nodesim.io.writers import write_table
        from nodesim.report import counted

        batches: Iterable[Any] = [rows] if hasattr(rows, "schema") else rows
        if output not in (None, "-"):
            self.protect(output)
            count = rows.write(output) if hasattr(rows, "write") else write_table(batches, output)
            self.say(f"wrote {counted(count, 'row')} to {output}")
        else:
            batches = iter(batches)
            first = next(batches)
            self.flush()
            print_table(itertools.chain([first], batches), whole=output == "-")
        self.flush()

    @contextmanager
    def cluster(self, address: str | None) -> Iterator[dict[str, Any]]:
        """The arguments that say where a query runs."""
        if address is None:
            yield self.running
            return
        require_extra("dask", "distributed")
        from distributed import Client

        try:
            client = Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise NodesimError(f"no Dask scheduler answers at {address}: {error}") from error
        with client:
            yield {**self.running, "client": client}
