"""Turns texts into unit vectors. A text's vector does not depend on the texts around it."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from operator import eq
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from foto import devices
from foto.errors import InputError
from foto.geometry import unit
from foto.progress import Progress, silent
from foto.vectors.sentences.bert import load_bert
from foto.vectors.sentences.cache import VectorCache
from foto.vectors.sentences.files import Version
from foto.vectors.sentences.hub import find_encoder
from foto.vectors.sentences.pooling import Pooling
from foto.vectors.sentences.runtime import Network, bert_network, onnx_network

CHUNK = 50_000
"""Characters for each core between two writes to the cache, which is what an interrupted run can lose."""
PRECISION = np.float16
"""Half the size on disk, at a change of about 1e-4 in a cosine."""


class Encoder:
    in_networks_space = True
    """Whether what was trained on the network's vectors holds for these."""

    def __init__(self, name: str, revision: str | None = None, identity: str | None = None) -> None:
        """`name` is a folder or a name on the hub, which may end in @REVISION. An `identity` must be met."""
        if not (is_folder := Path(name).is_dir()) and "@" in name and not Path(name).is_absolute():
            name, _, revision = name.partition("@")
        self.files = find_encoder(name, Version(revision, identity))
        self.name = str(Path(name).resolve()) if is_folder else name
        self.revision = None if is_folder else self.files.folder.name
        self.weights, self.modules = self.files.weights, self.files.modules
        self._networks: dict[devices.Device, Network] = {}
        self._loading, self.uses_cache = Lock(), True

    def __reduce__(self) -> tuple:
        return on_worker, (type(self), self.name, self.revision, self.identity)

    @cached_property
    def width(self) -> int:
        return self.encode(["a"]).shape[1]

    @property
    def identity(self) -> str:
        return self.files.identity

    @property
    def exact(self) -> "Encoder":
        """The best of those that give vectors in this one's space. Keywords are few, and much depends on them."""
        return self

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Each distinct text is encoded once, and not at all if the cache has it."""
        # A GPU rounds differently, so its vectors are kept apart.
        with VectorCache(self.identity + devices.current().name, PRECISION, self.uses_cache) as cache:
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
        (_, before, after), prompt = self._tokenizer, self._prompt_ids
        pieces, starts = list[list[int]](), []
        for ids in self.token_ids([self.modules.prompt + text for text in texts]):
            starts.append(len(pieces))
            # Each piece gets the prompt, whose last token may have fused with the text's first.
            shared = _shared_start(prompt, ids[:-1])
            head, ids = [*before, *ids[:shared]], ids[shared:]
            count = -(-len(ids) // max(self.modules.window - len(head) - len(after), 1))
            pieces += [[*head, *ids[i * len(ids) // count : (i + 1) * len(ids) // count], *after] for i in range(count)]
        vectors = self._network()(pieces)
        for layer in () if self.files.is_pooled else self.modules.layers:
            vectors = layer(vectors)
        return unit(np.add.reduceat(unit(vectors[:, : self.modules.width]), starts))

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        tokenizer = self._tokenizer[0]
        stop = tokenizer.encode(".", add_special_tokens=False, padding=None).ids
        texts = [text.lower() for text in texts] if self.modules.lower_case else texts
        encodings = tokenizer.encode_batch(texts, add_special_tokens=False, padding=None, truncation=None)
        return [encoding.ids or stop for encoding in encodings]

    @cached_property
    def _prompt_ids(self) -> list[int]:
        return self.token_ids([self.modules.prompt])[0] if self.modules.prompt else []

    @cached_property
    def _tokenizer(self) -> tuple[Any, list[int], list[int]]:
        """With the special tokens that it puts before and after a text."""
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(str(self.files.folder / "tokenizer.json")).compile()
        except Exception as error:  # the library raises no narrower class
            raise InputError(f"Cannot read the tokenizer of the encoder '{self.name}': {error}") from error
        special, around_a_word = (tokenizer.encode(text, padding=None).ids for text in ("", "a"))
        before = _shared_start(special, around_a_word)
        return tokenizer, special[:before], special[before:]

    def prepare(self) -> None:
        """Loads now what the first new text would wait for."""
        if not self._networks:
            self._encode(["."])

    def _network(self) -> Network:
        """The network for the current device. It is not needed while the cache has every text."""
        with self._loading:
            if (device := devices.current()) not in self._networks:
                self._networks[device] = self._load(device)
        return self._networks[device]

    def _load(self, device: devices.Device) -> Network:
        skipped = len(self._tokenizer[1]) + len(self._prompt_ids) if self._prompt_ids else 0
        pooling = Pooling(self.modules.pooling or ("mean",), 0 if self.modules.pools_prompt else skipped)
        if self.files.onnx:
            return onnx_network(self.files.onnx, None if self.files.is_pooled else pooling)
        if device.handle is None:
            return bert_network(self.weights, pooling, self.identity, self.uses_cache)
        from foto.vectors.sentences.bert_jax import jax_network

        return jax_network(load_bert(self.weights), pooling)


def _shared_start(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


@lru_cache(maxsize=1)
def on_worker(kind: type[Encoder], name: str, revision: str | None, identity: str) -> Encoder:
    """Loaded once in each of a cluster's workers, where it leaves nothing of the user's texts in a cache."""
    try:
        encoder = kind(name, revision, identity)
    except InputError as error:
        raise InputError(f"A Dask worker cannot load the same encoder as this machine. {error}") from error
    encoder.uses_cache = False
    return encoder
