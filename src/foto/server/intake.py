"""From a file that is dropped on the page to a saved analysis with a proposed code book."""

import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Any

import pandas as pd

from foto import operations
from foto.analysis.settings import Settings
from foto.errors import InputError, describe
from foto.server.preferences import choose_score
from foto.server.request import Request
from foto.server.session import Session
from foto.storage.folder import MANIFEST, check_target, free_path
from foto.storage.store import save_result
from foto.table.corpus import read_corpus
from foto.table.read import FORMATS, read_source
from foto.table.reading import Reading
from foto.table.scores import read_scores
from foto.table.text_column import evident_text_column, find_column, has_column
from foto.table.workbook import NOTE_ROWS
from foto.text import one_line
from foto.workers.local import Workers

LARGEST_FILE = 500_000_000
TOO_LARGE = f"The page takes a file of up to {LARGEST_FILE // 10**6} MB. For a larger one, run foto fit."
SHOWN_CELLS, SHOWN_COLUMNS = 3, 500
MOST_POINTS = 101
"""A column with more different cells is not offered as a score, unless they are numbers."""
ON_THE_PAGE = {
    "add --header": "choose “Column names” under “First row”",
    "add --no-header": "choose “A text” there",
    r"with --encoding (\S+:replace)": r"by typing \1 under “Encoding”",
    "with --encoding": "under “Encoding”",
    "with --sheet": "above",
    "with --format": "under “Format”",
}
"""The reader's messages name the command's options."""


class _CancelledError(Exception):
    pass


