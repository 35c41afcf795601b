"""FocusMap's four operations: fit, focus, place and search."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.aspects.evidence import verdicts
from foto.errors import InputError
from foto.fitting.focus.ground import BaseMap, Ground, build_ground, fitted_features, lay_out
from foto.fitting.focus.meaning import Distinct, checked_vectors, distinct_texts, encoded_phrases, saved_encoder
from foto.fitting.focus.scoring import by_row, learn_scorers, scorer_from_state
from foto.fitting.focus.topics import typical_rows
from foto.fitting.settings import Settings, restore
from foto.model.focus.communities import renumbered
from foto.model.focus.placement import place_among
from foto.model.mixture import nearest_topic
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.vectors.neighbours import Features, as_graph, neighbour_weights, neighbours_among, weighted_words
from foto.vectors.sentences.calibration import related_cosine
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.words.language import detect_language
from foto.words.tokens import Tokens
from foto.words.vocabulary import Vocabulary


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
    if vectors is None:
        english = (tokenizer.language or settings.language or detect_language(corpus.texts)) == "en"
        source = encoder = Encoder(encoder_name or (DEFAULT_ENCODER if english else MULTILINGUAL_ENCODER))
    else:
        source, encoder = checked_vectors(vectors, corpus), Encoder(encoder_name) if encoder_name else None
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

    from foto.fitting.focus.answer import answer

    return answer(ground, lay_out(ground, settings, progress), aspects, encoder, saved, None, progress)


def focus(result: Result, aspects: Sequence[Aspect], ranking: Any, progress: Progress) -> Result:
    if ranking is not None:
        raise InputError("FocusMap takes no ranking. Give it example texts, or use FoTo.")
    state, distinct = result.state, _own_texts(result)
    encoder = saved_encoder(result.settings)
    restore(Settings, result.settings).check_size(int((distinct.of_row >= 0).sum()), len(result.corpus))
    base = BaseMap(state["base.positions"], state["base.cells"], state["base.unit"].item())
    if "placed.rows" in state:
        # Placed texts join the map where they were placed, in the cell of their nearest fitted text.
        fitted, neighbours = distinct.found_in(state["keys"]), _fitted_neighbours(result, distinct)[2]
        positions = place_among(base.positions, neighbours, neighbour_weights(neighbours.shape[1]), base.unit)
        cells = base.cells[np.where(fitted >= 0, fitted, neighbours[:, 0])]
        base = BaseMap(np.where(fitted[:, None] >= 0, base.positions[fitted], positions), renumbered(cells), base.unit)

    from foto.fitting.focus.answer import answer

    return answer(_ground(result, progress), base, aspects, encoder, result.settings, result, progress)


def place(result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress) -> Result:
    """A fitted text gets what it got in the fit. Any other is placed and scored from its fitted neighbours."""
    state = result.state
    source = saved_encoder(result.settings) if vectors is None else checked_vectors(vectors, new)
    if source is None or (vectors is None and result.settings["own_vectors"]):
        raise InputError("This analysis was made from your own vectors, so new texts need theirs too (--vectors).")
    corpus, distinct = new, distinct_texts(new, source, state["vectors"].shape[1], progress)
    if append:
        corpus, distinct = result.corpus.followed_by(new), _own_texts(result).followed_by(distinct)
    moved = replace(result, corpus=corpus)
    tokens, features, neighbours = _fitted_neighbours(moved, distinct)
    fitted = distinct.found_in(state["keys"])
    positions = place_among(state["positions"], neighbours, neighbour_weights(neighbours.shape[1]), 1.0)
    positions[fitted >= 0] = state["positions"][fitted[fitted >= 0]]

    aspects, texts = [aspect.definition for aspect in result.aspects], distinct.texts(corpus)
    decided = [verdicts(aspect, texts, tokens) for aspect in aspects]
    to_fitted, relevance = as_graph(neighbours, len(state["keys"])), np.zeros((len(aspects), len(texts)))
    for s, verdict in enumerate(decided):
        relevance[s] = scorer_from_state(s, state).of_new(features, verdict, to_fitted, fitted)
    topics = result.topics
    if not append:
        rows = typical_rows(corpus, distinct, nearest_topic(positions, result.topic_positions), len(topics))
        topics = [replace(topic, examples=examples) for topic, examples in zip(topics, rows, strict=True)]
    own = {"placed.rows": distinct.of_row, "placed.keys": distinct.keys, "placed.vectors": distinct.vectors[fitted < 0]}
    return replace(
        moved,
        topics=topics,
        positions=distinct.spread(positions, np.nan),
        state={**state, **own},
        **by_row(distinct, aspects, relevance, decided),
    )


def search(result: Result, query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score, and whether it matches. Among equally relevant texts, the closest wording comes first."""
    encoder, ground = saved_encoder(result.settings), _ground(result, silent)
    ((scorer, decided),) = learn_scorers(ground, [query], encoder, result.settings["related_cosine"])
    relevance = scorer.of_fitted(decided)
    cosines = [ground.features.meaning @ vector for vector in encoded_phrases(encoder, query.keywords).values()]
    scores = (relevance + decided.accepted + np.max([0 * relevance, *cosines], axis=0)) / 3
    return ground.distinct.spread(scores, 0), ground.distinct.spread(relevance >= query.cutoff, False)


def _own_texts(result: Result) -> Distinct:
    """The distinct texts of the result's corpus, which after `place` are not the fitted ones."""
    state = result.state
    if "placed.rows" not in state:
        return Distinct(state["rows"], state["keys"], state["vectors"])
    distinct = Distinct(state["placed.rows"], state["placed.keys"], state["placed.vectors"])
    fitted = distinct.found_in(state["keys"])
    vectors = state["vectors"][fitted]
    vectors[fitted < 0] = state["placed.vectors"]
    return replace(distinct, vectors=vectors)


def _ground(result: Result, progress: Progress) -> Ground:
    state, distinct = result.state, _own_texts(result)
    if not len(distinct.keys):
        raise InputError("No usable text: all rows of this analysis are blank.")
    if "placed.rows" in state:
        return build_ground(result.corpus, distinct, result.tokenizer, restore(Settings, result.settings), progress)
    size = len(state["term_weights"])  # the terms after these are the last question's keywords
    vocabulary = Vocabulary(result.vocabulary.terms[:size], result.vocabulary.labels[:size])
    tokens = Tokens(distinct.texts(result.corpus), result.tokenizer)
    return Ground(result.corpus, distinct, tokens, vocabulary, state["neighbours"], state["term_weights"])


def _fitted_neighbours(result: Result, distinct: Distinct) -> tuple[Tokens, Features, np.ndarray]:
    """The texts' tokens, their features, and their neighbours among the fitted texts."""
    state, tokens = result.state, Tokens(distinct.texts(result.corpus), result.tokenizer)
    words = weighted_words(result.vocabulary.count(tokens), state["term_weights"])
    features, fitted = Features(distinct.vectors.astype(np.float32), words), distinct.found_in(state["keys"])
    neighbours, new = state["neighbours"][fitted], np.flatnonzero(fitted < 0)
    neighbours[new] = neighbours_among(fitted_features(state), features[new], neighbours.shape[1])
    return tokens, features, neighbours
