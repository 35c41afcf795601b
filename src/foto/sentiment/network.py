"""The forward passes of the shipped weights. Each gives six logits: three as a passage, then three as a keyword."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from foto.sentiment import tuning
from foto.sentiment.tokens import WordPieces

Head = Callable[[np.ndarray], np.ndarray]
UNREAD = (0, 3, 0)
"""The logits of a text with nothing to read: neutral."""
BATCH = 256
"""Passages a step, so that the gates stay in the processor's cache."""


@cache
def _weights() -> dict[str, np.ndarray]:
    stored = load_file(Path(__file__).with_name("sentiment.safetensors"))
    stored["embeddings"] = stored["embeddings"] * stored.pop("embedding_steps")
    return {name: array if array.dtype == np.uint8 else array.astype(np.float32) for name, array in stored.items()}


@cache
def _word_pieces() -> WordPieces:
    return WordPieces(_weights()["vocabulary"].tobytes().decode().split("\n"))


def _linear(inputs: np.ndarray, name: str) -> np.ndarray:
    return inputs @ _weights()[name.format("weight")].T + _weights()[name.format("bias")]


def _perceptron(inputs: np.ndarray, name: str) -> np.ndarray:
    return _linear(np.maximum(_linear(inputs, name + ".0.{}"), 0), name + ".2.{}")


def _gru(steps: np.ndarray, direction: str) -> np.ndarray:
    """One direction of PyTorch's GRU over steps x passages of piece ids, max-pooled over the steps."""
    width = _weights()["gru.weight_hh_l0"].shape[1]
    state = np.zeros((steps.shape[1], width), np.float32)
    pooled = state - 1
    for ids in steps:
        seen = _linear(_weights()["embeddings"][ids], "gru.{}_ih_l0" + direction)
        held = _linear(state, "gru.{}_hh_l0" + direction)
        # The logistic function by way of tanh, which NumPy vectorises.
        reset, update = np.hsplit(0.5 + 0.5 * np.tanh(0.5 * (seen[:, :-width] + held[:, :-width])), 2)
        candidate = np.tanh(seen[:, -width:] + reset * held[:, -width:])
        state = candidate + update * (state - candidate)
        np.maximum(pooled, state, out=pooled)
    return pooled


def read_english(texts: Sequence[str]) -> np.ndarray:
    """A bidirectional GRU on the words. Texts of one length run together, so there is no padding to leak."""
    pieces = list(map(_word_pieces(), texts))
    lengths, logits = np.array([len(ids) for ids in pieces], int), np.zeros((len(texts), 6), np.float32)
    logits[lengths == 0] = np.tile(UNREAD, 2)
    for length in np.unique(lengths[lengths > 0]):
        rows = np.flatnonzero(lengths == length)
        for part in np.split(rows, range(BATCH, len(rows), BATCH)):
            steps = np.array([pieces[row] for row in part]).T
            logits[part] = _perceptron(np.hstack([_gru(steps, ""), _gru(steps[::-1], "_reverse")]), "english")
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
