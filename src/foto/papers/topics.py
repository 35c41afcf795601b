"""Where the three models differ: how a topic gets its position φ and its word distribution β."""

from collections.abc import Callable

from foto.papers.layers import EPSILON, Array, Params, batch_norm, dense, relu, softplus


def two_layers(network: list[Params], x: Array, activation: Callable[[Array], Array]) -> Array:
    return activation(dense(network[1], activation(dense(network[0], x))))


def _foto(topics: Params, word_vectors: Array, dropout: Array) -> tuple[Array, Array]:
    """φ = f(τ), and the logits Ωᵀτ + b of Eq. 1."""
    network, vectors = topics["network"], topics["vectors"]
    positions = batch_norm(topics["map_norm"], dense(network[2], two_layers(network, vectors, relu)))
    return positions, word_vectors @ vectors.T + topics["word_bias"]


def _wtm(topics: Params, word_vectors: Array, dropout: Array) -> tuple[Array, Array]:
    """τ = f(φ). Each topic's Ωᵀτ is standardised over the vocabulary before the bias is added."""
    network = topics["network"]
    positions = batch_norm(topics["map_norm"], topics["positions"])
    logits = word_vectors @ dense(network[2], two_layers(network, positions, softplus) * dropout).T
    # The mean of a topic's logits cancels in the softmax.
    return positions, logits * (topics["sharpness"] / (logits.var(axis=0) + EPSILON) ** 0.5)[None] + topics["word_bias"]


def _plsv(topics: Params, word_vectors: Array, dropout: Array) -> tuple[Array, Array]:
    """Free positions and free logits."""
    return batch_norm(topics["map_norm"], topics["positions"]), topics["word_bias"]


def describe_topics(kind: str, topics: Params, word_vectors: Array, dropout: Array) -> tuple[Array, Array]:
    """φ, topics by dimensions, and Eq. 1's β as terms by topics, which makes a text's terms a gather of rows."""
    positions, logits = {"foto": _foto, "wtm": _wtm, "plsv": _plsv}[kind](topics, word_vectors, dropout)
    # Logits start as log-probabilities and stay far from overflow, so the pass for their maximum is saved.
    weights = logits.__array_namespace__().exp(logits)
    return positions, weights * (1 / weights.sum(axis=0, keepdims=True))
