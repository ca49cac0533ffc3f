"""Users' text, made safe to show."""


def printable(value: object, longest: int | None = None) -> str:
    """Text with control and formatting characters spelt out, so that none can act."""
    text = str(value)
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return text if longest is None or len(text) <= longest else text[: longest - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
