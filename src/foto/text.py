"""Users' text, made fit for one line of a terminal or a figure."""

import math
import re
from collections.abc import Sequence

# Control characters could steer a terminal, and direction marks could reorder the line around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if width is None or len(line) <= width else line[: width - 1].rstrip(" ,") + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """Halves round up, as they do in a browser and a spreadsheet, so that all three print the same digits."""
    if 0 < share < 0.0005:
        return "<0.1%"
    # A half such as 359 / 2000 is stored as a hair less.
    tenths = 1000 * abs(share) + 0.5 + 1e-9
    return f"{math.copysign(math.floor(tenths) / 10, share):.1f}%" if math.isfinite(share) else "NaN%"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
