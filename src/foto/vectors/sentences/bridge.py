"""Carries the multilingual encoder's vectors into the default English encoder's space, by a linear map.

That encoder puts a text near its translation, so a map that is fitted on one language holds for the rest. A few foreign
texts then cost the others neither speed nor exactness. training/bridge.py makes the maps.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from safetensors.numpy import load_file

from foto.geometry import unit
from foto.vectors.sentences.encoder import PRECISION, Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, PINNED

_loading = Lock()


@dataclass(frozen=True)
class Bridge:
    source: Encoder
    weights: np.ndarray
    """The last row is the offset."""

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        # In double precision, so that the rounding does not depend on how many vectors there are.
        return unit(vectors.astype(float) @ self.weights[:-1] + self.weights[-1]).astype(PRECISION)


def bridge_to(encoder: Encoder | None) -> Bridge | None:
    """Downloads the multilingual encoder if need be. There is none to any encoder but the default."""
    if encoder is None or encoder.identity != PINNED[DEFAULT_ENCODER].identity:
        return None
    with _loading:
        return _bridge("network" if encoder.in_networks_space else "static", encoder.uses_cache)


def unload_bridge() -> None:
    """Its encoder holds half a gigabyte."""
    _bridge.cache_clear()


@lru_cache(maxsize=1)
def _bridge(target: str, uses_cache: bool) -> Bridge:
    source = Encoder(MULTILINGUAL_ENCODER)
    source.uses_cache = uses_cache
    return Bridge(source, load_file(Path(__file__).with_name("bridge.safetensors"))[target].astype(float))
