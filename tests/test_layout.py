"""The layout's gradients are written by hand. Here they meet the loss that docs/focusmap.md states."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from corpora import assert_same_answers, map_width, themed_texts
from jax.lax import stop_gradient
from sklearn.metrics import adjusted_rand_score

import foto
from foto import devices
from foto.focusmap.layout import objective, tuning
from foto.focusmap.layout.repulsion import repulsion_gradient
from foto.geometry import unit
from foto.papers.ranking import log_order_probability
from foto.vectors import search


def loss(points, links, focus):
    """Without the repulsion."""
    own, sharp = points[:, : len(focus.tied)], tuning.SHARPNESS * focus.unit
    squared = ((points[:, links.first] - points[:, links.second]) ** 2).sum(axis=0)
    total = (links.weights * jnp.log1p(squared**2 / (squared + tuning.ROOM))).sum()

    centres = jax.ops.segment_sum(stop_gradient(points.T), focus.topics, 3) / focus.topic_sizes[:, None]
    shares = jax.nn.log_softmax(-0.5 * ((points.T[:, None] - centres[None]) ** 2).sum(axis=2) / sharp**2)
    sorting = np.where(focus.relevance.max(axis=0) >= 0.5, tuning.KIND_MIXTURE, tuning.MIXTURE)
    total -= sharp**2 * (sorting * shares[np.arange(len(sorting)), focus.topics[: len(sorting)]]).sum()
    total += tuning.ANCHOR * (focus.tied * jnp.sqrt(1 + ((own - focus.base) ** 2).sum(axis=0))).sum()
    for weights, relevance, pivots, leads in zip(
        focus.centre_weights, focus.relevance, focus.pivots, focus.leads, strict=True
    ):
        squared = ((points - stop_gradient(own @ weights)[:, None]) ** 2).sum(axis=0)
        mine, theirs = (
            2 * jnp.log1p(squared[None, : len(relevance)]),
            2 * jnp.log1p(stop_gradient(squared)[pivots, None]),
        )
        order = np.abs(leads) * log_order_probability(np.sign(leads) * mine, np.sign(leads) * theirs)
        total -= tuning.ORDER * order.mean(axis=0).sum()
        total += tuning.PULL * (np.maximum(2 * relevance - 1, 0) * jnp.sqrt(1 + squared[: len(relevance)])).sum()
    return total


def test_the_gradient_is_that_of_the_loss():
    rng, n, moving = np.random.default_rng(0), 40, 25
    points, topics, relevance = rng.normal(0, 2, (2, n)), np.arange(n) % 3, rng.random((2, n))
    links = objective.Links(*rng.integers(n, size=(2, 150)), rng.random(150))
    pivots = rng.integers(n, size=(2, 4))
    leads = relevance[:, None, :moving] - np.take_along_axis(relevance, pivots, axis=1)[:, :, None]
    asked = relevance[:, :moving], rng.dirichlet(np.ones(moving), 2), pivots, leads, rng.random(moving)
    focus = objective.Focus(rng.normal(0, 2, (2, moving)), np.array(3.0), topics, np.bincount(topics), *asked)
    own = objective.gradient(points, [links], 1.0, focus) - repulsion_gradient(points, moving)
    np.testing.assert_allclose(own, jax.jit(jax.grad(lambda at: loss(at, links, focus)))(points)[:, :moving], atol=1e-3)


@pytest.mark.parametrize("dims", [2, 3])
def test_the_grids_repulsion_is_that_of_all_pairs(dims):
    points = np.random.default_rng(0).normal(0, 1.5, (dims, 400)).astype(np.float32)
    apart = points[:, :, None] - points[:, None]
    kernel = 1 / (1 + (apart**2).sum(axis=0))
    expected = -4 * 400 * (kernel**2 * apart).sum(axis=2) / kernel.sum()
    assert np.linalg.norm(repulsion_gradient(points, 400) - expected) < 0.1 * np.linalg.norm(expected)


def test_the_gpus_code_gives_the_cpus_answers_and_opens_there(encoder, tmp_path):
    texts, themes = themed_texts(300)
    cpu, gpu = (
        foto.FocusMap(["refund"], encoder=encoder, n_topics=5, device=name).fit(texts) for name in ("cpu", "jax")
    )
    assert adjusted_rand_score(themes, gpu.labels_) == adjusted_rand_score(themes, cpu.labels_) == 1
    first, second = (model.analysis_.documents()["match_refund"] for model in (cpu, gpu))
    assert (first == second).mean() > 0.99

    gpu.analysis_.save(tmp_path / "made")
    opened, (new, new_themes) = foto.load(tmp_path / "made", device="cpu"), themed_texts(30, words=6, seed=1)
    assert_same_answers(opened.place(texts[:20]).documents(), gpu.analysis_.documents()[:20], map_width(gpu))
    assert opened.place(new).documents()["topic"].tolist() == gpu.labels_[new_themes].tolist()


def test_a_gpu_that_is_asked_for_and_missing_is_named(monkeypatch):
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    with pytest.raises(foto.InputError, match="No GPU was found"):
        foto.FocusMap(device="gpu").fit(["a refund"] * 9)


@pytest.mark.parametrize(("way", "least"), [("exact", 1), ("jax", 0.999), ("index", 0.9)])
def test_each_way_of_searching_finds_the_nearest(way, least, monkeypatch):
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(60, 32))[rng.integers(60, size=3001)] + rng.normal(size=(3001, 32))).astype(
        np.float32
    )
    monkeypatch.setattr("foto.vectors.tuning.EXACT_UP_TO", 1000 if way == "index" else 10**6)
    with devices.using("jax" if way == "jax" else "cpu"):
        found, cosines = search.nearest(vectors, None, 50)
    true = np.argsort(-(vectors[:200] @ vectors.T), axis=1)[:, 1:11]
    assert np.mean([np.isin(wanted, got).mean() for wanted, got in zip(true, found, strict=False)]) >= least
    assert (np.diff(cosines, axis=1) <= 0).all()
    assert not (found == np.arange(3001)[:, None]).any()
