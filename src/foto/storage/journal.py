"""Keeps an analysis that is being worked on in step with its folder. history.py has the files."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from foto import operations
from foto.analysis.result import Result
from foto.files import copy_access, flush
from foto.storage import history
from foto.storage.folder import ChangedError, data_folder, held, new_data_name, remove_data, stamp_of, write_folder
from foto.storage.history import Changes, State, Step
from foto.storage.store import open_result, writer

UNDO_STEPS, UNDO_BYTES = 100, 200_000_000
"""The bytes are of the earlier maps, so a large corpus has fewer steps."""


def _new_name() -> str:
    return secrets.token_hex(16)


class Journal:
    """`result` is always what the folder holds. Calls take turns, but for the slow first half of `folding`."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.result, changes, saved = open_result(path)
        self.changes = changes.replace(map=changes.map or _new_name())
        self.map: str = self.changes.pending_map or self.changes.map or ""
        self._saved_book, self._data = saved.book, self.path / str(saved.stamp)

    @property
    def is_current(self) -> bool:
        """Whether no other command or server has written to the folder."""
        return data_folder(self.path) == self._data and stamp_of(self._data) == self.changes.stamp

    def _require_current(self) -> None:
        if not self.is_current:
            raise ChangedError(self.path)

    @contextmanager
    def _writing(self) -> Iterator[Path]:
        with held(self.path):
            self._require_current()
            yield self._data

    @property
    def is_folded(self) -> bool:
        """Whether a reader has nothing left to work out."""
        return self.result.fitted.is_mapped and (self.result.book, self.map) == (self._saved_book, self.changes.map)

    def record(self, result: Result, message: str | None, parts: Sequence[dict[str, Any]] = ()) -> None:
        """With a message it is a step that can be undone."""
        before, steps = self.result, list(self.changes.steps)
        is_refit = result.positions is not before.positions or (result.model != "focus" and result.book != before.book)
        if is_refit and before.model == "focus":
            steps = []  # placed texts were mapped anew, and the old map does not fit the new model
        with self._writing() as data:
            if message is not None:
                if not (name := self.changes.pending):
                    history.keep(data, name := _new_name(), State.of(before, self.map))
                steps.append(Step(message, name, self.map, parts))
            if not is_refit:
                self._pend(data, result, self.map, steps)
                return
        with self.folding(result, Changes(_new_name(), _new_name(), steps=steps)) as publish:
            publish()

    def undo(
        self, adjust: Callable[[Result], Result], redo: Callable[[Result, Sequence[dict[str, Any]]], tuple[Result, str]]
    ) -> str:
        """Returns the step's message. `adjust` puts back what an undo must not take away, and `redo` earlier parts."""
        *steps, last = self.changes.steps
        data = self._data
        state, name = history.read_state(data, last.before), last.map
        if name == self.map or history.file_of(data, name).exists():
            result = history.restored(self.result, state, None if name == self.map else history.read_map(data, name))
        else:
            counted = operations.recount(self.result, [found.definition for found in state.aspects])
            result, name = replace(counted, aspects=state.aspects), self.map
        if earlier := last.parts[:-1]:
            result, message = redo(result, earlier)
            steps.append(last.replace(message=message, parts=earlier))
        with self._writing() as data:
            self._pend(data, adjust(result), name, steps)
        return last.message

    def _pend(self, data: Path, result: Result, map: str, steps: Sequence[Step]) -> None:
        history.keep(data, name := _new_name(), State.of(result, map))
        changes = Changes(_new_name(), self.changes.map, name, map, self._latest(data, steps))
        history.write_changes(data, changes)
        self.result, self.changes, self.map = result, changes, map
        history.forget_unused(data, changes)

    def _latest(self, data: Path, steps: Sequence[Step]) -> list[Step]:
        kept, sizes = list[Step](), dict[str, int]()
        for step in reversed(steps[-UNDO_STEPS:]):
            if step.map not in sizes:
                sizes[step.map] = file.stat().st_size if (file := history.file_of(data, step.map)).exists() else 0
            if len(sizes) > 2 and sum(sizes.values()) > UNDO_BYTES:
                break
            kept.append(step)
        return kept[::-1]

    def folded(self, source: Result, result: Result) -> Changes:
        """For a full save of the present work, in which `source` has become `result`."""
        name = self.map if result.positions is source.positions else _new_name()
        return Changes(self.changes.stamp, name, steps=self.changes.steps)

    @contextmanager
    def folding(self, result: Result, changes: Changes) -> Iterator[Callable[[], None]]:
        """Writes a full save aside, which blocks nobody, and yields what makes it the folder's."""
        before, name, data = self.result, self.map, self._data
        (write, shards), staged = writer(result), self.path / new_data_name()

        def move_in(folder: Path) -> None:
            for file in files:
                file.replace(folder / file.name)
            history.write_changes(folder, changes)

        def publish() -> None:
            self._data = self.path / write_folder(self.path, move_in, shards, None, self._require_current)
            self.result, self.changes, self.map, self._saved_book = result, changes, changes.map or "", result.book
            with suppress(ChangedError), self._writing() as saved:
                history.forget_unused(saved, changes)

        try:
            staged.mkdir(0o700)
            copy_access(data, staged)
            if result.corpus.stored is before.corpus.stored:
                with suppress(OSError):  # a disk without links
                    (staged / "table.parquet").hardlink_to(data / "table.parquet")
            write(staged)
            for file in (files := list(staged.iterdir())):
                flush(file)
            is_needed = name != changes.map and any(step.map == name for step in changes.steps)
            is_reusable = before.model != "focus" or not before.fitted.outdated
            if is_needed and is_reusable and not history.file_of(data, name).exists():
                history.keep(data, name, history.map_of(before))
            yield publish
        finally:
            remove_data(staged)
