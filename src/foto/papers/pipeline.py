"""From a corpus to a result with FoTo, WTM or PLSV."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)
from scipy import sparse

from foto.analysis.new_themes import describe_novelty
from foto.analysis.result import MODEL_NAMES, FoundAspect, Result
from foto.analysis.settings import Settings
from foto.aspects.definition import Aspect
from foto.aspects.keywords import first_keyword, missing_keywords
from foto.devices import require_jax
from foto.errors import InputError
from foto.geometry import unit
from foto.labels import first_copies
from foto.papers import encoder
from foto.papers.batches import TrainingData
from foto.papers.extension import extend, keyword_ids, weighted_count
from foto.papers.model import PaperModel
from foto.papers.recipe import Recipe
from foto.papers.supplied_ranking import supplied_rankings
from foto.progress import Progress
from foto.table.corpus import Corpus
from foto.topics.describe import top_terms, typical_examples
from foto.topics.groups import Groups
from foto.topics.mixture import nearest_topic
from foto.topics.names import name_groups
from foto.topics.novelty import outliers_among
from foto.topics.tree import Layer, Topic, with_examples
from foto.vectors.neighbours import weighted_words
from foto.vectors.word_vectors import Vectors, read_word_vectors, term_vectors, train_skip_gram
from foto.words.aside import own_texts
from foto.words.foreign import keywords_only_notices
from foto.words.tokens import Tokens
from foto.words.vocabulary import Vocabulary, build_vocabulary
from foto.workers.local import Workers

MAX_TERMS, SKETCH = 5000, 512


def fit(
    corpus: Corpus,
    aspects: Sequence[Aspect],
    settings: Settings,
    model: str,
    recipe: Recipe,
    word_vectors: Path | Vectors | None,
    ranking: Any,
    progress: Progress,
    earlier: Result | None = None,
) -> Result[PaperModel]:
    """`earlier` is a result of the same corpus, whose texts are then read as they were."""
    require_jax(f"Fitting {MODEL_NAMES[model]}", "Or use FocusMap", "optax")
    if ranking is not None and model != "foto":
        raise InputError(f"{MODEL_NAMES[model]} takes no ranking. Use FoTo.")
    if not all(aspect.is_keywords_only for aspect in aspects):
        raise InputError(
            f"{MODEL_NAMES[model]} matches keywords only. For exclusions, examples, a side or a cut-off, use FocusMap."
        )
    if isinstance(word_vectors, Path) and not word_vectors.is_file():
        raise InputError(f"There is no file of word vectors '{word_vectors}'.")
    corpus = corpus.loaded()
    rankings = supplied_rankings(ranking, aspects, corpus)
    notices = list(corpus.notices)

    progress("Reading the words", 0, 1)
    tokenizer, own = (earlier.tokenizer, earlier.own_texts) if earlier else settings.read(corpus, Workers(), progress)
    tokens = Tokens(texts := list(own), tokenizer)
    notices += keywords_only_notices(texts, tokenizer.language)
    # Copies of a text would otherwise make phrases of all its words, and take over the word vectors.
    distinct = tokens.of_texts(first_copies(texts)[0])
    common = build_vocabulary(distinct, settings.max_terms or MAX_TERMS)
    vocabulary = common.with_keywords((word for aspect in aspects for word in aspect.keywords), tokens)
    counts = vocabulary.count(tokens)
    usable = np.flatnonzero(np.diff(counts.indptr))
    settings.check_size(len(usable), len(corpus))
    firsts, bag_of_text = first_copies(_bags(counts[usable]))
    bags = counts[usable[firsts]]
    for aspect in aspects:
        if aspect.name in rankings and not keyword_ids(aspect, tokens, vocabulary):
            raise InputError(f"No text holds a keyword of '{aspect.name}', so its ranking has no place to point to.")
    progress("Reading the words", 1, 1)

    source = word_vectors.name if isinstance(word_vectors, Path) else None
    if isinstance(word_vectors, Path):
        word_vectors = read_word_vectors(word_vectors, vocabulary)
        if lacking := sum(len(term) == 1 and term not in word_vectors for term in vocabulary.terms):
            notices.append(f"{lacking:,} words are not in the file of vectors; they got the mean of their contexts.")
    elif word_vectors is None:
        word_vectors = train_skip_gram(distinct, common, settings.seed, progress)
    vectors = term_vectors(word_vectors, vocabulary, bags)

    found = []
    for aspect in aspects:
        extension = extend(aspect, tokens, vocabulary, vectors, bags)
        labelled = {vocabulary.labels[i]: weight for i, weight in extension.items()}
        found.append(FoundAspect(aspect, labelled, missing_keywords(aspect, tokens)))
    scored = _score(found, tokens, vocabulary, counts)
    aspect_counts = _pseudo_documents(found, tokens, vocabulary)

    # Sorted by name, so that the order in which aspects were given changes nothing.
    trained_on = sorted(np.flatnonzero(np.diff(aspect_counts.indptr)).tolist(), key=lambda i: aspects[i].name)
    scores = pd.DataFrame({i: rankings.get(aspects[i].name, scored["relevance"][:, i])[usable] for i in trained_on})
    scores = scores.groupby(bag_of_text).mean() if trained_on else scores
    for i in trained_on:
        if scores[i].isna().all():
            raise InputError(f"The ranking for '{aspects[i].name}' scores only texts that have no usable word.")
    ranked = model == "foto" and trained_on and recipe.ranking_weight != 0
    data = TrainingData(bags, aspect_counts[trained_on], vectors.matrix, scores.to_numpy().T if ranked else None)

    from foto.papers.start import automatic_topics
    from foto.papers.train import train

    if settings.topics == "auto":
        n_topics = automatic_topics(bags, vectors.matrix, np.random.default_rng(settings.seed))
    else:
        n_topics = settings.topics_within(len(firsts), notices)
    trained = train(model, data, n_topics, settings.dims, recipe, settings.seed, progress)

    positions = encoder.place(model, trained.encoder, counts)
    sizes = np.bincount(nearest_topic(positions[usable], trained.topic_positions), minlength=n_topics)
    largest_first = np.argsort(-sizes, kind="stable")
    distributions = trained.word_distributions[largest_first]
    centres = trained.topic_positions[largest_first]
    groups = Groups(texts, np.ones(len(corpus)), tokens, vocabulary)
    has_own_vector = np.array([term in word_vectors for term in vocabulary.terms])
    result = Result(
        model=model,
        settings=settings,
        corpus=corpus,
        tokenizer=tokens.tokenizer,
        vocabulary=vocabulary,
        layers=[Layer(_topics(distributions, nearest_topic(positions, centres), groups), centres, distributions)],
        aspects=found,
        positions=positions,
        **scored,
        aspect_positions=encoder.place(model, trained.encoder, aspect_counts),
        fitted=PaperModel(recipe, trained.encoder, vectors.matrix, has_own_vector, source, rankings),
        notices=notices,
        aside=own.aside,
    )
    return _with_examples(result, counts)


def focus(
    result: Result[PaperModel], aspects: Sequence[Aspect], ranking: Any, progress: Progress
) -> Result[PaperModel]:
    """A new fit with the same texts, settings and word vectors. An unchanged aspect keeps a supplied ranking."""
    model = result.fitted
    before = {(aspect.name, aspect.definition.keywords) for aspect in result.aspects}
    kept = {
        a.name: model.rankings[a.name] for a in aspects if a.name in model.rankings and (a.name, a.keywords) in before
    }
    rankings = {**kept, **supplied_rankings(ranking, aspects, result.corpus)}
    vectors = _saved_vectors(result)
    fitted = fit(
        result.corpus, aspects, result.settings, result.model, model.recipe, vectors, rankings or None, progress, result
    )
    behind = (
        f"{MODEL_NAMES[result.model]} was fitted anew, so your edits of the topics stay behind in the old analysis."
    )
    renewed = fitted.fitted.replace(word_vector_file=model.word_vector_file)
    return replace(fitted, fitted=renewed, notices=[*fitted.notices, *[behind] * (len(result.layers) > 1)])


def place(
    result: Result[PaperModel],
    new: Corpus,
    append: bool,
    vectors: Any,
    progress: Progress,
    workers: Workers,
    novelty: bool,
) -> Result[PaperModel]:
    """New texts on the same map, through the encoder."""
    if vectors is not None:
        raise InputError(f"{MODEL_NAMES[result.model]} takes no sentence vectors.")
    if workers.remote:
        raise InputError(f"{MODEL_NAMES[result.model]} runs on one machine only. For a cluster, use FocusMap.")
    batch = own_texts(new.loaded(), result.tokenizer.own_words, workers, progress)
    texts = result.own_texts.followed_by(batch) if append else batch
    tokens = Tokens(texts, result.tokenizer)
    counts = result.vocabulary.count(tokens)
    scored = _score(result.aspects, tokens, result.vocabulary, counts)
    unknown = np.full(len(new), np.nan)
    model = result.fitted.replace(
        rankings={k: np.r_[own, unknown] for k, own in result.fitted.rankings.items() if append}
    )
    found = None
    if novelty:
        outliers = outliers_among(*_known_and_new(result, batch))
        found = describe_novelty(outliers, result, batch.at, len(texts) - len(batch))
    positions = encoder.place(result.model, model.encoder, counts)
    scored |= {"corpus": texts.corpus, "aside": texts.aside}
    scored |= {"notices": keywords_only_notices(batch, result.tokenizer.language)}
    placed = replace(result, positions=positions, fitted=model, novelty=found, **scored)
    return placed if append else _with_examples(placed, counts)


def _known_and_new(earlier: Result, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `outliers_among` takes them: weighted words, since the word vectors lack just those that are new."""
    batch = [text.strip() for text in texts]
    known = dict.fromkeys(filter(None, map(str.strip, earlier.own_texts)))
    new = {text: i for i, text in enumerate(dict.fromkeys(text for text in batch if text and text not in known))}
    tokens = Tokens([*known, *new] if new else [], earlier.tokenizer)
    counts = build_vocabulary(tokens, 4 * MAX_TERMS).count(tokens)
    words = weighted_words(counts, 1 + np.log(max(tokens.n_texts, 1) / (counts > 0).sum(axis=0).clip(1)))
    # Random directions keep the cosines, near enough, in few dimensions.
    vectors = unit(words @ np.random.default_rng(0).standard_normal((words.shape[1], SKETCH), np.float32))
    return vectors[: len(known)], vectors[len(known) :], np.array([new.get(text, -1) for text in batch])


