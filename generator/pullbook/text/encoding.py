"""Bytes to text, however an editor or a shell saved them."""

import io
from typing import TextIO

import chardet


def open_text(data: bytes) -> TextIO:
    """Give `data` as text to read in pieces. A byte that does not fit its encoding becomes U+FFFD."""
    # Every byte is examined, since a large file's first accent may come at its end.
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    return io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8", errors="replace", newline="")


def decode(data: bytes) -> str:
    """Give `data` as one string."""
    return open_text(data).read()
