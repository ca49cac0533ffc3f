"""Messages name arguments as Python does. The command line names its options."""

import re

from nodesim.text import printable

SPECIAL = {
    "directed=False": "--undirected",
    "names=False": "--ids",
    "weight=True": "--weighted",
}
NAMES = "directed|bipartite|header|names|weight|format|decimal|comments|duplicates|sheet|encoding"
NAMES += "|skip_rows|sample|unknown|probability|sparse|nodes|among|test|negatives"
USERS_TEXT = r"(?<!\w)'[^']*'"  # matched first, and so passed over
ARGUMENT = re.compile(rf'{USERS_TEXT}|\b({NAMES})=("[^"]*"|\w*)')


def for_the_terminal(message: str) -> str:
    return printable(ARGUMENT.sub(_as_option, message))


def _as_option(found: re.Match[str]) -> str:
    if not found[1] or found[0] in SPECIAL:
        return SPECIAL.get(found[0], found[0])
    name, value = found[1].replace("_", "-"), found[2]
    if value in ("True", "False", ""):
        return f"--no-{name}" if value == "False" else f"--{name}"
    return f"--{name} {value[1:-1] if value[1:-1].isalpha() else value}"
