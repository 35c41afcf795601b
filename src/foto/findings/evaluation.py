"""Applies the measures to a result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from foto.analysis.result import Result
from foto.errors import InputError, require_whole
from foto.findings import measures
from foto.papers.extension import keyword_ids
from foto.papers.model import PaperModel
from foto.progress import silent
from foto.vectors.word_vectors import term_vectors, train_skip_gram
from foto.words.detection import detect_language
from foto.words.tokens import Tokenizer, Tokens

TOP_WORDS, FOCUSED_TOPICS = 10, 5


def evaluate(
    result: Result, labels: pd.Series | None, k: int, reference: Sequence[str] | None, window: int | None
) -> dict[str, float]:
    """The measures that apply: `knn` needs labels, and the focused ones an aspect with a position."""
    if window is not None:
        require_whole("The window", window, 2, 1_000_000)
    figures = {} if labels is None else {"knn": _knn(result, labels, k)}
    tokens = Tokens(result.own_texts, result.tokenizer)
    index = {label: i for i, label in enumerate(result.vocabulary.labels)}
    top = [[index[word] for word in topic.words[:TOP_WORDS]] for topic in result.topics]

    if reference is None:
        npmi = measures.topic_npmi([[result.vocabulary.terms[i] for i in ids] for ids in top], tokens, window)
    else:
        outside = Tokens(reference, Tokenizer(result.tokenizer.language or detect_language(reference)))
        terms = [[outside.tokenizer.term(word) for word in topic.words[:TOP_WORDS]] for topic in result.topics]
        npmi = measures.topic_npmi(terms, outside, window)
        figures["npmi_coverage"] = np.mean([len(outside.find(term)) > 0 for topic in terms for term in topic]).item()
    figures["npmi"] = pd.Series(npmi).mean()
    figures["diversity"] = len({i for ids in top for i in ids}) / max(sum(map(len, top)), 1)

    anchored = [
        s for s, own in enumerate(result.book) if own.keywords and np.isfinite(result.aspect_positions[s]).all()
    ]
    keywords = [keyword_ids(result.aspects[s].definition, tokens, result.vocabulary) for s in anchored]
    if any(keywords):
        counts = result.vocabulary.count(tokens)
        vectors = _word_vectors(result, tokens, counts)
        soac = measures.topic_soac(top, sum(keywords, []), vectors)  # noqa: RUF017
        focused = np.argsort(-soac, kind="stable")[:FOCUSED_TOPICS]
        figures["soac"] = soac[focused].mean()
        figures["npmi_focused"] = pd.Series(npmi[focused]).mean()
        if len(result.corpus) > measures.TRUE_TEXTS:
            query = np.zeros(len(result.vocabulary))
            for s, own in zip(anchored, keywords, strict=True):
                query[[*own, *(index[word] for word in result.aspects[s].extension)]] += 1
            anchors = result.aspect_positions[anchored]
            figures["aucpr_tfidf"] = measures.aucpr(measures.tfidf_scores(counts, query), result.positions, anchors)
            figures["aucpr_desm"] = measures.aucpr(
                measures.desm_scores(counts, query, vectors), result.positions, anchors
            )
    return {name: float(value) for name, value in figures.items() if np.isfinite(value)}


def _word_vectors(result: Result, tokens: Tokens, counts: sparse.csr_array) -> np.ndarray:
    """FocusMap has none, so they are trained as they would be for FoTo."""
    if isinstance(result.fitted, PaperModel):
        return result.fitted.word_vectors
    return term_vectors(train_skip_gram(tokens, result.vocabulary, 0, silent), result.vocabulary, counts).matrix


def _knn(result: Result, labels: pd.Series, k: int) -> float:
    if len(labels) != len(result.corpus):
        raise InputError(f"There are {len(labels):,} labels for {len(result.corpus):,} texts.")
    names = labels.astype("str").str.strip().fillna("").to_numpy()
    labelled = names != ""
    voters = int((labelled & result.placed).sum())
    if voters < 2:
        raise InputError("k-NN accuracy needs at least two texts with a label and a position.")
    require_whole("The number of neighbours k", k, 1, voters - 1)
    return measures.knn_accuracy(result.positions[labelled], pd.factorize(names[labelled], sort=True)[0], k)
