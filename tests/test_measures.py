"""Each measure on a case small enough to work out on paper."""

import numpy as np
import pytest
from scipy import sparse

from foto.findings import measures
from foto.words.tokens import Tokenizer, Tokens


def test_knn_leaves_each_text_out_and_counts_the_unplaced_as_wrong():
    positions = np.array([[0, 0], [0, 1], [9, 0], [9, 1], [np.nan, np.nan]])
    assert measures.knn_accuracy(positions, np.array([0, 0, 1, 2, 0]), k=1) == pytest.approx(2 / 5)


def test_npmi_is_one_for_words_that_always_meet_and_minus_one_for_those_that_never_do():
    tokens = Tokens(["a b x", "a b", "c x", "c"], Tokenizer(None))
    topics = [[("a",), ("b",)], [("a",), ("c",)], [("a",), ("x",)], [("a",), ("b",), ("unseen",)]]
    np.testing.assert_allclose(measures.topic_npmi(topics, tokens), [1, -1, 0, 1], atol=1e-12)


def test_npmi_in_windows_parts_words_that_stand_far_apart():
    tokens = Tokens(["a b c d", "e f"], Tokenizer(None))
    np.testing.assert_allclose(measures.topic_npmi([[("a",), ("b",)], [("a",), ("d",)]], tokens, window=2), [1, -1])


def test_soac_sums_over_keywords_the_mean_cosine_to_a_topics_words():
    vectors = np.array([[1, 0], [0, 1], [0.6, 0.8]])
    np.testing.assert_allclose(measures.topic_soac([[0, 2]], [0, 1], vectors), [0.8 + 0.4])


def test_desm_finds_a_related_word_and_tfidf_does_not():
    counts, query = sparse.csr_array(np.eye(3)), np.array([1.0, 0, 0])
    np.testing.assert_allclose(measures.tfidf_scores(counts, query), [1, 0, 0])
    np.testing.assert_allclose(measures.desm_scores(counts, query, np.array([[1, 0], [0, 1], [0.6, 0.8]])), [1, 0, 0.6])


def test_aucpr_ranks_by_the_nearest_aspect():
    positions = np.column_stack([np.arange(1000.0), np.zeros(1000)])
    truth = np.abs(np.arange(1000) - 499.5)
    assert measures.aucpr(truth, positions, np.array([[0, 0], [999, 0]])) == pytest.approx(1)
    assert measures.aucpr(truth, positions, np.array([[500, 0]])) < 0.06
