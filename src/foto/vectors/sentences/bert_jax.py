"""Runs a BERT in JAX, for a GPU. Only token ids go to the device, and only one vector for each piece comes back."""

from collections import defaultdict
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from foto import devices
from foto.vectors.sentences.bert import Bert
from foto.vectors.sentences.pooling import Pooling
from foto.vectors.sentences.runtime import Network, Pieces

CALL_TOKENS = {"gpu": 65_536, "cpu": 512}


def jax_network(bert: Bert, pooling: Pooling) -> Network:
    platform = devices.current().handle.platform
    stacked = jax.tree.map(lambda *layers: np.stack(layers), *bert.layers)
    weights = devices.put((bert.words, bert.places, bert.norm, stacked))
    precision = jnp.float16 if platform == "gpu" else jnp.float32
    forward = jax.jit(partial(_forward, heads=bert.heads, epsilon=bert.epsilon, pooling=pooling, precision=precision))

    def run(pieces: Pieces) -> np.ndarray:
        # Each shape is compiled anew, so there is one for each doubling of the length, however few the texts are.
        by_size, calls = defaultdict(list), []
        for i, piece in enumerate(pieces):
            by_size[min(max(16, 1 << (len(piece) - 1).bit_length()), len(bert.places))].append(i)
        for size, members in by_size.items():
            rows = max(1, CALL_TOKENS.get(platform, CALL_TOKENS["gpu"]) // size)
            for start in range(0, len(members), rows):
                ids, lengths = np.zeros((rows, size), np.int32), np.ones(rows, np.int32)
                for row, i in enumerate(batch := members[start : start + rows]):
                    ids[row, : len(pieces[i])], lengths[row] = pieces[i], len(pieces[i])
                calls.append((batch, forward(weights, ids, lengths)))
        pooled = np.empty((len(pieces), len(pooling.modes) * bert.words.shape[1]), np.float32)
        for batch, vectors in calls:
            pooled[batch] = np.asarray(vectors)[: len(batch)]
        return pooled

    return run


def _forward(
    weights: Any, ids: Array, lengths: Array, heads: int, epsilon: float, pooling: Pooling, precision: Any
) -> Array:
    words, places, norm, layers = weights
    rows, size = ids.shape
    real = jnp.arange(size)[None] < lengths[:, None]

    def dense(pair: tuple[Array, Array], x: Array) -> Array:
        return (
            jnp.matmul(x.astype(precision), pair[0].astype(precision), preferred_element_type=jnp.float32)
            + pair[1][None]
        )

    def normalised(pair: tuple[Array, Array], x: Array) -> Array:
        x = (x - x.mean(axis=1, keepdims=True)) * jax.lax.rsqrt(x.var(axis=1, keepdims=True) + epsilon)
        return x * pair[0][None] + pair[1][None]

    def layer(x: Array, own: dict) -> tuple[Array, None]:
        query, key, value = jnp.unstack(dense(own["attend"], x).reshape(rows, size, 3, heads, -1), axis=2)
        logits = jnp.einsum("rqhd,rkhd->rhqk", query, key) * query.shape[-1] ** -0.5
        attention = jax.nn.softmax(jnp.where(real[:, None, None], logits, -1e9))
        context = jnp.einsum("rhqk,rkhd->rqhd", attention, value).reshape(x.shape)
        x = normalised(own["mix_norm"], x + dense(own["mix"], context))
        return normalised(
            own["down_norm"], x + dense(own["down"], jax.nn.gelu(dense(own["up"], x), approximate=False))
        ), None

    embedded = (words[ids] + places[None, :size]).reshape(rows * size, -1)
    states = jax.lax.scan(layer, normalised(norm, embedded), layers)[0].reshape(rows, size, -1)
    return pooling(states, lengths, jnp)
