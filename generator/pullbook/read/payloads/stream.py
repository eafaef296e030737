"""JSON values one at a time, so that a long list never sits in memory whole."""

import json
import re
from collections.abc import Iterator

from pullbook.read import limits
from pullbook.read.limits import UnreadableError, too_large

# Between values: commas, the marks of joined files, and the code fence round a paste.
_FILLER = re.compile(r"[\s,\ufeff\x1a\x1e`]*")
# A value that fails this close to the end of the buffer may only be waiting for the next chunk.
_LONGEST_TOKEN = 16
_DECODER = json.JSONDecoder(strict=False)


def too_deep() -> UnreadableError:
    return UnreadableError(
        f"this JSON is nested more than {limits.JSON_DEPTH} deep, which GitHub's never is. "
        "Save the output of `gh pr list --json` as it is."
    )


class Values:
    """Iterates over the outermost objects, whether listed, in lists of pages, on lines or back to back."""

    def __init__(self, chunks: Iterator[str], lines_passed: int) -> None:
        self._chunks = chunks
        self._buffer = next(chunks, "")
        self._position = 0
        self._lines_passed = lines_passed

    def __iter__(self) -> Iterator[object]:
        depth = 0
        while character := self._next_character():
            if character not in "[]":
                yield self._next_value()
                continue
            depth += 1 if character == "[" else -1
            if depth > limits.JSON_DEPTH:
                raise too_deep()
            if depth < 0:
                raise self._invalid("a bracket closes nothing", self._position)
            self._position += 1
        if depth:
            raise self._cut_off()

    def _next_character(self) -> str:
        while True:
            filler = _FILLER.match(self._buffer, self._position)
            self._position = filler.end() if filler else self._position
            if self._position < len(self._buffer):
                return self._buffer[self._position]
            if not self._refill():
                return ""

    def _next_value(self) -> object:
        while True:
            try:
                value, self._position = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                at_end = (
                    error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_TOKEN
                )
                if not at_end:
                    raise self._invalid(error.msg.lower(), error.pos) from None
                if not self._refill():
                    raise self._cut_off() from None
            except RecursionError:
                raise too_deep() from None
            except ValueError:
                raise self._invalid("a number is too long", self._position) from None
            else:
                return value

    def _refill(self) -> bool:
        """At least double what is left, so that trying a long value again and again stays linear."""
        parts = [self._buffer[self._position :]]
        if len(parts[0]) > limits.JSON_OBJECT_CHARACTERS:
            raise too_large("one JSON object", limits.JSON_OBJECT_CHARACTERS, "Save its items as a list.")
        added = 0
        for chunk in self._chunks:
            parts.append(chunk)
            added += len(chunk)
            if added > min(len(parts[0]), limits.JSON_OBJECT_CHARACTERS - len(parts[0])):
                break
        self._lines_passed += self._buffer.count("\n", 0, self._position)
        self._buffer, self._position = "".join(parts), 0
        return added > 0

    def _line(self, position: int) -> int:
        return self._lines_passed + self._buffer.count("\n", 0, position) + 1

    def _invalid(self, cause: str, position: int) -> UnreadableError:
        return UnreadableError(
            f"this JSON is not valid at line {self._line(position)} ({cause}). Mend it, or save it again."
        )

    def _cut_off(self) -> UnreadableError:
        return UnreadableError(
            f"this JSON is cut off at line {self._line(len(self._buffer))}. Save it again."
        )
