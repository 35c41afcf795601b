"""What sentence-transformers does around a network: the prompt before it, and the pooling and layers after it.

Whatever is not known here is refused by name, since leaving it out would give other vectors than the model's.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from scipy.special import erf, expit

from foto.errors import InputError
from foto.files import fingerprint
from foto.geometry import unit
from foto.vectors.sentences.pooling import MODES

WINDOW = 256
LAYER_WEIGHTS = "model.safetensors"
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Identity": lambda x: x,
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "GELU": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "Sigmoid": expit,
    "SiLU": lambda x: x * expit(x),
}
_OWN = "sentence_transformers."


@dataclass(frozen=True)
class Layer:
    """Dense, LayerNorm or Normalize."""

    name: str
    folder: Path
    activation: str = "Identity"
    residual: bool = False

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        try:
            return {name: value.astype(np.float32) for name, value in load_file(self.folder / LAYER_WEIGHTS).items()}
        except (OSError, TypeError, SafetensorError) as error:
            raise InputError(f"Cannot read the encoder's layer '{self.folder}': {error}") from error

    @property
    def identity(self) -> tuple:
        weights = self.name != "Normalize" and fingerprint(self.folder / LAYER_WEIGHTS)
        return self.name, self.activation, self.residual, weights

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self.name == "Normalize":
            return unit(x)
        w = self.weights
        if self.name == "LayerNorm":
            x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
            return x * w["norm.weight"] + w["norm.bias"]
        out = ACTIVATIONS[self.activation](x @ w["linear.weight"].T + w.get("linear.bias", 0))
        if self.residual:
            out = out + (x @ w["residual.weight"].T if "residual.weight" in w else x)
        return out


@dataclass(frozen=True)
class Modules:
    window: int
    lower_case: bool
    prompt: str
    pooling: tuple[str, ...] | None
    """None where the model does not say."""
    pools_prompt: bool
    layers: tuple[Layer, ...]
    width: int | None
    """Where the vectors are cut short."""

    @property
    def is_plain(self) -> bool:
        """The mean or the first token of the text as it is, and nothing more."""
        more = self.lower_case or self.prompt or self.layers or self.width
        return not more and self.pooling in (None, ("mean",), ("cls",))

    @property
    def identity(self) -> tuple:
        if self.is_plain:
            return self.window, self.pooling == ("cls",)
        layers = [layer.identity for layer in self.layers]
        return self.window, self.lower_case, self.prompt, self.pooling, self.pools_prompt, layers, self.width


def module_files(folder: Path) -> list[str]:
    """Those that `modules.json` leads to."""
    paths = [path for _, path in _listed(folder) if path]
    return [f"{path}/{file}" for path in paths for file in ("config.json", LAYER_WEIGHTS)]


def read_modules(folder: Path, name: str) -> Modules:
    try:
        return _read(folder)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = error if isinstance(error, InputError) else f"its settings are damaged ({error!r})"
        raise InputError(
            f"foto cannot run the encoder '{name}': {cause}. Choose another, or pass its vectors with --vectors."
        ) from error


def _read(folder: Path) -> Modules:
    model, network = _json(folder / "config_sentence_transformers.json"), _json(folder / "sentence_bert_config.json")
    config, listed = _json(folder / "config.json"), _listed(folder)
    if (sort := model.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise InputError(f"it is a {sort}, which gives no sentence vectors")
    for place, (module, _) in enumerate(listed):
        known = [["Transformer"], ["Pooling"], ["Dense", "LayerNorm", "Normalize", "Dropout"]][min(place, 2)]
        if module not in known:
            raise InputError(f"it has the module {module}")
    if len(listed) == 1:
        raise InputError("it has no Pooling module")
    if (task := network.get("transformer_task", "feature-extraction")) != "feature-extraction":
        raise InputError(f"its network's task is {task}")
    for modality, call in network.get("modality_config", {}).items():
        if modality == "message" or (modality == "text" and call["method_output_name"] != "last_hidden_state"):
            raise InputError(f"it reads {modality} by its {call['method_output_name']}")

    pooling = folder / (listed[1][1] if listed else "1_Pooling") / "config.json"
    if listed and not pooling.is_file():
        raise InputError(f"it lacks {pooling.parent.name}/config.json")
    layers = [_layer(module, folder / path) for module, path in listed[2:] if module != "Dropout"]
    width = model.get("truncate_dim")
    while layers and layers[-1].name == "Normalize":
        layers.pop()  # every vector is brought to unit length in the end
    return Modules(
        window=min(network.get("max_seq_length") or WINDOW, config.get("max_position_embeddings") or WINDOW),
        lower_case=bool(network.get("do_lower_case")),
        prompt=(model["prompts"][chosen] or "") if (chosen := model.get("default_prompt_name")) else "",
        pooling=_modes(_json(pooling)) if pooling.is_file() else None,
        pools_prompt=_json(pooling).get("include_prompt", True),
        layers=tuple(layers),
        width=int(width) if width else None,
    )


def _modes(config: dict) -> tuple[str, ...]:
    named = config.get("pooling_mode") or [mode for flag, mode in MODES.items() if config.get(flag)] or "mean"
    for mode in (modes := (named,) if isinstance(named, str) else tuple(named)):
        if mode not in MODES.values():
            raise InputError(f"it has the pooling mode '{mode}'")
    return modes


def _layer(module: str, folder: Path) -> Layer:
    config = _json(folder / "config.json")
    for key in ("module_input_name", "module_output_name"):
        if config.get(key) not in (None, "sentence_embedding"):
            raise InputError(f"its {module} module works on {config[key]}")
    for file in () if module == "Normalize" else ("config.json", LAYER_WEIGHTS):
        if not (folder / file).is_file():
            raise InputError(f"its {module} module lacks {folder.name}/{file}")
    if module != "Dense":
        return Layer(module, folder)
    activation = config.get("activation_function", "torch.nn.Tanh")
    if not activation.startswith("torch.") or activation.rpartition(".")[2] not in ACTIVATIONS:
        raise InputError(f"its Dense module has the activation {activation}")
    return Layer(module, folder, activation.rpartition(".")[2], bool(config.get("use_residual")))


def _listed(folder: Path) -> list[tuple[str, str]]:
    """Each module's class and folder. A class of the model's own keeps its full name, and so is not known."""
    try:
        entries = [(entry["type"], str(entry["path"])) for entry in _json(folder / "modules.json")]
        return [(own.rpartition(".")[2] if own.startswith(_OWN) else own, path) for own, path in entries]
    except (TypeError, KeyError, AttributeError) as error:
        raise InputError(f"'{folder / 'modules.json'}' is damaged") from error


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"'{path}' is damaged") from error
