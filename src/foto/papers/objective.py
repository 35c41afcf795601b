"""FoTo's Eq. 12 for one batch. Without pairs it is WTM's Eq. 10."""

import jax
import jax.numpy as jnp
from jax import Array

from foto.papers.batches import Bags, Batch, Pairs
from foto.papers.encoder import hidden_units, kl_divergence, posterior
from foto.papers.layers import Params, batch_norm
from foto.papers.ranking import log_order_probability, squared_distances
from foto.papers.topics import describe_topics
from foto.topics.mixture import topic_proportions

TINY = 1e-30


def objective(params: Params, batch: Batch, word_vectors: Array, kind: str, n_texts: int, n_aspects: int) -> Array:
    """The bound for the batch's texts and the aspects (Eq. 7 and 8), with one sample of each position."""
    encoder, n_members = params["encoder"], n_texts + n_aspects
    bags = jax.tree.map(lambda *parts: jnp.concatenate(parts), batch.members, batch.guests)
    entries = encoder["terms"][bags.terms] * (bags.counts * batch.word_dropout)[:, None]
    projected = jax.ops.segment_sum(entries, bags.rows, len(batch.noise), indices_are_sorted=True)
    mean, log_variance = posterior(encoder, hidden_units(kind, encoder, projected) * batch.dropout, n_texts)
    positions = batch_norm(encoder["map_norm"], mean + jnp.exp(log_variance / 2) * batch.noise, n_texts)
    topic_positions, words = describe_topics(kind, params["topics"], word_vectors, batch.topic_dropout)

    weighted = batch.members._replace(counts=batch.members.counts * batch.member_weights[batch.members.rows])
    bound = log_likelihood(topic_proportions(positions[:n_members], topic_positions), words, weighted)
    bound -= batch.member_weights @ kl_divergence(mean[:n_members], log_variance[:n_members])
    if batch.pairs is not None:
        bound += ranking_term(positions, positions[n_texts:n_members], batch.pairs)
    return bound


def log_likelihood(proportions: Array, words: Array, bags: Bags) -> Array:
    """Eq. 10: Σ_v w_v log(θβ)_v, over only the terms that each text holds."""
    return (bags.counts * jnp.log((proportions[bags.rows] * words[bags.terms]).sum(axis=1) + TINY)).sum()


def ranking_term(positions: Array, aspect_positions: Array, pairs: Pairs) -> Array:
    """Eq. 11: log p(i >_s j) over the pairs in which i has the higher score."""
    leaders = squared_distances(positions[pairs.leaders], aspect_positions)
    rivals = squared_distances(positions[pairs.rivals], aspect_positions)
    ordered = pairs.leader_scores[:, :, None] > pairs.rival_scores[:, None]
    return (pairs.weights[:, None, None] * ordered * log_order_probability(leaders[:, :, None], rivals[:, None])).sum()
