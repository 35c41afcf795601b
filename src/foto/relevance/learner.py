"""FocusMap's learner: scores that need no labels, read as a probability by a calibrator.

That runs twice. From the keywords alone it picks the seeds, and with what those teach it gives the answer.
"""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from foto import limits
from foto.aspects.definition import SENTIMENTS, Aspect
from foto.geometry import along
from foto.records import Record
from foto.relevance import tuning
from foto.relevance.calibrator import Calibrator, shipped
from foto.relevance.corpus import Corpus, normalised, ramp
from foto.relevance.keywords import Columns, Hits, KeywordModel, Statistics
from foto.relevance.propagation import Propagation
from foto.relevance.protocol import Labels, Prediction, Texts
from foto.relevance.rarity import drift, rarity, swelling
from foto.relevance.seeds import SeedModel


class Evidence(NamedTuple):
    columns: Columns
    passage_scores: np.ndarray
    hits: Hits


class PassageScorer(Record, frozen=True, tag="passages"):
    side: str | None
    keywords: KeywordModel
    core: SeedModel
    wide: SeedModel
    propagation: Propagation
    training: Columns
    """The training texts' scores that their neighbours take into account."""
    statistics: Statistics
    for_seeds: Calibrator
    for_answer: Calibrator
    carried: bool
    """Whether the keywords carry the side themselves."""
    drift: float = 0.0
    """In log-odds, the doubt that what was found by meaning is still the aspect."""

    def rough_score(self, vectors: np.ndarray, words: sparse.csr_array) -> np.ndarray:
        return along(vectors, self.propagation.direction[None])[0]

    def predict(self, texts: Texts, labels: Labels) -> Prediction:
        known = vars(self).get("_of_training")
        return known[1] if known and known[0]() is texts.index else self.decide(texts, self.evidence(texts))

    def evidence(self, texts: Texts) -> Evidence:
        found = Evidence(*self.keywords.scores(texts))
        columns = found.columns | _of_neighbours(texts, self.training)
        columns["first"] = _first_guess(texts, found._replace(columns=columns), self.statistics, self.for_seeds)
        (core, ridge), (wide, _) = self.core.scores(texts, ""), self.wide.scores(texts, "wide_")
        columns |= core | wide | self.propagation.scores(texts, columns["scattered"])
        return Evidence(columns, found.passage_scores + ridge, found.hits)

    def decide(self, texts: Texts, found: Evidence) -> Prediction:
        passages, attention = texts.passages, _attention(texts, found.passage_scores / 2)
        log_odds = self._log_odds(found.columns) - tuning.DOUBT * passages.highest(attention * found.hits.struck)
        about = expit(log_odds.astype(float))
        if self.side is None:
            # The user named the word, so a hit matches. Hits keep their order.
            return Prediction(np.maximum(about, found.columns["hit"] * (0.5 + 0.05 * about)), attention)
        # A passage in the aspect's own words needs only not to say the opposite: "Is my parcel late?"
        named = found.hits.scattered
        fitting = _on_side(texts, self.side) + self.carried * named * passages.sentiment[:, 1]
        side = passages.highest(sided := fitting * np.maximum(attention, named) + 1e-9)
        # Where no passage on the aspect takes that side, one on something else must not speak for it.
        attention = np.where((side >= 0.5)[passages.owners], sided / side[passages.owners], attention)
        return Prediction(np.maximum(about, 0.9 * found.columns["scattered"]) * side.clip(0, 1), attention)

    def _log_odds(self, columns: Columns) -> np.ndarray:
        """A mixture of two experts: the calibrator, and for a subject of its own the graph."""
        known = self.statistics
        log_odds = self.for_answer.log_odds(columns, known)
        several = ramp(known["variety"], 0, 0.2)
        lean = tuning.PHRASES_LEAN * known["phrases"] * several + tuning.FOREIGN_LEAN * known["foreign"]
        if self.side:
            # Where hardly anyone takes the other side, as in tickets, "denied refund" must mean more than a complaint.
            return log_odds + lean + tuning.SIDED_LEAN * (2 * ramp(known["opposed"], 0, tuning.CONTESTED) - 1)
        by_graph, subject = _by_graph(columns), _own_subject(known)
        # The graph knows subjects, not their parts. Where it finds texts with half of a phrase, as "stolen phone"
        # for "stolen card", it may only remove.
        change = by_graph - log_odds - min(1.5 * known["found_partial"], 1) * (by_graph - log_odds).clip(0)
        # A phrase that many texts hold is a term here, such as "customer service". Another needs both its halves.
        phrase, term = known["phrases"] * (1 - several), ramp(known["hits"], np.log(11), np.log(30))
        half = phrase * (1 - term) * ramp(known["wider"], 1.5, 2.5) * columns["half"]
        stray = _is_cohesive(known) * (1 - _holds_the_hits(known)) * expit(2 * by_graph) * (1 - columns["scattered"])
        log_odds += subject * tuning.GRAPH_SAY * change + (1 - subject) * (lean + tuning.TERM_LEAN * phrase * term)
        return (
            log_odds - tuning.HALF_DOUBT * half - tuning.STRAY_DOUBT * stray - self.drift * (1 - columns["scattered"])
        )


