"""Network layers as pure functions. They take NumPy or JAX arrays, so that placing a text needs no compiler."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Params = dict[str, Any]
EPSILON = 1e-5


def relu(x: Array) -> Array:
    return x * (x > 0)


def softplus(x: Array) -> Array:
    return x.__array_namespace__().logaddexp(x, 0.0)


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {"foto": relu, "wtm": softplus, "plsv": softplus}


def dense(layer: Params, x: Array) -> Array:
    return x @ layer["weight"] + layer["bias"][None]


def normalise(layer: Params, x: Array, mean: Array, variance: Array) -> Array:
    return (x - mean[None]) * (layer["scale"] / (variance + EPSILON) ** 0.5)[None] + layer["offset"][None]


def batch_norm(layer: Params, x: Array, n: int | None = None) -> Array:
    """The statistics are those of the first n rows."""
    return normalise(layer, x, x[:n].mean(axis=0), x[:n].var(axis=0))


def new_dense(inputs: int, outputs: int, rng: np.random.Generator) -> Params:
    return {"weight": rng.normal(0, inputs**-0.5, (inputs, outputs)), "bias": np.zeros(outputs)}


def new_norm(width: int, scale: float = 1.0, offset: float = 0.0) -> Params:
    return {"scale": np.full(width, scale), "offset": np.full(width, offset)}
