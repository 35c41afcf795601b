"""Renames, merges and splits topics. No text moves, and no other topic changes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from foto import limits
from foto.analysis.result import Result
from foto.analysis.rows import some_rows
from foto.errors import InputError, require_whole
from foto.labels import first_copies
from foto.text import one_line
from foto.topics.describe import distinct_rows
from foto.topics.groups import Groups
from foto.topics.kmeans import kmeans
from foto.topics.mixture import nearest_topic
from foto.topics.names import name_groups
from foto.topics.tree import Layer, next_id
from foto.topics.tuning import EXAMPLES
from foto.words.tokens import Tokens

LONGEST_NAME = 200


def rename(result: Result, topic: int, name: str) -> Result:
    z = result.topic_numbered(topic)
    renamed = replace(result.topics[z], name=_free_name(result, name, [z]))
    edit = Layer([renamed], result.topic_positions[[z]], result.word_distributions[[z]], [renamed.id])
    return _edited(result, edit, f"renamed topic {topic}")


def merge(result: Result, topics: Sequence[int], name: str | None) -> Result:
    """The merged topic has the first one's id and, unless another is given, its name."""
    parts = list(dict.fromkeys(map(result.topic_numbered, topics)))
    if len(parts) < 2:
        raise InputError("Name at least two different topics to merge.")
    old, weights = [result.topics[z] for z in parts], result.topic_sizes[parts] + 1e-6
    name = old[0].name if name is None else _free_name(result, name, parts)
    groups, rows = _groups(result, np.isin(result.topic_index, parts) - 1)
    in_turn = [row for turn in zip_longest(*(topic.examples for topic in old)) for row in turn if row is not None]
    merged = replace(
        old[int(weights.argmax())],
        id=old[0].id,
        name=name,
        words=groups.words(np.isin(result.topic_index[rows], parts)),
        examples=distinct_rows(in_turn, result.own_texts, EXAMPLES),
    )
    position, distribution = (
        np.average(values[parts], axis=0, weights=weights).astype(np.float32)[None]
        for values in (result.topic_positions, result.word_distributions)
    )
    edit = Layer([merged], position, distribution, [topic.id for topic in old])
    return _edited(result, edit, f"merged topics {', '.join(str(topic.id) for topic in old)}")


def split(result: Result, topic: int, parts: int) -> Result:
    """Divides a topic where its texts part on the map. The parts get new ids, from the largest down."""
    z = result.topic_numbered(topic)
    require_whole("The number of parts", parts, 2, max(limits.TOPICS - len(result.topics) + 1, 2))
    points = np.unique(result.positions[result.topic_index == z], axis=0)
    rng = np.random.default_rng(result.settings.seed)
    centres = kmeans(points, parts, rng, starts=10)[0] if len(points) else points
    if len(centres) < parts or len(np.unique(nearest_topic(points, centres))) < parts:
        raise InputError(f"Topic {topic} cannot be split into {parts}: too few of its texts are different.")
    part_of = np.where(result.topic_index == z, nearest_topic(result.positions, centres), -1)
    largest_first = np.argsort(-np.bincount(part_of + 1, minlength=parts + 1)[1:], kind="stable")
    groups, rows = _groups(result, part_of)
    members = [part_of[rows] == part for part in largest_first]
    names = name_groups(groups, members, [other.name for other in result.topics])
    topics = [
        replace(
            result.topics[z],
            id=next_id(result.layers) + i,
            name=name,
            words=groups.words(own),
            examples=rows[groups.examples(own)].tolist(),
        )
        for i, (name, own) in enumerate(zip(names, members, strict=True))
    ]
    distributions = np.array([groups.distribution(own) for own in members], np.float32)
    edit = Layer(topics, centres[largest_first], distributions, [result.topics[z].id])
    return _edited(result, edit, f"split topic {topic} into {', '.join(str(part.id) for part in topics)}")


def undo(result: Result) -> Result:
    if not result.layers[-1].action:
        raise InputError("There is no edit to undo since the last fit or focus.")
    return replace(result, layers=result.layers[:-1])


def _edited(result: Result, edit: Layer, action: str) -> Result:
    return replace(result, layers=[*result.layers, replace(edit, action=action)])


def _free_name(result: Result, name: str, own: Sequence[int]) -> str:
    if not isinstance(name, str) or not 0 < len(name := one_line(name)) <= LONGEST_NAME:
        raise InputError(f"A topic's name is a text of 1 to {LONGEST_NAME} characters.")
    for z, topic in enumerate(result.topics):
        if topic.name == name and z not in own:
            raise InputError(f"Topic {topic.id} is already named '{name}'. Choose another name, or merge the two.")
    return name


def _groups(result: Result, described: np.ndarray) -> tuple[Groups, np.ndarray]:
    """With the row of each distinct text. `described` is each row's group, or -1."""
    some = some_rows(described)
    texts = result.own_texts.at(some)
    # Equal texts with vectors of their own may lie in different topics.
    firsts, of_row = first_copies(list(zip(texts, result.topic_index[some].tolist(), strict=True)))
    texts = [texts[i] for i in firsts]
    return Groups(texts, np.bincount(of_row), Tokens(texts, result.tokenizer), result.vocabulary), some[firsts]
