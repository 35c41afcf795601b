"""What a survey file says about a column, beyond its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

ATTRIBUTE = "foto.labels"
"""Where a data frame's `attrs` carry them, as plain values, from `read_table` to a fit."""


@dataclass(frozen=True)
class Labels:
    question: str = ""
    codes: Mapping[str, float | str] = field(default_factory=dict)
    """The cells hold the labels. This has the code behind each."""
    missing: Sequence[str] = ()
    """The cells that stand for no answer."""
