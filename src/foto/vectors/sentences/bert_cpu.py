"""Builds a BERT for ONNX Runtime whose large products are in 8-bit integers.

Each token's activations get a scale of their own. Ready-made 8-bit files share one scale within a batch, which would
make a text's vector depend on the texts beside it.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from foto.vectors.sentences.bert import Bert, Pair

FUSED = "com.microsoft"
WEIGHT_STEPS = 63
"""Seven bits: without VNNI, a processor adds two products in 16 bits, which a full byte would overflow."""


def as_onnx(bert: Bert) -> bytes:
    """From texts by tokens by width, embedded, to the last layer's states."""
    nodes, constants = list[Any](), list[TensorProto]()

    def constant(value: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(constants)}"))
        return constants[-1].name

    def add(operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Inputs are the names of earlier outputs, or arrays."""
        names = [f"node{len(nodes)}.{i}" for i in range(outputs)]
        given = [value if isinstance(value, str) else constant(value) for value in inputs]
        nodes.append(helper.make_node(operator, given, names, **attributes))
        return names if outputs > 1 else names[0]

    def product(x: str, weight: np.ndarray) -> str:
        scales, last = np.abs(weight).max(axis=0).clip(1e-12) / WEIGHT_STEPS, np.array([-1], np.int64)
        steps, step, zero = np.round(weight / scales).astype(np.int8), np.float32(1 / 127), np.uint8(128)
        lowest = add("Neg", add("ReduceMin", x, last))
        reach = add("Max", add("ReduceMax", x, last), lowest, np.float32(1e-12))
        whole = add("QuantizeLinear", add("Div", x, reach), step, zero)
        return add("Mul", add("MatMulIntegerToFloat", whole, steps, step, scales, zero, domain=FUSED), reach)

    def residual(x: str, inner: str, dense: Pair, norm: Pair) -> str:
        return add("LayerNormalization", add("Sum", product(inner, dense[0]), dense[1], x), *norm, epsilon=bert.epsilon)

    x = add("LayerNormalization", "embedded", *bert.norm, epsilon=bert.epsilon)
    for layer in bert.layers:
        parts = add("Split", product(x, layer["attend"][0]), outputs=3, axis=-1, num_outputs=3)
        context = add("MultiHeadAttention", *parts, layer["attend"][1], domain=FUSED, num_heads=bert.heads)
        x = residual(x, context, layer["mix"], layer["mix_norm"])
        inner = add("BiasGelu", product(x, layer["up"][0]), layer["up"][1], domain=FUSED)
        x = residual(x, inner, layer["down"], layer["down_norm"])
    shape = "texts", "tokens", bert.words.shape[1]
    first, last = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("embedded", x))
    graph = helper.make_graph(nodes, "bert", [first], [last], constants)
    versions = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(graph, ir_version=9, opset_imports=versions).SerializeToString()
