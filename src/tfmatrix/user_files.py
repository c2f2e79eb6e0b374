"""Reads a file that a person wrote, in whichever encoding their editor or shell chose."""

from __future__ import annotations

import codecs
from pathlib import Path

from tfmatrix.errors import UserError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: Path, limit_bytes: int) -> str:
    """The text, without a byte-order mark and with "\\n" for every line ending."""
    return read_as_written(path, limit_bytes)[0].replace("\r\n", "\n").replace("\r", "\n")


def read_as_written(path: Path, limit_bytes: int) -> tuple[str, str]:
    """The text with its own line endings, and the encoding in which to write it back."""
    try:
        with path.open("rb") as file:
            data = file.read(limit_bytes + 1)
    except OSError as error:
        raise UserError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit_bytes:
        raise UserError(f"{path}: it is larger than the limit of {limit_bytes / 2**20:g} MiB")
    encoding = _encoding(data)
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UserError(f"{path}:{line}: this is not valid text; save the file as UTF-8") from None


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # These formats begin with an ASCII character, so a zero byte beside it gives UTF-16 away.
    if data[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if data[:1] == b"\0" else "utf-8"
