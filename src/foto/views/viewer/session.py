"""The analysis behind the server, and the changes that its page can ask for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from foto.analysis.folder import free_path
from foto.analysis.result import MODEL_NAMES, Result
from foto.analysis.store import save_result
from foto.aspects.definition import Aspect, as_aspects, parse_aspect
from foto.errors import InputError, require_whole
from foto.fitting import asking, audit, editing
from foto.text import counted
from foto.views.audit import in_words
from foto.views.viewer.packing import pack
from foto.views.viewer.payload import Payload

UNDO_STEPS = 30
Value = TypeVar("Value")


class StaleError(Exception):
    """A change was made on a state that another tab has changed since."""


class Request:
    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields

    def get(self, name: str, *kinds: type[Value]) -> Value:
        if type(value := self.fields.get(name)) not in kinds:
            raise InputError(f"The request lacks '{name}', or it is of the wrong type.")
        return value  # type: ignore[return-value]


class Session:
    def __init__(self, result: Result, folder: Path) -> None:
        self.folder, self.payload = folder, Payload(result, None, None)
        self.result = self.saved = result
        self.stamp = result.stamp
        self.revision = 0
        self._earlier: list[tuple[Result, str]] = []
        self._paused: dict[str, list] = {}
        self._lock = Lock()

    @cached_property
    def corpus(self) -> bytes:
        return pack(self.payload.corpus(self.result), 1)

    def answer(self) -> bytes:
        with self._lock:
            return self._answer("")

    def warm_up(self) -> None:
        """Loads what the first new aspect would wait for."""
        if self.result.model == "focus":
            from foto.fitting.focus.pipeline import prepare

            with self._lock:
                prepare(self.result)

    def handle(self, action: str, request: Request) -> bytes | dict[str, Any]:
        """A change is answered with the packed new state, and a question with JSON."""
        with self._lock:
            if request.get("revision", int) != self.revision:
                raise StaleError
            if action in ("draw", "pause"):
                return self._sample(request) if action == "draw" else self._pause(request)
            if action == "save":
                self.stamp = save_result(self.result, self.folder, over=self.stamp)
                self.saved = self.result
                return self._answer(f"Saved to {self.folder.resolve().name}.")
            if action == "undo":
                message = self._undo()
            else:
                changed, message = CHANGES[action](self.result, request)
                self._earlier = [*self._earlier[1 - UNDO_STEPS :], (self.result, message)]
                self.result = changed
                if action == "judged":
                    self._pause(request)
            self.revision += 1
            return self._answer(message)

    def rescue(self) -> Path | None:
        """Saves unsaved changes beside the analysis."""
        if self.result is self.saved:
            return None
        folder = self.folder.resolve()
        save_result(self.result, path := free_path(folder.with_name(f"{folder.name}-unsaved")))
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
            "unsaved": self.result is not self.saved,
            "undo": last,
            "message": message,
        }
        return pack({**self.payload.answer(self.result), "session": session}, 1)

    def _sample(self, request: Request) -> dict[str, Any]:
        sample = audit.draw(self.result, request.get("aspect", str), audit.USUAL_SAMPLE, 0)
        return {"sheet": sample.id, "rows": sample.rows.tolist(), "verdicts": self._paused.get(sample.id, [])}

    def _pause(self, request: Request) -> dict[str, Any]:
        self._paused[_judgements(self.result, request)[0].id] = request.get("verdicts", list)
        return {}


def _refocused(result: Result, aspects: list[Aspect], name: str) -> tuple[Result, str]:
    if result.model != "focus" and len(result.layers) > 1:
        raise InputError(
            f"{MODEL_NAMES[result.model]} would be fitted anew, and your edits of the topics would stay behind. "
            "Run foto focus into a new folder instead."
        )
    changed = asking.focus(result, as_aspects(aspects))
    now, before = (
        {a.name: int(n) for a, n in zip(r.aspects, r.matches.sum(axis=0), strict=True)} for r in (changed, result)
    )
    if name not in now:
        return changed, f"Removed {name}."
    return changed, f"{name}: {counted(now[name], 'text')}" + (f", before {before[name]:,}." if name in before else ".")


def _add(result: Result, request: Request) -> tuple[Result, str]:
    aspect = parse_aspect(request.get("words", str))
    return _refocused(result, [*(found.definition for found in result.aspects), aspect], aspect.name)


def _altering(alter: Callable[[Aspect, Request], Aspect | None]) -> Callable[[Result, Request], tuple[Result, str]]:
    def change(result: Result, request: Request) -> tuple[Result, str]:
        chosen = result.aspects[result.aspect_named(request.get("aspect", str))]
        aspects = (
            alter(found.definition, request) if found is chosen else found.definition for found in result.aspects
        )
        return _refocused(result, list(filter(None, aspects)), chosen.name)

    return change


def _mark(result: Result, request: Request) -> tuple[Result, str]:
    name, row, relevant = request.get("aspect", str), request.get("row", int), request.fields.get("relevant")
    require_whole("The row", row, 0, len(result.corpus) - 1)
    verdict = None if relevant is None else request.get("relevant", bool)
    return _refocused(result, audit.taught(result, name, {row: verdict}), name)


def _judgements(result: Result, request: Request) -> tuple[audit.Sample, audit.Judgements]:
    sample = audit.redraw(result, request.get("aspect", str), request.get("sheet", str), {})
    verdicts = [None if verdict is None else bool(verdict) for verdict in request.get("verdicts", list)]
    return sample, dict(zip(sample.rows.tolist(), verdicts, strict=False))


def _judged(result: Result, request: Request) -> tuple[Result, str]:
    sample, judgements = _judgements(result, request)
    # Texts that the user never came to are not blank answers.
    seen = replace(sample, rows=sample.rows[: len(judgements)], plan=sample.plan.first(len(judgements)))
    checked = audit.judged(result, seen if len(judgements) >= audit.FEWEST_JUDGEMENTS else sample, judgements)
    return checked, in_words(checked.aspects[sample.aspect].audit or {})


def _learn(result: Result, request: Request) -> tuple[Result, str]:
    name = request.get("aspect", str)
    return _refocused(result, audit.taught(result, name, _judgements(result, request)[1]), name)


def _edited(result: Result) -> tuple[Result, str]:
    return result, f"{result.layers[-1].action.capitalize()}."


CHANGES: dict[str, Callable[[Result, Request], tuple[Result, str]]] = {
    "add": _add,
    "remove": _altering(lambda aspect, request: None),
    "strike": _altering(lambda aspect, request: replace(aspect, strike=[*aspect.strike, request.get("word", str)])),
    "restore": _altering(
        lambda aspect, request: replace(aspect, strike=[w for w in aspect.strike if w != request.get("word", str)])
    ),
    "cutoff": _altering(lambda aspect, request: replace(aspect, cutoff=request.get("cutoff", float))),
    "mark": _mark,
    "judged": _judged,
    "learn": _learn,
    "rename": lambda result, r: _edited(editing.rename(result, r.get("topic", int), r.get("name", str))),
    "merge": lambda result, r: _edited(editing.merge(result, [r.get("topic", int), r.get("other", int)], None)),
    "split": lambda result, r: _edited(editing.split(result, r.get("topic", int), r.get("parts", int))),
}
ACTIONS = {*CHANGES, "draw", "pause", "save", "undo"}
