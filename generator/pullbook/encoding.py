"""Bytes to text, however an editor or a shell saved them."""

import codecs
from collections.abc import Iterable, Iterator

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 512


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with Windows-1252 for any byte that is not valid UTF-8."""
    return "".join(decode_chunks([data]))


def decode_chunks(chunks: Iterable[bytes]) -> Iterator[str]:
    """`decode`, a piece at a time. The first piece decides the encoding."""
    decoder = None
    for chunk in chunks:
        decoder = decoder or _decoder_for(chunk)
        yield _rescue_stray_bytes(decoder.decode(chunk))
    if decoder:
        yield _rescue_stray_bytes(decoder.decode(b"", final=True))


def _decoder_for(start: bytes) -> codecs.IncrementalDecoder:
    encoding = next((name for mark, name in _MARKS if start.startswith(mark)), None) or _unmarked(start)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    return codecs.getincrementaldecoder(encoding)(errors)


def _unmarked(start: bytes) -> str:
    """Mostly Latin text in UTF-16 has a zero for every other byte."""
    even, odd = start[0:_SAMPLE:2], start[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 16:
            return encoding
    return "utf-8"


def _rescue_stray_bytes(text: str) -> str:
    """Going byte by byte keeps one stray or cut-off character from garbling the rest of a UTF-8 file."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.translate(
                dict(enumerate(bytes(range(0x80, 0x100)).decode("cp1252", "replace"), 0xDC80))
            )
    return text