class PassageLearner(Corpus):
    def learn(self, aspect: Aspect, side: str | None, examples: np.ndarray | None = None) -> PassageScorer:
        if examples is not None:
            return self._learned(aspect, side, examples)
        # What the keywords teach does not change with a name or a mark.
        asked = Aspect(aspect.keywords, "", aspect.strike, aspect.exclude, description=aspect.description)
        return self._remembered(replace(asked, side=aspect.side if side else "auto"), side)

    @cached_property
    def _remembered(self) -> Callable[[Aspect, str | None], PassageScorer]:
        """Through a weak reference: in a cycle, a rare aspect's copy of the sample would outlive its use."""
        return lru_cache(limits.ASPECTS)(partial(PassageLearner._learned, weakref.proxy(self)))

    def _learned(self, aspect: Aspect, side: str | None, examples: np.ndarray | None = None) -> PassageScorer:
        scorer, found = self.study(aspect, side, examples)
        texts, shares, hit = self.texts, self.shares, found.columns["scattered"]
        log_odds = scorer.for_answer.log_odds(found.columns, scorer.statistics)
        by_graph = expit(2 * _by_graph(found.columns))
        size, beyond = shares @ by_graph, by_graph * (1 - hit)
        links = hit @ (self.links @ beyond) + beyond @ (self.links @ hit)
        owners, attention = texts.passages.owners, _attention(texts, found.passage_scores / 2)
        about = (shares * expit(log_odds))[owners] * attention
        more = {
            "excess": np.log((size + 1e-6) / (shares @ expit(1.5 * log_odds + 1) + 1e-6)),
            "linked": (links + 1e-9) / (min(shares @ hit, shares @ beyond) + 1e-9),
            "held": ((shares * hit) @ (by_graph - size) + 1e-9) / (shares @ hit * (1.01 - size) + 1e-9),
            "opposed": normalised(about) @ _on_side(texts, "positive" if side == "negative" else "negative"),
            "foreign": texts.index.tokenizer.language not in ("en", None),
        }
        scorer = scorer.replace(statistics=scorer.statistics | {name: float(value) for name, value in more.items()})
        # What ends at a sharp edge in the graph has not slid: "version control" may be all texts on svn.
        if rare := rarity(scorer.statistics) * float(1 - _is_cohesive(scorer.statistics)):
            by_meaning = normalised((shares * (1 - hit) * expit(3 * log_odds))[owners] * attention)
            swollen = swelling(shares @ ((1 - hit) * (scorer._log_odds(found.columns) > 0)), shares @ hit, rare)
            doubt = max(drift(by_meaning, scorer.keywords.phrases, self), swollen)
            scorer = scorer.replace(drift=tuning.DRIFT_DOUBT * rare * doubt)
        vars(scorer)["_of_training"] = (
            weakref.ref(texts.index),
            scorer.decide(texts, found),
        )  # their evidence is at hand
        return scorer

    def from_keywords(self, keywords: KeywordModel) -> tuple[Evidence, Statistics]:
        columns, passage_scores, hits = keywords.scores(self.texts)
        columns |= _of_neighbours(self.texts, {name: columns[name] for name in ("scattered", "above")})
        return Evidence(columns, passage_scores, hits), keywords.statistics(columns, self)

    def study(
        self, aspect: Aspect, side: str | None, examples: np.ndarray | None = None
    ) -> tuple[PassageScorer, Evidence]:
        """All that the second calibrator needs, which is also what that is trained on."""
        texts, shares, owners = self.texts, self.shares, self.texts.passages.owners
        found, known = self.from_keywords(keywords := KeywordModel.of(aspect, examples, self))
        columns, hit = found.columns, found.columns["scattered"]
        columns["first"] = _first_guess(texts, found, known, shipped("seeds"))
        likely = expit(columns["first"])

        # Without the side, "rude staff" would be learned from the far commoner praise of staff.
        attention = _attention(texts, found.passage_scores) * (_on_side(texts, side) + 0.02 if side else 1)
        sure = expit(columns["first"].astype(float) - rarity(known) * (1 - hit))
        passage_seeds = normalised((shares * sure**tuning.SEED_POWER)[owners] * attention)
        seeds = normalised(texts.passages.highest(passage_seeds))
        core, propagation = SeedModel.of(passage_seeds, self), Propagation.of(seeds, hit, self)
        scores, ridge = core.scores(texts, "")
        # Self-training: the passages that the seeds find say the same in other words, such as "salmon" for food.
        wide = SeedModel.of(normalised(self.passage_shares * likely[owners] ** 0.5 * expit((ridge - 0.45) / 0.1)), self)
        training = {"scattered": hit, "above": columns["above"], "likely": likely, "ridge": scores["ridge"]}
        columns |= (
            scores | wide.scores(texts, "wide_")[0] | propagation.scores(texts, hit) | _of_neighbours(texts, training)
        )

        beyond_hits = normalised(shares * columns["inside"] * (1.001 - hit))
        known |= {
            "mass": np.log(shares @ likely + 1e-4),
            "seed_certainty": seeds @ likely,
            "seeds": np.log(min(1 / (seeds @ seeds), 50)),
            "seed_hits": seeds @ hit,
            "middle": core.middle,
            "noise": np.log(core.noise),
            "wide_noise": np.log(wide.noise),
            "wide_seeds": seeds @ columns["wide_ridge"],
            "hit_level": ((shares * hit) @ columns["level"] + shares.min()) / (shares @ hit + shares.min()),
            "cohesion": propagation.posterior @ propagation.cohesion,
            "wide_cohesion": propagation.cohesion[2],
            "core_cohesion": propagation.cohesion[9],
            "cut": propagation.cut,
            "reach": np.log((shares @ columns["inside"] + 1e-4) / (shares @ likely + 1e-4)),
            "found_partial": beyond_hits @ columns["partial"],
            "agreement": passage_seeds @ found.passage_scores,
            "found_cosine": beyond_hits @ columns["above"],
        }
        statistics = {name: float(value) for name, value in known.items()}
        parts = keywords, core, wide, propagation, training, statistics, shipped("seeds"), shipped("answer")
        scorer = PassageScorer(side, *parts, carried=aspect.side == "auto")
        return scorer, Evidence(columns, found.passage_scores + ridge, found.hits)


