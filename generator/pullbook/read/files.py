"""Tells a file's format from its content, and hands it to that format's reader."""

import io
import re
import stat
import zlib
from collections.abc import Iterator
from dataclasses import replace
from gzip import BadGzipFile, GzipFile
from pathlib import Path
from typing import BinaryIO

from pullbook.model import Reading
from pullbook.read import limits
from pullbook.read.limits import UnreadableError, check_size
from pullbook.read.notes import read_note
from pullbook.read.payloads import read_json
from pullbook.read.payloads.stream import HTTP_HEADERS
from pullbook.read.records import with_inferred_merge
from pullbook.text.encoding import decode, open_text

Stream = BinaryIO | GzipFile

NOTE_SUFFIX = ".note.md"
GZIP_MARK = b"\x1f\x8b"
_SAMPLE_BYTES = 16_384
_CHUNK_BYTES = 4 * limits.MEGABYTE

# `{"url"`, `[{` or `[]`, but not the Markdown link `[Skip to content](…)` or the template `{{ message }}`.
_JSON = re.compile(r'[\[\s]*+(?:\{\s*+(?:["}]|\Z)|\](?![(\[])|\Z)')
# gh and jq colour what they print on a terminal.
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_CUT_COLOUR = re.compile(r"\x1b(?:\[[0-9;]{0,30})?\Z")
# Output pasted with the command that printed it, a heading or a code fence above it.
_JSON_BELOW_TEXT = re.compile(
    r'(?:[^\n<]{0,300}\n){1,6}?(?=[ \t]*(?:(?:\[\s*)*+\{\s*"[\w-]+"\s*:|\[\]\r?\n)|HTTP/[0-9.]+ [0-9])'
)
# A very short copy of a page can have JSON or HTML in its description.
_PAGE_HEADER = re.compile(r"commits? into|^title:\t", re.MULTILINE)

_SIGNATURES = (
    (b"%PDF-", "a PDF"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF8", "a GIF image"),
    (b"PK\x03\x04", "a zip archive or an office document"),
    (b"bplist0", "a Safari web archive"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"\xd0\xcf\x11\xe0", "an office document"),
    (b"\x1f\x8b", "a file that was zipped twice"),
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")
_MOST_CONTROLS = 0.02  # random bytes have about 7%


def read_bytes(data: bytes, path: str) -> Reading:
    """Read a file's content. `path` names the reading, and matters only in that notes end in `.note.md`."""
    return _read(io.BytesIO(data), path)


def read_file(file: Path, path: str) -> Reading:
    """Read a file from disk. `path` names the reading."""
    try:
        if not stat.S_ISREG(file.stat().st_mode):  # opening a pipe would wait for ever
            what = "a folder" if file.is_dir() else "a pipe or a device"
            return Reading(
                path=path, problem=f"this is {what}, not a file. Give a saved page or a JSON file."
            )
        with file.open("rb") as stream:
            return _read(stream, path)
    except OSError as error:
        return Reading(path=path, problem=cannot_open(error))


def cannot_open(error: OSError) -> str:
    """Word the problem of a file or folder that the system will not open."""
    return f"this cannot be read ({error.strerror or error}). Check that it exists and that you may read it."


def _read(file: BinaryIO, path: str) -> Reading:
    try:
        reading = _read_stream(*_unzipped(file), path)
    except UnreadableError as error:
        return Reading(path=path, problem=str(error))
    except MemoryError:
        return Reading(path=path, problem=limits.OUT_OF_MEMORY)
    except (BadGzipFile, EOFError, zlib.error):
        return Reading(path=path, problem="this gzip file is cut off or damaged. Download it again.")
    return replace(reading, path=path, records=tuple(map(with_inferred_merge, reading.records)))


def _unzipped(file: BinaryIO) -> tuple[Stream, int]:
    """The content and its size. Measuring a zipped one stops at the largest limit, and keeps nothing."""
    if file.read(len(GZIP_MARK)) != GZIP_MARK:
        return file, file.seek(0, io.SEEK_END)
    file.seek(0)
    unzipped = GzipFile(fileobj=file)
    return unzipped, unzipped.seek(limits.JSON_BYTES + 1)


def _read_stream(stream: Stream, size: int, path: str) -> Reading:
    stream.seek(0)
    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    start = decode(sample)
    _refuse_binary(sample, start)
    if path.lower().endswith(NOTE_SUFFIX):
        check_size(size, "a note", limits.NOTE_BYTES, "Shorten it.")
        return read_note(decode(stream.read()))
    if (first_line := _first_line_of_json(_COLOUR.sub("", start))) is not None:
        check_size(size, "JSON", limits.JSON_BYTES, "Split it into several files.")
        text = open_text(stream.read())
        for _ in range(first_line):
            text.readline()
        chunks = iter(lambda: text.read(_CHUNK_BYTES), "")
        return read_json(_uncoloured(chunks) if "\x1b" in start else chunks, first_line)
    check_size(size, "a page", limits.PAGE_BYTES, "Save the page as HTML only, or as text.")
    from pullbook.read.pages import read_pages  # slow to load, and a site of JSON does without it

    return read_pages(stream.read())


def _uncoloured(chunks: Iterator[str]) -> Iterator[str]:
    held = ""
    for chunk in chunks:
        text = _COLOUR.sub("", held + chunk)
        held = cut[0] if (cut := _CUT_COLOUR.search(text)) else ""
        yield text.removesuffix(held)


def _first_line_of_json(start: str) -> int | None:
    if start.strip() and _JSON.match(start):
        return 0
    preamble = HTTP_HEADERS.match(start) or _JSON_BELOW_TEXT.match(start)
    if preamble and not _PAGE_HEADER.search(preamble[0]):
        return preamble[0].count("\n")
    return None


def _refuse_binary(sample: bytes, decoded: str) -> None:
    """Raise unless the start of a file is text."""
    what = next((name for signature, name in _SIGNATURES if sample.startswith(signature)), None)
    if not what and len(_CONTROL.findall(decoded)) > max(1, _MOST_CONTROLS * len(decoded)):
        what = "a binary file"
    if what:
        raise UnreadableError(
            f"this is {what}, which Pullbook cannot read. Save the pull request's page as HTML or plain text."
        )
