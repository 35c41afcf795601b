"""Trains foto's tagger on what teach.py wrote, and prints its agreement with the teacher on texts held out."""

import argparse
import json
from pathlib import Path

import jax
import numpy as np
import optax
from safetensors.numpy import save_file

from foto.words.tagger import BUCKETS, CLASSES, WINDOW, features, logits, windows
from foto.words.tokens import Tokenizer, Tokens

WIDTH, HIDDEN, BATCH, PASSES, RATE = 8, 64, 2048, 5, 0.02
UNKNOWN = 0.1
"""So often a word is hidden, so that the network learns to go by its ending and its neighbours."""


def taught(path: Path) -> tuple[Tokens, np.ndarray]:
    """Each of foto's tokens has the class of the teacher's that starts at the same place."""
    lines, tokenizer, classes = [json.loads(line) for line in path.read_text("utf-8").splitlines()], Tokenizer("en"), []
    for text, tags in lines:
        by_start, end = dict(tags), 0
        for token in tokenizer.split(text):
            start = text.find(token, end, end + len(token) + 30)
            classes.append(CLASSES.index(by_start.get(start, "other")))
            end = max(end, start + len(token))
    return Tokens((text for text, _ in lines), tokenizer), np.array(classes)


def trained(buckets: np.ndarray, around: np.ndarray, classes: np.ndarray) -> dict[str, np.ndarray]:
    rng, steps = np.random.default_rng(0), PASSES * len(classes) // BATCH
    shapes = {"buckets": (BUCKETS, WIDTH), "hidden": (len(WINDOW) * WIDTH, HIDDEN), "bias": HIDDEN}
    weights = {name: rng.normal(0, 0.03, shape).astype(np.float32) for name, shape in shapes.items()}
    weights["output"] = rng.normal(0, 0.1, (HIDDEN, len(CLASSES))).astype(np.float32)
    optimiser = optax.adamw(optax.cosine_decay_schedule(RATE, steps), weight_decay=0.03)

    def loss(weights: dict, ids: np.ndarray, wanted: np.ndarray) -> jax.Array:
        found = logits(weights, weights["buckets"][ids].sum(axis=2))
        return optax.softmax_cross_entropy_with_integer_labels(found, wanted).mean()

    @jax.jit
    def step(weights: dict, state: optax.OptState, ids: np.ndarray, wanted: np.ndarray) -> tuple:
        changes, state = optimiser.update(jax.grad(loss)(weights, ids, wanted), state, weights)
        return optax.apply_updates(weights, changes), state

    state = optimiser.init(weights)
    for _ in range(steps):
        ids = buckets[around[rows := rng.integers(len(classes), size=BATCH)]]
        hidden = rng.random(ids.shape[:2]) < UNKNOWN
        ids[hidden, :2] = rng.integers(BUCKETS, size=(hidden.sum(), 2))
        weights, state = step(weights, state, ids, classes[rows])
    return {name: np.asarray(array) for name, array in weights.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tagged", type=Path)
    parser.add_argument("out", type=Path, help="the safetensors file to write")
    given = parser.parse_args()
    tokens, classes = taught(given.tagged)
    buckets, around, held = (
        features(tokens.spellings),
        windows(tokens.spelling_ids, tokens.owners),
        tokens.owners % 20 == 0,
    )
    weights = trained(buckets, around[~held], classes[~held])
    save_file({name: array.astype(np.float16) for name, array in weights.items()}, given.out)
    found = logits(weights, weights["buckets"][buckets[around[held]]].sum(axis=2)).argmax(axis=1)
    print(f"{len(classes):,} tokens; agreement {(found == classes[held]).mean():.3f}")
    for code, name in enumerate(CLASSES):
        both = ((found == code) & (classes[held] == code)).sum()
        print(
            f"{name:10} precision {both / (found == code).sum():.2f} recall {both / (classes[held] == code).sum():.2f}"
        )
