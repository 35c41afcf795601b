"""Users' text, made fit for one line of a terminal or a figure."""

import re

# Control characters could steer a terminal, and direction marks could reorder the line around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if width is None or len(line) <= width else line[: width - 1].rstrip(" ,") + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
