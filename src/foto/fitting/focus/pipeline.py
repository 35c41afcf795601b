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
    BaseMap,
    Ground,
    build_ground,
    divided,
    fitted_features,
    lay_out,
    saved_base,
    saved_ground,
)
from foto.fitting.focus.meaning import Distinct, checked_vectors, distinct_texts, encoded_phrases, saved_encoder
from foto.fitting.focus.scoring import by_row, learn_scorers, scorer_from_state
from foto.fitting.focus.topics import typical_rows
from foto.fitting.settings import FEWEST_TEXTS, Settings, restore
from foto.model.focus.communities import renumbered
from foto.model.focus.placement import place_among
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.vectors.neighbours import Features, as_graph, neighbour_weights, neighbours_among, weighted_words
from foto.vectors.sentences.calibration import related_cosine
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.vectors.word_vectors import unit
from foto.words.detection import detect_language
from foto.words.tokens import Tokens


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
    ground = _ground(result, progress)
    return answer(ground, _base(result, ground), aspects, _encoder(result), result.settings, result, progress)


def prepare(result: Result) -> None:
    """Does now what the first question would wait for."""
    if encoder := _encoder(result):
        encoder.prepare()
    if result.placed.sum() >= FEWEST_TEXTS:
        ground = _ground(result, silent)
        subjects = _base(result, ground).subjects
        _ = (
            ground.groups,
            ground.pairs,
            ground.features.precision,
            ground.tokens.is_content,
            subjects.refined(subjects.natural),
        )


def place(result: Result, new: Corpus, append: bool, vectors: Any, progress: Progress) -> Result:
    """A fitted text gets what it got in the fit. Any other is placed and scored from its fitted neighbours."""
    state = result.state
    source = _encoder(result) if vectors is None else checked_vectors(vectors, new)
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
        state={**state, **own},
        memo=Memo(encoder=source) if vectors is None else Memo(),
        **by_row(distinct, aspects, relevance, decided),
    )


def known_and_new(earlier: Result, placed: Result, first_row: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit vectors of the fitted and of the new texts, and for each row from `first_row` on its new text, or -1."""
    fitted, distinct = fitted_features(placed.state), _own_texts(placed)
    new = np.intersect1d(distinct.of_row[first_row:], np.flatnonzero(distinct.found_in(placed.state["keys"]) < 0))
    index = np.full(len(distinct.keys), -1)
    index[new] = np.arange(len(new))
    return fitted.centred, unit(distinct.vectors[new] - fitted.centre), distinct.spread(index, -1)[first_row:]


def search(result: Result, query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score, and whether it matches. Among equally relevant texts, the closest wording comes first."""
    encoder, ground = _encoder(result), _ground(result, silent)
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


def _encoder(result: Result) -> Encoder | None:
    if "encoder" not in result.memo:
        result.memo["encoder"] = saved_encoder(result.settings)
    return result.memo["encoder"]


def _ground(result: Result, progress: Progress) -> Ground:
    if "ground" not in result.memo:
        distinct, settings = _own_texts(result), restore(Settings, result.settings)
        if not len(distinct.keys):
            raise InputError("No usable text: all rows of this analysis are blank.")
        result.memo["ground"] = (
            build_ground(result.corpus, distinct, result.tokenizer, settings, progress)
            if "placed.rows" in result.state
            else saved_ground(result, distinct)
        )
    return result.memo["ground"]


def _base(result: Result, ground: Ground) -> BaseMap:
    state = result.state
    if "base" not in result.memo and "placed.rows" in state:
        # Placed texts join the map where they were placed, in the cell of their nearest fitted text.
        fitted, neighbours = ground.distinct.found_in(state["keys"]), _fitted_neighbours(result, ground.distinct)[2]
        known, length = state["base.positions"], state["base.unit"].item()
        positions = place_among(known, neighbours, neighbour_weights(neighbours.shape[1]), length)
        cells = renumbered(state["base.cells"][np.where(fitted >= 0, fitted, neighbours[:, 0])])
        result.memo["base"] = replace(
            divided(ground, np.where(fitted[:, None] >= 0, known[fitted], positions), cells), unit=length
        )
    elif "base" not in result.memo:
        result.memo["base"] = saved_base(ground, state)
    return result.memo["base"]


def _fitted_neighbours(result: Result, distinct: Distinct) -> tuple[Tokens, Features, np.ndarray]:
    """The texts' tokens, their features, and their neighbours among the fitted texts."""
    state, tokens = result.state, Tokens(distinct.texts(result.corpus), result.tokenizer)
    words = weighted_words(result.vocabulary.count(tokens), state["term_weights"])
    features, fitted = Features(distinct.meaning, words), distinct.found_in(state["keys"])
    neighbours, new = state["neighbours"][fitted], np.flatnonzero(fitted < 0)
    neighbours[new] = neighbours_among(
        fitted_features(state), features[new], neighbours.shape[1], result.tokenizer.language
    )
    return tokens, features, neighbours
