"""FocusMap's four operations: fit, focus, place and search."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from foto.analysis.result import Memo, Result
from foto.analysis.topics import with_examples
from foto.aspects.definition import Aspect
from foto.aspects.evidence import verdicts
from foto.errors import InputError
from foto.fitting.focus.answer import answer
from foto.fitting.focus.ground import (
    build_ground,
    fitted_features,
    lay_out,
)
from foto.fitting.focus.meaning import checked_vectors, distinct_texts, encoded_phrases
from foto.fitting.focus.reopened import base_of, encoder_of, fitted_neighbours, ground_of, own_texts
from foto.fitting.focus.scoring import by_row, learn_scorers, scorer_from_state
from foto.fitting.focus.topics import typical_rows
from foto.fitting.settings import Settings, restore
from foto.geometry import unit
from foto.model.focus.placement import place_among
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.vectors.neighbours import as_graph, neighbour_weights
from foto.vectors.sentences.calibration import related_cosine
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.words.detection import detect_language


def fit(
    corpus: Corpus,
    aspects: Sequence[Aspect],
    settings: Settings,
    encoder_name: str | None,
    vectors: Any,
    progress: Progress,
) -> Result:
    """With the caller's own vectors, an encoder is used only if one is named, and only for the aspects."""
    settings.check_size(sum(bool(text.strip()) for text in corpus.texts), len(corpus))
    tokenizer = settings.tokenizer(corpus.texts)
    if not any(map(tokenizer.has_word, corpus.texts)):
        settings.check_size(0, len(corpus))
    source: Encoder | np.ndarray
    encoder: Encoder | None
    kind = StaticEncoder if settings.fast else Encoder
    if vectors is None:
        english = (tokenizer.language or settings.language or detect_language(corpus.texts)) == "en"
        source = encoder = kind(encoder_name or (DEFAULT_ENCODER if english else MULTILINGUAL_ENCODER))
    else:
        source, encoder = checked_vectors(vectors, corpus), kind(encoder_name) if encoder_name else None
        if encoder and (width := encoder.encode(["a"]).shape[1]) != source.shape[1]:
            raise InputError(f"The vectors have {source.shape[1]} dimensions, and the encoder's have {width}.")
    saved = {
        **asdict(settings),
        "own_vectors": vectors is not None,
        "encoder": encoder and encoder.name,
        "encoder_identity": encoder and encoder.identity,
        "related_cosine": related_cosine(encoder) if encoder else 0.5,
    }
    ground = build_ground(corpus, distinct_texts(corpus, source, None, progress), tokenizer, settings, progress)
    return answer(ground, lay_out(ground, settings, progress), aspects, encoder, saved, None, progress)


def focus(result: Result, aspects: Sequence[Aspect], ranking: Any, progress: Progress) -> Result:
    if ranking is not None:
        raise InputError("FocusMap takes no ranking. Give it example texts, or use FoTo.")
    restore(Settings, result.settings).check_size(int(result.placed.sum()), len(result.corpus))
    ground = ground_of(result, progress)
    return answer(ground, base_of(result, ground), aspects, encoder_of(result), result.settings, result, progress)


def place(result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress) -> Result:
    """A fitted text gets what it got in the fit. Any other is placed and scored from its fitted neighbours."""
    state = result.state
    source = encoder_of(result) if vectors is None else checked_vectors(vectors, new)
    if source is None or (vectors is None and result.settings["own_vectors"]):
        raise InputError("This analysis was made from your own vectors, so new texts need theirs too (--vectors).")
    corpus, distinct = new, distinct_texts(new, source, state["vectors"].shape[1], progress)
    if append:
        corpus, distinct = result.corpus.followed_by(new), own_texts(result).followed_by(distinct)
    moved = replace(result, corpus=corpus)
    tokens, features, neighbours = fitted_neighbours(moved, distinct)
    fitted = distinct.found_in(state["keys"])
    positions = place_among(state["positions"], neighbours, neighbour_weights(neighbours.shape[1]), 1.0)
    positions[fitted >= 0] = state["positions"][fitted[fitted >= 0]]

    aspects, texts = [aspect.definition for aspect in result.aspects], distinct.texts(corpus)
    decided = [verdicts(aspect, texts, tokens) for aspect in aspects]
    to_fitted, relevance = as_graph(neighbours, len(state["keys"])), np.zeros((len(aspects), len(texts)))
    for s, verdict in enumerate(decided):
        relevance[s] = scorer_from_state(s, state).of_new(features, verdict, to_fitted, fitted)
    layers, by_text = result.layers, distinct.spread(positions, np.nan)
    if not append:
        layers = with_examples(
            layers,
            by_text,
            lambda topic, layer: typical_rows(corpus, distinct, topic[distinct.rows], len(layer.topics)),
        )
    own = {"placed.rows": distinct.of_row, "placed.keys": distinct.keys, "placed.vectors": distinct.vectors[fitted < 0]}
    return replace(
        moved,
        layers=layers,
        positions=by_text,
        # The fitted texts' tokens would spell those texts out, in an analysis that may be passed on without them.
        state={key: array for key, array in state.items() if not key.startswith("tokens.")} | own,
        memo=Memo(encoder=source) if vectors is None else Memo(),
        **by_row(distinct, aspects, relevance, decided),
    )


def known_and_new(earlier: Result, placed: Result, first_row: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit vectors of the fitted and of the new texts, and for each row from `first_row` on its new text, or -1."""
    fitted, distinct = fitted_features(placed.state), own_texts(placed)
    new = np.intersect1d(distinct.of_row[first_row:], np.flatnonzero(distinct.found_in(placed.state["keys"]) < 0))
    index = np.full(len(distinct.keys), -1)
    index[new] = np.arange(len(new))
    return fitted.centred, unit(distinct.vectors[new] - fitted.centre), distinct.spread(index, -1)[first_row:]


def search(result: Result, query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score, and whether it matches. Among equally relevant texts, the closest wording comes first."""
    encoder, ground = encoder_of(result), ground_of(result, silent)
    ((scorer, decided),) = learn_scorers(ground, [query], encoder, result.settings["related_cosine"])
    relevance = scorer.of_fitted(decided)
    cosines = [ground.features.meaning @ vector for vector in encoded_phrases(encoder, query.keywords).values()]
    scores = (relevance + decided.accepted + np.max([0 * relevance, *cosines], axis=0)) / 3
    return ground.distinct.spread(scores, 0), ground.distinct.spread(relevance >= query.cutoff, False)
