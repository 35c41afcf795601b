"""Runs a BERT encoder from its safetensors, in JAX."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from safetensors import SafetensorError
from safetensors.numpy import load_file

from foto.errors import InputError

Weights = dict[str, Array]
CALL_TOKENS = 512


def load(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    try:
        config = json.loads(path.with_name("config.json").read_bytes())
        stored = {name.removeprefix("bert."): value.astype(np.float32) for name, value in load_file(path).items()}
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise InputError(f"Cannot read the encoder '{path.parent}': {error}") from error
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise InputError(
            f"'{path.parent}' is a model of type '{config.get('model_type')}'. foto runs BERT models from "
            "safetensors and any other from ONNX; choose one of those, or pass your own vectors."
        )
    names = [name.removeprefix("encoder.layer.0.") for name in stored if name.startswith("encoder.layer.0.")]
    depth = range(config["num_hidden_layers"])
    layers = {name: jnp.stack([stored[f"encoder.layer.{i}.{name}"].T for i in depth]) for name in names}
    norm = {name: stored[f"embeddings.{name}"] for name in ("LayerNorm.weight", "LayerNorm.bias")}
    words, places, kinds = (
        stored[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    forward = jax.jit(partial(_forward, heads=config["num_attention_heads"], epsilon=config["layer_norm_eps"]))

    def run(ids: np.ndarray) -> np.ndarray:
        # Each shape is compiled anew, so lengths are padded to a few: 8, 12, 16, 24, 32, 48 and so on.
        count, length = ids.shape
        padded = next(size for power in range(1, 20) for size in (4 << power, 6 << power) if size >= length)
        rows = max(1, CALL_TOKENS // padded)
        inputs = np.zeros((-(-count // rows) * rows, padded, words.shape[1]), np.float32)
        inputs[:count, :length] = words[ids] + places[:length] + kinds[0]
        states = [forward(norm, layers, part, length) for part in np.split(inputs, len(inputs) // rows)]
        return np.concatenate(states)[:count, :length]

    return run


def _forward(norm: Weights, layers: Weights, inputs: Array, length: int, heads: int, epsilon: float) -> Array:
    rows, padded, width = inputs.shape
    padding = jnp.where(jnp.arange(padded) < length, 0, -1e9)[None, None, None]

    def dense(weights: Weights, name: str, x: Array) -> Array:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"][None]

    def layer_norm(weights: Weights, name: str, x: Array) -> Array:
        x = (x - x.mean(axis=1, keepdims=True)) * jax.lax.rsqrt(x.var(axis=1, keepdims=True) + epsilon)
        return x * weights[f"{name}.weight"][None] + weights[f"{name}.bias"][None]

    def layer(x: Array, weights: Weights) -> tuple[Array, None]:
        query, key, value = (
            dense(weights, f"attention.self.{name}", x).reshape(rows, padded, heads, -1)
            for name in ("query", "key", "value")
        )
        attention = jax.nn.softmax(jnp.einsum("rqhd,rkhd->rhqk", query, key) * (width // heads) ** -0.5 + padding)
        context = jnp.einsum("rhqk,rkhd->rqhd", attention, value).reshape(x.shape)
        x = layer_norm(weights, "attention.output.LayerNorm", x + dense(weights, "attention.output.dense", context))
        inner = jax.nn.gelu(dense(weights, "intermediate.dense", x), approximate=False)
        return layer_norm(weights, "output.LayerNorm", x + dense(weights, "output.dense", inner)), None

    return jax.lax.scan(layer, layer_norm(norm, "LayerNorm", inputs.reshape(-1, width)), layers)[0].reshape(
        inputs.shape
    )
