"""What an encoder's ONNX file gives, and which other files it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foto.errors import InputError

FINISHED = "sentence_embedding"
"""The output of an export that holds all of a model's modules."""


@dataclass(frozen=True)
class OnnxFile:
    path: Path
    states: str | None
    """The output that has a vector for each token,"""
    pooled: str | None
    """and the one that has one for each text."""
    data: list[Path]
    """The files that hold its weights, where it does not."""
    quantises: bool

    @classmethod
    def read(cls, path: Path) -> "OnnxFile":
        import onnx
        from google.protobuf.message import DecodeError

        try:
            graph = onnx.load_model_from_string(path.read_bytes()).graph
        except DecodeError as error:
            raise InputError(f"Cannot read the encoder '{path}': {error}") from error
        ranks = {own.name: len(own.type.tensor_type.shape.dim) for own in graph.output if "logits" not in own.name}
        states = [name for name, rank in ranks.items() if rank != 2 and name != FINISHED]
        states.sort(key=lambda name: name not in ("last_hidden_state", "token_embeddings"))
        # Beside the states, another output of a vector a text is BERT's pooler, which no sentence encoder trains.
        pooled = FINISHED if FINISHED in ranks else None if states else next(iter(ranks), None)
        if not (states or pooled):
            raise InputError(f"'{path}' gives no sentence vectors, only {[own.name for own in graph.output]}.")
        places = {entry.value for own in _tensors(graph) for entry in own.external_data if entry.key == "location"}
        quantises = any(node.op_type.startswith("DynamicQuantize") for node in graph.node)
        return cls(path, next(iter(states), None), pooled, [path.parent / own for own in sorted(places)], quantises)


def _tensors(graph: Any) -> Iterator[Any]:
    yield from graph.initializer
    for attribute in (attribute for node in graph.node for attribute in node.attribute):
        yield attribute.t
        yield from _tensors(attribute.g)
