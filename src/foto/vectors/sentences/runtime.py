"""Runs an encoder on the CPU with ONNX Runtime: a batch on each core, and no padding."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from foto import devices, telemetry
from foto.errors import InputError
from foto.vectors.sentences.bert import Bert
from foto.vectors.sentences.cache import VectorCache

Pieces = Sequence[Sequence[int]]
Network = Callable[[Pieces], np.ndarray]
"""From the token ids of pieces of text to a vector for each."""

BATCH_TOKENS = 256
"""Few enough for a batch's activations to stay in the processor's cache."""
GRAPH_VERSION = 1
"""Raised with each change to `bert_cpu`, so that no cached graph outlives it."""


def bert_network(bert: Bert, first_token: bool, identity: str, cached: bool) -> Network:
    session, words, places = _session(_graph(bert, identity, cached)), bert.words, bert.places
    return _batched(lambda ids: session.run(None, {"embedded": words[ids] + places[: ids.shape[1]]})[0], first_token)


def _graph(bert: Bert, identity: str, cached: bool) -> bytes:
    """Kept in the cache, since importing onnx and rounding the weights would add a second to every question."""
    key = repr((GRAPH_VERSION, bert.heads, bert.epsilon, len(bert.layers)))
    with VectorCache(f"graph of {identity}", np.uint8, cached) as cache:
        if not (found := cache.get([key])):
            from foto.vectors.sentences.bert_cpu import as_onnx

            cache.put(found := {key: np.frombuffer(as_onnx(bert), np.uint8)})
    return found[key].tobytes()


def onnx_network(path: Path, first_token: bool) -> Network:
    try:
        session = _session(str(path))
    except Exception as error:  # the library's errors share no narrower class
        raise InputError(f"Cannot read the encoder '{path}': {error}") from error
    names, output = [entry.name for entry in session.get_inputs()], session.get_outputs()[0].name

    def states(ids: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run([output], {name: inputs[name] for name in names})[0]

    # Its own 8-bit operators would tie a text's vector to its batch.
    return _batched(states, first_token, alone=b"DynamicQuantize" in path.read_bytes())


def _session(model: str | bytes) -> Any:
    telemetry.turn_off()
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _batched(states: Callable[[np.ndarray], np.ndarray], first_token: bool, alone: bool = False) -> Network:
    def run(pieces: Pieces) -> np.ndarray:
        def pooled(batch: list[int]) -> np.ndarray:
            last = states(np.array([pieces[i] for i in batch], np.int64))
            return last[:, 0].copy() if first_token else last.mean(axis=1)

        by_length, batches = defaultdict(list), []
        for i, piece in enumerate(pieces):
            by_length[len(piece)].append(i)
        for length, members in by_length.items():
            size = 1 if alone else max(1, BATCH_TOKENS // length)
            batches += [members[start : start + size] for start in range(0, len(members), size)]
        # An interrupt ends the iteration, which cancels the batches that have not begun.
        with ThreadPoolExecutor(devices.cores()) as pool:
            return np.vstack(list(pool.map(pooled, batches)))[np.argsort(np.concatenate(batches))]

    return run
