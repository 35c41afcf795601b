"""Stages report progress through a callback and never print."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the total."""


def silent(stage: str, done: int, total: int) -> None:
    """The callback of a caller who wants no reports."""
