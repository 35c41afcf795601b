"""The calibrator's training aspects: of every rarity, on every kind of corpus and encoder that foto meets."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from benches import Bench, Case
from corpora import FOLDS, HERE, NEWS, REAL, SUBREDDITS, WRITTEN, Sources, code_book, keyword_lists, signs_on
from safetensors.numpy import load_file

from foto.geometry import unit
from foto.topics.kmeans import kmeans
from foto.vectors.sentences.adapter import Adapter, adapter_for
from foto.vectors.sentences.calibration import PAIRS
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder

ASPECTS = tomllib.loads((HERE / "aspects.toml").read_text("utf-8"))
NEWS_ASPECTS = tomllib.loads((HERE.parents[1] / "benchmarks/aspects.toml").read_text("utf-8"))
STRUNG = {"rated_reviews": (2, 5), "alexa_reviews": (2, 5), "restaurants": (2, 5), "courses": (3,), "electronics": (4,)}
"""How many texts are strung together, to make longer reviews in which each theme is commoner."""
MULTILINGUAL = "alexa_reviews", "rated_reviews", "restaurants", "dining", "reddit_life", "reddit_world"


class ToyEncoder(Encoder):
    """Made-up words, for themes that do not touch: the limit that real corpora only approach."""

    def __init__(self, rng: np.random.Generator) -> None:
        width, letters, spread = rng.choice([48, 128]), "bcdfghjklmnpqrstvwxz", rng.uniform(0.5, 1.1)
        size, self.table = rng.integers(8, 20), {}
        self.words = [[f"q{a}o{b}u" for b in letters[:size]] for a in letters[: rng.integers(4, 13)]]
        for words, axis in zip(self.words, rng.normal(size=(len(self.words), width)), strict=True):
            self.table |= {word: axis + rng.normal(0, spread, width) for word in words}
        for word, sentence in PAIRS.items():
            self.table[word] = rng.normal(size=width)
            self.table[sentence] = self.table[word] + rng.normal(0, rng.uniform(1.2, 2.2), width)

    def encode(self, texts: Sequence[str], progress: object = None) -> np.ndarray:
        parts = ([text] if text in self.table else text.split() for text in texts)
        return unit(np.array([sum(self.table[word] for word in words) for words in parts])).astype(np.float16)


@dataclass
class TrainingSet:
    sources: Sources
    work: Path
    """With the adapters for the folds."""

    @cached_property
    def _encoders(self) -> dict[str, Encoder | None]:
        default, static = Encoder(DEFAULT_ENCODER), StaticEncoder(DEFAULT_ENCODER)
        return {"default": default, "plain": default, "static": static, "multi": Encoder(MULTILINGUAL_ENCODER)}

    def bench(self, name: str, kind: str = "default", table: pd.DataFrame | None = None) -> Bench:
        """`name` is a corpus's, with a suffix where `table` was made from that."""
        source, encoder = name.partition("~")[0], self._encoders[kind]
        adapter = adapter_for(encoder) if kind != "plain" else None
        for number, fold in enumerate(FOLDS):
            if source in fold and kind == "default":
                adapter = Adapter(
                    {k: v.astype("f4") for k, v in load_file(self.work / f"{number}.safetensors").items()}
                )
        table = self.sources.table(name) if table is None else table
        return Bench(f"{name}@{kind.replace('plain', 'default')}", table, encoder, adapter, self.work)

    def __iter__(self) -> Iterator[Case]:
        """Bench by bench, so that only one need be in memory."""
        self.rng = np.random.default_rng(0)
        for name in (*REAL, *WRITTEN):
            yield from self._feedback(name)
        for name in (*(f"reddit_{name}" for name in SUBREDDITS), *NEWS):
            yield from self._one_subject(name)
        for number, pool in enumerate(ASPECTS["pools"]):
            for size in (1, 2.5, 6):
                yield from self._pooled(
                    self.bench(f"pool{number}~{size}", table=_strung(map(self.sources.table, pool.split()), size))
                )
        for number in range(24):
            yield from self._toy(number)

    def _some(self, cases: Iterable[Case], share: float) -> list[Case]:
        """Without an encoder, only a keyword that some text holds can be asked for."""
        drawn = [case for case in cases if self.rng.random() < share]
        return [case for case in drawn if case.bench.encoder or any(case.bench.holds(w).any() for w in case.keywords)]

    def _feedback(self, name: str) -> Iterator[Case]:
        bench, (group, share) = self.bench(name), ("real", 1) if name in REAL else ("written", 0.3)
        yield from self._some(_coded(bench, name, group), share)
        yield from self._strays(bench, 20 if name in REAL else 3)
        for other in (self.bench(name, "static"), self.bench(name, "plain"), _own_vectors(bench)):
            yield from self._some(_coded(other, name, group), share / 10)
        if name in MULTILINGUAL:
            yield from self._some(_coded(other := self.bench(name, "multi"), name, group), 0.5)
            yield from self._strays(other, 10)
        for size in STRUNG.get(name, ()):
            longer = self.bench(f"{name}~{size}", table=_strung([bench.table.dropna()], size))
            yield from self._some(_coded(longer, name, "long"), 0.7)
            yield from self._strays(longer, 14)

    def _one_subject(self, name: str) -> Iterator[Case]:
        bench, (group, share) = self.bench(name), ("news", 1) if name in NEWS else ("reddit", 0.3)
        # Subjects with clean edges, as intents and tags have: only titles that lie among their own, alone or in twos.
        table = bench.table.iloc[bench.distinct.rows]
        labels = pd.get_dummies(table["label"]).to_numpy(float)
        tight = self.bench(
            f"{name}~tight", table=table[((bench.learner.texts.graph @ labels) * labels).sum(axis=1) >= 0.4]
        )
        pairs = table.assign(row=np.arange(len(table)), pair=table.groupby("label").cumcount() // 2).groupby(
            ["label", "pair"]
        )
        paired = pairs.agg({"text": " ".join, "row": list}).reset_index()
        vectors = bench.distinct.encoded.meaning
        twos = replace(
            self.bench(f"{name}~twos", table=paired),
            vectors=lambda: np.array([vectors[own].sum(axis=0) for own in paired["row"]]),
        )
        yield from self._some(_labelled(bench, name, group), share)
        yield from self._some(_labelled(tight, name, "tight"), 0.8)
        yield from self._some(_labelled(twos, name, "twos"), share)
        yield from _narrower(tight, name, self.rng)
        yield from _oblique(twos, name, self.rng)
        for each in (bench, tight, twos, self.bench(f"{name}~3", table=_strung([tight.table], 3))):
            yield from _wide(each, name)
        yield from self._some(_labelled(self.bench(name, "static"), name, group), 0.1)
        yield from self._some(_labelled(_own_vectors(tight), name, "tight"), 0.3)
        yield from (*self._strays(tight, 8), *self._strays(twos, 6)) if name not in NEWS else ()
        if name in MULTILINGUAL:
            yield from _labelled(self.bench(f"{name}~tight", "multi", tight.table), name, "tight")

    def _strays(self, bench: Bench, count: int) -> Iterator[Case]:
        """Aspects that the corpus lacks, and words that belong to no subject, which are to find only their hits."""
        for keyword in self.rng.choice(ASPECTS["absent"], count, replace=False).tolist():
            if not (holds := bench.holds(keyword)).any():
                yield Case(bench, "absent", [keyword], holds)
        learner = bench.learner
        holders, weights = learner.holds.sum(axis=0), bench._read[-1][-1]
        rare = [learner.vocabulary.labels[i] for i in np.flatnonzero((holders <= 12) & (weights < 1.2))]
        passing = self.rng.permutation(ASPECTS["passing"])[: (count + 1) // 2], self.rng.permutation(rare)[: count // 3]
        yield from (
            Case(bench, "rare", [keyword], bench.holds(keyword)) for keyword in np.concatenate(passing).tolist()
        )

    def _pooled(self, bench: Bench) -> Iterator[Case]:
        yield from self._strays(bench, 12)
        for codes, lists in ASPECTS["shared"].items():
            for typed in lists.split("|"):
                words, sign = typed.rstrip("+-"), typed[-1].strip("abcdefghijklmnopqrstuvwxyz")
                if (case := _case(bench, "pooled", keyword_lists(words)[0], codes, sign)).truth.clip(0).sum() >= 10:
                    yield case

    def _toy(self, number: int) -> Iterator[Case]:
        toy = ToyEncoder(rng := np.random.default_rng(number))
        *used, unused = toy.words
        themes = rng.choice(len(used), int(np.exp(rng.uniform(3, 7.5))), p=rng.dirichlet(np.full(len(used), 2.0)))
        length, marked = rng.integers(3, 7), rng.random(len(themes)) < rng.uniform(0.02, 0.15)
        texts = [
            " ".join([*rng.choice(used[theme][:-1], length, replace=False), *unused[1:2] * int(mark)])
            for theme, mark in zip(themes, marked, strict=True)
        ]
        bench = Bench(f"toy{number}", pd.DataFrame({"text": texts}), toy, None, self.work)
        yield from (Case(bench, "toy", [unused[1]], marked), Case(bench, "toy", [unused[0]], marked & False))
        for theme, word in zip(themes[:3], (0, 1, -1), strict=True):
            yield Case(bench, "toy", [used[theme][word]], themes == theme)
        yield Case(_own_vectors(bench), "toy", [texts[0].split()[0]], themes == themes[0])


def _own_vectors(bench: Bench) -> Bench:
    def vectors() -> np.ndarray:
        return bench.distinct.spread(bench.distinct.encoded.vectors, 0)

    return Bench(f"{bench.name}~own", bench.table, None, None, bench.work, vectors)


def _strung(tables: Iterable[pd.DataFrame], size: float) -> pd.DataFrame:
    rng, parts = np.random.default_rng(0), []
    for table in tables:
        groups = np.cumsum(rng.random(len(table)) < 1 / size)
        parts.append(table.sample(frac=1, random_state=0).groupby(groups).agg({"text": "\n".join, "label": " ".join}))
    return pd.concat(parts, ignore_index=True)


def _case(bench: Bench, group: str, keywords: list[str], codes: str, sign: str) -> Case:
    """The calibrator says whether a text is on the subject. The other side's texts are sentiment's to remove."""

    def truth(signs: list[str] | None) -> int:
        if signs is None or (sign and sign not in signs and set(signs) - {"0"}):
            return -1
        return sign in signs if sign else bool(signs)

    side = {"+": "positive", "-": "negative"}.get(sign)
    return Case(bench, group, keywords, np.array(list(map(truth, signs_on(codes, bench.table["label"])))), side)


def _coded(bench: Bench, name: str, group: str) -> Iterator[Case]:
    for code, lists in code_book(name).items():
        case = _case(bench, group, [], re.escape(stem := code.rstrip("+-")), code[len(stem) :])
        yield from (replace(case, keywords=keywords) for keywords in lists if (case.truth == 1).sum() >= 3)


def _labelled(bench: Bench, name: str, group: str) -> Iterator[Case]:
    if name in NEWS:
        aspects = [
            (own["labels"], [own["keywords"], own["keywords"][:1]][: len(own["keywords"])])
            for own in NEWS_ASPECTS[name]
        ]
    else:
        aspects = [([label], keyword_lists(lists)) for label, lists in SUBREDDITS[name.removeprefix("reddit_")].items()]
    for labels, lists in aspects:
        truth = bench.table["label"].isin(labels).to_numpy()
        yield from (Case(bench, group, keywords, truth) for keywords in lists if truth.sum() >= 5)


def _subjects(bench: Bench, name: str, fewest: int) -> Iterator[tuple[Case, np.ndarray, np.ndarray]]:
    """Each large one, with its texts, and which terms all texts hold."""
    holds = (bench.learner.texts.whole.words > 0).astype(np.float32)
    for case in {case.truth.tobytes(): case for case in reversed(list(_labelled(bench, name, "")))}.values():
        if len(texts := np.unique(bench.distinct.of_row[case.truth])) >= fewest:
            yield case, texts, holds


def _narrower(bench: Bench, name: str, rng: np.random.Generator) -> Iterator[Case]:
    """Phrases that pick a part of a subject: a cluster within it, named by the subject and the cluster's own word."""
    for case, texts, holds in _subjects(bench, name, 80):
        parts, subject = kmeans(bench.distinct.encoded.meaning[texts], 3, rng)[1], case.keywords[0]
        for part in range(3) if " " not in subject else ():
            inside, outside = (holds[texts[chosen]].mean(axis=0) for chosen in (parts == part, parts != part))
            word = bench.learner.vocabulary.labels[term := np.argmax(inside - 4 * outside)]
            if inside[term] >= 0.15 and subject.lower() not in word.lower():
                truth = np.isin(bench.distinct.of_row, texts[parts == part]) | (case.truth & bench.holds(word))
                yield Case(bench, "narrow", [f"{subject} {word}"], truth)


def _oblique(bench: Bench, name: str, rng: np.random.Generator) -> Iterator[Case]:
    """A subject asked for by a word that few of its texts use, and hardly any others."""
    learner = bench.learner
    for case, texts, holds in _subjects(bench, name, 60):
        inside = holds[texts].sum(axis=0)
        fit = np.flatnonzero(
            ((inside >= 0.8 * holds.sum(axis=0).clip(1)) & (inside <= 0.06 * len(texts)))[: len(learner.term_vectors)]
        )
        nearness = learner.term_vectors[fit] @ bench.distinct.encoded.meaning[texts].mean(axis=0)
        if len(fit) >= 3:
            yield Case(
                bench, "oblique", [learner.vocabulary.labels[rng.choice(fit[np.argsort(-nearness)[:3]])]], case.truth
            )


def _wide(bench: Bench, name: str) -> Iterator[Case]:
    for lists, labels in ASPECTS["wide"].get(name, {}).items():
        truth = np.array([not set(labels.split()).isdisjoint(label.split()) for label in bench.table["label"]])
        yield from (Case(bench, "wide", keywords, truth) for keywords in keyword_lists(lists) if truth.sum() >= 10)
