"""The sparse core against the dense, line-by-line equations."""

from itertools import islice

import dense_reference as dense
import jax
import numpy as np
import pytest
from scipy import sparse

from foto.papers import encoder
from foto.papers.batches import Pairs, TrainingData, draw_batches
from foto.papers.objective import objective, ranking_term
from foto.papers.recipe import Recipe
from foto.papers.start import random_start

TEXTS, ASPECTS, TERMS, TOPICS = 24, 2, 30, 4


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def corpus(rng):
    counts = rng.poisson(0.25, (TEXTS + ASPECTS, TERMS)).astype(np.float32)
    counts[np.arange(len(counts)), np.arange(len(counts))] += 1
    # The first aspect has a score for every text, with ties; the second has a partial ranking.
    scores = np.array([rng.poisson(0.6, TEXTS), np.where(rng.random(TEXTS) < 0.5, rng.random(TEXTS), np.nan)])
    vectors = rng.normal(size=(TERMS, 8)).astype(np.float32)
    return TrainingData(sparse.csr_array(counts[:TEXTS]), sparse.csr_array(counts[TEXTS:]), vectors, scores)


def arbitrary_params(kind, corpus, dims, rng):
    start = random_start(kind, corpus, TOPICS, dims, rng)
    return jax.tree.map(lambda value: (value + rng.normal(0, 0.1, value.shape)).astype(np.float32), start)


def as_dense(bags, rows):
    return sparse.coo_array((bags.counts, (bags.rows, bags.terms)), shape=(rows, TERMS)).toarray()


@pytest.mark.parametrize(("kind", "dims"), [("foto", 2), ("foto", 3), ("wtm", 2), ("plsv", 3)])
def test_objective_and_gradients_agree_with_the_equations(kind, dims, corpus, rng):
    params = arbitrary_params(kind, corpus, dims, rng)
    unranked = TrainingData(corpus.counts, corpus.aspect_counts, corpus.word_vectors)
    batch = next(draw_batches(unranked, Recipe(word_dropout=0), TOPICS, dims, rng))
    batch = batch._replace(member_weights=np.ones(TEXTS + ASPECTS, np.float32))
    scores = corpus.rankings.astype(np.float32) if kind == "foto" else None
    if kind == "foto":
        everyone = np.tile(np.arange(TEXTS), (ASPECTS, 1))
        batch = batch._replace(pairs=Pairs(everyone, everyone, scores, scores, np.ones(ASPECTS, np.float32)))
    counts = as_dense(batch.members, TEXTS + ASPECTS)
    assert sorted(map(tuple, counts[:TEXTS])) == sorted(map(tuple, corpus.counts.toarray()))

    value, gradients = jax.jit(jax.value_and_grad(objective), static_argnums=(3, 4, 5))(
        params, batch, corpus.word_vectors, kind, TEXTS, ASPECTS
    )
    expected, expected_gradients = jax.jit(jax.value_and_grad(dense.equation_12), static_argnums=(7, 8))(
        params, counts, corpus.word_vectors.T, scores, batch.noise, batch.dropout, batch.topic_dropout, kind, TEXTS
    )

    assert float(value) == pytest.approx(float(expected), rel=1e-5)
    for got, wanted in zip(jax.tree.leaves(gradients), jax.tree.leaves(expected_gradients), strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-3 * max(np.abs(wanted).max(), 1))


def test_sampled_pairs_add_up_to_the_sum_over_all_pairs(corpus, rng):
    size, x = 8, rng.normal(size=(TEXTS + ASPECTS, 2)).astype(np.float32)
    every_row = np.vstack([corpus.counts.toarray(), corpus.aspect_counts.toarray()])
    row_of = {tuple(counts): row for row, counts in enumerate(every_row)}
    term, estimates = jax.jit(ranking_term), []
    for batch in islice(draw_batches(corpus, Recipe(batch_size=size, ranking_weight=1), TOPICS, 2, rng), 600):
        counts = as_dense(batch.members, len(batch.noise)) + as_dense(batch.guests, len(batch.noise))
        estimates.append(term(x[[row_of[tuple(row)] for row in counts]], x[TEXTS:], batch.pairs))

    whole = sum(
        ((scores[:, None] > scores) * np.log(dense.equation_3(x[:TEXTS], x[TEXTS + s]))).sum()
        for s, scores in enumerate(corpus.rankings)
    )
    assert np.mean(estimates) == pytest.approx(whole * size / TEXTS, rel=0.02)


@pytest.mark.parametrize("kind", ["foto", "wtm"])
def test_a_placed_text_is_at_its_mean_under_the_corpus_statistics(kind, corpus, rng):
    weights = arbitrary_params(kind, corpus, 2, rng)["encoder"]
    mu, sigma = dense.encode(kind, weights, corpus.counts.toarray(), 1.0, TEXTS)
    samples = (mu[None] + np.sqrt(sigma)[None] * rng.normal(size=(2000, TEXTS, 2))).reshape(-1, 2)

    placed = encoder.place(kind, encoder.freeze(kind, weights, corpus.counts), corpus.counts)

    np.testing.assert_allclose(placed, dense.batch_norm(weights["map_norm"], mu, samples), atol=0.02)


def test_each_epoch_is_a_new_shuffle_of_all_texts(corpus, rng):
    batches = islice(draw_batches(corpus, Recipe(batch_size=12), TOPICS, 2, rng), 4)
    rows = [tuple(row) for batch in batches for row in as_dense(batch.members, 12 + ASPECTS)[:12]]
    assert sorted(rows[:TEXTS]) == sorted(rows[TEXTS:]) == sorted(map(tuple, corpus.counts.toarray()))
    assert rows[:TEXTS] != rows[TEXTS:]
