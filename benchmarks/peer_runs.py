"""Runs one peer on a table, in the peers' own environment, and saves what it found. peers.py starts it."""

import json
import sys
import time

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def bertopic(texts, aspects, encoder, vectors, n_topics):
    """Guided, as its best practices have it: vectors first, a seeded UMAP, and stop words left out."""
    from bertopic import BERTopic
    from sklearn.feature_extraction.text import CountVectorizer
    from umap import UMAP

    model = BERTopic(
        embedding_model=encoder,  # without it the seeds are skipped
        umap_model=UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0),
        vectorizer_model=CountVectorizer(stop_words="english"),
        seed_topic_list=aspects,
        nr_topics=n_topics + 1,  # it counts its outliers as one
    )
    topics, _ = model.fit_transform(texts, vectors.copy())  # it writes into the vectors
    words = [[word for word, _ in model.get_topic(topic) if word] for topic in sorted(set(topics) - {-1})]
    return topics, words


def keynmf(texts, aspects, encoder, vectors, n_topics):
    from turftopic import KeyNMF

    seed = ", ".join(keyword for keywords in aspects for keyword in keywords)
    model = KeyNMF(n_topics, encoder=encoder, seed_phrase=seed, random_state=0)
    topics = model.fit_transform(texts, embeddings=vectors).argmax(axis=1)
    return topics, [[word for word, _ in words] for _, words in model.get_topics(10)]


def fastopic(texts, aspects, encoder, vectors, n_topics):
    from fastopic import FASTopic
    from topmost.preprocess import Preprocess

    model = FASTopic(n_topics, Preprocess(vocab_size=10_000), num_top_words=10, doc_embed_model=encoder)
    words, shares = model.fit_transform(texts, preset_doc_embeddings=vectors)
    return shares.argmax(axis=1), [line.split() for line in words]


def main(peer, table, aspects, n_topics, out):
    texts, aspects = pd.read_csv(table, keep_default_na=False)["text"].tolist(), json.loads(aspects)
    encoder = SentenceTransformer(ENCODER, device="cpu")
    vectors, queries = (encoder.encode(part) for part in (texts, [" ".join(keywords) for keywords in aspects]))
    fit = {"BERTopic": bertopic, "KeyNMF": keynmf, "FASTopic": fastopic}[peer]
    topics, words = fit(texts, aspects, encoder, vectors, int(n_topics))
    found = {"topics": np.asarray(topics).tolist(), "words": words, "scores": (queries @ vectors.T).tolist()}
    if peer == "BERTopic":
        from umap import UMAP

        layout = UMAP(n_neighbors=10, n_components=2, min_dist=0.0, metric="cosine", random_state=0)
        found["positions"] = layout.fit_transform(np.vstack([vectors, queries])).tolist()
        # Another question in a process that is warm and has the vectors. peers.py takes this time off the whole.
        start = time.perf_counter()
        bertopic(texts, aspects[::-1][:1], encoder, vectors, int(n_topics))
        found["refit"] = time.perf_counter() - start
    with open(out, "w", encoding="utf-8") as file:  # noqa: PTH123
        json.dump(found, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
