"""A BERT encoder's weights, from its safetensors. `bert_cpu` and `bert_jax` run them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from foto.errors import InputError

Pair = tuple[np.ndarray, np.ndarray]
"""A weight, inputs by outputs where it is a matrix, and its bias."""

PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Bert:
    words: np.ndarray
    places: np.ndarray
    norm: Pair
    layers: list[dict[str, Pair]]
    """Each has the PARTS, and "attend": query, key and value side by side."""
    heads: int
    epsilon: float


def is_bert(config: dict) -> bool:
    plain = config.get("position_embedding_type", "absolute") == "absolute" and not config.get("is_decoder")
    return plain and (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")


def load_bert(path: Path, with_layers: bool = True) -> Bert:
    try:
        config = json.loads(path.with_name("config.json").read_bytes())
        with safe_open(path, "numpy") as file:
            names = [name for name in list(file.keys()) if with_layers or "embeddings." in name]
            stored = {name.removeprefix("bert."): np.asarray(file.get_tensor(name), np.float32) for name in names}

        def pair(*names: str) -> Pair:
            weight, bias = (np.concatenate([stored[f"{n}.{kind}"] for n in names]) for kind in ("weight", "bias"))
            return weight.T, bias

        layers = [
            {part: pair(f"encoder.layer.{i}.{name}") for part, name in PARTS.items()}
            | {"attend": pair(*(f"encoder.layer.{i}.attention.self.{name}" for name in ("query", "key", "value")))}
            for i in range(config["num_hidden_layers"] * with_layers)
        ]
        words, places, kinds = (
            stored[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        norm = pair("embeddings.LayerNorm")
        return Bert(
            words, places + kinds[0], norm, layers, config["num_attention_heads"], float(config["layer_norm_eps"])
        )
    except (OSError, ValueError, TypeError, KeyError, SafetensorError) as error:
        raise InputError(f"Cannot read the encoder '{path.parent}': {error}") from error
