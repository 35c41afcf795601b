"""What a saved or placed result needs for another question, worked out once."""

from dataclasses import replace

import numpy as np

from foto.analysis.result import Result
from foto.errors import InputError
from foto.fitting.focus.ground import (
    BaseMap,
    Ground,
    build_ground,
    divided,
    fitted_features,
    saved_base,
    saved_ground,
)
from foto.fitting.focus.meaning import Distinct, saved_encoder
from foto.fitting.settings import FEWEST_TEXTS, Settings, restore
from foto.model.focus.communities import renumbered
from foto.model.focus.placement import place_among
from foto.progress import Progress, silent
from foto.vectors.neighbours import Features, neighbour_weights, neighbours_among, weighted_words
from foto.vectors.sentences.encoder import Encoder
from foto.words.tokens import Tokens


def prepare(result: Result) -> None:
    """Does now what the first question would wait for."""
    if encoder := encoder_of(result):
        encoder.prepare()
    if result.placed.sum() >= FEWEST_TEXTS:
        ground = ground_of(result, silent)
        subjects = base_of(result, ground).subjects
        _ = (
            ground.groups,
            ground.pairs,
            ground.features.precision,
            ground.tokens.is_content,
            subjects.refined(subjects.natural),
        )


def own_texts(result: Result) -> Distinct:
    """The distinct texts of the result's corpus, which after `place` are not the fitted ones."""
    state = result.state
    if "placed.rows" not in state:
        return Distinct(state["rows"], state["keys"], state["vectors"])
    distinct = Distinct(state["placed.rows"], state["placed.keys"], state["placed.vectors"])
    fitted = distinct.found_in(state["keys"])
    vectors = state["vectors"][fitted]
    vectors[fitted < 0] = state["placed.vectors"]
    return replace(distinct, vectors=vectors)


def encoder_of(result: Result) -> Encoder | None:
    if "encoder" not in result.memo:
        result.memo["encoder"] = saved_encoder(result.settings)
    return result.memo["encoder"]


def ground_of(result: Result, progress: Progress) -> Ground:
    if "ground" not in result.memo:
        distinct, settings = own_texts(result), restore(Settings, result.settings)
        if not len(distinct.keys):
            raise InputError("No usable text: all rows of this analysis are blank.")
        result.memo["ground"] = (
            build_ground(result.corpus, distinct, result.tokenizer, settings, progress)
            if "placed.rows" in result.state
            else saved_ground(result, distinct)
        )
    return result.memo["ground"]


def base_of(result: Result, ground: Ground) -> BaseMap:
    state = result.state
    if "base" not in result.memo and "placed.rows" in state:
        # Placed texts join the map where they were placed, in the cell of their nearest fitted text.
        fitted, neighbours = ground.distinct.found_in(state["keys"]), fitted_neighbours(result, ground.distinct)[2]
        known, length = state["base.positions"], state["base.unit"].item()
        positions = place_among(known, neighbours, neighbour_weights(neighbours.shape[1]), length)
        cells = renumbered(state["base.cells"][np.where(fitted >= 0, fitted, neighbours[:, 0])])
        result.memo["base"] = replace(
            divided(ground, np.where(fitted[:, None] >= 0, known[fitted], positions), cells), unit=length
        )
    elif "base" not in result.memo:
        result.memo["base"] = saved_base(ground, state)
    return result.memo["base"]


def fitted_neighbours(result: Result, distinct: Distinct) -> tuple[Tokens, Features, np.ndarray]:
    """The texts' tokens, their features, and their neighbours among the fitted texts."""
    state, tokens = result.state, Tokens(distinct.texts(result.corpus), result.tokenizer)
    words = weighted_words(result.vocabulary.count(tokens), state["term_weights"])
    features, fitted = Features(distinct.meaning, words), distinct.found_in(state["keys"])
    neighbours, new = state["neighbours"][fitted], np.flatnonzero(fitted < 0)
    neighbours[new] = neighbours_among(
        fitted_features(state), features[new], neighbours.shape[1], result.tokenizer.language
    )
    return tokens, features, neighbours
