"""What the user says about a file, and what foto says back about how it read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

Names = str | Sequence[str]


def as_names(names: Names | None) -> list[str]:
    if isinstance(names, str):
        return [names] if names else []
    return [] if names is None else list(names)


@dataclass(frozen=True)
class Reading:
    text: Names | None = None
    """The text columns' names. The first also tells the header from a title above it."""
    sheet: str | None = None
    format: str | None = None
    header: bool | None = None
    encoding: str | None = None
    usual: Names | None = None
    """The names that the text columns are likely to have, where none is given."""
    notices: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """Each record's row in a spreadsheet, where the file is one or opens as one."""

    @property
    def expected(self) -> str:
        return [*as_names(self.text), *as_names(self.usual), "text"][0]
