"""How relevant each text is to an aspect. `protocol` says what a learner must offer."""

from foto.relevance.propagation import GraphScorer, learn_by_propagation
from foto.relevance.protocol import Learner

AnyScorer = GraphScorer
"""The union of all scorers that a saved analysis may hold."""
learn: Learner[AnyScorer] = learn_by_propagation
