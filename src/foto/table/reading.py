"""What the user says about a file, and what foto says back about how it read it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    text: str | None = None
    """The text column's name. It also tells the header from a title above it."""
    sheet: str | None = None
    format: str | None = None
    header: bool | None = None
    encoding: str | None = None
    usual: str | None = None
    """The name that the text column is likely to have, where none is given."""
    notices: list[str] = field(default_factory=list)

    @property
    def expected(self) -> str:
        return self.text or self.usual or "text"
