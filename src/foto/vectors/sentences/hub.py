"""Finds one version of an encoder: in a folder, among earlier downloads, or on Hugging Face.

The network is asked only for an encoder that is not on this machine, and all files come from one commit.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from foto import telemetry
from foto.errors import InputError
from foto.vectors.sentences.files import (
    DEFAULT_ENCODER,
    PINNED,
    EncoderFiles,
    Version,
    no_runnable_weights,
    runnable_weights,
)
from foto.vectors.sentences.modules import module_files, read_modules
from foto.vectors.sentences.onnx_file import OnnxFile

SETTINGS = "config.json", "modules.json", "sentence_bert_config.json", "config_sentence_transformers.json"
TIMEOUT = 20
BUSY = 429, 500, 502, 503, 504


class Unavailable(InputError):
    """The encoder may well exist, but cannot be had now."""


def find_encoder(name: str, wanted: Version) -> EncoderFiles:
    """Without a version it is the pinned one, or else the one that was downloaded before, or else the latest."""
    if Path(name).is_dir():
        candidates = iter([EncoderFiles(Path(name), name)])
    else:
        pinned = PINNED.get(name, Version())
        wanted = pinned if wanted in (Version(), Version(None, pinned.identity), Version(pinned.revision)) else wanted
        candidates = _from_hub(name, wanted)
    for files in candidates:
        if not wanted.identity or files.identity == wanted.identity:
            return files
    if wanted == PINNED.get(name):
        raise Unavailable(
            f"The hub supplies only another version of the encoder '{name}' than {wanted.revision}. Give a copy of "
            f"that with --encoder FOLDER, or take the other with --encoder {name}@main."
        )
    raise InputError(f"The encoder '{name}' has changed since this analysis was made. Fit it again.")


def _from_hub(name: str, wanted: Version) -> Iterator[EncoderFiles]:
    """The likeliest first. Another commit may hold the same weights, and a mirror may have only the latest."""
    telemetry.turn_off()
    unsure = None
    for folder in _snapshots(name, wanted):
        try:
            files = EncoderFiles(folder, name)
        except InputError:
            continue
        if wanted.identity or all((folder / file).is_file() or _absent(folder, file).exists() for file in SETTINGS):
            yield files
        unsure = unsure or files  # another program may have fetched the weights, and not how to pool them
    for revision in dict.fromkeys([wanted.revision or "main", *["main"] * bool(wanted.identity)]):
        try:
            found = _download(name, revision)
            if not found and revision == "main":
                raise _no_such(name)
        except Unavailable:
            if wanted.identity or not unsure:
                raise
            yield unsure
        else:
            if found:
                yield EncoderFiles(found, name)
            elif not wanted.identity:
                raise InputError(f"The hub has no revision '{revision}' of the encoder '{name}'.")


def _snapshots(name: str, wanted: Version) -> list[Path]:
    """From the hub client's cache, where `main` may point to a commit of which only the README was fetched."""
    from huggingface_hub import constants

    found = list(Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots").glob("*"))
    if wanted.revision and not wanted.identity:
        return [folder for folder in found if folder.name.startswith(wanted.revision)]
    return sorted(found, key=lambda folder: (folder.name != wanted.revision, -folder.stat().st_mtime))


def _absent(snapshot: Path, file: str) -> Path:
    """The mark by which that cache knows a file that a commit does not have."""
    return snapshot.parents[1] / ".no_exist" / snapshot.name / file


def _download(name: str, revision: str) -> Path | None:
    """None if there is no such revision."""
    from huggingface_hub import constants
    from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff, validate_repo_id

    try:
        validate_repo_id(name)
    except HFValidationError:
        raise InputError(f"There is no encoder '{name}'. Give a folder, or a name such as {DEFAULT_ENCODER}.") from None
    try:
        # `model_info` asks the same, but does not wait for a hub that is busy.
        address = f"{constants.ENDPOINT}/api/models/{name}/revision/{quote(revision, safe='')}"
        headers = build_hf_headers()
        reply = http_backoff(
            "GET", address, headers=headers, timeout=TIMEOUT, retry_on_exceptions=(), retry_on_status_codes=BUSY
        )
        if reply.status_code == 404:
            return None
        hf_raise_for_status(reply)
        return _fetch(name, reply.json()["sha"], {file["rfilename"] for file in reply.json()["siblings"]})
    except InputError:
        raise
    except GatedRepoError:
        raise Unavailable(
            f"The encoder '{name}' is gated. Accept its terms at huggingface.co/{name}, and then run `hf auth login` "
            "or set HF_TOKEN."
        ) from None
    except RepositoryNotFoundError:
        raise _no_such(name) from None
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        remedy = "It is busy, so try again later" if status in BUSY else "Run this once with a network"
        raise Unavailable(
            f"The encoder '{name}' is not on this machine, and huggingface.co did not supply it "
            f"({f'HTTP {status}' if status else type(error).__name__}). {remedy}; or copy the model's folder here and "
            "give it with --encoder FOLDER; or use --model foto, which needs no encoder."
        ) from error


def _fetch(name: str, commit: str, offered: set[str]) -> Path:
    """The small files come first, so that a model that cannot be run is refused before its weights are fetched."""
    from huggingface_hub import hf_hub_download

    def fetch(*files: str) -> list[Path]:
        wanted = (file for file in dict.fromkeys(files) if file in offered)
        return [Path(hf_hub_download(name, file, revision=commit)) for file in wanted]

    if "tokenizer.json" not in offered:
        raise InputError(f"'{name}' is not an encoder that foto can run: it has no tokenizer.json.")
    folder = fetch("tokenizer.json", *SETTINGS)[0].parent
    fetch("1_Pooling/config.json", *module_files(folder))
    read_modules(folder, name)
    if not (runnable := [file for file in runnable_weights(folder) if file in offered]):
        raise no_runnable_weights(folder, name)
    if (weights := fetch(runnable[0])[0]).suffix == ".onnx":
        fetch(*(path.relative_to(folder).as_posix() for path in OnnxFile.read(weights).data))
    for mark in (_absent(folder, file) for file in SETTINGS if file not in offered):
        with suppress(OSError):
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
    return folder


def _no_such(name: str) -> InputError:
    return Unavailable(
        f"There is no encoder '{name}', neither as a folder nor on huggingface.co. For a private one, set HF_TOKEN."
    )
