"""Trains the fast setting's encoder to give the default encoder's vectors, and prints its cosine on texts held out."""

import argparse
import json
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
from safetensors.numpy import save_file

from foto.geometry import unit
from foto.vectors.sentences.adapter import adapter_for
from foto.vectors.sentences.distilled import from_sums
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.words.passages import split_passages
from foto.words.split import readable

sys.path.append(str(Path(__file__).with_name("relevance")))
from corpora import NEWS, REAL, SUBREDDITS, WRITTEN, Sources

RANK, HIDDEN, LONGEST, BATCH, STEPS, TITLES, HELD_OUT = 64, 512, 24, 512, 2000, 30_000, 3000
RATES = {"corrections": 0.02, "log_weights": 0.02}
RATE = 0.002


def passages(sources: Sources, encoder: Encoder) -> list[str]:
    """With each whole word that the tokenizer has, since keywords are read alone."""
    names = [*REAL, *WRITTEN, *NEWS, *(f"reddit_{name}" for name in SUBREDDITS)]
    titles = pd.read_parquet(sources.data / "reddit_titles.parquet")["text"]
    texts = [text for name in names for text in sources.table(name).dropna()["text"]]
    texts += titles[titles.str.len().between(20, 80)].sample(TITLES, random_state=0).tolist()
    found = {readable(text[a:b]) for text in map(str.strip, texts) for a, b in split_passages(text, "en")}
    words = json.loads((encoder.files.folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    return sorted(found | {word for word in words if word.isalpha() and word.isascii()})


def trained(table: np.ndarray, ids: np.ndarray, wanted: np.ndarray, adapter: dict) -> dict[str, np.ndarray]:
    """The loss is the cosine, both as it is and after the adapter."""
    rng, width = np.random.default_rng(0), table.shape[1]
    pooled = unit(np.array([table[own[own > 0]].sum(axis=0) for own in ids[:20_000]]))
    start = np.linalg.solve(pooled.T @ pooled + np.eye(width), pooled.T @ wanted[:20_000])
    weights = {
        "log_weights": np.zeros(len(table)),
        "corrections": np.zeros((len(table), RANK)),
        "mix": np.vstack([start, rng.normal(0, 0.03, (RANK, width))]),
        "up": rng.normal(0, 1, (width, HIDDEN)),
        "up_bias": np.zeros(HIDDEN),
        "down": np.zeros((HIDDEN, width)),
        "down_bias": np.zeros(width),
    }
    rates = {**dict.fromkeys(weights, RATE), **RATES, "up": 10 * RATE, "down": RATE / 10, "down_bias": RATE / 10}
    optimiser = optax.adamw(optax.cosine_onecycle_schedule(STEPS, 1.0, 0.1), weight_decay=0.02, eps=1e-6)

    def normalised(x: jax.Array) -> jax.Array:
        return x / jnp.linalg.norm(x, axis=1, keepdims=True)

    def adapted(x: jax.Array) -> jax.Array:
        return normalised(x + (x @ adapter["up"] + adapter["up_bias"]).clip(0) @ adapter["down"] + adapter["down_bias"])

    def loss(weights: dict, ids: np.ndarray, embedded: np.ndarray, wanted: np.ndarray) -> jax.Array:
        shares = jnp.exp(weights["log_weights"][ids]) * (ids > 0)
        sums = [jnp.einsum("bt,btw->bw", shares, own) for own in (embedded, weights["corrections"][ids])]
        found = normalised(from_sums(weights, jnp.hstack(sums) @ weights["mix"]))
        return -(found * wanted + adapted(found) * adapted(wanted)).sum(axis=1).mean()

    @jax.jit
    def step(weights: dict, state: optax.OptState, *batch: np.ndarray) -> tuple:
        changes, state = optimiser.update(jax.grad(loss)(weights, *batch), state, weights)
        return {name: weights[name] + rates[name] * changes[name] for name in weights}, state

    state = optimiser.init(weights := {name: jnp.array(own, jnp.float32) for name, own in weights.items()})
    for rows in rng.integers(len(ids), size=(STEPS, BATCH)):
        weights, state = step(weights, state, ids[rows], table[ids[rows]], wanted[rows])
    return {name: np.asarray(own) for name, own in weights.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("reviews", type=Path, help="the folder that sentiment/reviews.py filled")
    parser.add_argument("out", type=Path, help="the safetensors file to write")
    given = parser.parse_args()
    encoder, table = Encoder(DEFAULT_ENCODER), StaticEncoder(DEFAULT_ENCODER)._table
    texts = list(
        np.random.default_rng(0).permutation(np.array(passages(Sources(given.data, given.reviews), encoder), object))
    )
    texts, ids = zip(
        *(pair for pair in zip(texts, encoder.token_ids(texts), strict=True) if len(pair[1]) <= LONGEST), strict=True
    )
    ids, wanted = np.array([own + [0] * (LONGEST - len(own)) for own in ids]), encoder.encode(texts).astype(np.float32)
    print(f"{len(texts):,} passages", flush=True)
    weights = trained(table, ids[HELD_OUT:], wanted[HELD_OUT:], adapter_for(encoder).weights)
    shares = np.exp(weights["log_weights"])[held := ids[:HELD_OUT], None] * (held > 0)[..., None]
    sums = np.hstack([(shares * own[held]).sum(axis=1) for own in (table, weights["corrections"])])
    print(f"cosine {(unit(from_sums(weights, sums @ weights['mix'])) * wanted[:HELD_OUT]).sum(axis=1).mean():.3f}")
    step = np.abs(corrections := weights.pop("corrections")).max(axis=0) / 127
    stored = {name: own.astype(np.float16) for name, own in weights.items()}
    save_file(stored | {"steps": np.rint(corrections / step).astype(np.int8), "step": step}, given.out)
