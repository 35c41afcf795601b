"""FocusMap's four operations: fit, focus, place and search. A large corpus is passed on to `large`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from foto.analysis.result import Memo, Result
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.fitting.focus.answer import answer
from foto.fitting.focus.ground import build_ground, lay_out
from foto.fitting.focus.large import pipeline as large
from foto.fitting.focus.meaning import checked_vectors, distinct_texts, encoded_phrases
from foto.fitting.focus.placing import Placer
from foto.fitting.focus.reopened import base_of, encoder_of, fitted_of, ground_of, own_texts
from foto.fitting.focus.scoring import learn, search_scores
from foto.fitting.focus.setup import chosen_encoder, settings_to_save
from foto.fitting.focus.state import new_beside_known, without_wording
from foto.fitting.focus.topics import with_typical_rows
from foto.fitting.settings import Settings, restore
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.workers.local import Workers


def fit(
    corpus: Corpus,
    aspects: Sequence[Aspect],
    settings: Settings,
    encoder_name: str | None,
    vectors: Any,
    progress: Progress,
    workers: Workers,
) -> Result:
    vectors = None if vectors is None else checked_vectors(vectors, len(corpus))
    if len(corpus) and (workers.remote or settings.is_large(len(corpus))):
        return large.fit(corpus, aspects, settings, encoder_name, vectors, progress, workers)
    corpus = corpus.loaded()
    settings.check_size(sum(bool(text.strip()) for text in corpus.texts), len(corpus))
    tokenizer = settings.tokenizer(corpus.texts)
    if not any(map(tokenizer.has_word, corpus.texts)):
        settings.check_size(0, len(corpus))
    encoder = chosen_encoder(encoder_name, vectors, settings, tokenizer, corpus.texts)
    saved = settings_to_save(settings, encoder, vectors is not None)
    distinct = distinct_texts(corpus.texts, encoder if vectors is None else vectors, progress)
    ground = build_ground(corpus, distinct, distinct.texts(corpus), tokenizer, settings, progress)
    return answer(ground, lay_out(ground, settings, progress), aspects, encoder, saved, None, progress)


def focus(result: Result, aspects: Sequence[Aspect], ranking: Any, progress: Progress) -> Result:
    if ranking is not None:
        raise InputError("FocusMap takes no ranking. Give it example texts, or use FoTo.")
    restore(Settings, result.settings).check_size(int(result.placed.sum()), len(result.corpus))
    if result.shards:
        return large.focus(result, aspects, progress)
    ground = ground_of(result, progress)
    return answer(ground, base_of(result, ground), aspects, encoder_of(result), result.settings, result, progress)


def place(result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress, workers: Workers) -> Result:
    source = encoder_of(result) if vectors is None else checked_vectors(vectors, len(new))
    if source is None or (vectors is None and result.settings["own_vectors"]):
        raise InputError("This analysis was made from your own vectors, so new texts need theirs too (--vectors).")
    if isinstance(source, np.ndarray) and (width := result.state["vectors"].shape[1]) != source.shape[1]:
        raise InputError(f"The new vectors have {source.shape[1]} dimensions, and the analysis's have {width}.")
    rows = len(new) + append * len(result.corpus)
    if workers.remote or (append and result.shards) or restore(Settings, result.settings).is_large(rows):
        return large.place(result, new, append, source, progress, workers)

    corpus = new.loaded()
    distinct = distinct_texts(corpus.texts, source, progress)
    if append:
        corpus, distinct = result.corpus.followed_by(corpus), own_texts(result).followed_by(distinct)
    texts = distinct.texts(corpus)
    batch = fitted_of(result).link(texts, distinct)
    answers = Placer.of(result, fitted_of(result)).answers(batch)
    own = {"rows": distinct.of_row, "keys": distinct.keys, "vectors": distinct.vectors[batch.fitted < 0]}
    return replace(
        result,
        corpus=corpus,
        layers=result.layers if append else with_typical_rows(result.layers, answers["positions"], texts, distinct),
        state=without_wording(result.state) | {f"placed.{name}": array for name, array in own.items()},
        shards=(),
        scratch=(),
        novelty=None,
        memo=Memo(encoder=source) if vectors is None else Memo(),
        **answers,
    )


def known_and_new(earlier: Result, placed: Result, first_row: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit vectors of the fitted and of the new texts, and for each row from `first_row` on its new text, or -1."""
    return new_beside_known(placed.state, own_texts(placed), first_row)


def search(result: Result, query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score, and whether it matches."""
    if result.shards:
        return large.search(result, query)
    encoder, ground = encoder_of(result), ground_of(result, silent)
    scorer, decided = learn(ground, query, encoder, result.settings["related_cosine"])
    phrases = list(encoded_phrases(encoder, query.keywords).values())
    return search_scores(ground.distinct, query, scorer.of_fitted(decided), decided, phrases)
