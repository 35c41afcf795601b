"""What a saved or placed result needs for another question, worked out once."""

from dataclasses import replace

import numpy as np

from foto.analysis.result import Result
from foto.errors import InputError
from foto.fitting.focus.batch import Fitted
from foto.fitting.focus.ground import BaseMap, Ground, build_ground, divided
from foto.fitting.focus.large.sample import draw_sample
from foto.fitting.focus.meaning import Distinct
from foto.fitting.focus.setup import saved_encoder
from foto.fitting.focus.state import is_placed, saved_base, saved_ground
from foto.fitting.settings import FEWEST_TEXTS, Settings, restore
from foto.model.focus.communities import renumbered
from foto.progress import Progress, silent
from foto.vectors.sentences.encoder import Encoder
from foto.workers.local import Workers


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
    """The corpus's distinct texts, which after `place` are not the fitted ones; of a large one, its sample."""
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


def fitted_of(result: Result) -> Fitted:
    if "fitted" not in result.memo:
        result.memo["fitted"] = Fitted(result.state, result.tokenizer, result.vocabulary)
    return result.memo["fitted"]


def ground_of(result: Result, progress: Progress) -> Ground:
    if "ground" not in result.memo:
        result.memo["ground"] = (
            _placed_ground(result, progress) if is_placed(result.state) else saved_ground(result, own_texts(result))
        )
    return result.memo["ground"]


def _placed_ground(result: Result, progress: Progress) -> Ground:
    corpus, settings = result.corpus, restore(Settings, result.settings)
    if not result.placed.any():
        raise InputError("No usable text: all rows of this analysis are blank.")
    if result.shards:
        sample = draw_sample(result.shards, settings, Workers(), progress)
        return build_ground(corpus, sample.distinct(len(corpus)), sample.texts, result.tokenizer, settings, progress)
    distinct = own_texts(result)
    return build_ground(corpus, distinct, distinct.texts(corpus), result.tokenizer, settings, progress)


def base_of(result: Result, ground: Ground) -> BaseMap:
    state = result.state
    if "base" not in result.memo and is_placed(state):
        # Placed texts join the map where they were placed, in the cell of their nearest fitted text.
        batch, length = fitted_of(result).link(ground.texts, ground.distinct), state["base.unit"].item()
        positions = state["base.positions"][batch.anchors] + length * batch.offsets
        cells = renumbered(state["base.cells"][np.where(batch.fitted >= 0, batch.fitted, batch.neighbours[:, 0])])
        result.memo["base"] = replace(divided(ground, positions, cells), unit=length)
    elif "base" not in result.memo:
        result.memo["base"] = saved_base(ground, state)
    return result.memo["base"]
