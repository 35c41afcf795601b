"""Times a whole `foto fit` process against the papers' dense recipe on SearchSnippets, in one run.

The dense side is the tests' line-by-line equations, compiled with JAX: 1,000 epochs in batches of 250.
Some epochs are timed and scaled; its start-up and compiling are not counted.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jax
import numpy as np
import optax
from paper_corpora import PaperCorpus, load
from papers import pseudo_document
from scipy import sparse

from foto.papers.batches import HIDDEN, TrainingData
from foto.papers.start import random_start

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
import dense_reference

KEYWORDS, TOPICS, BATCH, EPOCHS = ["sporting", "athlete", "racing"], 50, 250, 1000


def fit_seconds(table: Path, vectors: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "foto", "fit", str(table), "--model", "foto", "--out", f"{folder}/analysis"]
        command += ["--pretokenized", "--word-vectors", str(vectors), "--topics", str(TOPICS), "--quiet"]
        start = time.perf_counter()
        subprocess.run([*command, *(f"--aspect={word}" for word in KEYWORDS)], check=True)
        return time.perf_counter() - start


def dense_epoch_seconds(corpus: PaperCorpus, epochs: int) -> list[float]:
    rng = np.random.default_rng(0)
    aspects = np.array([pseudo_document(corpus, word) for word in KEYWORDS], np.float32)
    keyword_vectors = corpus.vectors[[corpus.vocabulary.index[(word,)] for word in KEYWORDS]]
    counts, omega = corpus.counts.toarray(), jax.device_put(corpus.vectors.T)
    scores = (aspects * (keyword_vectors @ corpus.vectors.T)) @ counts.T
    data = TrainingData(corpus.counts, sparse.csr_array(aspects), corpus.vectors)
    params = jax.tree.map(np.float32, random_start("foto", data, TOPICS, 2, rng))
    adam = optax.adam(0.001, b1=0.99)

    @jax.jit
    def step(params, moments, batch, omega, scores, noise, dropout):
        def loss(params):
            return -dense_reference.equation_12(params, batch, omega, scores, noise, dropout, 1.0, "foto", BATCH)

        updates, moments = adam.update(jax.grad(loss)(params), moments)
        return optax.apply_updates(params, updates), moments

    moments, seconds, rows = adam.init(params), [], BATCH + len(KEYWORDS)
    for _ in range(epochs + 1):
        start = time.perf_counter()
        for texts in rng.permutation(len(counts))[: len(counts) // BATCH * BATCH].reshape(-1, BATCH):
            noise, dropout = rng.standard_normal((rows, 2), np.float32), (rng.random((rows, HIDDEN)) > 0.2) / 0.8
            batch = np.vstack([counts[texts], aspects])
            params, moments = step(params, moments, batch, omega, scores[:, texts], noise, dropout)
        jax.block_until_ready(params)
        seconds.append(time.perf_counter() - start)
    return seconds[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data
    files = data / "paper/searchsnippets.csv.gz", data / "paper/searchsnippets.vectors.bin"
    fast = statistics.median(fit_seconds(*files) for _ in range(3))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    dense = EPOCHS * statistics.median(dense_epoch_seconds(load("searchsnippets", data, data), epochs=15))
    print(f"foto fit: {fast:.1f} s, {peak / 1e9:.2f} GB. Dense recipe: {dense:.0f} s. Ratio: {dense / fast:.1f}.")


if __name__ == "__main__":
    main()
