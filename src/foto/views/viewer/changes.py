"""The changes that the server's page can ask for, each from one result to the next."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from foto import operations
from foto.analysis import editing
from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.definition import Aspect, as_aspects, parse_aspect
from foto.errors import InputError, require_whole
from foto.findings import audit, coding
from foto.text import counted
from foto.views.audit import in_words

Value = TypeVar("Value")


class Request:
    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields

    def get(self, name: str, *kinds: type[Value]) -> Value:
        if type(value := self.fields.get(name)) not in kinds:
            raise InputError(f"The request lacks '{name}', or it is of the wrong type.")
        return value  # type: ignore[return-value]


def _refocused(result: Result, aspects: list[Aspect], name: str) -> tuple[Result, str]:
    if result.model != "focus" and len(result.layers) > 1:
        raise InputError(
            f"{MODEL_NAMES[result.model]} would be fitted anew, and your edits of the topics would stay behind. "
            "Run foto focus into a new folder instead."
        )
    changed = operations.focus(result, as_aspects(aspects))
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


def verdict_in(result: Result, request: Request) -> dict[int, bool | None]:
    require_whole("The row", row := request.get("row", int), 0, len(result.corpus) - 1)
    return {row: None if request.fields.get("relevant") is None else request.get("relevant", bool)}


def _mark(result: Result, request: Request) -> tuple[Result, str]:
    name = request.get("aspect", str)
    return _refocused(result, coding.taught(result, {name: verdict_in(result, request)}), name)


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
    return _refocused(result, coding.taught(result, {name: _judgements(result, request)[1]}), name)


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
