"""Names that people usually give to what feedback is about. A corpus's own words seldom spell "Value for money"."""

from functools import cache
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    parent: str
    cues: list[str]


@cache
def catalogue() -> list[Entry]:
    entries, parent = [], ""
    for line in Path(__file__).with_name("catalogue.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            parent = line.strip("[]")
        elif " = " in line:
            name, cues = line.split(" = ")
            entries.append(Entry(name, parent, cues.split(", ")))
    return entries
