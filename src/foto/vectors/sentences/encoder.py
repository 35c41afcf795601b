"""Turns texts into unit vectors. A text's vector does not depend on the texts around it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foto.errors import InputError
from foto.files import fingerprint
from foto.progress import Progress, silent
from foto.vectors.sentences.cache import VectorCache
from foto.vectors.sentences.files import encoder_folder, weights_in
from foto.vectors.word_vectors import unit

WINDOW = 256
BATCH_TOKENS = 1024
CHUNK = 2048
"""Texts between two writes to the cache, which is what an interrupted run can lose."""
PRECISION = np.float16
"""Half the size on disk, at a change of about 1e-4 in a cosine."""


class Encoder:
    def __init__(self, name: str) -> None:
        self.folder = encoder_folder(name)
        self.name = str(self.folder.resolve()) if Path(name).is_dir() else name
        weights = weights_in(self.folder)
        assert weights
        self.weights = weights
        self.window = min(
            self._setting("sentence_bert_config.json", "max_seq_length", WINDOW),
            self._setting("config.json", "max_position_embeddings", WINDOW),
        )
        self.pools_first_token = self._setting("1_Pooling/config.json", "pooling_mode_cls_token", False)

    def _setting(self, file: str, key: str, default: Any) -> Any:
        path = self.folder / file
        return (json.loads(path.read_bytes()).get(key) if path.is_file() else None) or default

    @cached_property
    def identity(self) -> str:
        """Changes whenever the vectors would."""
        parts = fingerprint(self.weights), fingerprint(self.folder / "tokenizer.json"), self.window
        return hashlib.sha256(repr((*parts, self.pools_first_token)).encode()).hexdigest()

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Each distinct text is encoded once, and not at all if the cache has it."""
        with VectorCache(self.identity, PRECISION) as cache:
            vectors = cache.get(set(texts))
            missing = sorted(set(texts) - vectors.keys(), key=lambda text: (len(text), text))
            total = sum(map(len, missing))
            for start in range(0, len(missing), CHUNK):
                progress("Encoding the texts", sum(map(len, missing[:start])), total)
                chunk = missing[start : start + CHUNK]
                fresh = dict(zip(chunk, self._encode(chunk).astype(PRECISION), strict=True))
                cache.put(fresh)
                vectors |= fresh
            if missing:
                progress("Encoding the texts", total, total)
        return np.array([vectors[text] for text in texts], PRECISION)

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        # Pieces of one length make a batch without padding.
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, piece in self._pieces(texts):
            by_length[len(piece)].append((row, piece))
        sums: dict[int, Any] = defaultdict(float)
        for length, pieces in by_length.items():
            size = max(1, BATCH_TOKENS // length)
            for start in range(0, len(pieces), size):
                rows, ids = zip(*pieces[start : start + size], strict=True)
                states = self._network(np.array(ids, np.int64))
                pooled = states[:, 0] if self.pools_first_token else states.mean(axis=1)
                for row, vector in zip(rows, unit(pooled) * length, strict=True):
                    sums[row] += vector
        return unit(np.array([sums[row] for row in range(len(texts))]))

    def _pieces(self, texts: Sequence[str]) -> Iterator[tuple[int, list[int]]]:
        """A text longer than the window is read whole, in pieces of equal length."""
        tokenizer, before, after = self._tokenizer
        room = self.window - len(before) - len(after)
        encodings = tokenizer.encode_batch(texts, add_special_tokens=False, padding=None, truncation=None)
        for row, encoding in enumerate(encodings):
            ids = encoding.ids or tokenizer.encode(".", add_special_tokens=False, padding=None).ids
            for piece in np.array_split(ids, -(-len(ids) // room)):
                yield row, [*before, *piece.tolist(), *after]

    @cached_property
    def _tokenizer(self) -> tuple[Any, list[int], list[int]]:
        """With the special tokens that it puts before and after a text."""
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json")).compile()
        except Exception as error:  # the library raises no narrower class
            raise InputError(f"Cannot read the tokenizer of the encoder '{self.name}': {error}") from error
        special = tokenizer.encode("", padding=None).ids
        return tokenizer, special[: len(special) // 2], special[len(special) // 2 :]

    @cached_property
    def _network(self) -> Callable[[np.ndarray], np.ndarray]:
        """From token ids to the last layer's states."""
        from foto.vectors.sentences import onnx_network

        if self.weights.suffix == ".onnx":
            return onnx_network.load(self.weights)
        from foto.vectors.sentences import bert

        return bert.load(self.weights)
