"""Messages name arguments as Python does. The command line names its options."""

import re
import shlex

from nodesim.runtime.text import printable

SPECIAL = {
    "across=False": "--within",
    "directed=False": "--undirected",
    "names=False": "--ids",
    "weight=True": "--weighted",
}
NAMES = "directed|bipartite|header|names|weight|format|decimal|comments|duplicates|sheet|encoding"
NAMES += "|skip_rows|sample|unknown|probability|sparse|nodes|among|test|negatives|source|target|sep"
NAMES += "|missing|seed|classes|holdout|repeats|connected|measures|by|time|time_format|where"
NAMES += "|node_table|node_key|across"
QUOTED = r"(?<!\w)'(?:[^'\\]|\\.)*'"
ARGUMENT = rf'(?<![^ (])({NAMES})=("[^"]*"|\w*)'

typed: list[str] = []  # the running command's arguments


def for_the_terminal(message: str) -> str:
    """Users' text, which is in quotes or was typed, is matched first and so passed over."""
    users = [QUOTED, *(re.escape(text) for text in typed if "=" in text)]
    return printable(re.sub("|".join([*users, ARGUMENT]), _as_option, message))


def _as_option(found: re.Match[str]) -> str:
    if not found[1] or found[0] in SPECIAL:
        return SPECIAL.get(found[0], found[0])
    name, value = found[1].replace("_", "-"), found[2]
    if value in ("True", "False", ""):
        return f"--no-{name}" if value == "False" else f"--{name}"
    return f"--{name} {shlex.quote(value.strip(chr(34))) if value != chr(34) * 2 else value}"
