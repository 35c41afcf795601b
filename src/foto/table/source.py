"""From a file or a pipe to its bytes, unpacked, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from pathlib import PurePath
from typing import IO, Any

from foto import limits
from foto.errors import InputError

CHUNK = 1 << 24
SOUND_LETTERS = 0.5
"""For each stray byte, in damaged UTF-8. Chinese and Japanese code pages give about half as many by chance."""
PACKINGS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def check_size(size: int) -> None:
    limits.check(size, limits.UNPACKED_BYTES, "bytes in it, unpacked", "Keep only the columns that you need.")


def read_stream(stream: IO[bytes]) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(CHUNK):
        check_size(content.write(chunk) and content.tell())
    return content.getvalue()


def unpacked(content: bytes, name: PurePath) -> tuple[bytes, PurePath]:
    """With the name of what was inside."""
    if name.suffix.lower() == ".zip":
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = [file for file in archive.infolist() if not (file.is_dir() or is_hidden(PurePath(file.filename)))]
            if len(files) != 1:
                raise InputError(f"it holds {len(files)} files, not one table. Unpack it first.")
            if files[0].flag_bits & 1:
                raise InputError("it needs a password. Unpack it first.")
            check_size(files[0].file_size)
            return archive.read(files[0]), PurePath(files[0].filename)
    packing = name.suffix.lower() if name.suffix.lower() in PACKINGS else ""
    if not packing and not content.startswith(b"\x1f\x8b"):
        return content, name
    unpack = PACKINGS[packing or ".gz"]
    # Measured first, so that a small file that unpacks without end is refused without filling the memory.
    size, stream = 0, unpack(io.BytesIO(content))
    while chunk := stream.read(CHUNK):
        check_size(size := size + len(chunk))
    return unpack(io.BytesIO(content)).read(), PurePath(name.stem) if packing else name


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def decode(content: bytes, encoding: str | None) -> str:
    """As in PYTHONIOENCODING, `utf-8:replace` also says what to do with a bad byte."""
    import chardet

    name, _, errors = (encoding or "").partition(":")
    name = name or chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"] or ""
    if not name:
        raise InputError("it is not a text file.")
    try:
        if not encoding and not name.lower().startswith("utf"):
            _refuse_damaged_utf8(content)
        return content.decode(name, errors or "strict").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = 1 + max(content.count(end, 0, error.start) for end in (b"\n", b"\r"))
        name = "utf-8" if error.encoding == "utf-8" else name
        raise InputError(
            f"line {line} is not valid {name}. Mend it, or read such bytes as \ufffd with --encoding {name}:replace. "
            "If the file has another encoding, name that with --encoding."
        ) from error
    except LookupError:
        raise InputError(f"there is no encoding '{encoding}'.") from None


def _refuse_damaged_utf8(content: bytes) -> None:
    """One stray byte rules UTF-8 out for a detector, whose code page would then garble every other line."""
    sound = content.decode(errors="ignore")
    letters, strays = len(sound) - len(sound.encode("ascii", "ignore")), len(content) - len(sound.encode())
    if letters >= SOUND_LETTERS * strays:
        content.decode()


def lines_of(text: str) -> list[str]:
    """Not str.splitlines, which also breaks at characters that texts may hold."""
    check_lines(text)
    return [line.rstrip("\n") for line in io.StringIO(text, newline=None)]


def check_lines(text: str) -> None:
    """Counted before they are split, which takes many times the memory. A record may span a few lines."""
    limits.check(max(text.count("\n"), text.count("\r")), 2 * limits.ROWS, "lines")
