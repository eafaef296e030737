"""The lines at which the user has accepted what is found, with `# pullbook: ignore`."""

import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from pullbook.check.code.files import CodeFile

_IGNORE = re.compile(r"(?:#|//|/\*)\s*pullbook\s*:\s*ignore(?![\w-])")
_QUOTED = re.compile(r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'""")


def accepted_lines(file: CodeFile) -> set[tuple[str, int, int]]:
    """Each as `Location.start` has it."""
    if not _IGNORE.search(file.text):
        return set()
    texts = _comments(file) if file.is_python else enumerate(_QUOTED.sub("", file.text).split("\n"), 1)
    return {file.location((line, 0), (line, 0)).start for line, text in texts if _IGNORE.search(text)}


def _comments(file: CodeFile) -> Iterator[tuple[int, str]]:
    lines = (f"{line.decode()}\n" for line in file.lines)
    with suppress(tokenize.TokenError, SyntaxError):
        tokens = tokenize.generate_tokens(lambda: next(lines, ""))
        yield from ((token.start[0], token.string) for token in tokens if token.type == tokenize.COMMENT)
