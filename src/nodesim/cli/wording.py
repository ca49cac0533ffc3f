"""Messages name arguments as Python does. The command line names its options."""

import re

from nodesim.text import printable

SPECIAL = {
    "directed=False": "--undirected",
    "names=False": "--ids",
    "weight=True": "--weighted",
}
# Users' text is in single quotes, and is passed over.
ARGUMENT = re.compile(
    r"""(?<!\w)'[^']*'|\b(directed|bipartite|header|names|weight|format|decimal|comments|duplicates|sheet"""
    r"""|encoding|skip_rows|sample|unknown|probability|sparse|nodes|among)=("[^"]*"|\w*)"""
)


def for_the_terminal(message: str) -> str:
    return printable(ARGUMENT.sub(_as_option, message))


def _as_option(found: re.Match[str]) -> str:
    if not found[1] or found[0] in SPECIAL:
        return SPECIAL.get(found[0], found[0])
    name, value = found[1].replace("_", "-"), found[2]
    if value in ("True", "False", ""):
        return f"--no-{name}" if value == "False" else f"--{name}"
    return f"--{name} {value.strip(chr(34)) if value[1:-1].isalpha() else value}"
