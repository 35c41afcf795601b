"""Runs an encoder that comes as an ONNX file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from foto.errors import InputError


def load(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    try:
        session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
    except Exception as error:  # the library's errors share no narrower class
        raise InputError(f"Cannot read the encoder '{path}': {error}") from error
    names, output = [entry.name for entry in session.get_inputs()], session.get_outputs()[0].name

    def run(ids: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run([output], {name: inputs[name] for name in names})[0]

    return run
