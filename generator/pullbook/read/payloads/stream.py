"""JSON values one at a time, so that a long list never sits in memory whole."""

import json
import re
from collections.abc import Iterator

from pullbook.read import limits
from pullbook.read.limits import UnreadableError, check_size

# Between values: commas, the marks of joined files, and the code fence round a paste.
_FILLER = re.compile(r"[\s,\ufeff\x1a\x1e`]*")
# Between commands' outputs: "ada@box:~/app$ gh pr list", "PS C:\app> ", or a prompt under a line of its own.
_PROMPT = re.compile(
    r"(?:[^\n\[{:][^\n{:]{0,200}\n)??"
    r"(?:\[\w[^\n{\]]{0,100}\]|[^\n\[{\"]{0,200}?)[$%#>❯➜λ]"
    r"(?: (?:.*\\\r?\n)*+.*)?\r?(?:\n|\Z)"
)
# `gh api --include` and `curl -i` print each response's headers first.
HTTP_HEADERS = re.compile(r"HTTP/[0-9.]+ [0-9]{3}.*\n(?:[\w-]+:.*\n)*+\s*+(?=[\[{])")
_ASIDE = re.compile(f"{HTTP_HEADERS.pattern}|{_PROMPT.pattern}")
_LONGEST_ASIDE = 8_192
# A value that fails this close to the end of the buffer may only be waiting for the next chunk.
_LONGEST_TOKEN = 16
_DECODER = json.JSONDecoder(strict=False)


def _too_deep() -> UnreadableError:
    return UnreadableError(
        f"this JSON is nested more than {limits.JSON_DEPTH} deep, which GitHub's never is. "
        "Save the output of `gh pr list --json` as it is."
    )


def _check_size(size: int) -> None:
    check_size(size, "one JSON object", limits.JSON_OBJECT_BYTES, "Save its items as a list.")


def _check_limits(value: object, source: str, levels: int) -> None:
    _check_size(len(source) if source.isascii() else len(source.encode()))
    # Nearly all have too few brackets to be deep, and counting is far quicker than walking.
    if source.count("{") + source.count("[") > levels and _is_deeper(value, levels):
        raise _too_deep()


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(child, levels - 1) for child in children)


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
            if not depth and character != "{" and self._skip_aside():
                continue
            if character not in "[]":
                yield self._next_value(limits.JSON_DEPTH - depth)
                continue
            depth += 1 if character == "[" else -1
            if depth > limits.JSON_DEPTH:
                raise _too_deep()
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

    def _skip_aside(self) -> bool:
        """Pass over what a terminal shows between two outputs, if that comes next."""
        while len(self._buffer) - self._position < _LONGEST_ASIDE and self._refill():
            pass
        aside = _ASIDE.match(self._buffer, self._position)
        self._position = aside.end() if aside else self._position
        return bool(aside)

    def _next_value(self, levels: int) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                at_end = (
                    error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_TOKEN
                )
                if not at_end:
                    raise self._invalid(error.msg.lower(), error.pos) from None
                _check_size(len(self._buffer) - self._position)
                if not self._refill():
                    raise self._cut_off() from None
            except RecursionError:
                raise _too_deep() from None
            except ValueError:
                raise self._invalid("a number is too long", self._position) from None
            else:
                _check_limits(value, self._buffer[self._position : end], levels)
                self._position = end
                return value

    def _refill(self) -> bool:
        """At least double what is left, so that trying a long value again and again stays linear."""
        parts = [self._buffer[self._position :]]
        added = 0
        for chunk in self._chunks:
            parts.append(chunk)
            added += len(chunk)
            if added > min(len(parts[0]), limits.JSON_OBJECT_BYTES - len(parts[0])):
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
