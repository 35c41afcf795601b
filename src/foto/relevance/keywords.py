"""What an aspect's own words say of each passage: by being in it, and by being near it in meaning."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from foto.aspects.definition import Aspect
from foto.geometry import along
from foto.records import Record
from foto.relevance.corpus import Corpus, best_term, ramp
from foto.relevance.protocol import Texts
from foto.words.index import WordIndex
from foto.words.tokens import Tokenizer

Columns = dict[str, np.ndarray]
"""The calibrator's inputs that have a value for each text."""
Statistics = dict[str, float]
"""Those that have one for the aspect."""
AT_ONCE = 16
COMPOUNDING = {"de", "nl", "sv", "da", "nb", "nn", "fi"}


class Hits(NamedTuple):
    """By passage. Each of the first three includes the one before."""

    exact: np.ndarray
    scattered: np.ndarray
    """It holds all the words of a phrase, in any order."""
    partial: np.ndarray
    """It holds one content word of a phrase."""
    struck: np.ndarray

    @classmethod
    def of(cls, keywords: Sequence[str], against: Sequence[str], index: WordIndex) -> "Hits":
        def holding(words: Iterable[str]) -> np.ndarray:
            found = np.zeros(len(index.passage_lengths), bool)
            for word in words:
                found[index.passages_of(index.find_keyword(word))] = True
            return found

        scattered = (exact := holding(keywords)).copy()
        for words in (_words(keyword, index.tokenizer) for keyword in keywords):
            scattered |= len(words) > 1 and np.all([holding([word]) for word in words], axis=0)
        partial = holding(word for keyword in keywords for word in _content_words(keyword, index.tokenizer))
        return cls(exact, scattered, scattered | partial, holding(against) & ~exact)


def _words(keyword: str, tokenizer: Tokenizer) -> list[str]:
    return [word for word in tokenizer.split(keyword) if word[0].isalnum()]


def _content_words(keyword: str, tokenizer: Tokenizer) -> list[str]:
    """None unless it is a phrase."""
    return list(filter(tokenizer.is_content, words)) if len(words := _words(keyword, tokenizer)) > 1 else []


class Phrase(Record, frozen=True):
    """A keyword or a description as the encoder reads it, ready for any passages."""

    directions: np.ndarray
    """Its whitened vector, its own, and those of its content words if it has several words."""
    offsets: np.ndarray
    """Their products with the corpus's mean."""
    terms: np.ndarray
    """The commonest terms' cosines to all but the first."""

    @classmethod
    def of(cls, vectors: np.ndarray, corpus: Corpus) -> "Phrase":
        whitened = corpus.parts.standardised(corpus.parts.precision @ vectors[0])
        directions = np.vstack([whitened, vectors / corpus.related]).astype(np.float32)
        return cls(directions, directions @ corpus.parts.mean, vectors @ corpus.term_vectors.T)

    def scores(self, texts: Texts, products: np.ndarray) -> np.ndarray:
        """From its directions' products with the passages, to rows in the order of `KeywordModel.scores`."""
        whitened, above, *words = products - self.offsets[:, None]
        word, *each = (best_term(texts.parts.words, cosines) for cosines in self.terms)
        # A passage that is nearer to "card" than to "stolen card" is about the wider subject.
        narrow = 2 * above - np.max(words or [above], axis=0)
        # Here a term stands only for the word that it is nearest to, or "refund" would do for "denied" as well.
        nearest = self.terms[1:] * (self.terms[1:] >= self.terms[1:].max(axis=0, initial=0))
        own = [best_term(texts.parts.words, cosines) for cosines in nearest] or [word]
        by_words = word, np.min(each or [word], axis=0), np.min(own, axis=0), np.max(own, axis=0)
        return np.array([above, above + self.offsets[1], narrow, whitened, *by_words])


