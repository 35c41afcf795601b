"""Typed, frozen values that are saved as JSON beside safetensors. Neither can carry code."""

import json
import mmap
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from safetensors.numpy import load_file, save
from scipy import sparse

from foto.files import SHARD_NAME, read_saved


class Record(msgspec.Struct, frozen=True, dict=True, eq=False):
    """Only its fields are saved, copied or pickled; what a `cached_property` has worked out stays behind."""

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)


class Saved(NamedTuple):
    """A value as it lies on disk, which is what a migration works on."""

    description: Any
    """Plain JSON, in which an array is a name among `arrays`, and a shard's file is its name."""
    arrays: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, value: Any, files: list[Path]) -> "Saved":
        """Adds the shards' files that the value refers to to `files`."""
        named: dict[int, tuple[str, np.ndarray]] = {}

        def plain(part: Any) -> Any:
            if isinstance(part, np.ndarray):
                return named.setdefault(id(part), (str(len(named)), part))[0]  # a shared array is saved once
            if isinstance(part, sparse.csr_array):
                return part.data, part.indices, part.indptr, part.shape
            if isinstance(part, Path):
                files.append(part)
                return part.name
            return part.item()

        return cls(msgspec.to_builtins(value, enc_hook=plain), dict(named.values()))

    def restored(self, kind: Any, shards: Path) -> Any:
        """Checks every field against its type. `shards` is the folder of the files."""

        def typed(wanted: type, part: Any) -> Any:
            if wanted is np.ndarray:
                return self.arrays[part]
            if wanted is sparse.csr_array:
                return sparse.csr_array(tuple(self.arrays[name] for name in part[:3]), shape=tuple(part[3]))
            if not SHARD_NAME.fullmatch(part):
                raise ValueError("A name that leads out of the folder.")
            return shards / part

        return msgspec.convert(self.description, kind, strict=False, dec_hook=typed)

    def write(self, stem: Path) -> None:
        stem.with_suffix(".json").write_text(json.dumps(self.description, ensure_ascii=False), encoding="utf-8")
        stem.with_suffix(".safetensors").write_bytes(as_bytes(self.arrays))

    @classmethod
    def read(cls, stem: Path) -> "Saved":
        description = read_saved(stem.with_suffix(".json"), lambda file: json.loads(file.read_bytes()))
        return cls(description, read_saved(stem.with_suffix(".safetensors"), load_file))


def as_bytes(arrays: Mapping[str, np.ndarray]) -> bytes:
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def mapped_arrays(file: Path) -> dict[str, np.ndarray]:
    """A safetensors file's arrays, read only where they are used. The library itself gives NumPy nothing but copies."""
    with file.open("rb") as opened:
        content = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(content[:8], "little")

    def array(dtype: str, shape: list[int], data_offsets: list[int]) -> np.ndarray:
        kind = "?" if dtype == "BOOL" else f"<{dtype[0].lower()}{int(dtype[1:]) // 8}"
        return np.frombuffer(content, kind, prod(shape), start + data_offsets[0]).reshape(shape)

    return {name: array(**entry) for name, entry in json.loads(content[8:start]).items()}
