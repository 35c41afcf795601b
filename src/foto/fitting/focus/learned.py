"""An aspect once it is learned: how it scores any text, and how it is saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from foto.aspects.definition import CUTOFF, Aspect
from foto.aspects.evidence import Verdicts
from foto.aspects.relevance import Scorer
from foto.fitting.focus.batch import Batch, Fitted
from foto.fitting.focus.state import words_from_state, words_to_state
from foto.vectors.neighbours import Features, as_graph


@dataclass(frozen=True)
class Extra:
    """The texts beyond a large corpus's sample that a rare aspect was learned with."""

    keys: np.ndarray
    features: Features
    reach: float
    """Only a text whose own score is this high looks for neighbours among them."""


@dataclass(frozen=True)
class Learned:
    scorer: Scorer
    extra: Extra | None = None

    def relevance(self, batch: Batch, verdicts: Verdicts, fitted: Fitted) -> np.ndarray:
        known, neighbours = batch.fitted, batch.neighbours.astype(np.int32)
        if extra := self.extra:
            known = batch.known(fitted, extra.keys)
            near = np.flatnonzero((self.scorer.own_scores(batch.features) >= extra.reach) & (known < 0))
            neighbours[near] = fitted.lookup.with_extra(batch.features[near], neighbours[near], extra.features)
        return self.scorer.of_new(batch.features, verdicts, as_graph(neighbours, len(self.scorer.fitted_scores)), known)

    def to_state(self, i: int) -> dict[str, np.ndarray]:
        scorer, extra = self.scorer, self.extra
        state = {
            "direction": scorer.direction,
            "scores": scorer.fitted_scores,
            "correction": scorer.correction,
            "scale": np.array([scorer.smoothing, scorer.bonus, scorer.cutoff, scorer.softness]),
        }
        if extra:
            vectors, words = extra.features.meaning.astype(np.float16), words_to_state(extra.features.words)
            state |= {"keys": extra.keys, "vectors": vectors, "reach": np.array([extra.reach]), **words}
        return {f"aspect{i}.{name}": array for name, array in state.items()}

    @classmethod
    def from_state(cls, i: int, whole: Mapping[str, np.ndarray]) -> "Learned":
        state = {name.partition(".")[2]: array for name, array in whole.items() if name.startswith(f"aspect{i}.")}
        smoothing, bonus, cutoff, softness = state["scale"].tolist()
        scorer = Scorer(state["direction"], state["scores"], smoothing, bonus, cutoff, softness, state["correction"])
        if "keys" not in state:
            return cls(scorer)
        features = Features(state["vectors"].astype(np.float32), words_from_state(state, len(whole["term_weights"])))
        return cls(scorer, Extra(state["keys"], features, state["reach"].item()))


def substance(aspect: Aspect) -> Aspect:
    """What learning depends on."""
    return replace(aspect, name="", cutoff=CUTOFF)