class KeywordModel(Record, frozen=True):
    keywords: list[str]
    against: list[str]
    phrases: list[Phrase]
    """Empty without an encoder, where the hits are all there is."""

    @classmethod
    def of(cls, aspect: Aspect, examples: np.ndarray | None, corpus: Corpus) -> "KeywordModel":
        tokenizer, vectors = corpus.texts.index.tokenizer, list(() if examples is None else examples[:, None])
        if corpus.embed:
            vectors += [corpus.embed([keyword, *_content_words(keyword, tokenizer)]) for keyword in aspect.keywords]
            vectors += [corpus.embed([aspect.description])] if aspect.description else []
        phrases = [Phrase.of(own, corpus) for own in vectors]
        return cls(with_compounds(aspect.keywords, corpus), [*aspect.strike, *aspect.exclude], phrases)

    def scores(self, texts: Texts) -> tuple[Columns, np.ndarray, Hits]:
        """For each text, and one score for each passage."""
        hits, passages = Hits.of(self.keywords, self.against, texts.index), texts.passages
        hit, scattered, partial = map(passages.highest, hits[:3])
        best = np.full((8, len(hits.exact)), -np.inf if self.phrases else 0, np.float32)
        # One product for many phrases, since reading the vectors takes longer than multiplying them.
        for phrases in (self.phrases[i : i + AT_ONCE] for i in range(0, len(self.phrases), AT_ONCE)):
            products = along(texts.parts.meaning, np.vstack([phrase.directions for phrase in phrases]))
            ends = np.cumsum([len(phrase.directions) for phrase in phrases])
            for phrase, own in zip(phrases, np.split(products, ends[:-1]), strict=True):
                np.maximum(best, phrase.scores(texts, own), out=best)
        above, cosine, narrow, whitened, word, all_words, weakest, strongest = map(passages.highest, best)
        columns = {
            "hit": hit,
            "scattered": scattered,
            "partial": partial - scattered,
            "passages": np.log(passages.counts),
            "terms": np.log1p(passages.total(np.diff(texts.parts.words.indptr))),
            "cosine": cosine,
            "above": above,
            "mean_above": passages.total(best[0]) / passages.counts,
            "whitened": np.arcsinh(whitened / 2),
            "beyond_words": narrow - above,
            "word": np.maximum(word, hit).clip(0.3, 0.9),
            "all_words": np.maximum(all_words, scattered).clip(0.2, 0.9),
            # It has something like one word of a phrase, nothing like another, and is not like the whole.
            "half": ramp(strongest, 0.4, 0.6)
            * ramp(weakest, 0.45, 0.3)
            * ramp(narrow - above, 0.3, 0.1)
            * (1 - scattered),
        }
        return columns, (0.6 * best[0] + (0.3 if self.phrases else 1) * hits.scattered).astype(np.float32), hits

    def statistics(self, columns: Columns, corpus: Corpus) -> Statistics:
        shares, hit, cosine = corpus.shares, columns["scattered"], columns["cosine"]
        one, rate, usual = shares.min(), shares @ hit, shares @ cosine
        top = np.sort(cosine)[-int(np.clip(len(cosine) // 20, 1, 10)) :].mean()
        vectors = [phrase.directions[1] * corpus.related for phrase in self.phrases]
        return {
            "encoder": bool(vectors),
            "size": np.log(np.clip(len(corpus.passage_shares), 300, 10_000)),
            "phrases": sum(len(phrase.terms) > 1 for phrase in self.phrases) / max(len(vectors), 1),
            "variety": 1 - (np.mean(vectors, axis=0) ** 2).sum() if vectors else 0,
            "length": shares @ columns["passages"],
            "hit_rate": np.log(rate + 1e-4),
            "hits": np.log1p(min(hit.sum(), 30)),
            "hit_cohesion": hit @ (corpus.links @ hit) / (rate + one),
            "wider": np.log1p(shares @ columns["partial"] / (rate + 3 * one)),
            "top_cosine": top,
            "hit_cosine": ((shares * hit) @ cosine + one * top) / (rate + one),
            "usual_cosine": usual,
            "cosine_spread": np.sqrt(shares @ (cosine - usual) ** 2),
        }


def with_compounds(keywords: Sequence[str], corpus: Corpus) -> list[str]:
    """In German, a "Ticketautomat" is about tickets. A stem of under four letters would turn up by accident."""
    if COMPOUNDING.isdisjoint(str((tokenizer := corpus.texts.index.tokenizer).language).split(",")):
        return list(keywords)
    stems = [term[0] for term in map(tokenizer.term, keywords) if len(term) == 1 and len(term[0]) >= 4]
    named = zip(corpus.vocabulary.terms, corpus.vocabulary.labels, strict=True)
    return [*keywords, *(label for (key, *_), label in named if any(_is_compound(key, stem) for stem in stems))]


def _is_compound(word: str, stem: str) -> bool:
    return len(word) >= len(stem) + 3 and stem in word
