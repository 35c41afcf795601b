"""The one error that a user can mend, and helpers for wording it."""

import os
from collections.abc import Iterable
from difflib import get_close_matches

OVERWRITE = "add --overwrite (in Python, overwrite=True)"


class InputError(ValueError):
    """Bad input or usage. The message names the cause and, where there is one, the remedy."""


def describe(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.errno:
        return str(error)
    return os.strerror(error.errno) + (f": '{error.filename}'" if error.filename else "")


def quoted(names: Iterable[object], limit: int = 20) -> str:
    shown = [f"'{name}'" for name in names]
    return ", ".join(shown[:limit]) + (f" and {len(shown) - limit} more" if len(shown) > limit else "")


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """An error for a name that is not among the known ones."""
    choices = [str(choice) for choice in known]
    if not choices:
        return InputError(f"There is no {kind} '{name}', nor any other.")
    close = get_close_matches(str(name), choices, n=1) if isinstance(name, str) else []
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return InputError(f"There is no {kind} '{name}'.{hint} Choose from {quoted(choices)}.")


def require_whole(name: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value.__index__() <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
