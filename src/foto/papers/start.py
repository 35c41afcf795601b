"""Starting values. A start from clusters is what lets hundreds of steps do the work of the papers' 49,000."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from foto.papers.batches import HIDDEN, TrainingData
from foto.papers.clusters import cluster, lay_out, natural_count
from foto.papers.encoder import hidden_units
from foto.papers.layers import Params, new_dense, new_norm, relu
from foto.papers.topics import two_layers

MAP_SCALE = 2.0
TOPIC_LENGTH = 5.0
PAPERS_TOPICS = 50


def automatic_topics(counts: sparse.csr_array, word_vectors: np.ndarray, rng: np.random.Generator) -> int:
    most = int(np.clip(round(0.75 * counts.shape[0] ** 0.5), 1, PAPERS_TOPICS))
    return natural_count(normalize(counts @ _centred(word_vectors, counts)), most, rng)


def random_start(kind: str, data: TrainingData, n_topics: int, dims: int, rng: np.random.Generator) -> Params:
    n_terms, width = data.word_vectors.shape
    encoder = {
        "terms": new_dense(n_terms, HIDDEN, rng)["weight"],
        "terms_bias": np.zeros(HIDDEN),
        "hidden": new_dense(HIDDEN, HIDDEN, rng),
        "mean": new_dense(HIDDEN, dims, rng),
        "mean_norm": new_norm(dims),
        "log_variance": new_dense(HIDDEN, dims, rng),
        "log_variance_norm": new_norm(dims, 0.3, -3.0),
        "map_norm": new_norm(dims, MAP_SCALE),
    }
    log_frequency = np.log(_frequency(data.counts))[:, None]
    topics: Params = {"map_norm": new_norm(dims, MAP_SCALE)}
    if kind == "foto":
        topics["vectors"] = rng.normal(0, width**-0.5, (n_topics, width))
        topics["network"] = _network(width, dims, rng)
        topics["word_bias"] = log_frequency
    else:
        topics["positions"] = rng.normal(size=(n_topics, dims))
        topics["word_bias"] = log_frequency + rng.normal(0, 0.01, (n_terms, n_topics))
    if kind == "wtm":
        topics["network"] = _network(dims, width, rng)
        topics["sharpness"] = np.ones(n_topics)
    return {"encoder": encoder, "topics": topics}


def cluster_start(kind: str, data: TrainingData, n_topics: int, dims: int, rng: np.random.Generator) -> Params:
    """Topics start as clusters of texts, laid out by similarity; both networks are regressed onto that layout."""
    params = random_start(kind, data, n_topics, dims, rng)
    encoder, topics = params["encoder"], params["topics"]
    counts = data.counts[rng.permutation(data.counts.shape[0])[: max(20_000, 20 * n_topics)]]
    vectors = _centred(_latent_vectors(counts, n_topics, rng) if kind == "plsv" else data.word_vectors, counts)
    centres, labels = cluster(normalize(counts @ vectors), n_topics, rng)
    centres = normalize(centres)
    layout = lay_out(centres, dims, rng)

    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :HIDDEN]
    if spread := (counts @ vectors @ axes).std():
        encoder["terms"][:, : axes.shape[1]] = vectors @ axes / spread
    hidden = hidden_units(kind, encoder, counts @ encoder["terms"])
    _regress(encoder["mean"], hidden, layout[labels], 0.01)
    if kind == "foto":
        topics["vectors"] = TOPIC_LENGTH * centres
        topics["network"][0]["weight"] *= 2
        _regress(topics["network"][2], two_layers(topics["network"], topics["vectors"], relu), layout, 0.001)
    else:
        topics["positions"] = layout
        totals = (counts.T @ sparse.eye_array(n_topics, format="csr")[labels]).toarray()
        topics["word_bias"] = np.log((totals / totals.sum(axis=0).clip(1) + _frequency(counts)[:, None]) / 2)
    return params


def _network(inputs: int, outputs: int, rng: np.random.Generator) -> list[Params]:
    return [new_dense(inputs, HIDDEN, rng), new_dense(HIDDEN, HIDDEN, rng), new_dense(HIDDEN, outputs, rng)]


def _frequency(counts: sparse.csr_array) -> np.ndarray:
    totals = counts.sum(axis=0) + 0.1
    return totals / totals.sum()


def _centred(vectors: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    return normalize(vectors - _frequency(counts) @ vectors).astype(np.float32)


def _latent_vectors(counts: sparse.csr_array, n_topics: int, rng: np.random.Generator) -> np.ndarray:
    """Latent semantic analysis gives PLSV as good a start without the word vectors that it must do without."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.utils.extmath import randomized_svd

    weighted = TfidfTransformer().fit_transform(counts)
    return normalize(randomized_svd(weighted, max(n_topics, 2), random_state=rng.integers(2**31))[2].T)


def _regress(layer: Params, inputs: np.ndarray, targets: np.ndarray, ridge: float) -> None:
    """Points the layer at the targets. A batch norm follows it, so only the weights' direction counts."""
    inputs = inputs - inputs.mean(axis=0)
    gram = inputs.T @ inputs
    weight = np.linalg.solve(gram + (ridge * gram.diagonal().mean() + 1e-9) * np.eye(len(gram)), inputs.T @ targets)
    lengths = np.linalg.norm(weight, axis=0)
    if (lengths > 1e-9).all():
        layer["weight"] = weight / lengths
