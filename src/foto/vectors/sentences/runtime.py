"""Runs an encoder on the CPU with ONNX Runtime: a batch on each core, and no padding."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from foto import devices, telemetry
from foto.errors import InputError, quoted
from foto.vectors.sentences.bert import load_bert
from foto.vectors.sentences.cache import VectorCache
from foto.vectors.sentences.onnx_file import OnnxFile
from foto.vectors.sentences.pooling import Pooling

Pieces = Sequence[Sequence[int]]
Network = Callable[[Pieces], np.ndarray]
"""From the token ids of pieces of text to a vector for each."""

BATCH_TOKENS = 256
"""Few enough for a batch's activations to stay in the processor's cache."""
GRAPH_VERSION = 2
"""Raised with each change to `bert_cpu`, so that no cached graph outlives it."""
INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": np.asarray,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.indices(ids.shape)[1],
}


def bert_network(weights: Path, pooling: Pooling, identity: str, cached: bool) -> Network:
    bert = load_bert(weights, with_layers=False)
    session, words, places = _session(_graph(weights, identity, cached)), bert.words, bert.places
    return _batched(lambda ids: session.run(None, {"embedded": words[ids] + places[: ids.shape[1]]})[0], pooling)


def _graph(weights: Path, identity: str, cached: bool) -> bytes:
    """Kept in the cache, since importing onnx and rounding the weights would add a second to every question."""
    key = repr((GRAPH_VERSION, weights.with_name("config.json").read_bytes()))
    with VectorCache(f"graph of {identity}", np.uint8, cached) as cache:
        if not (found := cache.get([key])):
            from foto.vectors.sentences.bert_cpu import as_onnx

            cache.put(found := {key: np.frombuffer(as_onnx(load_bert(weights)), np.uint8)})
    return found[key].tobytes()


def onnx_network(file: OnnxFile, pooling: Pooling | None) -> Network:
    """Without a pooling, the file's own is used."""
    try:
        session = _session(str(file.path))
    except Exception as error:  # the library's errors share no narrower class
        raise InputError(f"Cannot read the encoder '{file.path}': {error}") from error
    types = {entry.name: np.int32 if entry.type == "tensor(int32)" else np.int64 for entry in session.get_inputs()}
    if others := [name for name in types if name not in INPUTS]:
        raise InputError(f"foto cannot run the encoder '{file.path}': it takes the input {quoted(others, 3)}.")

    def states(ids: np.ndarray) -> np.ndarray:
        inputs = {name: INPUTS[name](ids).astype(own) for name, own in types.items()}
        return session.run([file.states if pooling else file.pooled], inputs)[0].astype(np.float32, copy=False)

    # Its own 8-bit operators would tie a text's vector to its batch.
    return _batched(states, pooling, alone=file.quantises)


def _session(model: str | bytes) -> Any:
    telemetry.turn_off()
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _batched(states: Callable[[np.ndarray], np.ndarray], pooling: Pooling | None, alone: bool = False) -> Network:
    def run(pieces: Pieces) -> np.ndarray:
        def pooled(batch: list[int]) -> np.ndarray:
            last = states(np.array([pieces[i] for i in batch], np.int64))
            return pooling(last, np.full(len(last), last.shape[1])) if pooling and last.ndim == 3 else last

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
