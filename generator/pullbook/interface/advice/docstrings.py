"""The notes in a docstring that deprecate a thing, or tell how it changed."""

import ast
import re
from collections.abc import Iterator

from pullbook.interface.advice.remarks import Remark
from pullbook.interface.advice.wording import DIRECTIVE, is_about, subject_of, tidied
from pullbook.interface.python.deprecations import NARROWED
from pullbook.interface.python.syntax import text_of

# What opens a line, a sentence or a bracket: ".. deprecated::", "(Deprecated)", "This class is deprecated"
_DEPRECATED = re.compile(
    r"(?:^ *|(?<=\. )|(?=\())[(\[*]*(?:\.\. |warning\W+)?(?:this \w+ (?:is|has been) )?deprecated\b",
    re.IGNORECASE | re.MULTILINE,
)


def notes_on_whole(docstring: ast.stmt | None) -> Iterator[Remark]:
    """The paragraphs that deprecate all of what a docstring describes."""
    for block in _blocks(docstring, is_outermost=True):
        if _DEPRECATED.match(block.text) and not NARROWED.search(subject_of(tidied(block.text))):
            yield block


def notes_on_part(docstring: ast.stmt | None, name: str) -> Iterator[Remark]:
    """A parameter's or a member's own entry, from where it is deprecated, and the notes that name it."""
    entry = re.compile(rf"(?::param (?:\S+ )?|[-* ]*){re.escape(name)}\**(?: \(.*?\))? ?:")
    for block in _blocks(docstring, is_outermost=False):
        if head := entry.match(block.text):
            if opening := _DEPRECATED.search(rest := block.text[head.end() :]):
                yield block._replace(text=rest[opening.start() :])
        elif name in block.text and (head := DIRECTIVE.match(block.text)):
            for paragraph in re.split(r"\n\s*\n|\n\s*[-*] ", block.text[head.end() :]):
                if is_about(tidied(paragraph), name):
                    yield block._replace(text=f"{head[0]} {paragraph}")


def _blocks(docstring: ast.stmt | None, is_outermost: bool) -> Iterator[Remark]:
    """Each line with those that hang from it. An outermost line of prose has its paragraph."""
    if not isinstance(docstring, ast.Expr):
        return
    lines = (" " * docstring.col_offset + (text_of(docstring.value) or "").lstrip(" ")).split("\n")
    depths = [len(line) - len(line.lstrip()) for line in lines]
    for first, line in enumerate(map(str.strip, lines)):
        if line and (depths[first] <= docstring.col_offset or not is_outermost):
            is_prose, last = is_outermost and not line.startswith(".. "), first + 1
            while last < len(lines) and (
                depths[last] > depths[first] or bool(lines[last].strip()) == is_prose
            ):
                last += 1
            text = "\n".join(lines[first:last]).partition(">>>")[0]
            yield Remark(text.strip(), "docstring", docstring.lineno + first)
