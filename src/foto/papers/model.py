"""A fitted FoTo, WTM or PLSV: all that it needs to place new texts and to be fitted again."""

from dataclasses import asdict
from typing import Any

import numpy as np

from foto.analysis.result import FittedModel
from foto.papers.recipe import Recipe


class PaperModel(FittedModel, frozen=True, tag="paper"):
    recipe: Recipe
    encoder: dict[str, np.ndarray]
    """The inference network's weights, as `encoder.freeze` gives them."""
    word_vectors: np.ndarray
    has_own_vector: np.ndarray
    word_vector_file: str | None
    rankings: dict[str, np.ndarray]
    """Those that the user supplied, by aspect."""

    def options(self) -> dict[str, Any]:
        changed = {name: value for name, value in asdict(self.recipe).items() if value != getattr(Recipe, name)}
        return {"word_vectors": self.word_vector_file, **changed}
