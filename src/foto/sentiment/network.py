"""The forward passes of the shipped weights. Each gives six logits: three as a passage, then three as a keyword."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from foto import devices
from foto.sentiment import tuning
from foto.sentiment.tokens import WordPieces

Head = Callable[[np.ndarray], np.ndarray]
UNREAD = (0, 3, 0)
"""The logits of a text with nothing to read: neutral."""
BATCH = 256
"""Passages a step, so that the gates stay in the processor's cache."""
FEWEST_SHARED = 8
"""Batches that are worth a thread on each core."""


@cache
def _weights() -> dict[str, np.ndarray]:
    stored = load_file(Path(__file__).with_name("sentiment.safetensors"))
    return {name: array if array.dtype.kind in "iu" else array.astype(np.float32) for name, array in stored.items()}


@cache
def _word_pieces() -> WordPieces:
    return WordPieces(_weights()["vocabulary"].tobytes().decode().split("\n"))


def _linear(inputs: np.ndarray, name: str) -> np.ndarray:
    return inputs @ _weights()[name.format("weight")].T + _weights()[name.format("bias")]


def _perceptron(inputs: np.ndarray, name: str) -> np.ndarray:
    return _linear(np.maximum(_linear(inputs, name + ".0.{}"), 0), name + ".2.{}")


def _gru(steps: np.ndarray, seen: np.ndarray, lengths: np.ndarray, direction: str) -> np.ndarray:
    """One direction of PyTorch's GRU over steps x passages of rows of `seen`, max-pooled over the steps.

    The longest passages come first, so each step takes only those that have not ended.
    """
    weight, bias = _recurrent(direction)
    state = np.zeros((steps.shape[1], weight.shape[1]), np.float32)
    pooled = state - 1
    for step, rows in enumerate(steps):
        own = state[: (count := np.count_nonzero(lengths > step))]
        given = seen.take(rows[:count], axis=1)
        held = own @ weight if step else np.zeros_like(given)
        gates, candidate = given[:2], held[2]
        gates += held[:2]
        np.tanh(gates, out=gates)
        gates += 1
        candidate += bias[2]
        candidate *= gates[0]
        candidate += given[2]
        np.tanh(candidate, out=candidate)
        own -= candidate
        own *= gates[1]
        own *= 0.5
        own += candidate
        np.maximum(pooled[:count], own, out=pooled[:count])
    return pooled


@cache
def _recurrent(direction: str) -> tuple[np.ndarray, np.ndarray]:
    """Gate by gate, and halved: the logistic function is (1 + tanh(x / 2)) / 2, and NumPy vectorises tanh."""
    weight, bias = (_weights()[f"gru.{part}_hh_l0{direction}"] / 2 for part in ("weight", "bias"))
    width = weight.shape[1]
    return np.ascontiguousarray(weight.reshape(3, width, width).mT), bias.reshape(3, 1, width)


def _seen(embedded: np.ndarray, direction: str) -> np.ndarray:
    """Gates x pieces: all of a step that does not depend on the state."""
    seen = np.stack(np.hsplit(_linear(embedded, "gru.{}_ih_l0" + direction), 3))
    seen[:2] = seen[:2] / 2 + _recurrent(direction)[1][:2]
    return seen


def read_english(texts: Sequence[str]) -> np.ndarray:
    """A bidirectional GRU on the words. What it makes of a piece alone is worked out once for all texts."""
    pieces = list(map(_word_pieces(), texts))
    lengths, logits = np.array([len(ids) for ids in pieces], int), np.zeros((len(texts), 6), np.float32)
    logits[lengths == 0] = np.tile(UNREAD, 2)
    used, flat = np.unique(np.fromiter(chain.from_iterable(pieces), int), return_inverse=True)
    embedded, starts = (
        _weights()["embeddings"][used] * _weights()["embedding_steps"][used],
        np.cumsum(lengths) - lengths,
    )
    forward, backward = (_seen(embedded.astype(np.float32), way) for way in ("", "_reverse"))
    longest_first = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]

    def read(part: np.ndarray) -> None:
        own, steps = lengths[part], np.arange(lengths[part[0]])[:, None]
        onward = _gru(flat.take(starts[part] + steps, mode="clip"), forward, own, "")
        back = _gru(flat.take(starts[part] + own - 1 - steps, mode="clip"), backward, own, "_reverse")
        logits[part] = _perceptron(np.hstack([onward, back]), "english")

    parts = [longest_first[start : start + BATCH] for start in range(0, len(longest_first), BATCH)]
    if len(parts) < FEWEST_SHARED:
        list(map(read, parts))
    else:
        with devices.blas_threads(1), ThreadPoolExecutor(devices.cores()) as pool:
            list(pool.map(read, parts))
    return logits


def multilingual_head(vectors: np.ndarray) -> np.ndarray:
    """For paraphrase-multilingual-MiniLM-L12-v2, which puts a text near its English translation."""
    return _perceptron(vectors, "multilingual")


def fit_head(encode: Callable[[Sequence[str]], np.ndarray]) -> Head:
    """For any other encoder: a ridge regression from its vectors of English examples to the GRU's logits."""
    examples = Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines()
    vectors, logits = encode(examples).astype(float), read_english(examples)
    centre = vectors.mean(axis=0)
    centred = vectors - centre
    scatter = centred.T @ centred
    penalty = tuning.RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    slopes = np.linalg.solve(scatter + penalty, centred.T @ logits)
    return lambda new: (new - centre) @ slopes + logits.mean(axis=0)
