"""Eq. 2 of both papers: a text's topic proportions follow from its distances to the topics."""

from typing import Any

import numpy as np

BLOCK = 4096


def topic_logits(positions: Any, topic_positions: Any) -> Any:
    """−½‖x_i − φ_z‖², plus ½‖x_i‖², which is the same for all topics."""
    return positions @ topic_positions.T - 0.5 * (topic_positions**2).sum(axis=1)[None]


def topic_proportions(positions: Any, topic_positions: Any) -> Any:
    """θ_iz ∝ exp(−½‖x_i − φ_z‖²). Takes NumPy or JAX arrays, so that training and reading share it."""
    xp, logits = positions.__array_namespace__(), topic_logits(positions, topic_positions)
    weights = xp.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def nearest_topic(positions: np.ndarray, topic_positions: np.ndarray) -> np.ndarray:
    """The topic with the largest proportion; -1 for a text without a position."""
    centres, blocks = topic_positions.astype(float), np.array_split(positions, 1 + len(positions) // BLOCK)
    nearest = np.concatenate([topic_logits(block.astype(float), centres).argmax(axis=1) for block in blocks])
    return np.where(np.isfinite(positions).all(axis=1), nearest, -1)
