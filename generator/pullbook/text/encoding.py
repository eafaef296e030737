"""Bytes to text, however an editor or a shell saved them."""

import io
from typing import TextIO

import chardet

# Each further Latin or Cyrillic encoding makes a short Windows-1252 file likelier to be misread.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp874",
    "cp932", "shift_jis_2004", "euc_jis_2004", "gb18030", "big5hkscs", "cp949",
)  # fmt: skip


def open_text(data: bytes) -> TextIO:
    """Give `data` as text to read in chunks. A byte that does not fit its encoding becomes U+FFFD."""
    # Every byte is examined, since a large file's first accent may come at its end.
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    return io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8", errors="replace", newline="")


def decode(data: bytes) -> str:
    """Give `data` as one string."""
    return open_text(data).read()
