"""How a model is trained."""

from dataclasses import dataclass
from math import ceil, isfinite
from numbers import Real

from foto.errors import InputError, require_whole, unknown

FEWEST_STEPS, MOST_STEPS, DEFAULT_EPOCHS = 600, 6000, 25


@dataclass(frozen=True)
class Recipe:
    epochs: int | None = None
    """Passes over the corpus. By default 25, within 600 to 6,000 steps."""
    batch_size: int = 500
    learning_rate: float = 0.01
    schedule: str = "cosine"
    """`cosine` warms up and decays. `constant` is the papers' plain Adam."""
    start: str = "clusters"
    """`clusters` starts from a layout of k-means clusters, `random` as the papers do."""
    ranking_weight: float | None = None
    """FoTo only. 1 is the authors' weight; by default it is higher for rare aspects and lower for common ones."""
    word_dropout: float | None = None
    """The share of a text's words hidden from the encoder in each step. The papers hide none."""

    def __post_init__(self) -> None:
        if self.epochs is not None:
            require_whole("The number of epochs", self.epochs, 1, 1_000_000)
        require_whole("The batch size", self.batch_size, 8, 1_000_000)
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate <= 1):
            raise InputError(f"The learning rate must be above 0 and at most 1, not {self.learning_rate!r}.")
        weight = self.ranking_weight
        if weight is not None and not (isinstance(weight, Real) and isfinite(weight) and weight >= 0):
            raise InputError(f"The ranking weight must be 0 or more, not {weight!r}.")
        if self.word_dropout is not None and not (isinstance(self.word_dropout, Real) and 0 <= self.word_dropout < 1):
            raise InputError(f"The word dropout must be at least 0 and below 1, not {self.word_dropout!r}.")
        for name, choices in (("schedule", ("cosine", "constant")), ("start", ("clusters", "random"))):
            if getattr(self, name) not in choices:
                raise unknown(name, getattr(self, name), choices)

    def size(self, n_texts: int) -> int:
        """A tiny corpus is repeated, because batch norm needs several rows."""
        return min(self.batch_size, max(n_texts, 16))

    def hidden_share(self, n_texts: int) -> float:
        """The encoder learns texts by heart as it sees them again and again, so the default grows with the epochs."""
        epochs = self.steps(n_texts) * self.size(n_texts) / n_texts
        return min(0.3, epochs / 300) if self.word_dropout is None else self.word_dropout

    def steps(self, n_texts: int) -> int:
        per_epoch = n_texts / self.size(n_texts)
        if self.epochs is not None:
            return ceil(self.epochs * per_epoch)
        return min(max(ceil(DEFAULT_EPOCHS * per_epoch), FEWEST_STEPS), MOST_STEPS)
