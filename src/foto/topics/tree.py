"""The topics that a model found, and the user's edits on top of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foto.topics.mixture import nearest_topic, topic_proportions


@dataclass(frozen=True)
class Topic:
    id: int
    name: str
    words: Sequence[str]
    examples: Sequence[int]
    """Rows of its most typical texts."""
    aspect: str | None = None
    """The aspect that it is a kind of."""
    theme: str | None = None


@dataclass(frozen=True)
class Layer:
    """Topics that share out some texts by nearness: a model's topics all texts, an edit's those of `replaced`.

    Renaming replaces one topic by one, merging several by one, and splitting one by several.
    """

    topics: Sequence[Topic]
    positions: np.ndarray
    distributions: np.ndarray
    """Topics by terms."""
    replaced: Sequence[int] = ()
    action: str = ""
    """The edit in words, while it can be undone."""

    @property
    def ids(self) -> np.ndarray:
        return np.array([topic.id for topic in self.topics], int)


def flattened(layers: Sequence[Layer]) -> Layer:
    """The topics that remain after all edits, by id."""
    remaining: dict[int, tuple[Topic, np.ndarray, np.ndarray]] = {}
    for layer in layers:
        for gone in layer.replaced:
            del remaining[gone]
        remaining |= {
            entry[0].id: entry for entry in zip(layer.topics, layer.positions, layer.distributions, strict=True)
        }
    topics, positions, distributions = zip(*(remaining[key] for key in sorted(remaining)), strict=True)
    return Layer(topics, np.array(positions), np.array(distributions))


def ids_by_layer(layers: Sequence[Layer], positions: np.ndarray) -> Iterator[np.ndarray]:
    """Each text's topic id after each layer; -1 for a text without a position."""
    ids = np.r_[layers[0].ids, -1][nearest_topic(positions, layers[0].positions)]
    yield ids
    for edit in layers[1:]:
        ids, moved = ids.copy(), np.isin(ids, edit.replaced)
        ids[moved] = edit.ids[nearest_topic(positions[moved], edit.positions)]
        yield ids


def indices(ids: np.ndarray, layer: Layer) -> np.ndarray:
    """From topic ids to places in the layer; -1 for any other id."""
    places = np.full(max(ids.max(initial=0), layer.ids.max()) + 2, -1)
    places[layer.ids] = np.arange(len(layer.topics))
    return places[ids]


def proportions(layers: Sequence[Layer], positions: np.ndarray) -> np.ndarray:
    """Texts by remaining topics: Eq. 2, with the share of replaced topics passed on by Eq. 2 again."""
    shares: dict[int, np.ndarray] = {}
    for layer in layers:
        passed_on = sum(shares.pop(gone) for gone in layer.replaced) if layer.replaced else 1.0
        within = topic_proportions(positions.astype(float), layer.positions.astype(float))
        shares |= {topic.id: passed_on * column for topic, column in zip(layer.topics, within.T, strict=True)}
    return np.column_stack([shares[key] for key in sorted(shares)])


def with_examples(
    layers: Sequence[Layer], positions: np.ndarray, choose: Callable[[np.ndarray, Layer], Sequence[Sequence[int]]]
) -> list[Layer]:
    """`choose` takes each text's place in a layer, and returns the examples of that layer's topics."""
    renewed = []
    for layer, ids in zip(layers, ids_by_layer(layers, positions), strict=True):
        examples = zip(layer.topics, choose(indices(ids, layer), layer), strict=True)
        renewed.append(replace(layer, topics=[replace(topic, examples=rows) for topic, rows in examples]))
    return renewed


def next_id(layers: Sequence[Layer]) -> int:
    return max(int(layer.ids.max()) for layer in layers) + 1
