"""What can be asked of a result of any model. Each model's `pipeline` has `fit`, `focus`, `place` and `search`."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.findings.audit import with_audits
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.workers.local import Workers


def pipeline(model: str) -> ModuleType:
    """Imported on demand, so that reading an analysis starts no model."""
    return import_module("foto.focusmap.pipeline" if model == "focus" else "foto.papers.pipeline")


def focus(result: Result, aspects: Sequence[Aspect], ranking: Any = None, progress: Progress = silent) -> Result:
    return with_audits(pipeline(result.model).focus(result, aspects, ranking, progress), result)


def place(
    result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress, workers: Workers, novelty: bool = True
) -> Result:
    """An audit was of the old texts, and so stays behind. `novelty` asks for the texts that fit nothing."""
    if not len(new):
        raise InputError("There is no text to place.")
    placed = pipeline(result.model).place(result, new, append, vectors, progress, workers, novelty)
    stale = [f"The audit of '{a.name}' was of the earlier texts, and is not kept." for a in result.aspects if a.audit]
    aspects = [replace(aspect, audit=None, judgements=()) for aspect in placed.aspects]
    return replace(placed, aspects=aspects, notices=[*new.notices, *stale])
