"""The table of commands."""

from typing import Annotated

import typer
from typer import Option

import nodesim
from nodesim.cli import graph_commands, node_commands, pair_commands, split_commands
from nodesim.cli.options import GroupedCommand, on_a_graph

app = typer.Typer(
    help="Which nodes of a network are alike, and which links are missing.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nodesim {nodesim.__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (
    pair_commands.similar,
    pair_commands.predict,
    node_commands.related,
    pair_commands.score,
    pair_commands.matrix,
    node_commands.profiles,
    node_commands.roles,
    node_commands.features,
    split_commands.evaluate,
    split_commands.split,
    graph_commands.convert,
    graph_commands.info,
):
    app.command(cls=GroupedCommand)(on_a_graph(command))
app.command()(graph_commands.measures)
