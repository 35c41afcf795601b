"""The analysis behind the server. A change is counted and saved at once; its figures and its map follow."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, RLock
from typing import Any

from foto import operations
from foto.analysis import editing
from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.errors import InputError, describe, quoted
from foto.server import book, changes, marks, preferences
from foto.server.answers import Answers
from foto.server.request import Request
from foto.storage.folder import ChangedError
from foto.storage.journal import Journal
from foto.views.viewer.packing import pack
from foto.views.viewer.score import Score, read_score

PAUSE, PAUSE_IN_A_RUN, WATCH = 0.15, 2.0, 1.0
"""Seconds: without a change before the map is begun, the same after a mark, and between two looks at the folder."""
STALE = (
    "Another tab or command has changed this analysis. This tab now shows that state; "
    "make your change again if it still fits."
)


class StaleError(Exception):
    """A change was made on a state that something else has changed since."""


class OvertakenError(Exception):
    """Work in the background is of a state that a change is replacing."""


class Session:
    actions = frozenset({*changes.CHANGES, "accept", "score", "undo", "answer", "marks", "propose"})

    def __init__(
        self,
        folder: Path,
        read: Callable[[Result], Result] = lambda result: result,
        score: Callable[[Result], Score | None] = lambda result: None,
        greeting: str = "",
    ) -> None:
        """`read` and `score` say how its columns are read for the page."""
        self.folder, self._read, self._score, self._greeting = folder.resolve(), read, score, greeting
        self.revision = self.version = 0
        """The first counts the user's changes, and the second all that a page should fetch."""
        # The page can be read while the model warms up; a change waits for that.
        self._lock, self._warming, self._woken = RLock(), Lock(), Event()
        self._asked, self._map_at, self._stopping, self._busy = 0, 0.0, False, True
        self._progress: tuple[str, int, int] | None = None
        self._trouble, self._texts = "", ""
        self._proposed: list[Aspect] = []
        self._open(folder)

    def _open(self, folder: Path) -> None:
        self._describe(Journal(folder), secrets.token_hex(8))

    def _describe(self, journal: Journal, fit: str) -> None:
        """A score that the command names comes before one that was chosen on the page."""
        result = self._read(journal.result)
        score = given = self._score(result)
        with suppress(InputError):  # another analysis may have taken this one's place
            score = given or read_score(result, preferences.chosen_score(self.folder), None, (), ())
        self._answers, self.journal, self._fit, self._score_is_given = Answers(result, score), journal, fit, bool(given)
        corpus, name = result.corpus, score and score.scores.name
        self._texts = (
            f"{len(corpus)} {corpus.text_columns} {corpus.sources or fit} {result.weight} {result.axes} {name}"
        )

    @property
    def result(self) -> Result:
        return self.journal.result

    @property
    def title(self) -> str:
        return f"foto: {self.folder.name}"

    @property
    def corpus(self) -> bytes:
        return self._answers.corpus

    def status(self) -> dict[str, Any]:
        return {"version": self.version, "busy": self._busy, "progress": self._progress, "trouble": self._trouble}

    def handle(self, action: str, request: Request) -> bytes | dict[str, Any]:
        """A change is on disk when it is answered with the packed new state. A question is answered with JSON."""
        if action == "propose":
            return self._propose()
        if action == "marks":
            return {"texts": marks.listed(self.result)}
        if action == "answer":
            with self._lock:
                self._catch_up()
                if not request.each("held", str):
                    self.version += self._answers.complete(self._read(self.result), self.journal.map, self._fit)
                greeting, self._greeting = self._greeting, ""
                return self._answer(request, greeting)
        self._asked += 1
        self._map_at = float("inf")
        try:
            with self._warming, self._lock:
                self._busy = True
                try:
                    message = self._change(action, request)
                except ChangedError:  # a command saved in just that moment
                    message = self._change(action, request)
                return self._answer(request, message, action == "draw")
        finally:
            self._map_at = time.monotonic() + (PAUSE_IN_A_RUN if action in changes.OF_ONE_TEXT else PAUSE)
            self._woken.set()

    def _change(self, action: str, request: Request) -> str:
        self._catch_up()
        before, journal = self.result, self.journal
        if request.optional("texts", str) not in (None, self._texts):
            raise StaleError(STALE)
        if action in {*changes.OF_ONE_TEXT, "draw"}:
            if gone := changes.unknown_aspects(before, request):
                raise StaleError(
                    f"Another tab or command has renamed, merged or removed {quoted(gone)}, so this was not saved. "
                    "This tab now has the present code book; look again, and repeat it."
                )
        elif request.get("revision", int) != self.revision:
            raise StaleError(STALE)
        message: str | None = None
        if action == "score":
            read_score(self._read(before), column := request.optional("column", str), None, (), ())
            preferences.choose_score(self.folder, column)
            self._describe(journal, self._fit)
        elif action == "undo" and journal.changes.steps:
            undone = journal.undo(lambda result: changes.with_judgements(result, before), changes.reviewed)
            message = f"Undone: {undone}"
        elif action == "undo":  # an edit that a command made
            journal.record(editing.undo(before), None)
            message = f"Undone: {before.layers[-1].action}."
        else:
            changed, message = (
                changes.accept(before, request, self._proposed)
                if action == "accept"
                else changes.CHANGES[action](before, request)
            )
            if changed is not before:
                journal.record(changed, message, request.each("reviewed", dict) if action == "review" else ())
        if self.result.positions is not before.positions and (before.model != "focus" or before.fitted.outdated):
            self._fit = secrets.token_hex(8)
        self.revision += message is not None
        self.version += 1
        return message or ""

    def _catch_up(self) -> None:
        """Takes up what another command has saved."""
        if not self.journal.is_current:
            self._open(self.folder)
            self.revision, self.version, self._asked = self.revision + 1, self.version + 1, self._asked + 1
            self._woken.set()

    def _answer(self, request: Request, message: str, with_check: bool = False) -> bytes:
        result, steps, held = self.result, self.journal.changes.steps, request.each("held", str)
        session = {
            "revision": self.revision,
            "version": self.version,
            "texts": self._texts,
            "folder": str(self.folder),
            "name": self.folder.name,
            "scoreIsGiven": self._score_is_given,
            "lastReviewed": steps[-1].parts[-1]["row"] if steps and steps[-1].parts else None,
            "mapped": result.fitted.is_mapped,
            "undo": steps[-1].message if steps else result.layers[-1].action,
            "message": message,
            "agreement": marks.agreement(result),
        }
        if with_check:
            found = result.aspects[result.aspect_named(request.get("aspect", str))]
            session["check"] = {"rows": (found.check or {})["rows"], "known": found.judgements}
        # Between two programs on one machine, compressing a change costs more than it saves.
        return pack(self._answers.of(result, self.journal.map, self._fit, held) | {"session": session}, int(not held))

    def _propose(self) -> dict[str, Any]:
        def progress(stage: str, done: int, total: int) -> None:
            self._progress = stage, int(done), int(total)

        with self._warming:
            result = self.result
        try:
            self._proposed, notices = operations.propose(result, None, progress)
            progress("Counting their texts", 0, 0)
            return {"aspects": book.offer(result, self._proposed), "notices": notices}
        finally:
            self._progress = None

    def work(self) -> None:
        """The background's loop. After `stop` it finishes the map, so that no reader has to."""
        with self._warming, suppress(InputError):  # a missing encoder is reported when an aspect needs it
            if self.result.model == "focus":
                operations.pipeline("focus").prepare(self.result)
        self._woken.set()
        while not self._stopping:
            if self._woken.wait(WATCH):
                self._woken.clear()
                if not self._woken.wait(PAUSE):
                    self._follow_up()
            else:
                with suppress(InputError, OSError), self._lock:  # the next change reports it
                    self._catch_up()
        self._follow_up()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    def _follow_up(self) -> None:
        asked = self._asked

        def proceed(*_: object) -> None:
            if self._asked != asked:
                raise OvertakenError

        try:
            self._complete(proceed)
            if not self.journal.is_folded:
                while time.monotonic() < self._map_at and not self._stopping:
                    proceed()
                    time.sleep(0.02)
                self.fold(proceed)
                self._complete(proceed)
            self._trouble = ""
        except (OvertakenError, ChangedError):
            return
        except Exception as error:
            with suppress(InputError):
                if self._asked != asked or not self.journal.is_current:  # that change may have taken a file away
                    return
            self._trouble = f"Your changes are saved, but the map could not follow them: {describe(error)}"
        with self._lock:
            self._busy = self._asked != asked

    def _complete(self, proceed: Callable[[], None]) -> None:
        with self._lock:
            answers, state = self._answers, (self._read(self.result), self.journal.map, self._fit)
        if not self._stopping and answers.complete(*state, proceed):
            with self._lock:
                self.version += 1

    def fold(self, proceed: Callable[..., None] = lambda *_: None) -> None:
        """Maps the present counts and saves all. The lock is held only to publish that, if no change came between."""
        with self._lock:
            journal, source = self.journal, self.result
        result = source if source.fitted.is_mapped else operations.focus(source, source.book, None, proceed)
        proceed()
        with journal.folding(result, journal.folded(source, result)) as publish, self._lock:
            if self.result is not source:
                raise OvertakenError
            publish()
            self.version += 1