def _first_guess(texts: Texts, found: Evidence, statistics: Statistics, calibrator: Calibrator) -> np.ndarray:
    struck = texts.passages.highest(_attention(texts, found.passage_scores) * found.hits.struck)
    return (calibrator.log_odds(found.columns, statistics) - tuning.DOUBT * struck).clip(-12, 6)


def _attention(texts: Texts, scores: np.ndarray) -> np.ndarray:
    return np.exp(tuning.ATTENTION * texts.passages.below_best(scores))


def _on_side(texts: Texts, side: str) -> np.ndarray:
    return texts.passages.sentiment[:, SENTIMENTS.index(side)].astype(np.float32)


def _of_neighbours(texts: Texts, training: Mapping[str, np.ndarray]) -> Columns:
    means = {f"near_{name}": texts.graph @ values for name, values in training.items()}
    return {name: np.sign(mean) * np.sqrt(abs(mean)) for name, mean in means.items()}


def _by_graph(columns: Columns) -> np.ndarray:
    return tuning.GRAPH_SLOPE * (columns["past_cut"] + tuning.GRAPH_MARGIN)


def _own_subject(known: Statistics) -> float:
    """From 0 for a theme that turns up anywhere to 1 for a subject of its own. An island may exceed by more."""
    same = expit((tuning.MOST_EXCESS + 10 * max(known["cohesion"] - 0.9, 0) - known["excess"]) / 0.12)
    return float(_is_cohesive(known) * _holds_the_hits(known) * same * expit((1.3 - known["length"]) / 0.15))


def _is_cohesive(known: Statistics) -> float:
    return expit((known["cohesion"] - tuning.COHESIVE) / 0.012)


def _holds_the_hits(known: Statistics) -> float:
    """If the subject that the graph found lacks the hits, or has no links to them, it is another one."""
    return ramp(known["held"] / tuning.HELD, 1 / 3, 1) * ramp(known["linked"] / tuning.LINKED, 1 / 2, 1)
