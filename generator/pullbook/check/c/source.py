"""One of the user's files in C, C++ or CUDA, as it is written. Nothing is preprocessed."""

import re
from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pullbook.check.code.files import CodeFile
from pullbook.interface.c.headers import Header, parse_header
from pullbook.interface.c.text import Brackets, blanked
from pullbook.model.interface import Location

NOT_A_TYPE = r"(?!(?:return|case|else|do|sizeof|new|delete|throw|const|volatile|static|extern|typedef)\b)"

# What comes before a name of the code's own: a type, `#define`, a namespace, or `##`
_OWN_NAME = re.compile(
    rf"(?:\b{NOT_A_TYPE}(?!(?:struct|union|enum|[A-Z_]+)\b)[a-zA-Z]\w*[ \t]+|[\w>]::|## *)\Z"
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)((?:\\\n|.)*)", re.M)
_MACRO = re.compile(r"#[ \t]*define[ \t]+(\w+)\(([^()]*)\)((?:\\\n|.)*)")
_BODY = re.compile(r"[\w\s]{0,100}\{")  # after a function's parameters
_BUILD_FILES = ("Makefile.am", "Makefile", "CMakeLists.txt", "meson.build")
_NEAR = 300  # how many characters before a word are looked at
_MOST_BRANCHES = 50  # that are kept, inside or beside each other


class Branch(NamedTuple):
    """One part of an `#if`."""

    test: str | None  # the `#if` or `#elif` that starts it, as one line; None for an `#else`
    failed: tuple[str, ...] = ()  # the tests of the parts before it

    def __str__(self) -> str:
        return f"`{self.test}`" if self.test else f"the `#else` of `{self.failed[-1]}`"


class Context(NamedTuple):
    """What the preprocessor makes of a place."""

    directive: str  # that it is in, if any
    branches: tuple[Branch, ...]  # around it, apart from an include guard


class CSource:
    """`text` has the file's places, without its comments and what its strings hold."""

    def __init__(self, file: CodeFile) -> None:
        self.file, self.text = file, blanked(file.text, literals=True)

    @cached_property
    def header(self) -> Header:
        """What it declares outside its functions."""
        return parse_header(self.file.text.encode())

    @cached_property
    def brackets(self) -> Brackets:
        """Its groups."""
        return Brackets(self.text)

    @cached_property
    def tested(self) -> set[str]:
        """The words of its `#if`s."""
        tests = (match[2] for match in _DIRECTIVE.finditer(self.text) if "if" in match[1])
        return set(re.findall(r"\w+", " ".join(tests)))

    @cached_property
    def lax_macros(self) -> set[str]:
        """Its macros that may drop an argument, paste it, or only make a string of it."""
        return {
            name
            for name, parameters, body in _MACRO.findall(self.text)
            if set(re.findall(r"\w+", re.sub(r"(?<!\w)\.\.\.", "__VA_ARGS__", parameters)))
            - set(re.findall(r"\w+", re.sub(r"#\s*(?!__VA_)\w+|\b\w+\s*#(?=#)", "", body)))
        }

    @cached_property
    def is_optional(self) -> bool:
        """Whether a build file of the code names it under an `if`."""
        for folder in self.file.path.parents[: self.file.name.count("/") + 1]:
            for name in _BUILD_FILES:
                with suppress(OSError):
                    before, named, _ = (
                        (folder / name).read_text("utf-8", "replace").partition(self.file.path.name)
                    )
                    words = re.findall(r"^ *(if|endif)(?:n?eq|n?def)?\b", before, re.M | re.I)
                    if named and sum(1 if word.lower() == "if" else -1 for word in words) > 0:
                        return True
        return False

    def context(self, place: int) -> Context:
        """What the preprocessor makes of a place."""
        starts, contexts = self._contexts
        return contexts[bisect_right(starts, place) - 1]

    def before(self, place: int) -> str:
        """The text that leads up to a place."""
        return self.text[max(0, place - _NEAR) : place].rstrip()

    def is_own_name(self, place: int) -> bool:
        """Whether the word at a place is being declared, or is only part of a name."""
        return bool(_OWN_NAME.search(self.text, max(0, place - _NEAR), place))

    def is_in_scope(self, declaration: int, place: int) -> bool:
        """Whether what is declared at one place can be named at a later one."""
        group = self.brackets.around(declaration)
        if (
            group
            and self.text[group.marks[0]] == "("
            and (body := _BODY.match(self.text, group.marks[-1] + 1))
        ):
            group = self.brackets.at.get(body.end() - 1)
        return declaration < place and (not group or place < group.marks[-1])

    def location(self, start: int, end: int) -> Location:
        """A range on one line."""
        line, column = self.text.count("\n", 0, start) + 1, start - self.text.rfind("\n", 0, start)
        return Location(self.file.name, None, line, column, line, column + end - start)

    @cached_property
    def _contexts(self) -> tuple[list[int], list[Context]]:
        starts, contexts = [0], [Context("", ())]
        branches: list[Branch | None] = []
        for match in _DIRECTIVE.finditer(self.text):
            line = " ".join(f"#{match[1]} {match[2]}".replace("\\\n", " ").split())
            if match[1].startswith("if"):
                guard = re.compile(rf"\s*#\s*define\s+{re.escape(line.removeprefix('#ifndef '))}\b")
                is_guard = len(starts) == 1 and guard.match(self.text, match.end())
                branches.append(None if is_guard else Branch(line))
            elif branches and match[1].startswith("el") and (last := branches[-1]) and last.test:
                branches[-1] = Branch(
                    None if match[1] == "else" else line, (*last.failed[-_MOST_BRANCHES:], last.test)
                )
            elif branches and match[1] == "endif":
                branches.pop()
            around = tuple(filter(None, branches[-_MOST_BRANCHES:]))
            starts += match.span()
            contexts += [Context(match[1], around), Context("", around)]
        return starts, contexts
