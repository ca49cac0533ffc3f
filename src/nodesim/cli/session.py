"""One run of a command: its graph, its lists, and where its results go."""

import itertools
import logging
import os
import shlex
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import nodesim
from nodesim.cli.messages import for_the_terminal, typed
from nodesim.errors import ArgumentError, NodesimError, NodesimWarning, quoted, require_extra
from nodesim.runtime.atomic import check_destination

if TYPE_CHECKING:
    import polars as pl

    from nodesim.graph.frozen import Graph
    from nodesim.io.pair_lists import PairSource
    from nodesim.queries.batches import Stream

CONNECT_SECONDS = 10


class Session:
    def __init__(self, path: str, options: dict[str, Any]) -> None:
        self.path, self.quiet = path, options.pop("quiet")
        self.running = {name: options.pop(name) for name in ("threads", "progress")}
        self._loading = {name: value for name, value in options.items() if value is not None}
        self._unsaid: list[str] = []
        self._label: str | None = None
        self._said: set[str] = set()
        self._inputs = [path]
        if (self.running["threads"] or 0) > 0:  # Polars reads this once, as it is imported
            os.environ.setdefault("POLARS_MAX_THREADS", str(self.running["threads"]))

    def __enter__(self) -> Self:
        """While the command runs, the library's warnings are things to say."""
        self._catching = warnings.catch_warnings()
        self._catching.__enter__()
        if sys.stderr.isatty() and not self.quiet:  # where someone is waiting
            logger = logging.getLogger("nodesim")
            logger.setLevel(logging.INFO)
            logger.filters = [lambda record: self.say(record.getMessage(), always=True) or False]
        show = warnings.showwarning
        warnings.simplefilter("default", NodesimWarning)
        warnings.showwarning = lambda message, kind, *rest: (
            self.say(str(message), always=True)
            if kind is NodesimWarning
            else show(message, kind, *rest)
        )
        return self

    def __exit__(self, error: Any, *details: Any) -> None:
        self._catching.__exit__(error, *details)
        if error is None:
            self.flush()

    def measure(self, text: str | None) -> Any:
        """A measure's name as it is, or for my.py:name the function in that file."""
        path, _, name = (text or "").rpartition(":")
        if not path.endswith(".py"):
            return text
        import runpy

        if not callable(function := runpy.run_path(path).get(name)):
            raise ArgumentError(f"{path} has no function {quoted(name)}")
        return function

    def measures(self, texts: list[str] | None) -> Any:
        if texts in (None, ["all"]):
            return texts and "all"
        return [self.measure(part) for text in texts or [] for part in text.split(",")]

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
        added = options.pop("add_nodes", [])
        if len(added) == 1 and self._is_file(added[0], None):
            options["nodes"] = sys.stdin.buffer if added == ["-"] else Path(added[0])
        elif added:
            options["nodes"] = self.listed(added)
        if tables := options.get("node_table"):
            sided = dict(it.split("=", 1) for it in tables if it.startswith(("source=", "target=")))
            if len(sided) != len(tables) > 1:
                raise ArgumentError("give one node table, or source=FILE and target=FILE")
            options["node_table"] = sided or tables[0]
            self._inputs += sided.values() or tables
        graph = nodesim.load(path, threads=self.running["threads"], **options)
        self.say(f"{path}: {graph}", *(f"  {line}" for line in graph.report.lines()))
        return graph

    def listed(
        self, lists: list[str] | None, labels: list[str] | None = None, where: str | None = None
    ) -> Any:
        """Labels, from files or from names joined by commas; or a condition on the node table."""
        from nodesim.io.files import File
        from nodesim.io.node_lists import nodes_in
        from nodesim.io.table.conditions import Condition

        if not lists and not labels:
            return where and Condition(where)
        if where:
            raise ArgumentError("give a list of nodes or a condition on them, not both")
        found = list(labels or [])
        known = self.graph.labels if "graph" in vars(self) else None
        for item in lists or []:
            if self._is_file(item, known):
                found += nodes_in(File(item), known, adding=known is None).cast(str).to_list()
            else:
                is_label = known is not None and (known.cast(str) == item).any()
                found += [item] if is_label else item.split(",")
        return found

    def _is_file(self, item: str, known: "pl.Series | None") -> bool:
        from nodesim.io.node_lists import names_a_file

        is_file = item == "-" or item.startswith("/dev/") or names_a_file(item, known)
        self._inputs += [item] * is_file
        return is_file

    def pairs(self, path: str, **layout: Any) -> "PairSource":
        from nodesim.io.edges import Options
        from nodesim.io.pair_lists import PairSource

        if path == "-" and path in self._inputs:
            raise ArgumentError("only one file can come from standard input")
        self._inputs.append(path)
        options = Options(comments=self._loading.get("comments"), **layout)
        return PairSource(path, options, tell=lambda note: self.say(f"{path}: {note}"))

    def say(self, *lines: str, always: bool = False) -> None:
        """Tell the user something. Outside a terminal it waits, so that an error stands alone."""
        self._unsaid += (
            []
            if self.quiet and not always
            else [it for it in lines if it not in self._said or not always]
        )
        self._said.update(lines)
        if sys.stderr.isatty():
            self.flush()

    def flush(self) -> None:
        for line in self._unsaid:
            print(for_the_terminal(line), file=sys.stderr, flush=True)
        self._unsaid = []

    def check(self, output: str | None, plot: Path | None = None, **style: str | None) -> None:
        """Refuse a destination before the work, not after it."""
        from nodesim.io.writers import check_table_path
        from nodesim.queries.batches import is_folder

        self._label = style.get("label")
        for name, value in style.items():
            if value and plot is None and not (name == "label" and str(output).endswith(".html")):
                raise ArgumentError(f"--{name} applies only with --plot")
        if output is not None and is_network(output):
            check_destination(output)
            self.protect(output)
        elif output not in (None, "-") and not is_folder(output):
            check_table_path(output)
            self.protect(output)
        if plot is not None:
            from nodesim.plot.canvas import check_picture_path

            check_picture_path(plot)
            self.protect(str(plot))

    def protect(self, output: str) -> None:
        written = _identity(output)
        if written is not None and written in map(_identity, self._inputs):
            raise ArgumentError(f"{output} is an input of this command; name another file to write")

    def emit(
        self,
        rows: "Stream | pl.DataFrame | list[pl.DataFrame]",
        output: str | None,
        scorer: Any = None,
        sides: Any = None,
    ) -> None:
        """`scorer` or `sides` says whose nodes the rows name, if they are no stream."""
        from nodesim.cli.terminal import print_table
        from nodesim.io.writers import write_table
        from nodesim.runtime.text import counted

        batches: Iterable[Any] = [rows] if hasattr(rows, "schema") else rows
        if output is not None and is_network(output):
            self.export(rows, output, getattr(rows, "scorer", scorer), sides)
        elif output not in (None, "-"):
            self.protect(output)
            count = rows.write(output) if hasattr(rows, "write") else write_table(batches, output)
            self.say(f"wrote {counted(count, 'row')} to {output}")
        else:
            batches = iter(batches)
            first = next(batches)
            self.flush()
            print_table(itertools.chain([first], batches), whole=output == "-")
        self.flush()

    def export(self, rows: Any, output: str, scorer: Any = None, sides: Any = None) -> None:
        from nodesim.queries.nodes import node_column

        self.protect(output)
        if scorer is not None and scorer.other is not None:
            raise ArgumentError("counterparts lie in two networks; write them as a table")
        # Whoever gets the page need not learn the names of this machine's folders.
        words = [Path(it).name if it in (*self._inputs, output) else it for it in typed]
        about = {"input": Path(self.path).name, "command": shlex.join(["nodesim", *words])}
        about |= {"measure": scorer.measure.title} if scorer else {}
        about |= {"label": node_column(self.graph, self._label).name} if self._label else {}
        about["version"] = nodesim.__version__
        sides = sides or (scorer and (scorer.side, scorer.target_side))
        nodesim.export(
            self.graph,
            output,
            rows,
            sides=sides,
            about=about if output.lower().endswith(".html") else None,
        )
        self.say(f"wrote {output}")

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


def _identity(path: str) -> tuple[int, int] | None:
    """What tells the file behind a path, a link or standard input from every other."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == "-" else Path(path).expanduser().stat()
        return status.st_dev, status.st_ino
    return None


def is_network(path: str) -> bool:
    return path.lower().endswith((".graphml", ".gexf", ".html"))
