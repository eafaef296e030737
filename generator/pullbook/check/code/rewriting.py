"""A file's bytes with some replacements made, and with all else as it was."""

import re
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from itertools import pairwise
from tokenize import detect_encoding

from pullbook.check.code.imports import imports_in
from pullbook.model.edits import Replacement

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # Python ends a line at nothing else


def lines_in(data: bytes) -> list[str]:
    """The lines with their own ends, and an empty one after them."""
    return [*_LINE.findall(data.decode(_encoding_of(data), "surrogateescape")), ""]


def rewritten(data: bytes, replacements: Iterable[Replacement]) -> bytes:
    """Make some replacements that do not overlap. Raise UnicodeError if the file's encoding cannot."""
    lines, encoding = lines_in(data), _encoding_of(data)
    if "".join(lines).encode(encoding, "surrogateescape") != data:
        raise UnicodeError("its other lines would change")
    ends = [line[len(line.rstrip("\r\n")) :] for line in lines]
    for line, column, end_line, end_column, text in sorted(set(replacements), reverse=True):
        text = text.replace("\n", ends[line - 1] or ends[0] or "\n")
        lines[line - 1 : end_line] = [
            lines[line - 1][: column - 1] + text + lines[end_line - 1][end_column - 1 :]
        ]
    return "".join(lines).encode(encoding, "surrogateescape")


def overlap(replacements: Iterable[Replacement]) -> bool:
    """Whether two replacements want the same text. Those that are equal count as one."""
    return any(later[:2] < earlier[2:4] for earlier, later in pairwise(sorted(set(replacements))))


def clash(data: bytes, some: Iterable[Replacement], others: Iterable[Replacement]) -> bool:
    """Whether two sets of replacements would each import a different thing by one word."""
    texts = ("".join(lines_in(rewritten(data, each))) for each in ((), some, others))
    had, first, second = ({(alias or name, f"{m}.{name}") for m, name, alias in imports_in(t)} for t in texts)
    origins = dict(first - had)
    return any(origins.get(word, origin) != origin for word, origin in second - had)


def original_line(line: int, replacements: Iterable[Replacement]) -> int:
    """Which line of a file became a line of the rewritten one."""
    for first, _, last, _, text in sorted(set(replacements)):
        if line < first or (text and line <= first + text.count("\n")):
            return min(line, first)
        line += last - first - text.count("\n")
    return line


def _encoding_of(data: bytes) -> str:
    with suppress(SyntaxError):
        return detect_encoding(BytesIO(data).readline)[0]
    return "utf-8"
