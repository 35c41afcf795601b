"""The corpora and queries of the papers' protocol: tokenised texts, skip-gram vectors, labels."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from foto.progress import silent
from foto.vectors.word_vectors import read_word_vectors, term_vectors, train_skip_gram
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import Vocabulary, build_vocabulary

# FoTo's queries. It does not use AG News, so those four follow its pattern of popular and rare keywords.
QUERIES = {
    "bbc": ["sector corporate", "law immigration", "administration policy public", "private bank debt"],
    "searchsnippets": [
        "biz economics",
        "healthcare fitness",
        "sporting athlete racing",
        "notebook microprocessor disk",
    ],
    "agnews": ["oil price", "vaccine drug", "olympic gold swimmer", "software browser spam"],
    "huffpost": ["republican election", "playoff tournament", "family child medicare", "kid halloween cartoon"],
    "yahoo_titles": ["lifestyle school", "disease diabetes", "musical song guitar", "youtube social gaming"],
}
VOCABULARY_SIZES = {"agnews": 4000, "huffpost": 5000, "yahoo_titles": 4000}


@dataclass(frozen=True)
class PaperCorpus:
    texts: list[str]
    classes: np.ndarray
    vector_file: Path
    queries: list[list[str]]
    tokens: Tokens
    vocabulary: Vocabulary
    counts: sparse.csr_array
    vectors: np.ndarray


@cache
def load(name: str, data: Path, work: Path) -> PaperCorpus:
    queries = [query.split() for query in QUERIES[name]]
    if name in VOCABULARY_SIZES:
        queries = [[Tokenizer("en").key(word) for word in query] for query in queries]
        table_file, vector_file = work / f"{name}.csv.gz", work / f"{name}.vectors.txt"
        if not table_file.exists():
            keywords = [word for query in queries for word in query]
            _prepare(data / f"{name}.csv.gz", VOCABULARY_SIZES[name], keywords, table_file, vector_file)
    else:
        table_file, vector_file = data / "paper" / f"{name}.csv.gz", data / "paper" / f"{name}.vectors.bin"
    table = pd.read_csv(table_file, keep_default_na=False)
    texts, classes = table["text"].tolist(), pd.factorize(table["label"], sort=True)[0]
    tokens = Tokens(texts, Tokenizer(None))
    vocabulary = build_vocabulary(tokens, len(tokens.spellings))
    counts = vocabulary.count(tokens)
    vectors = term_vectors(read_word_vectors(vector_file, vocabulary), vocabulary, counts).matrix
    return PaperCorpus(texts, classes, vector_file, queries, tokens, vocabulary, counts, vectors)


def _prepare(source: Path, size: int, keywords: list[str], table_file: Path, vector_file: Path) -> None:
    """As in the papers: the commonest words without stop words, and texts of three words or more."""
    table = pd.read_csv(source, keep_default_na=False)
    tokens = Tokens(table["text"].tolist(), Tokenizer("en"))
    words = [term[0] for term in build_vocabulary(tokens, 3 * size).terms if len(term) == 1][:size]
    kept = {*words, *keywords}
    keys = np.array(list(tokens.key_index), object)[tokens.key_ids]
    texts = np.split(keys, np.searchsorted(tokens.owners, np.arange(1, len(table))))
    table["text"] = [" ".join(word for word in text if word in kept) for text in texts]
    table = table[table["text"].str.count(" ") >= 2]

    tokens = Tokens(table["text"].tolist(), Tokenizer(None))
    vectors = train_skip_gram(tokens, build_vocabulary(tokens, len(kept)), 0, silent)
    vector_file.write_text(
        "".join(f"{word} {' '.join(f'{x:.5f}' for x in vector)}\n" for (word,), vector in vectors.items()), "utf-8"
    )
    table[["text", "label"]].to_csv(table_file, index=False)
