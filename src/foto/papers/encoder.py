"""The inference network q(x | w): from a text's counts to a Gaussian over positions."""

import numpy as np
from scipy import sparse

from foto.papers.layers import ACTIVATIONS, EPSILON, Array, Params, batch_norm, dense, normalise


def hidden_units(kind: str, encoder: Params, projected: Array) -> Array:
    """`projected` is counts @ encoder["terms"], which the caller forms sparsely."""
    activation = ACTIVATIONS[kind]
    return activation(dense(encoder["hidden"], activation(projected + encoder["terms_bias"][None])))


def posterior(encoder: Params, hidden: Array, n_texts: int) -> tuple[Array, Array]:
    """μ and log Σ, normalised by the first `n_texts` rows so that aspects and guests do not sway the statistics."""
    return (
        batch_norm(encoder["mean_norm"], dense(encoder["mean"], hidden), n_texts),
        batch_norm(encoder["log_variance_norm"], dense(encoder["log_variance"], hidden), n_texts),
    )


def kl_divergence(mean: Array, log_variance: Array) -> Array:
    """Eq. 9 (WTM's Eq. 7) with γ = 1, for each row."""
    xp = mean.__array_namespace__()
    return 0.5 * (xp.exp(log_variance) + mean**2 - 1 - log_variance).sum(axis=1)


def freeze(kind: str, encoder: Params, counts: sparse.csr_array) -> dict[str, np.ndarray]:
    """The arrays that `place` needs: the network with the whole corpus's statistics folded into its last layer."""
    hidden = hidden_units(kind, encoder, counts @ encoder["terms"]).astype(float)
    raw = dense(encoder["mean"], hidden)
    mean, log_variance = posterior(encoder, hidden, len(hidden))
    # Training normalises samples, whose variance is that of the means plus the noise.
    variance = mean.var(axis=0) + np.exp(log_variance).mean(axis=0)

    # Copies of a single text have no spread to normalise by.
    spread = np.where(raw.var(axis=0) > EPSILON, raw.var(axis=0), 1.0)

    def to_map(x: np.ndarray) -> np.ndarray:
        x = normalise(encoder["mean_norm"], x, raw.mean(axis=0), spread)
        return normalise(encoder["map_norm"], x, mean.mean(axis=0), variance)

    origin = to_map(np.zeros((1, raw.shape[1])))
    slope = to_map(np.ones_like(origin)) - origin
    return {
        "terms": encoder["terms"],
        "terms_bias": encoder["terms_bias"],
        "hidden_weight": encoder["hidden"]["weight"],
        "hidden_bias": encoder["hidden"]["bias"],
        "map_weight": encoder["mean"]["weight"] * slope,
        "map_bias": (encoder["mean"]["bias"] * slope + origin)[0],
    }


def place(kind: str, frozen: Params, counts: sparse.csr_array) -> np.ndarray:
    """Each text's mean position, which depends on no other text. NaN for a text without counts."""
    encoder = {**frozen, "hidden": {"weight": frozen["hidden_weight"], "bias": frozen["hidden_bias"]}}
    hidden = hidden_units(kind, encoder, (counts @ frozen["terms"]).astype(float))
    positions = (hidden @ frozen["map_weight"] + frozen["map_bias"]).astype(np.float32)
    positions[np.diff(counts.indptr) == 0] = np.nan
    return positions
