"""How a model is trained."""

from dataclasses import dataclass
from math import ceil, isfinite
from numbers import Real

from foto.errors import InputError, require_whole, unknown

FEWEST_STEPS, MOST_STEPS, DEFAULT_EPOCHS = 800, 6000, 25


@dataclass(frozen=True)
class Recipe:
    epochs: int | None = None
    """Passes over the corpus. By default 25, within 800 to 6,000 steps."""
    batch_size: int = 500
    learning_rate: float = 0.01
    schedule: str = "cosine"
    """`cosine` warms up and decays. `constant` is the papers' plain Adam."""
    start: str = "clusters"
    """`clusters` starts from a layout of k-means clusters, `random` as the papers do."""
    ranking_weight: float | None = None
    """FoTo only. 1 is the authors' weight; by default it is higher for rare aspects and lower for common ones."""

    def __post_init__(self) -> None:
        if self.epochs is not None:
            require_whole("The number of epochs", self.epochs, 1, 1_000_000)
        require_whole("The batch size", self.batch_size, 8, 1_000_000)
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate <= 1):
            raise InputError(f"The learning rate must be above 0 and at most 1, not {self.learning_rate!r}.")
        weight = self.ranking_weight
        if weight is not None and not (isinstance(weight, Real) and isfinite(weight) and weight >= 0):
            raise InputError(f"The ranking weight must be 0 or more, not {weight!r}.")
        for name, choices in (("schedule", ("cosine", "constant")), ("start", ("clusters", "random"))):
            if getattr(self, name) not in choices:
                raise unknown(name, getattr(self, name), choices)

    def steps(self, n_texts: int) -> int:
        per_epoch = n_texts / min(self.batch_size, n_texts)
        if self.epochs is not None:
            return ceil(self.epochs * per_epoch)
        return min(max(ceil(DEFAULT_EPOCHS * per_epoch), FEWEST_STEPS), MOST_STEPS)
