"""The analysis behind the server: its revisions, what can be undone, and what is saved."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from foto.analysis import editing
from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.findings import audit
from foto.storage.folder import free_path
from foto.storage.store import save_result
from foto.views.viewer.changes import CHANGES, Request, verdict_in
from foto.views.viewer.packing import pack
from foto.views.viewer.payload import Payload
from foto.views.viewer.score import Score

UNDO_STEPS, UNDO_BYTES = 30, 500_000_000
"""Each step keeps the scores of all rows, so a large corpus has fewer."""
ACTIONS = {*CHANGES, "draw", "note", "save", "undo"}


class StaleError(Exception):
    """A change was made on a state that another tab has changed since."""


class Session:
    def __init__(self, result: Result, folder: Path, score: Score | None = None) -> None:
        self.folder, self.payload = folder, Payload(result, None, None, score)
        self.result = self.saved = result
        self.stamp = result.stamp
        self.revision = 0
        self._earlier: list[tuple[Result, str]] = []
        self._judged = {_question(aspect.definition): dict(aspect.judgements) for aspect in result.aspects}
        self._judged_since_saving = False
        # The page can be read while the model warms up; a change waits for that.
        self._lock, self._warming = Lock(), Lock()

    @cached_property
    def corpus(self) -> bytes:
        return pack(self.payload.corpus(self.result), 1)

    def answer(self) -> bytes:
        with self._lock:
            return self._answer("")

    def warm_up(self) -> None:
        """Loads what the first new aspect would wait for."""
        if self.result.model == "focus":
            from foto.focusmap.pipeline import prepare

            with self._warming:
                prepare(self.result)

    def handle(self, action: str, request: Request) -> bytes | dict[str, Any]:
        """A change is answered with the packed new state, and a question with JSON."""
        with self._warming, self._lock:
            if action == "note":
                return self._note(request)
            if request.get("revision", int) != self.revision:
                raise StaleError
            if action == "draw":
                return self._sample(request)
            if action == "save":
                self.stamp = save_result(self._with_judgements(), self.folder, over=self.stamp, overwrite=True)
                self.saved, self._judged_since_saving = self.result, False
                return self._answer(f"Saved to {self.folder.resolve().name}.")
            if action == "undo":
                message = self._undo()
            else:
                changed, message = CHANGES[action](self.result, request)
                size = sum(array.nbytes for array in changed.row_arrays.values())
                steps = min(max(UNDO_BYTES // size, 2), UNDO_STEPS)
                self._earlier = [*self._earlier, (self.result, message)][-steps:]
                self.result = changed
            self.revision += 1
            return self._answer(message)

    def rescue(self) -> Path | None:
        """Saves unsaved changes beside the analysis."""
        if not self._unsaved:
            return None
        folder = self.folder.resolve()
        save_result(self._with_judgements(), path := free_path(folder.with_name(f"{folder.name}-unsaved")))
        return path

    def _undo(self) -> str:
        if self._earlier:
            self.result, message = self._earlier.pop()
        else:
            message, self.result = self.result.layers[-1].action, editing.undo(self.result)
        return f"Undone: {message}"

    def _answer(self, message: str) -> bytes:
        last = self._earlier[-1][1] if self._earlier else self.result.layers[-1].action
        session = {
            "revision": self.revision,
            "unsaved": self._unsaved,
            "undo": last,
            "message": message,
        }
        return pack({**self.payload.answer(self.result), "session": session}, 1)

    def _sample(self, request: Request) -> dict[str, Any]:
        sample = audit.draw(self.result, request.get("aspect", str), audit.USUAL_SAMPLE, 0)
        known = self._judged.get(_question(self.result.aspects[sample.aspect].definition), {})
        return {"sheet": sample.id, "rows": sample.rows.tolist(), "known": list(known.items())}

    def _note(self, request: Request) -> dict[str, Any]:
        """Keeps one judgement of an audit. It is about the text, so no other change, and no undo, outdates it."""
        aspect = self.result.aspects[self.result.aspect_named(request.get("aspect", str))]
        self._judged.setdefault(_question(aspect.definition), {}).update(verdict_in(self.result, request))
        self._judged_since_saving = True
        return {}

    @property
    def _unsaved(self) -> bool:
        return self.result is not self.saved or self._judged_since_saving

    def _with_judgements(self) -> Result:
        kept = [list(self._judged.get(_question(aspect.definition), {}).items()) for aspect in self.result.aspects]
        return replace(
            self.result, aspects=[replace(a, judgements=own) for a, own in zip(self.result.aspects, kept, strict=True)]
        )


def _question(aspect: Aspect) -> tuple:
    return aspect.name, aspect.keywords
