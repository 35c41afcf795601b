"""What FoTo, WTM and PLSV promise beyond the other models."""

import numpy as np
import pandas as pd
import pytest
from corpora import QUICK, THEMES, positions, themed_texts
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import foto

WORDS = " ".join(THEMES).split()


def write_vectors(path, vectors, header=True):
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in vectors.items()]
    path.write_text("\n".join([f"{len(lines)} {len(lines[0].split()) - 1}"] * header + lines) + "\n")
    return path


@pytest.fixture(scope="module")
def vectors():
    rng = np.random.default_rng(0)
    return {word: (np.eye(8)[i // 10] + rng.normal(0, 0.2, 8)).astype(np.float32) for i, word in enumerate(WORDS)}


@pytest.fixture(scope="module")
def vector_file(vectors, tmp_path_factory):
    return write_vectors(tmp_path_factory.mktemp("vectors") / "vectors.txt", vectors)


def distances(model):
    return np.linalg.norm(model.embedding_ - positions(model.analysis_.aspects()), axis=1)


def test_extension_and_relevance_follow_equation_4(texts, vectors, vector_file):
    texts = [*texts, "refund refund fee kettle pond"]
    keywords = ["refund", "bank"]
    analysis = foto.FoTo([keywords], word_vectors=vector_file, n_topics=5, **QUICK).fit(texts).analysis_

    unit = {word: vector / np.linalg.norm(vector) for word, vector in vectors.items()}
    cosine = {word: max(unit[word] @ unit[keyword] for keyword in keywords) for word in WORDS}
    extended = sorted(WORDS, key=cosine.get, reverse=True)[:5]
    assert analysis.aspects()["extension"][0] == extended[2:]
    expected = [sum(cosine[word] * text.split().count(word) for word in extended) for text in texts]
    np.testing.assert_allclose(analysis.documents()["relevance_refund"], expected, atol=1e-5)
    assert analysis.documents()["match_refund"].tolist() == ["refund" in text or "bank" in text for text in texts]

    struck = analysis.focus([foto.Aspect(keywords, strike=extended[2])]).aspects()["extension"][0]
    assert struck == sorted(WORDS, key=cosine.get, reverse=True)[3:6]


def test_the_ranking_term_draws_an_aspects_texts_to_it(texts, vector_file):
    def nearness(**options):
        model = foto.FoTo(["refund"], word_vectors=vector_file, n_topics=5, **QUICK, **options).fit(texts)
        documents = model.analysis_.documents()
        own = documents["relevance_refund"] > 0
        agreement = spearmanr(documents["relevance_refund"][own], -distances(model)[own]).statistic
        return average_precision_score(documents["match_refund"], -distances(model)), agreement

    with_term, without = np.array(nearness()), np.array(nearness(ranking_weight=0))
    assert (with_term > without + 0.04).all()


@pytest.mark.parametrize("known_share", [1.0, 0.2])
def test_a_supplied_ranking_shows_in_the_distances(texts, vector_file, known_share):
    themes = themed_texts(len(texts))[1]
    known = np.random.default_rng(0).random(len(texts)) < known_share
    for order in ([4, 3, 2, 1, 0], [4, 0, 1, 2, 3]):
        scores = np.array(order, float)[themes]
        model = foto.FoTo(["refund"], word_vectors=vector_file, n_topics=5, **QUICK)
        model.fit(texts, ranking={"refund": np.where(known, scores, np.nan)})
        assert spearmanr(scores, -distances(model)).statistic > 0.85


@pytest.mark.parametrize(
    ("ranking", "message"),
    [
        ({"refunds": [1, 2] * 150}, "no aspect 'refunds'"),
        ({"refund": [1, 2]}, "2 scores for 300 texts"),
        ({"refund": [1, None] * 150}, "two different scores"),
        ({"refund": ["1", "high"] * 150}, "'high' in row 1"),
        ({"refund": "stars"}, "no column 'stars'"),
    ],
)
def test_a_bad_ranking_is_refused(texts, ranking, message):
    with pytest.raises(foto.InputError, match=message):
        foto.FoTo(["refund"]).fit(texts, ranking=ranking)


def test_only_foto_takes_a_ranking(texts):
    with pytest.raises(foto.InputError, match="takes no ranking"):
        foto.WTM(["refund"]).fit(texts, ranking={"refund": range(300)})


def test_vector_files_of_each_kind_give_the_same_result(texts, vectors, vector_file, tmp_path):
    binary = tmp_path / "vectors.bin"
    entries = (word.encode() + b" " + vector.tobytes() + b"\n" for word, vector in vectors.items())
    binary.write_bytes(b"50 8\n" + b"".join(entries))
    glove = write_vectors(tmp_path / "glove.txt", vectors, header=False)
    first, *others = (
        foto.FoTo(["refund"], word_vectors=file, n_topics=5, **QUICK).fit(texts).embedding_
        for file in (vector_file, binary, glove)
    )
    for other in others:
        np.testing.assert_array_equal(first, other)


def test_a_keyword_without_a_vector_is_extended_from_its_texts(texts, vectors, tmp_path):
    file = write_vectors(tmp_path / "vectors.txt", {word: vectors[word] for word in WORDS if word != "refund"})
    model = foto.FoTo(["refund"], word_vectors=file, n_topics=5, **QUICK).fit(texts)
    extension = model.analysis_.aspects()["extension"][0]
    assert len(extension) == 4
    assert set(extension) < set(THEMES[0].split())


@pytest.mark.parametrize(
    "content", [b"", b"not vectors at all\n", b"3 4\nrefund 1 2\n", b"zebra 1 2 3\n", b"\xff\x00\x01"]
)
def test_a_bad_vector_file_is_refused(texts, tmp_path, content):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(foto.InputError, match=r"bad\.txt"):
        foto.WTM(word_vectors=tmp_path / "bad.txt").fit(texts)


def test_the_papers_own_recipe_learns_the_themes(vector_file):
    texts, themes = themed_texts(300)
    recipe = {"epochs": 1000, "batch_size": 250, "learning_rate": 0.001, "schedule": "constant", "start": "random"}
    model = foto.FoTo(
        ["refund"], word_vectors=vector_file, n_topics=10, ranking_weight=1, word_dropout=0, **recipe
    ).fit(texts)
    assert model.analysis_.evaluate(themes, k=10)["knn"] > 0.95


def test_search_ranks_by_equation_4(texts, vector_file):
    analysis = foto.FoTo(["refund"], word_vectors=vector_file, n_topics=5, **QUICK).fit(texts).analysis_
    found = analysis.search("refund", 5)
    assert found["score"].tolist() == pytest.approx(analysis.documents()["relevance_refund"][found["row"]].tolist())
    assert found["score"].iloc[0] == pytest.approx(analysis.documents()["relevance_refund"].max())


def test_pretokenized_texts_keep_every_word(texts):
    texts = [*texts, "The the Refunds #1 ,"]
    model = foto.PLSV(["Refunds"], pretokenized=True, n_topics=5, **QUICK).fit(pd.Series(texts))
    assert set(model.vocabulary_) == {word for text in texts for word in text.split()}
    assert model.analysis_.aspects()["matches"][0] == 1
