"""Builds a BERT for ONNX Runtime whose large products are in 8-bit integers.

Each token's activations get a scale of their own. Ready-made 8-bit files share one scale within a batch, which would
make a text's vector depend on the texts beside it.
"""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from foto.vectors.sentences.bert import Bert, Pair

FUSED = "com.microsoft"
WEIGHT_STEPS = 63
"""Seven bits: without VNNI, a processor adds two products in 16 bits, which a full byte would overflow."""
TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}


@cache
def _messages() -> dict[str, Any]:
    """ONNX's file format. Importing the whole package would take over a second."""
    package = find_spec("onnx")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))


class _Graph:
    def __init__(self) -> None:
        versions = [{"domain": "", "version": 18}, {"domain": FUSED, "version": 1}]
        self.model = _messages()["ModelProto"](ir_version=9, opset_import=versions, graph={"name": "bert"})

    def add(self, operator: str, *inputs: Any, outputs: int = 1, domain: str = "", **attributes: float) -> Any:
        """Inputs are the names of earlier outputs, or arrays."""
        names = [f"node{len(self.model.graph.node)}.{i}" for i in range(outputs)]
        typed = [
            {"name": name, **({"type": "INT", "i": value} if isinstance(value, int) else {"type": "FLOAT", "f": value})}
            for name, value in attributes.items()
        ]
        given = list(map(self._named, inputs))
        self.model.graph.node.add(op_type=operator, domain=domain, input=given, output=names, attribute=typed)
        return names if outputs > 1 else names[0]

    def _named(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        name, constants = f"constant{len(self.model.graph.initializer)}", self.model.graph.initializer
        constants.add(name=name, data_type=TYPES[value.dtype.name], dims=value.shape, raw_data=value.tobytes())
        return name

    def product(self, x: str, weight: np.ndarray) -> str:
        scales, last = np.abs(weight).max(axis=0).clip(1e-12) / WEIGHT_STEPS, np.array([-1], np.int64)
        steps, step, zero = np.round(weight / scales).astype(np.int8), np.float32(1 / 127), np.uint8(128)
        lowest = self.add("Neg", self.add("ReduceMin", x, last))
        reach = self.add("Max", self.add("ReduceMax", x, last), lowest, np.float32(1e-12))
        whole = self.add("QuantizeLinear", self.add("Div", x, reach), step, zero)
        return self.add("Mul", self.add("MatMulIntegerToFloat", whole, steps, step, scales, zero, domain=FUSED), reach)


def as_onnx(bert: Bert) -> bytes:
    """From texts by tokens by width, embedded, to the last layer's states."""
    graph = _Graph()

    def residual(x: str, inner: str, dense: Pair, norm: Pair) -> str:
        total = graph.add("Sum", graph.product(inner, dense[0]), dense[1], x)
        return graph.add("LayerNormalization", total, *norm, epsilon=bert.epsilon)

    x = graph.add("LayerNormalization", "embedded", *bert.norm, epsilon=bert.epsilon)
    for layer in bert.layers:
        parts = graph.add("Split", graph.product(x, layer["attend"][0]), outputs=3, axis=-1, num_outputs=3)
        context = graph.add("MultiHeadAttention", *parts, layer["attend"][1], domain=FUSED, num_heads=bert.heads)
        x = residual(x, context, layer["mix"], layer["mix_norm"])
        inner = graph.add("BiasGelu", graph.product(x, layer["up"][0]), layer["up"][1], domain=FUSED)
        x = residual(x, inner, layer["down"], layer["down_norm"])
    shape = {"dim": [{"dim_param": "texts"}, {"dim_param": "tokens"}, {"dim_value": bert.words.shape[1]}]}
    for ends, name in ((graph.model.graph.input, "embedded"), (graph.model.graph.output, x)):
        ends.add(name=name, type={"tensor_type": {"elem_type": TYPES["float32"], "shape": shape}})
    return graph.model.SerializeToString()
