"""Algorithm 1: Adam on the objective, one compiled step for all three models."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import jax
import numpy as np
import optax

from foto import devices
from foto.errors import InputError
from foto.papers.batches import Batch, TrainingData, draw_batches
from foto.papers.encoder import freeze
from foto.papers.layers import Params
from foto.papers.objective import objective
from foto.papers.recipe import Recipe
from foto.papers.start import cluster_start, random_start
from foto.papers.topics import describe_topics
from foto.progress import Progress, silent

# Adam moves every number at about the same pace. These have further to go than the rest.
PACES = {"vectors": 5.0, "map_norm": 2.0}
REPORT_EVERY = 20
WTM_STEPS = 2
"""WTM's network from position to topic vector has no good start, so by default it trains this much longer."""


@dataclass(frozen=True)
class Trained:
    encoder: dict[str, np.ndarray]
    topic_positions: np.ndarray
    word_distributions: np.ndarray
    """Topics by terms."""


@partial(jax.jit, static_argnames=("kind", "n_texts", "n_aspects", "plain"), donate_argnames=("params", "moments"))
def _step(
    params: Params,
    moments: optax.OptState,
    batch: Batch,
    word_vectors: jax.Array,
    rate: float,
    kind: str,
    n_texts: int,
    n_aspects: int,
    plain: bool,
) -> tuple[Params, optax.OptState]:
    gradients = jax.grad(objective)(params, batch, word_vectors, kind, n_texts, n_aspects)
    adam = optax.scale_by_adam(0.99, 0.999) if plain else optax.scale_by_adam(0.9, 0.99)
    directions, moments = adam.update(gradients, moments)

    def ascend(path: tuple, value: jax.Array, direction: jax.Array) -> jax.Array:
        return value + rate * (1.0 if plain else PACES.get(path[1].key, 1.0)) * direction

    return jax.tree.map_with_path(ascend, params, directions), moments


def learning_rates(recipe: Recipe, steps: int) -> np.ndarray:
    if recipe.schedule == "constant":
        return np.full(steps, recipe.learning_rate, np.float32)
    done = np.arange(1, steps + 1) / steps
    warm_up, decay = np.minimum(done / 0.05, 1), 0.02 + 0.49 * (1 + np.cos(np.pi * done))
    return (recipe.learning_rate * warm_up * decay).astype(np.float32)


def train(
    kind: str, data: TrainingData, n_topics: int, dims: int, recipe: Recipe, seed: int, progress: Progress = silent
) -> Trained:
    n_texts, n_aspects = data.counts.shape[0], data.aspect_counts.shape[0]
    size, steps = recipe.size(n_texts), recipe.steps(n_texts)
    if kind == "wtm" and recipe.epochs is None:
        steps *= WTM_STEPS
    progress("Fitting the map", 0, steps)
    start_rng, batch_rng = np.random.default_rng(seed).spawn(2)
    batches = draw_batches(data, recipe, n_topics, dims, batch_rng)
    first, rates = next(batches), learning_rates(recipe, steps)
    word_vectors = devices.put(data.word_vectors.astype(np.float32))
    step = partial(_step, kind=kind, n_texts=size, n_aspects=n_aspects, plain=recipe.schedule == "constant")

    params = random_start(kind, data, n_topics, dims, start_rng)
    if recipe.start == "clusters":
        # Both take seconds, and compiling needs only the shapes.
        with ThreadPoolExecutor(1) as pool:
            compiling = pool.submit(step, *_state(params), first, word_vectors, rates[0])
            params = cluster_start(kind, data, n_topics, dims, start_rng)
            compiling.result()
    params, moments = _state(params)
    for done, (rate, batch) in enumerate(zip(rates, islice(chain([first], batches), steps), strict=True), start=1):
        params, moments = step(params, moments, batch, word_vectors, rate)
        if done % REPORT_EVERY == 0 or done == steps:
            jax.block_until_ready(params)
            progress("Fitting the map", done, steps)

    params = jax.device_get(params)
    with np.errstate(all="ignore"):
        positions, words = describe_topics(kind, params["topics"], data.word_vectors, 1.0)
    if not all(np.isfinite(array).all() for array in jax.tree.leaves((params, positions, words))):
        raise InputError(f"Training diverged at a learning rate of {recipe.learning_rate}. Choose a lower one.")
    return Trained(freeze(kind, params["encoder"], data.counts), positions, np.ascontiguousarray(words.T))


def _state(params: Params) -> tuple[Params, optax.OptState]:
    """The parameters and Adam's empty moments on the device, made with NumPy so that nothing is compiled for it."""
    params = jax.tree.map(lambda array: np.array(array, np.float32), params)
    first, second = (jax.tree.map(np.zeros_like, params) for _ in range(2))
    return devices.put((params, optax.ScaleByAdamState(np.zeros((), np.int32), first, second)))
