"""What can be asked of a result of any model. Each model's `pipeline` has `fit`, `focus`, `place` and `search`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from foto import devices
from foto.analysis.parents import with_keywords, with_parents, without_parents
from foto.analysis.result import MODEL_NAMES, Novelty, Result
from foto.analysis.selection import weighted
from foto.analysis.settings import Settings
from foto.aspects.definition import Aspect, as_aspects
from foto.errors import InputError
from foto.findings.audit import with_audits
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.table.parquet import ParquetFiles
from foto.table.text_column import find_column, has_column
from foto.table.weights import read_weights
from foto.workers.local import Workers

if TYPE_CHECKING:
    from foto.language_model.chat import LanguageModel


def pipeline(model: str) -> ModuleType:
    """Imported on demand, so that reading an analysis starts no model."""
    return import_module("foto.focusmap.pipeline" if model == "focus" else "foto.papers.pipeline")


def fit(model: str, corpus: Corpus, aspects: Sequence[Aspect], *arguments: Any, **options: Any) -> Result:
    """The further arguments are those of the model's own `fit`."""
    stages = pipeline(model)  # first, since only a BLAS that is loaded can be limited
    with devices.threads_for(len(corpus)):
        return with_parents(stages.fit(corpus, with_keywords(aspects), *arguments, **options), aspects)


def fit_proposing(
    corpus: Corpus,
    aspects: Sequence[Aspect],
    settings: Settings,
    *arguments: Any,
    namer: "LanguageModel | None",
    **options: Any,
) -> Result:
    """A FocusMap with the aspects, and with those that they miss."""
    from foto.proposals.pipeline import Proposer

    with devices.threads_for(len(corpus)):
        result = pipeline("focus").fit(
            corpus, proposer := Proposer(aspects, settings.seed, namer), settings, *arguments, **options
        )
    return replace(with_parents(result, proposer.book), notices=[*result.notices, *proposer.notices])


def propose(result: Result, namer: "LanguageModel | None", progress: Progress) -> tuple[list[Aspect], list[str]]:
    """What the result's aspects miss; with notices."""
    from foto.proposals.pipeline import Proposer

    if result.model != "focus":
        raise InputError(f"{MODEL_NAMES[result.model]} reads no passages, so it cannot propose aspects. Use FocusMap.")
    with devices.threads_for(len(result.corpus)):
        pipeline("focus").choose(
            without_parents(result), proposer := Proposer(result.book, result.settings.seed, namer), progress
        )
    return proposer.proposed, proposer.notices


def focus(result: Result, aspects: Sequence[Aspect], ranking: Any = None, progress: Progress = silent) -> Result:
    return _asked(pipeline(result.model).focus, result, aspects, ranking, progress)


def recount(result: Result, aspects: Sequence[Aspect]) -> Result:
    """The counts and the texts of `focus`, at once. Unless `fitted.is_mapped`, the map waits for a `focus` on them."""
    return _asked(pipeline("focus").recount, result, aspects) if result.model == "focus" else focus(result, aspects)


def _asked(
    answer: Callable, result: Result, aspects: Sequence[Aspect], ranking: Any = None, progress: Progress = silent
) -> Result:
    book = as_aspects(aspects)
    is_question = result.model == "focus" and not result.fitted.outdated
    with devices.threads_for(
        len(result.corpus), devices.THREADED_QUESTION_FROM if is_question else devices.THREADED_FROM
    ):
        focused = answer(without_parents(result), with_keywords(book), ranking, progress)
    focused = with_audits(with_parents(focused, book), result)
    return replace(focused, weight=result.weight, batches=result.batches, stamp=result.stamp)


def place(
    result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress, workers: Workers, novelty: bool = True
) -> Result:
    """An audit was of the old texts, and so stays behind. `novelty` asks for the texts that fit nothing."""
    if not len(new):
        raise InputError("There is no text to place.")
    new = new.to_follow(result.corpus) if append else new
    weight, unweighted = _weight_for(result, new, append) if novelty else (None, [])
    stages = pipeline(result.model)
    with devices.threads_for(len(new)):
        placed = stages.place(without_parents(result), new, append, vectors, progress, workers, novelty)
    placed = with_parents(placed, result.book)
    stale = [f"The audit of '{a.name}' was of the earlier texts, and is not kept." for a in result.aspects if a.audit]
    aspects = [replace(aspect, audit=None, judgements=(), check=None, reviews=()) for aspect in placed.aspects]
    notices = [*new.notices, *placed.notices, *stale, *unweighted]
    placed = replace(placed, aspects=aspects, notices=notices, weight=None, batches=())
    if append:
        novelties = _in_sequence(result.novelty, placed.novelty)
        placed = replace(placed, novelty=novelties, batches=[*result.batches, len(result.corpus)])
    return weighted(placed, weight) if weight else placed


def check_weights(corpus: Corpus, column: str) -> None:
    """Before any long work, as far as the table has been read."""
    find_column(corpus.header, column)
    if not isinstance(corpus.stored, ParquetFiles):
        read_weights(corpus, column, np.array([bool(text.strip()) for text in corpus.texts], bool))


def _weight_for(result: Result, new: Corpus, append: bool) -> tuple[str | None, list[str]]:
    """With notices."""
    if result.weight and not has_column(new.header, result.weight):
        lack = f"The analysis is weighted by '{result.weight}', and the new texts have no such column"
        if append:
            raise InputError(f"{lack}. Add it, with 1 for a row that stands for itself.")
        return None, [f"{lack}, so they are not weighted."]
    if result.weight:
        check_weights(new, result.weight)
    return result.weight, []


def _in_sequence(earlier: Novelty | None, new: Novelty | None) -> Novelty | None:
    """The new themes' ids follow the earlier ones'."""
    if not (earlier and new):
        return earlier or new
    first = len(earlier.themes)
    return Novelty(
        [*earlier.rows, *new.rows],
        [*earlier.theme_of, *(theme + first * (theme >= 0) for theme in new.theme_of)],
        [*earlier.themes, *(replace(theme, id=first + theme.id) for theme in new.themes)],
    )
