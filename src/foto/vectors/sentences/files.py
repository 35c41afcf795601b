"""Finds an encoder's files: in a folder, among earlier downloads, or on Hugging Face."""

import json
from contextlib import suppress
from pathlib import Path

from foto import telemetry
from foto.errors import InputError
from foto.vectors.sentences.bert import is_bert

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = ("model.safetensors", "onnx/model.onnx", "model.onnx")
DESCRIPTIONS = ["config.json", "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json", "modules.json"]
TIMEOUT = 20


def weights_in(folder: Path) -> Path | None:
    found = next((folder / name for name in _preferred(folder) if (folder / name).is_file()), None)
    return found if (folder / "tokenizer.json").is_file() else None


def _preferred(folder: Path) -> tuple[str, ...]:
    """A BERT runs faster from its safetensors, and on a GPU too. Any other model runs only from ONNX."""
    with suppress(OSError, ValueError, AttributeError):
        if is_bert(json.loads((folder / "config.json").read_bytes())):
            return WEIGHTS
    return (*WEIGHTS[1:], WEIGHTS[0])


def encoder_folder(name: str) -> Path:
    """Asks the network only for an encoder that is not on this machine yet."""
    if Path(name).is_dir():
        if not weights_in(Path(name)):
            raise InputError(f"'{name}' is not an encoder: it needs tokenizer.json and one of {', '.join(WEIGHTS)}.")
        return Path(name)
    telemetry.turn_off()
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        tokenizer = try_to_load_from_cache(name, "tokenizer.json")
        if isinstance(tokenizer, str) and weights_in(Path(tokenizer).parent):
            return Path(tokenizer).parent
        return _download(name)
    except HFValidationError:
        raise InputError(f"There is no encoder '{name}'. Give a folder, or a name such as {DEFAULT_ENCODER}.") from None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, model_info
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        offered = {file.rfilename for file in model_info(name, timeout=TIMEOUT).siblings or []}
        if offered.isdisjoint(WEIGHTS) or "tokenizer.json" not in offered:
            raise InputError(f"'{name}' is not an encoder that foto can run: it needs tokenizer.json and weights.")
        paths = {file: hf_hub_download(name, file) for file in DESCRIPTIONS if file in offered}
        folder = Path(paths["tokenizer.json"]).parent
        # The weights come last, so that their presence means that the download is complete.
        hf_hub_download(name, next(file for file in _preferred(folder) if file in offered))
    except (InputError, HFValidationError):
        raise
    except RepositoryNotFoundError:
        raise InputError(f"There is no encoder '{name}', neither as a folder nor on huggingface.co.") from None
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise InputError(
            f"The encoder '{name}' is not on this machine, and huggingface.co did not supply it "
            f"({type(error).__name__}). Run this once with a network; or copy the model's folder here and give it "
            "with --encoder FOLDER; or use --model foto, which needs no encoder."
        ) from error
    return folder
