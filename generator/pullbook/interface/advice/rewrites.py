"""The statements of a file that a commit rewrote, each paired with what it became."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby

from pullbook.interface.advice.bindings import module_in
from pullbook.interface.python.syntax import Function, blocks, dotted
from pullbook.interface.revision import source_text
from pullbook.model.symbols import UNKNOWN
from pullbook.text import clean_line

_TOKEN = re.compile(r"--[\w-]+|\w+|\S")
# A whole function, unless it is a constructor, which shows what its class's attributes hold
_FUNCTION = re.compile(rb"^( *)def (?!__init__).*\n(?:(?:\1[ )].*)?\n)*+", re.MULTILINE)
_DEFINED = re.compile(r"\b(?:def|class) \w+|\bself\.\w+ = ")
_ALIKE = 0.3  # the share of their tokens that a statement and its rewriting have in common
_MOST_LINES = 12
_LONGEST_LINE = 200
_MOST_RIVALS = 40


@dataclass(frozen=True)
class Passage:
    """A simple statement, the head of a compound one, or a line of any file."""

    line: int
    lines: tuple[str, ...]
    scope: tuple[str, ...]  # the definitions around a statement, or the lines around a line
    node: ast.stmt | None = None

    @cached_property
    def tokens(self) -> list[str]:
        """Its words and signs, without comments that have a line of their own."""
        return _TOKEN.findall(" ".join(line for line in self.lines if not line.lstrip().startswith("#")))

    def nodes(self) -> Iterator[ast.AST]:
        """Its syntax, without the statements inside it."""
        pending: list[ast.AST] = [self.node] if self.node else []
        for node in pending:
            yield node
            pending += (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.stmt))


class FileEdit:
    """One file before and after a commit."""

    def __init__(self, path: str, before: bytes, after: bytes) -> None:
        self.path, self.sources = path, (before, after)
        self._lines = [(source_text(each) or "").split("\n") for each in self.sources]
        was, now = map(Counter, self._lines)
        recounted = {line for line, _ in was.items() ^ now.items()}
        self.lost_lines = {line for line in recounted if was[line] > now[line]}
        self.gained_lines = recounted - self.lost_lines

    @cached_property
    def lost_words(self) -> set[str]:
        """What the lines that it lost use, which rules most files out without parsing them."""
        return set(_TOKEN.findall(_DEFINED.sub("", "\n".join(self.lost_lines))))

    @cached_property
    def syntax(self) -> list[ast.Module]:
        """Each side's, in which the functions that did not change are emptied, since parsing is slow."""
        shared = set.intersection(*({it[0] for it in _FUNCTION.finditer(data)} for data in self.sources))

        def emptied(function: re.Match[bytes]) -> bytes:
            text = function[0]
            return function[1] + b"def _(): ..." + b"\n" * text.count(b"\n") if text in shared else text

        short = [module_in(_FUNCTION.sub(emptied, data)) for data in self.sources]
        return short if all(each.body for each in short) else list(map(module_in, self.sources))

    @cached_property
    def statements(self) -> tuple[list[Passage], list[Passage]]:
        """The statements that only the old side has, and those that only the new side has."""
        sides = zip(self.syntax, self._lines, strict=True)
        return _differing(*(list(_statements(syntax.body, lines, ())) for syntax, lines in sides))

    @cached_property
    def lines(self) -> tuple[list[Passage], list[Passage]]:
        """The same for its lines, whatever its language."""
        was, now = (
            [
                Passage(number, (line,), (previous, following))
                for number, (previous, line, following) in enumerate(
                    zip(["", *lines], lines, [*lines[1:], ""], strict=False), 1
                )
                if line in own
            ]
            for lines, own in zip(self._lines, (self.lost_lines, self.gained_lines), strict=True)
        )
        return was, now


def rewritten(old: Passage, lost: Sequence[Passage], gained: Sequence[Passage]) -> Passage | None:
    """What a statement became: the one in its scope that is most like it, and like no other more."""

    def nearest(to: Passage, others: Sequence[Passage]) -> Passage | None:
        own, rivals = set(to.tokens), [each for each in others if each.scope == to.scope][:_MOST_RIVALS]
        scored = [(len(own.intersection(it.tokens)) / len(own.union(it.tokens, " ")), it) for it in rivals]
        likeness, best = max(scored, key=lambda item: item[0], default=(0, None))
        return best if likeness >= _ALIKE else None

    new = nearest(old, gained)
    return new if new and nearest(new, lost) is old else None


def counterpart(part: ast.expr, old: ast.AST | None, new: ast.AST | None) -> ast.AST | None:
    """What stands in a rewritten statement where a part of it stood. None if more than that was reshaped."""
    if old and new and old is not part and type(old) is type(new):
        for field, value in ast.iter_fields(old):
            was, now = (each if isinstance(each, list) else [each] for each in (value, getattr(new, field)))
            for before, after in zip(was, now, strict=True) if len(was) == len(now) else ():
                if isinstance(before, ast.AST) and part in ast.walk(before):
                    return counterpart(part, before, after)
    return new if dotted(old).startswith(dotted(part)) else None


def diff_of(old: Passage, new: Passage, word: str) -> tuple[str, ...] | None:
    """A dedented diff, or None if it is long even with only those unchanged lines that place it."""
    was, now = (_dedented(each.lines) for each in (old, new))
    lines = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, was, now, False).get_opcodes():
        lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in was[start:end]]
        lines += [f"+{line}" for line in now[new_start:new_end] if tag != "equal"]
    if len(lines) > _MOST_LINES:
        ends = (0, len(lines) - 1)
        runs = groupby(enumerate(lines), lambda it: it[0] in ends or it[1][0] != " " or word in it[1])
        lines = [
            line
            for is_kept, run in runs
            for line in ([it for _, it in run] if is_kept else [f"     {UNKNOWN}"])
        ]
    return tuple(lines) if len(lines) <= _MOST_LINES and max(map(len, lines)) <= _LONGEST_LINE else None


def _dedented(lines: Sequence[str]) -> list[str]:
    indents = [len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()) for line in lines]
    margin = min((indent for indent, line in zip(indents, lines, strict=True) if line.strip()), default=0)
    return [" " * (indent - margin) + clean_line(line) for indent, line in zip(indents, lines, strict=True)]


def _statements(body: list[ast.stmt], lines: Sequence[str], scope: tuple[str, ...]) -> Iterator[Passage]:
    for node in body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        inner = list(blocks(node))
        last = node.end_lineno or first
        if inner:
            start = min(each.lineno for each in (inner[0][0], *getattr(inner[0][0], "decorator_list", ())))
            last = max(start - 1, node.lineno)
            while last > node.lineno and lines[last - 1].strip()[:1] in ("", "#"):
                last -= 1
        yield Passage(first, tuple(lines[first - 1 : last]), scope, node)
        own = (*scope, node.name) if isinstance(node, Function | ast.ClassDef) else scope
        for block in inner:
            yield from _statements(block, lines, own)


def _differing(old: list[Passage], new: list[Passage]) -> tuple[list[Passage], list[Passage]]:
    def text(passage: Passage) -> tuple[object, ...]:
        return passage.scope, *map(str.strip, passage.lines)

    shared = {*map(text, old)} & {*map(text, new)}
    return [each for each in old if text(each) not in shared], [
        each for each in new if text(each) not in shared
    ]
