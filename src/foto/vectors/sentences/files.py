"""Which files make an encoder, and which encoders are the defaults."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from foto.errors import InputError
from foto.files import fingerprint
from foto.vectors.sentences.bert import is_bert
from foto.vectors.sentences.modules import read_modules
from foto.vectors.sentences.onnx_file import FINISHED, OnnxFile

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SAFETENSORS, ONNX = "model.safetensors", ("onnx/model.onnx", "model.onnx")


class Version(NamedTuple):
    revision: str | None = None
    """Where to find it on the hub."""
    identity: str | None = None
    """How to know it, in any revision or folder."""


PINNED = {
    DEFAULT_ENCODER: Version(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "07d9e041e453abe6f1aa30a49bd6a355901dbfd903ce6cfdab71423271645873"
    ),
    MULTILINGUAL_ENCODER: Version(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "7d783f2bc1448b1095382357a1f6d770406c287025c6520440b66d335ab4d7c9"
    ),
}
"""What the shipped weights were trained on."""


class EncoderFiles:
    def __init__(self, folder: Path, name: str) -> None:
        """Refuses a folder that lacks anything, or holds a model that foto cannot run."""
        self.folder, self.modules = folder, read_modules(folder, name)
        found = [folder / file for file in runnable_weights(folder) if (folder / file).is_file()]
        if not found and (folder / SAFETENSORS).is_file():
            raise no_runnable_weights(folder, name)
        if not (found and (folder / "tokenizer.json").is_file()):
            weights = ", ".join((SAFETENSORS, *ONNX))
            raise InputError(f"'{name}' is not an encoder: it needs tokenizer.json and one of {weights}.")
        self.weights = found[0]
        self.onnx = OnnxFile.read(self.weights) if self.weights.suffix == ".onnx" else None
        for path in self.onnx.data if self.onnx else ():
            if not path.is_file():
                raise InputError(f"The encoder '{name}' lacks '{path.name}', which holds its weights.")
        if self.onnx and self.is_pooled:
            if self.modules.prompt and not self.modules.pools_prompt:
                raise InputError(f"The ONNX file of '{name}' pools all tokens, and its prompt is to be left out.")
            if self.modules.layers and self.onnx.pooled != FINISHED:
                raise InputError(
                    f"The ONNX file of '{name}' does not say whether its output '{self.onnx.pooled}' comes before or "
                    f"after the {self.modules.layers[0].name} module. Export it with the tokens' states."
                )

    @property
    def is_pooled(self) -> bool:
        """Whether the network's own pooling is used. As in sentence-transformers, the model's settings come first."""
        return bool(self.onnx and self.onnx.pooled and not (self.onnx.states and self.modules.pooling))

    @cached_property
    def identity(self) -> str:
        """Changes whenever the vectors would."""
        parts = [fingerprint(self.weights), fingerprint(self.folder / "tokenizer.json"), *self.modules.identity]
        parts += [*map(fingerprint, self.onnx.data if self.onnx else ()), *["pooled"] * self.is_pooled]
        return hashlib.sha256(repr(tuple(parts)).encode()).hexdigest()


def runnable_weights(folder: Path) -> tuple[str, ...]:
    """The best first. A BERT runs faster from its safetensors, and on a GPU too. Any other runs only from ONNX."""
    return (SAFETENSORS, *ONNX) if is_bert(_config(folder)) else ONNX


def no_runnable_weights(folder: Path, name: str) -> InputError:
    return InputError(
        f"The encoder '{name}' is a model of type '{_config(folder).get('model_type')}' without "
        f"{' or '.join(runnable_weights(folder))}. foto runs BERT models from safetensors and any other from ONNX; "
        "choose one of those, or pass your own vectors."
    )


def _config(folder: Path) -> dict:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / "config.json").read_bytes()))
    return {}
