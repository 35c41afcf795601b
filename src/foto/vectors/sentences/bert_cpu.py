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

    def add(operator: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs are the names of earlier outputs, or arrays."""
        name = f"node{len(nodes)}"
        given = [value if isinstance(value, str) else constant(value) for value in inputs]
        nodes.append(helper.make_node(operator, given, [name], **attributes))
        return name

    step, zero, last = np.array(1 / 127, np.float32), np.array(128, np.uint8), np.array([-1], np.int64)

    def quantised(x: str) -> tuple[str, str]:
        """In whole steps of each token's reach, and that reach."""
        reach = add("Max", add("ReduceMax", x, last), add("Neg", add("ReduceMin", x, last)), np.float32(1e-12))
        steps = add("Mul", add("Reshape", reach, last), step)
        whole = add(
            "QuantizeLinear", add("Flatten", x, axis=2), steps, add("Expand", zero, add("Shape", steps)), axis=0
        )
        return add("Reshape", whole, add("Shape", x)), reach

    def product(x: tuple[str, str], weight: np.ndarray) -> str:
        scales = np.abs(weight).max(axis=0).clip(1e-12) / WEIGHT_STEPS
        steps = np.round(weight / scales).astype(np.int8)
        return add("Mul", add("MatMulIntegerToFloat", x[0], steps, step, scales, zero, domain=FUSED), x[1])

    def residual(x: str, inner: str, dense: Pair, norm: Pair) -> str:
        added = add("Sum", product(quantised(inner), dense[0]), dense[1], x)
        return add("LayerNormalization", added, *norm, epsilon=bert.epsilon)

    x = add("LayerNormalization", "embedded", *bert.norm, epsilon=bert.epsilon)
    for layer in bert.layers:
        whole = quantised(x)
        parts = [product(whole, weight) for weight in np.hsplit(layer["attend"][0], 3)]
        context = add("MultiHeadAttention", *parts, layer["attend"][1], domain=FUSED, num_heads=bert.heads)
        x = residual(x, context, layer["mix"], layer["mix_norm"])
        inner = add("BiasGelu", product(quantised(x), layer["up"][0]), layer["up"][1], domain=FUSED)
        x = residual(x, inner, layer["down"], layer["down_norm"])
    shape = "texts", "tokens", bert.words.shape[1]
    first, final = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("embedded", x))
    graph = helper.make_graph(nodes, "bert", [first], [final], constants)
    versions = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(graph, ir_version=9, opset_imports=versions).SerializeToString()
