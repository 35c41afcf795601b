"""From the states of a text's tokens to one vector, in each of the ways that sentence-transformers has."""

from dataclasses import dataclass
from typing import Any

import numpy as np

MODES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
"""By the flags that its older releases saved, in the order in which those join their vectors."""


@dataclass(frozen=True)
class Pooling:
    modes: tuple[str, ...] = ("mean",)
    skipped: int = 0
    """The first tokens, where a prompt is to be left out."""

    def __call__(self, states: Any, lengths: Any, xp: Any = np) -> Any:
        """`states` is texts by tokens by width, and `xp` is NumPy or JAX's."""
        places, rows = xp.arange(states.shape[1])[None], xp.arange(len(states))
        first = xp.minimum(self.skipped, lengths - 1)
        counted = ((places >= first[:, None]) & (places < lengths[:, None]))[:, :, None]

        def pooled(mode: str) -> Any:
            if mode in ("cls", "lasttoken"):
                return states[rows, first if mode == "cls" else lengths - 1]
            if mode == "max":
                return xp.where(counted, states, -xp.inf).max(axis=1)
            weights = (counted * (places[:, :, None] + 1) if mode == "weightedmean" else counted).astype(xp.float32)
            total = weights.sum(axis=1)
            return (states * weights).sum(axis=1) / (xp.sqrt(total) if mode == "mean_sqrt_len_tokens" else total)

        return xp.concatenate([pooled(mode) for mode in self.modes], axis=1)
