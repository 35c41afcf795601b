"""The viewer's wire format, which viewer/src/data.ts reads."""

import gzip
import json
from typing import Any

import numpy as np

ALIGNMENT = 8


def pack(content: Any, level: int) -> bytes:
    """Gzip around: the length of a JSON text, the text, and the arrays that it points to."""
    arrays = bytearray()

    def pointer(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        offset = len(arrays)
        arrays.extend(value.tobytes() + bytes(-value.nbytes % ALIGNMENT))
        return {"array": [value.dtype.name, offset, value.size]}

    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=pointer).encode()
    text += b" " * (-(len(text) + 4) % ALIGNMENT)
    return gzip.compress(len(text).to_bytes(4, "little") + text + arrays, level, mtime=0)