def _bags(counts: sparse.csr_array) -> list[bytes]:
    return [counts.indices[a:b].tobytes() + counts.data[a:b].tobytes() for a, b in pairwise(counts.indptr)]


def _extension_ids(aspect: FoundAspect, vocabulary: Vocabulary) -> Mapping[int, float]:
    return {vocabulary.labels.index(label): weight for label, weight in aspect.extension.items()}


def _score(
    aspects: Sequence[FoundAspect], tokens: Tokens, vocabulary: Vocabulary, counts: sparse.csr_array
) -> dict[str, Any]:
    """A result's arrays of texts by aspects."""
    relevance = np.zeros((tokens.n_texts, len(aspects)))
    hits = np.full(relevance.shape, -1, np.int32)
    for i, aspect in enumerate(aspects):
        relevance[:, i] = weighted_count(aspect.definition, _extension_ids(aspect, vocabulary), tokens, counts)
        hits[:, i] = first_keyword(aspect.definition, tokens)
    return {"relevance": relevance, "matches": hits >= 0, "keyword_hits": hits, "close_rows": np.full_like(hits, -1)}


def search(result: Result[PaperModel], query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    """Each text's Eq. 4 score for the query, and whether it holds a keyword."""
    tokens = Tokens(result.own_texts, result.tokenizer)
    vocabulary = result.vocabulary.with_keywords(query.keywords, tokens)
    counts = vocabulary.count(tokens)
    extension = extend(query, tokens, vocabulary, term_vectors(_saved_vectors(result), vocabulary, counts), counts)
    return weighted_count(query, extension, tokens, counts), first_keyword(query, tokens) >= 0


def _saved_vectors(result: Result[PaperModel]) -> Vectors:
    own = np.flatnonzero(result.fitted.has_own_vector)
    return {result.vocabulary.terms[i]: result.fitted.word_vectors[i] for i in own}


def _pseudo_documents(aspects: Sequence[FoundAspect], tokens: Tokens, vocabulary: Vocabulary) -> sparse.csr_array:
    counts = np.zeros((len(aspects), len(vocabulary)), np.float32)
    for row, aspect in zip(counts, aspects, strict=True):
        row[[*keyword_ids(aspect.definition, tokens, vocabulary), *_extension_ids(aspect, vocabulary)]] = 1
    return sparse.csr_array(counts)


def _topics(distributions: np.ndarray, nearest: np.ndarray, groups: Groups) -> list[Topic]:
    """Words by probability, as in the papers. One that is no text's nearest is named by those with its first word."""
    vocabulary, first_words = groups.vocabulary, groups.holds[:, distributions.argmax(axis=1)].toarray().T > 0
    names = name_groups(groups, [own if (own := nearest == z).any() else other for z, other in enumerate(first_words)])
    return [
        Topic(i, name, [vocabulary.labels[term] for term in top_terms(distribution, vocabulary)], [])
        for i, (name, distribution) in enumerate(zip(names, distributions, strict=True))
    ]


def _with_examples(result: Result[PaperModel], counts: sparse.csr_array) -> Result[PaperModel]:
    """A typical text is made of many different words that its topic favours."""
    entries = counts.tocoo()

    def typical(topic_index: np.ndarray, layer: Layer) -> list[list[int]]:
        distributions, own = layer.distributions + 1e-12, (topic_index[entries.row], entries.col)
        lift = np.log(distributions / (result.word_distributions + 1e-12).mean(axis=0))[own]
        likely = np.log(distributions[own] * distributions.shape[1])
        typicality = np.bincount(entries.row, lift + likely, counts.shape[0]) / (np.diff(counts.indptr) + 3)
        return typical_examples(topic_index, typicality, result.own_texts, len(layer.topics))

    return replace(result, layers=with_examples(result.layers, result.positions, typical))
