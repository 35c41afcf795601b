"""The papers' equations line by line: dense counts, every word and every pair. It shares no code with the product."""

import jax
import jax.numpy as jnp


def linear(layer, x):
    return x @ layer["weight"] + layer["bias"][None]


def batch_norm(layer, x, reference):
    standard = (x - reference.mean(axis=0)[None]) / jnp.sqrt(reference.var(axis=0)[None] + 1e-5)
    return standard * layer["scale"][None] + layer["offset"][None]


def encode(kind, encoder, counts, dropout, n_texts):
    activation = jax.nn.relu if kind == "foto" else jax.nn.softplus
    hidden = activation(counts @ encoder["terms"] + encoder["terms_bias"][None])
    hidden = activation(linear(encoder["hidden"], hidden)) * dropout
    mu, log_sigma = linear(encoder["mean"], hidden), linear(encoder["log_variance"], hidden)
    mu = batch_norm(encoder["mean_norm"], mu, mu[:n_texts])
    return mu, jnp.exp(batch_norm(encoder["log_variance_norm"], log_sigma, log_sigma[:n_texts]))


def topics(kind, params, omega, dropout):
    """φ and Eq. 1's β. `omega` is dimensions by words, as in the papers."""
    bias = params["word_bias"].T
    if kind == "foto":
        first, second, third = params["network"]
        tau = params["vectors"]
        phi = linear(third, jax.nn.relu(linear(second, jax.nn.relu(linear(first, tau)))))
        return batch_norm(params["map_norm"], phi, phi), jax.nn.softmax(tau @ omega + bias, axis=1)
    phi = batch_norm(params["map_norm"], params["positions"], params["positions"])
    if kind == "plsv":
        return phi, jax.nn.softmax(bias, axis=1)
    first, second, third = params["network"]
    tau = linear(third, jax.nn.softplus(linear(second, jax.nn.softplus(linear(first, phi)))) * dropout)
    logits = tau @ omega
    logits = (logits - logits.mean(axis=1, keepdims=True)) / jnp.sqrt(logits.var(axis=1, keepdims=True) + 1e-5)
    return phi, jax.nn.softmax(params["sharpness"][:, None] * logits + bias, axis=1)


def equation_2(x, phi):
    return jax.nn.softmax(-0.5 * ((x[:, None] - phi[None]) ** 2).sum(axis=2), axis=1)


def equation_3(x, pi):
    """p(i >_s j) for all i and j. The ratio of exponentials is one exponential, kept within floating point."""
    exponent = -0.5 * ((x - pi[None]) ** 2).sum(axis=1)
    return jax.nn.sigmoid(jnp.exp(jnp.minimum(exponent[:, None] - exponent[None], 30)))


def equation_9(mu, sigma, gamma=1.0):
    dims = mu.shape[1]
    log_ratio = jnp.log(gamma**dims / sigma.prod(axis=1))
    return 0.5 * (sigma.sum(axis=1) / gamma + (mu * mu).sum(axis=1) / gamma - dims + log_ratio)


def equation_12(params, counts, omega, scores, noise, dropout, topic_dropout, kind, n_texts):
    """`counts` holds the texts and then the aspects. Without `scores` this is WTM's Eq. 10."""
    mu, sigma = encode(kind, params["encoder"], counts, dropout, n_texts)
    sample = mu + jnp.sqrt(sigma) * noise
    x = batch_norm(params["encoder"]["map_norm"], sample, sample[:n_texts])
    phi, beta = topics(kind, params["topics"], omega, topic_dropout)
    total = (-equation_9(mu, sigma) + (jnp.log(equation_2(x, phi) @ beta) * counts).sum(axis=1)).sum()
    for s in range(0 if scores is None else len(scores)):
        observed = scores[s][:, None] > scores[s][None]
        total += (observed * jnp.log(equation_3(x[:n_texts], x[n_texts + s]))).sum()
    return total
