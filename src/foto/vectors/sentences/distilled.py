"""The fast setting's English encoder: a small network on the sum of a text's tokens, taught by the default encoder.

Its vectors lie in that encoder's space, so the adapter and the bridge serve it too. See training/README.md.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from foto.geometry import unit
from foto.progress import Progress
from foto.records import Record
from foto.vectors.sentences.encoder import PRECISION, Encoder, on_worker
from foto.vectors.sentences.files import DEFAULT_ENCODER, PINNED
from foto.vectors.sentences.static import StaticEncoder

WEIGHTS = Path(__file__).with_name("distilled.safetensors")
RIDGE = 0.5
"""Beside inputs of length 1, so that one text alone moves its tokens by two thirds of its error."""


def from_sums(weights: Mapping[str, Any], sums: Any) -> Any:
    """From each text's weighted sum of its tokens' mixed embeddings, in NumPy or, for training, JAX."""
    pooled = sums / (sums * sums + 1e-12).sum(axis=1, keepdims=True) ** 0.5
    return pooled + (pooled @ weights["up"] + weights["up_bias"]).clip(0) @ weights["down"] + weights["down_bias"]


class Corrections(Record, frozen=True):
    """What some tokens mean in one corpus, beyond their usual sense: "sv" and "##n" are about version control."""

    tokens: np.ndarray
    changes: np.ndarray

    def __repr__(self) -> str:
        """Shards are named by this."""
        return hashlib.sha256(self.tokens.tobytes() + self.changes.tobytes()).hexdigest()


class DistilledEncoder(StaticEncoder):
    in_networks_space = True
    corrections: Corrections | None = None

    @staticmethod
    def serves(encoder: Encoder | None) -> bool:
        return isinstance(encoder, StaticEncoder) and encoder.identity == PINNED[DEFAULT_ENCODER].identity

    def __reduce__(self) -> tuple:
        """Not shared with other analyses on a worker, whose corrections differ."""
        return on_worker.__wrapped__, super().__reduce__()[1], {"corrections": self.corrections}

    @cached_property
    def exact(self) -> Encoder:
        return Encoder(self.name, self.revision, self.identity)

    def prepare(self) -> None:
        super().prepare()
        self.exact.prepare()

    def fit(self, passages: Sequence[str], progress: Progress) -> None:
        """A ridge regression from the tokens of some passages to the error of their vectors, solved in the dual."""
        wanted = self.exact.encode(passages, progress)
        counts = self._counts(passages)
        inputs, errors = self._inputs(counts), wanted - self._usual(counts)
        inputs = inputs[:, (tokens := np.unique(inputs.indices))]
        kernel = (inputs @ inputs.T).toarray() + RIDGE * np.eye(len(passages), dtype=np.float32)
        self.corrections = Corrections(tokens, (inputs.T @ np.linalg.solve(kernel, errors)).astype(PRECISION))

    def _vectors(self, counts: sparse.csr_array) -> np.ndarray:
        assert self.corrections
        return self._usual(counts) + self._inputs(counts)[:, self.corrections.tokens] @ self._changes

    def _usual(self, counts: sparse.csr_array) -> np.ndarray:
        weights = self._weights
        counts = counts.multiply(weights["shares"][None]).tocsr()
        sums = np.hstack([counts @ self._table, counts @ weights["steps"] * weights["step"]])
        return unit(from_sums(weights, sums @ weights["mix"]))

    def _inputs(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Each token by its weight in the sum, scaled to length 1."""
        inputs = counts.multiply(self._token_weights[None]).tocsr()
        return inputs.multiply(inputs.power(2).sum(axis=1)[:, None] ** -0.5).tocsr()

    @cached_property
    def _weights(self) -> dict[str, np.ndarray]:
        weights = {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}
        return weights | {"shares": np.exp(weights["log_weights"])}

    @cached_property
    def _token_weights(self) -> np.ndarray:
        return self._weights["shares"] * np.sqrt(np.vecdot(self._table, self._table))

    @cached_property
    def _changes(self) -> np.ndarray:
        assert self.corrections
        return self.corrections.changes.astype(np.float32)