class Intake:
    actions = frozenset({"saved", "open", "read", "start", "cancel"})
    title = "foto"

    def __init__(self, place: Path, opened: Callable[[Path, str], Session], encoder: str | None = None) -> None:
        """The analysis is saved in `place` and then `opened`, with a greeting."""
        self._place = place.resolve() if os.access(place, os.W_OK) else Path.home()
        self._opened, self._encoder = opened, encoder
        self.session: Session | None = None
        self._scratch = TemporaryDirectory(prefix="foto-", ignore_cleanup_errors=True)
        self._file: Path | None = None
        self._fitting: Thread | None = None
        self._progress: tuple[str, int, int] | None = None
        self._trouble, self._cancelled, self._lock = "", False, Lock()

    def status(self) -> dict[str, Any]:
        limits = {"largest": LARGEST_FILE, "tooLarge": TOO_LARGE, "formats": FORMATS}
        return {"intake": limits, "progress": self._progress, "trouble": self._trouble}

    async def receive(self, name: str, chunks: AsyncIterator[bytes]) -> str:
        """Returns the name by which the page asks for it, so that no tab starts on another's file."""
        self._require_idle()
        # Only letters, digits and plain marks of the name are used, so it cannot lead anywhere else.
        plain = re.sub(r"[^\w. -]", "_", PureWindowsPath(name).name)[-60:].strip(". ") or "texts"
        scratch, size = TemporaryDirectory(prefix="foto-", ignore_cleanup_errors=True), 0
        try:
            with (file := Path(scratch.name, plain)).open("wb") as stream:
                async for chunk in chunks:
                    if (size := size + stream.write(chunk)) > LARGEST_FILE:
                        raise InputError(TOO_LARGE)
            self._require_idle()
            self._file, self._scratch, scratch = file, scratch, self._scratch
        finally:
            scratch.cleanup()
        return file.parent.name

    def _require_idle(self) -> None:
        if self._progress:
            raise InputError("A file is being analysed. Wait for it, or cancel that.")

    def handle(self, action: str, request: Request) -> dict[str, Any]:
        if action == "cancel":
            self._cancelled = True
            return {}
        if action == "saved":
            return {"place": str(self._place), "analyses": self._saved()}
        with self._lock:
            self._require_idle()
            if action == "open":
                if (name := request.get("name", str)) not in (own["name"] for own in self._saved()):
                    raise InputError(f"There is no analysis '{name}' in {self._place}.")
                self.session = self.session or self._opened(self._place / name, "")
                return {}
            if not (file := self._file) or request.get("file", str) != file.parent.name:
                raise InputError("That file is no longer at hand. Drop it on the page again.")
            sheet, kind, encoding = (request.optional(name, str) or None for name in ("sheet", "format", "encoding"))
            reading = Reading(
                request.each("columns", str) or None, sheet, kind, request.optional("header", bool), encoding
            )
            if action == "read":
                return self._preview(file, reading)
            if not reading.text:
                raise InputError("Choose the column that holds the texts.")
            check_target(self._folder(file))
            self._progress, self._trouble, self._cancelled = ("Reading the file", 0, 0), "", False
            self._fitting = Thread(target=self._fit, args=[file, reading, request.optional("score", str)], daemon=True)
            self._fitting.start()
            return {}

    def _saved(self) -> list[dict[str, str]]:
        """The analyses in the server's folder, the latest first."""
        times = {}
        for folder in self._place.glob("[!.]*"):
            with suppress(OSError):
                times[folder.name] = (folder / MANIFEST).stat().st_mtime
        return [
            {"name": name, "saved": f"{datetime.fromtimestamp(times[name]):%Y-%m-%d %H:%M}"}
            for name in sorted(times, key=lambda name: -times[name])
        ]

    def _folder(self, file: Path) -> Path:
        return free_path(self._place / f"{file.name.partition('.')[0].strip()}-analysis")

    def _preview(self, file: Path, reading: Reading) -> dict[str, Any]:
        sheets = _sheets(file)
        about = {"folder": str(self._folder(file)), "sheets": sheets, "rows": 0, "columns": [], "notices": []}
        if reading.sheet is None and len(sheets) > 1:
            # Which of several tables is meant, only the user knows.
            if len(tables := [own["name"] for own in sheets if own["rows"] > NOTE_ROWS and not own["hidden"]]) != 1:
                return about | {"problem": None}
            reading = replace(reading, sheet=tables[0])
        about["sheet"] = reading.sheet
        try:
            table = read_source(file, reading)[0]
        except InputError as error:
            return about | {"problem": _for_the_page(str(error), file)}
        likely = None
        with suppress(InputError):
            likely = find_column(table, "text") if has_column(table, "text") else evident_text_column(table)
        columns = [
            {
                "name": name,
                "cells": _first_cells(table[name]),
                "likely": name == likely,
                "scale": _may_score(table[name]),
            }
            for name in table.columns[:SHOWN_COLUMNS].union([likely] if likely else [], sort=False)
        ]
        notices = [_for_the_page(notice, file) for notice in reading.notices]
        return about | {"rows": len(table), "columns": columns, "notices": notices, "problem": None}

    def _fit(self, file: Path, reading: Reading, score: str | None) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if self._cancelled:
                raise _CancelledError
            self._progress = stage, int(done), int(total)

        try:
            corpus, workers = read_corpus(file, replace(reading, notices=[], numbers=[])), Workers()
            if score:
                read_scores(corpus, score)
            progress("Reading the texts", 0, 0)
            result = operations.fit_proposing(
                corpus, [], Settings(), self._encoder, None, progress, namer=None, workers=workers
            )
            progress("Saving", 0, 0)
            save_result(result, folder := self._folder(file))
            if score:
                choose_score(folder, score)
            greeting = f"The analysis is saved in {folder}. foto serve, started in the same place, offers it again."
            self.session = self._opened(folder, greeting)
            self._scratch.cleanup()
            return
        except _CancelledError:
            pass
        except Exception as error:  # nobody may be looking at the terminal
            self._trouble = _for_the_page(describe(error) or "There is not enough memory for this.", file)
        self._progress = None

    def stop(self) -> None:
        self._cancelled = True
        if self._fitting:
            self._fitting.join()
        self._scratch.cleanup()


def _for_the_page(message: str, file: Path) -> str:
    message = message.replace(repr(str(file)), f"'{file.name}'").replace(str(file), file.name)
    for option, words in ON_THE_PAGE.items():
        message = re.sub(option, words, message)
    return message


def _first_cells(cells: pd.Series) -> list[str]:
    filled = (line for cell in cells.dropna().head(200) if (line := one_line(str(cell)[:1000], 140)))
    return list(dict.fromkeys(filled))[:SHOWN_CELLS]


def _may_score(cells: pd.Series) -> bool:
    levels = pd.Series(cells.dropna().astype(str).unique())
    return len(levels) > 1 and bool(
        len(levels) <= MOST_POINTS or pd.to_numeric(levels, errors="coerce").count() > MOST_POINTS
    )


def _sheets(file: Path) -> list[dict[str, Any]]:
    """Those that hold anything."""
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    from foto.table.extent import check_workbook

    with suppress(CalamineError, InputError, ValueError, OSError):
        if file.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
            if (content := file.read_bytes()).startswith(b"PK"):
                check_workbook(content)
            with load_workbook(file) as book:
                return [
                    {"name": own.name, "rows": rows, "hidden": own.visible != SheetVisibleEnum.Visible}
                    for own in book.sheets_metadata
                    if own.typ == SheetTypeEnum.WorkSheet
                    and (rows := book.get_sheet_by_name(own.name, load_merged_cells=False).height)
                ]
    return []
