"""The fast setting's encoder: the weighted sum of a text's token embeddings, without the network above them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from safetensors import SafetensorError, safe_open
from scipy import sparse

from foto.errors import InputError
from foto.geometry import unit
from foto.progress import Progress, silent
from foto.vectors.sentences.encoder import PRECISION, Encoder

CHUNK = 20_000


class StaticEncoder(Encoder):
    in_networks_space = False

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Faster than the cache could answer, so it has none."""
        vectors = np.empty((len(texts), self._table.shape[1]), PRECISION)
        for start in range(0, len(texts), CHUNK):
            progress("Encoding the texts", start, len(texts))
            vectors[start : start + CHUNK] = unit(self._vectors(self._counts(texts[start : start + CHUNK])))
        return vectors

    def _counts(self, texts: Sequence[str]) -> sparse.csr_array:
        ids = self.token_ids(texts)
        flat, ends = np.fromiter(chain.from_iterable(ids), np.int32), np.cumsum([0, *map(len, ids)])
        return sparse.csr_array((np.ones(len(flat), np.float32), flat, ends), (len(ids), len(self._table)))

    def _vectors(self, counts: sparse.csr_array) -> np.ndarray:
        return counts @ self._table

    def prepare(self) -> None:
        self.encode(["."])

    @cached_property
    def _table(self) -> np.ndarray:
        """Training has made the embeddings of telling tokens long, so their length once more serves as a weight."""
        try:
            with safe_open(self.weights, "numpy") as stored:
                names = stored.keys()
                table = stored.get_tensor(next(name for name in names if name.endswith("word_embeddings.weight")))
        except (SafetensorError, StopIteration, TypeError) as error:
            raise InputError(
                f"The fast setting needs a BERT encoder's safetensors, which '{self.name}' lacks."
            ) from error
        table = np.asarray(table, np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", table, table))
        table -= table.mean(axis=0)
        table *= lengths[:, None]
        return table
