"""What all models do alike around `focus` and `place`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.fitting import pipeline
from foto.fitting.audit import with_audits
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.workers.local import Workers


def focus(result: Result, aspects: Sequence[Aspect], ranking: Any = None, progress: Progress = silent) -> Result:
    return with_audits(pipeline(result.model).focus(result, aspects, ranking, progress), result)


def place(result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress, workers: Workers) -> Result:
    """An audit was of the old texts, and so stays behind."""
    from foto.fitting.new_themes import find_novelty

    placed = placed_only(result, new, append, vectors, progress, workers)
    novelty = placed.novelty or find_novelty(result, placed, len(placed.corpus) - len(new))
    stale = [f"The audit of '{a.name}' was of the earlier texts, and is not kept." for a in result.aspects if a.audit]
    aspects = [replace(aspect, audit=None, judgements=()) for aspect in placed.aspects]
    return replace(placed, aspects=aspects, notices=[*new.notices, *stale], novelty=novelty)


def placed_only(
    result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress, workers: Workers
) -> Result:
    """Positions and scores. What is new among the texts is found only where that is part of the same work."""
    if not len(new):
        raise InputError("There is no text to place.")
    return pipeline(result.model).place(result, new, append, vectors, progress, workers)
