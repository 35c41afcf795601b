"""Turns the default encoder's vectors towards what a passage is about, and away from its tone and wording.

A residual network with one hidden layer. training/README.md says what it was made from.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from foto.geometry import unit
from foto.vectors.sentences.encoder import Encoder

BLOCK = 4096


@dataclass(frozen=True)
class Adapter:
    weights: Mapping[str, np.ndarray]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        adapted, w = vectors.astype(np.float32), self.weights
        for block in np.array_split(adapted, 1 + len(adapted) // BLOCK):
            block[:] = unit(block + np.maximum(block @ w["up"] + w["up_bias"], 0) @ w["down"] + w["down_bias"])
        return adapted


@cache
def _shipped() -> dict[str, Adapter]:
    """By their encoders' names, and by the identities that a copy in a folder has too."""
    adapters: dict[str, Adapter] = {}
    for path in Path(__file__).with_name("adapters").glob("*.safetensors"):
        with safe_open(path, "numpy") as stored:
            names = stored.keys()
            adapter = Adapter({name: stored.get_tensor(name).astype(np.float32) for name in names})
            adapters |= dict.fromkeys(stored.metadata().values(), adapter)
    return adapters


def adapter_for(encoder: Encoder | None) -> Adapter | None:
    if encoder is None or not encoder.in_networks_space:
        return None
    return _shipped().get(encoder.name) or _shipped().get(encoder.identity)
