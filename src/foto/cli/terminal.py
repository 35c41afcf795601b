"""Progress on standard error, results on standard output."""

import math
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from foto import devices
from foto.progress import Progress, silent
from foto.text import one_line

LINE_EVERY = 60


def show(*parts: Any) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120)
    with console.capture() as captured:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, str))
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def warn(notices: Iterable[object]) -> None:
    for notice in notices:
        print(f"Note: {one_line(str(notice))}", file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Shows a warning, such as that of a missing font, without its source line."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    warn(dict.fromkeys(str(warning.message) for warning in caught))


@contextmanager
def working(device: str, quiet: bool) -> Iterator[Progress]:
    with devices.using(device) as found, _progress_display(quiet) as progress:
        if found.handle and not quiet:
            print(f"Running on {found.name}", file=sys.stderr)
        yield progress


@contextmanager
def _progress_display(quiet: bool) -> Iterator[Progress]:
    """Bars in a terminal; elsewhere a line for each quarter or minute of a stage, so that logs stay readable."""
    if quiet:
        yield silent
    elif sys.stderr.isatty():
        with _bars() as report:
            yield report
    else:
        yield _lines()


def _lines() -> Progress:
    began: dict[str, float] = {}
    shown: dict[str, tuple[int, float]] = {}

    def report(stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        began[stage] = began.get(stage, now) if done else now
        reached, when = shown.get(stage, (-1, now))
        # Checks of the input run during single-step stages, and their message should stand alone.
        if total > 1 and ((quarter := 4 * done // total) > reached or now - when > LINE_EVERY):
            shown[stage] = quarter, now
            left = f", {_duration((now - began[stage]) * (total - done) / done)} left" if 0 < done < total else ""
            print(f"{stage}: {done / total:.0%}{left}", file=sys.stderr, flush=True)

    return report


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"


@contextmanager
def _bars() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bars

    tasks: dict[str, Any] = {}
    with Bars(console=Console(stderr=True), transient=True, speed_estimate_period=3600) as bars:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done, total=total, visible=done < total)

        yield report
