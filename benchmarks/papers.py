"""Repeats the experiments of the FoTo and WTM papers and prints their tables as Markdown.

Finished fits are kept in the work folder, so a stopped run goes on where it was.
"""

import argparse
import json
import sys
import time
from itertools import product
from pathlib import Path
from unittest.mock import patch

import jax
import numpy as np
import pandas as pd
from markdown_table import markdown
from paper_corpora import QUERIES, PaperCorpus, load
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

import foto
from foto.findings import measures
from foto.papers.extension import extend, keyword_ids
from foto.vectors.word_vectors import TermVectors

MODELS = ["FoTo", "WTM", "PLSV", "NMF + t-SNE"]
SWEPT_CORPORA, SWEPT_TOPICS, SWEPT_K = ["bbc", "searchsnippets"], [10, 25, 100], [10, 20, 30, 40, 50, 100]
TOPICS = 50


def pseudo_document(corpus: PaperCorpus, keyword: str) -> np.ndarray:
    aspect, counts = foto.Aspect(keyword), np.zeros(len(corpus.vocabulary))
    counts[keyword_ids(aspect, corpus.tokens, corpus.vocabulary)] = 1
    vectors = TermVectors(corpus.vectors, np.zeros(len(counts), bool))
    counts[list(extend(aspect, corpus.tokens, corpus.vocabulary, vectors, corpus.counts))] = 1
    return counts


def fit(corpus: PaperCorpus, model: str, keywords: list[str], topics: int, seed: int) -> tuple:
    """The texts' positions, the keywords' positions, and the topics' weights for the corpus's vocabulary."""
    if model in ("FoTo", "WTM", "PLSV"):
        options = {"n_topics": topics, "pretokenized": True, "word_vectors": corpus.vector_file, "random_state": seed}
        with patch("foto.papers.train.WTM_STEPS", 1):  # the same number of steps for all three
            fitted = getattr(foto, model)(keywords, **options).fit(corpus.texts)
        weights = fitted.analysis_.word_distributions()[corpus.vocabulary.labels].to_numpy()
        return fitted.embedding_, fitted.analysis_.aspects()[["x", "y"]].to_numpy(), weights
    counts = sparse.vstack([corpus.counts, sparse.csr_array([pseudo_document(corpus, word) for word in keywords])])
    factors = NMF(topics, init="nndsvda", tol=1e-3, random_state=seed)
    mixtures = factors.fit_transform(TfidfTransformer().fit_transform(counts.tocsr()))
    # Square roots make t-SNE's distance the Hellinger distance between topic proportions.
    roots = np.sqrt(normalize(mixtures, "l1"))
    positions = TSNE(max_iter=500, init="random", random_state=seed).fit_transform(roots)
    return positions[: len(corpus.texts)], positions[len(corpus.texts) :], factors.components_


def score(corpus: PaperCorpus, model: str, queries: list[list[str]], topics: int, seed: int) -> dict[str, float]:
    keywords = [word for query in queries for word in query]
    positions, anchors, weights = fit(corpus, model, keywords, topics, seed)
    top = np.argsort(-weights, axis=1)[:, :10]
    npmi = measures.topic_npmi([[corpus.vocabulary.terms[i] for i in ids] for ids in top], corpus.tokens)
    focused = []
    for query in queries:
        own = anchors[[keywords.index(word) for word in query]]
        counts = sum(pseudo_document(corpus, word) for word in query)
        soac = measures.topic_soac(top, [corpus.vocabulary.index[(word,)] for word in query], corpus.vectors)
        best = np.argsort(-soac)[:5]
        focused.append(
            {
                "aucpr_tfidf": measures.aucpr(measures.tfidf_scores(corpus.counts, counts), positions, own),
                "aucpr_desm": measures.aucpr(
                    measures.desm_scores(corpus.counts, counts, corpus.vectors), positions, own
                ),
                "soac": soac[best].mean(),
                "npmi_focused": npmi[best].mean(),
            }
        )
    return {
        **{f"k={k}": measures.knn_accuracy(positions, corpus.classes, k) for k in SWEPT_K},
        **pd.DataFrame(focused).mean().to_dict(),
        "npmi": npmi.mean(),
        "diversity": len(np.unique(top)) / top.size,
    }


def plan(corpora: list[str], seeds: int) -> list[dict]:
    """FoTo is fitted for each query. The others take no ranking, so one fit holds all the queries' keywords."""
    runs = []
    for seed, name, model in product(range(seeds), corpora, MODELS):
        for topics in [TOPICS, *SWEPT_TOPICS * (name in SWEPT_CORPORA)]:
            # The sweep gives each seed one of the queries.
            queries = ["all"] if model != "FoTo" else list(range(4)) if topics == TOPICS else [seed % 4]
            runs += [{"corpus": name, "model": model, "topics": topics, "seed": seed, "query": q} for q in queries]
    return runs


def quality(corpora: list[str], seeds: int, data: Path, work: Path) -> None:
    rows = []
    for run in plan(corpora, seeds):
        file = work / ("-".join(map(str, run.values())).replace(" ", "") + ".json")
        if not file.exists():
            print(run, file=sys.stderr, flush=True)
            corpus = load(run["corpus"], data, work)
            queries = corpus.queries if run["query"] == "all" else [corpus.queries[run["query"]]]
            file.write_text(json.dumps(score(corpus, run["model"], queries, run["topics"], run["seed"])))
        rows.append({**run, **json.loads(file.read_text())})
    runs = pd.DataFrame(rows).assign(knn=lambda table: table["k=50"])
    main, swept = runs[runs["topics"] == TOPICS], runs[runs["corpus"].isin(SWEPT_CORPORA)]
    columns = ["knn", "aucpr_tfidf", "aucpr_desm", "soac", "npmi_focused", "npmi", "diversity"]
    means = main.groupby(["corpus", "model"], sort=False)[columns].mean()
    by_seed = main.groupby(["corpus", "model", "seed"], sort=False)["knn"].mean()
    means.insert(1, "knn_sd", by_seed.groupby(["corpus", "model"]).std())
    print(markdown(means, f"{TOPICS} topics, means over {seeds} seeds and 4 queries"))
    by_k = swept[swept["topics"] == TOPICS].groupby(["corpus", "model"], sort=False)[[f"k={k}" for k in SWEPT_K]]
    print(markdown(by_k.mean(), "k-NN accuracy by k"))
    for figure in ("knn", "npmi"):
        table = swept.pivot_table(figure, ["corpus", "model"], "topics", sort=False).sort_index(axis="columns")
        print(markdown(table, f"{figure} by number of topics"))


def times(corpora: list[str], data: Path, work: Path) -> None:
    rows = []
    for name, model in product(corpora, MODELS):
        corpus = load(name, data, work)
        jax.clear_caches()
        start = time.perf_counter()
        fit(corpus, model, corpus.queries[0], TOPICS, 0)
        seconds = time.perf_counter() - start
        rows.append({"corpus": f"{name} ({len(corpus.texts):,} texts)", "model": model, "seconds": seconds})
    table = pd.DataFrame(rows).pivot_table("seconds", "corpus", "model", sort=False)
    print(markdown(table, "Seconds for a fit with given word vectors, compiling included", digits=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--work", type=Path, default=Path("out/papers"))
    parser.add_argument("--corpora", nargs="+", choices=QUERIES, default=list(QUERIES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=["quality", "times"])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.only != "times":
        quality(options.corpora, options.seeds, options.data, options.work)
    if options.only != "quality":
        times(options.corpora, options.data, options.work)


if __name__ == "__main__":
    main()
