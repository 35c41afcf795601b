"""The fast setting's English encoder: a small network on the sum of a text's tokens, taught by the default encoder.

Its vectors lie in that encoder's space, so the adapter and the bridge serve it too. See training/README.md.
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, PINNED
from foto.vectors.sentences.static import StaticEncoder

WEIGHTS = Path(__file__).with_name("distilled.safetensors")


def from_sums(weights: Mapping[str, Any], sums: Any) -> Any:
    """From each text's weighted sum of its tokens' embeddings and corrections, in NumPy or, for training, JAX."""
    pooled = sums @ weights["mix"]
    pooled = pooled / (pooled * pooled + 1e-12).sum(axis=1, keepdims=True) ** 0.5
    return pooled + (pooled @ weights["up"] + weights["up_bias"]).clip(0) @ weights["down"] + weights["down_bias"]


class DistilledEncoder(StaticEncoder):
    in_networks_space = True

    @staticmethod
    def serves(encoder: Encoder) -> bool:
        return encoder.identity == PINNED[DEFAULT_ENCODER].identity

    @cached_property
    def _weights(self) -> dict[str, np.ndarray]:
        return {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}

    def _vectors(self, counts: sparse.csr_array) -> np.ndarray:
        weights = self._weights
        counts = counts.multiply(np.exp(weights["log_weights"])[None]).tocsr()
        return from_sums(weights, np.hstack([counts @ self._table, counts @ weights["steps"] * weights["step"]]))
