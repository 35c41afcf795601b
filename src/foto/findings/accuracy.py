"""Corrects a share for the model's errors, as far as an audit or teaching has shown them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from foto.analysis.result import Result
from foto.findings.audit import FEWEST_JUDGEMENTS

Z = 1.959964
LEAST_SEPARATION = 0.1
"""Recall less the rate of false matches. Near 0 the matches say nothing, and the correction would have no bound."""
Range = tuple[float, float, float]
"""An estimate, and the ends of its interval."""


@dataclass(frozen=True)
class Accuracy:
    """In shares of all answers."""

    audited: bool
    matched: float
    true: Range
    precision: Range | None = None
    """Where it is unknown, shares are scaled by true / matched."""

    def corrected(self, share: np.ndarray) -> np.ndarray:
        return self._mapped(share, self.true[0], self.precision[0] if self.precision else None)

    def interval(self, share: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The doubts from chance, the true count and the precision add in squares, on each side by itself (MOVER)."""
        centre, precision = self.corrected(share), self.precision[0] if self.precision else None
        ends = [
            [self.corrected(low), self.corrected(high)],
            [self._mapped(share, end, precision) for end in self.true[1:]],
            *([[self._mapped(share, self.true[0], end) for end in self.precision[1:]]] if self.precision else []),
        ]
        moves = np.array(ends) - centre
        down, up = (
            np.sqrt((move**2).sum(axis=0)) for move in (moves.min(axis=1).clip(max=0), moves.max(axis=1).clip(0))
        )
        return (centre - down).clip(0, 1), (centre + up).clip(0, 1)

    def _mapped(self, share: np.ndarray, true: float, precision: float | None) -> np.ndarray:
        """Rogan and Gladen's (share − false rate) / (recall − false rate), as a line through (matched, true)."""
        if precision is None:
            return (share * true / self.matched if self.matched else share + true).clip(0, 1)
        right = min(precision * self.matched, true)
        separation = right / max(true, 1e-9) - (self.matched - right) / max(1 - true, 1e-9)
        return (true + (share - self.matched) / max(separation, LEAST_SEPARATION)).clip(0, 1)


def accuracy_of(result: Result, s: int, side: str) -> Accuracy | None:
    """An audit judged the aspect and not its sentiment, so a side's share is scaled as the aspect's is."""
    aspect, base = result.aspects[s], max(int(result.answered.sum()), 1)
    matched = np.count_nonzero(result.matches[:, s] & result.answered) / base
    if not (matched or side == "all"):
        return None
    if audit := aspect.audit:
        count, precision = audit["count"], audit.get("precision") if side == "all" and matched else None
        true = count["estimate"] / base, count["low"] / base, count["high"] / base
        return Accuracy(True, matched, true, precision and (precision["estimate"], precision["low"], precision["high"]))
    coded = len(aspect.definition.like) + len(aspect.definition.unlike)
    if coded < FEWEST_JUDGEMENTS:
        return None
    # Teaching has corrected the matches. Its n texts leave the logit of the relevance in doubt by 1 / √(n · p(1 − p)).
    chances = result.relevance[result.answered, s].astype(float)
    doubt = Z / np.sqrt(1 + coded * np.mean(chances * (1 - chances)))
    low, high = (float(expit(logit(chances) + shift).mean()) for shift in (-doubt, doubt))
    return Accuracy(False, matched, (matched, min(low, matched), max(high, matched)))
