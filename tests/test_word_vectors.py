import gzip

import numpy as np
import pytest
from corpora import THEMES, themed_texts

from foto.errors import InputError
from foto.geometry import unit
from foto.progress import silent
from foto.vectors.word_vectors import read_word_vectors, train_skip_gram
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import build_vocabulary


def words_of(texts):
    tokens = Tokens(texts, Tokenizer(None))
    return tokens, build_vocabulary(tokens, 100)


def test_skip_gram_joins_the_words_of_a_theme_and_repeats_with_its_seed():
    first, again, other = (train_skip_gram(*words_of(themed_texts(300)[0]), seed, silent) for seed in (0, 0, 1))
    matrix = unit(np.array(list(first.values())))
    themes = np.array([next(i for i, theme in enumerate(THEMES) if word in theme.split()) for (word,) in first])
    assert (themes[np.argsort(-matrix @ matrix.T)[:, :10]] == themes[:, None]).all()
    assert all(np.array_equal(first[term], again[term]) for term in first)
    assert not any(np.array_equal(first[term], other[term]) for term in first)


@pytest.mark.parametrize("texts", [["fee"] * 5, ["fee", "tax"] * 50, ["fee tax " * 5000, "fee " * 5000], ["", ""]])
def test_skip_gram_stays_small_on_a_degenerate_corpus(texts):
    assert all(np.abs(vector).max() < 10 for vector in train_skip_gram(*words_of(texts), 0, silent).values())


def binary(word, *values):
    return word + b" " + np.array(values, "<f4").tobytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", b"the 0 0\nfee name@host 9 9\nfee 1 2\n\xff 0 0\nfee 7 7\ntax 3 4"),
        ("windows.vec", b"2 2\r\nfee 1 2 \r\ntax 3 4 \r\n"),
        ("no-line-ends.bin", b"2 2\n" + binary(b"fee", 1, 2) + binary(b"tax", 3, 4)),
        ("packed.bin.gz", gzip.compress(b"2 2\n" + binary(b"fee", 1, 2) + b"\n" + binary(b"tax", 3, 4), mtime=0)),
        ("packed.txt.gz", gzip.compress(b"fee 1 2\ntax 3 4\n", mtime=0)),
    ],
)
def test_a_file_gives_the_vocabularys_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = read_word_vectors(tmp_path / name, words_of(["fee", "tax"] * 5)[1])
    assert {word: vector.tolist() for (word,), vector in vectors.items()} == {"fee": [1, 2], "tax": [3, 4]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("short.bin", b"2 2\n" + binary(b"fee", 1, 2) + binary(b"tax", 3)),
        ("short.txt", b"fee 1 2\ntax 3"),
        ("nan.txt", b"fee 1 nan\n"),
        ("wide.bin", b"1 99999999999999\nfee "),
        ("plain.txt.xz", b"fee 1 2\n"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_word_vectors(tmp_path / name, words_of(["fee", "tax"] * 5)[1])
