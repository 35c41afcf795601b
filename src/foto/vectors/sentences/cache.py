"""Vectors already computed, keyed by a hash of encoder and text. It holds no text and is private to the user."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Self

import numpy as np

from foto.files import VECTORS, cache_folder


class VectorCache:
    """A cache that cannot be read or written only costs time, so its failures are not the user's problem."""

    def __init__(self, encoder_identity: str, dtype: type, used: bool = True) -> None:
        self.identity, self.dtype = encoder_identity.encode(), dtype
        self.database = sqlite3.connect(":memory:")
        if not used:
            return
        with suppress(OSError, sqlite3.Error):
            try:
                self._open()
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                    raise
                self.database.close()
                (cache_folder() / VECTORS).unlink()
                self._open()

    def _open(self) -> None:
        (cache_folder() / VECTORS).touch(mode=0o600)
        self.database.close()
        self.database = sqlite3.connect(cache_folder() / VECTORS, timeout=30)
        self.database.execute(
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.database.close()

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(self.identity + text.encode()).digest()[:16]

    def get(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        with suppress(sqlite3.Error):
            self.database.execute("BEGIN")
            for text in texts:
                query = "SELECT CAST(vector AS BLOB), checksum FROM vectors WHERE key = ?"
                row = self.database.execute(query, (self._key(text),)).fetchone()
                if row and zlib.crc32(row[0] or b"") == row[1]:
                    found[text] = np.frombuffer(row[0], self.dtype)
            self.database.commit()
        return found

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        rows = ((self._key(text), vector.tobytes(), zlib.crc32(vector.tobytes())) for text, vector in vectors.items())
        with suppress(sqlite3.Error), self.database:
            self.database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
