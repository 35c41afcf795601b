"""Turns texts into unit vectors. A text's vector does not depend on the texts around it."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from foto import devices
from foto.errors import InputError
from foto.files import fingerprint
from foto.geometry import unit
from foto.progress import Progress, silent
from foto.vectors.sentences.bert import load_bert
from foto.vectors.sentences.cache import VectorCache
from foto.vectors.sentences.files import encoder_folder, weights_in
from foto.vectors.sentences.runtime import Network, bert_network, onnx_network

WINDOW = 256
CHUNK = 50_000
"""Characters for each core between two writes to the cache, which is what an interrupted run can lose."""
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
        self._networks: dict[devices.Device, Network] = {}
        self._loading, self._uses_cache = Lock(), True

    def __reduce__(self) -> tuple:
        return _on_worker, (type(self), self.name, self.identity)

    @cached_property
    def width(self) -> int:
        return self.encode(["a"]).shape[1]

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
        # A GPU rounds differently, so its vectors are kept apart.
        with VectorCache(self.identity + devices.current().name, PRECISION, self._uses_cache) as cache:
            vectors = cache.get(set(texts))
            missing = sorted(set(texts) - vectors.keys(), key=lambda text: (len(text), text))
            done = np.cumsum([0, *map(len, missing)])
            chunk = CHUNK * (devices.cores() if devices.current().handle is None else 200)
            starts = np.unique(np.searchsorted(done, np.r_[0 : done[-1] : chunk, done[-1]]))
            for start, end in pairwise(starts.tolist()):
                progress("Encoding the texts", done[start], done[-1])
                fresh = dict(zip(missing[start:end], self._encode(missing[start:end]).astype(PRECISION), strict=True))
                cache.put(fresh)
                vectors |= fresh
            if missing:
                progress("Encoding the texts", done[-1], done[-1])
        return np.array([vectors[text] for text in texts], PRECISION) if texts else np.empty((0, self.width), PRECISION)

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        """A text longer than the window is read whole, in pieces of equal length."""
        _, before, after = self._tokenizer
        room, pieces, starts = self.window - len(before) - len(after), list[list[int]](), []
        for ids in self.token_ids(texts):
            starts.append(len(pieces))
            count = -(-len(ids) // room)
            pieces += [
                [*before, *ids[i * len(ids) // count : (i + 1) * len(ids) // count], *after] for i in range(count)
            ]
        return unit(np.add.reduceat(unit(self._network()(pieces)), starts))

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        tokenizer = self._tokenizer[0]
        stop = tokenizer.encode(".", add_special_tokens=False, padding=None).ids
        encodings = tokenizer.encode_batch(texts, add_special_tokens=False, padding=None, truncation=None)
        return [encoding.ids or stop for encoding in encodings]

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

    def prepare(self) -> None:
        """Loads now what the first new text would wait for."""
        self._encode(["."])

    def _network(self) -> Network:
        """The network for the current device. It is not needed while the cache has every text."""
        with self._loading:
            if (device := devices.current()) not in self._networks:
                self._networks[device] = self._load(device)
        return self._networks[device]

    def _load(self, device: devices.Device) -> Network:
        if self.weights.suffix == ".onnx":
            return onnx_network(self.weights, self.pools_first_token)
        if device.handle is None:
            return bert_network(load_bert(self.weights), self.pools_first_token, self.identity, self._uses_cache)
        from foto.vectors.sentences.bert_jax import jax_network

        return jax_network(load_bert(self.weights), self.pools_first_token)


@lru_cache(maxsize=1)
def _on_worker(kind: type[Encoder], name: str, identity: str) -> Encoder:
    """Loaded once in each of a cluster's workers, where it leaves nothing of the user's texts in a cache."""
    if (encoder := kind(name)).identity != identity:
        raise InputError(f"On a Dask worker, the encoder '{name}' is not the same as on this machine.")
    encoder._uses_cache = False
    return encoder
