"""The text of a Dockerfile, divided into its instructions as Docker divides it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.problems import Problem
from pullbook.stack.formats.file import PinsFile, UnreadPinsError

_KEYWORDS = (
    "ADD", "ARG", "CMD", "COPY", "ENTRYPOINT", "ENV", "EXPOSE", "FROM", "HEALTHCHECK", "LABEL", "MAINTAINER",
    "RUN", "SHELL", "STOPSIGNAL", "USER", "VOLUME", "WORKDIR",
)  # fmt: skip
# It counts only among the directives that open the file.
_ESCAPE = re.compile(
    r"(?:[ \t]*#[ \t]*\w+[ \t]*=.*\n)*?[ \t]*#[ \t]*escape[ \t]*=[ \t]*([\\`])", re.IGNORECASE
)
_OPENING = re.compile(r"\s*(ONBUILD\s+)?(\S+)((?:\s+--\S+)*)\s*", re.IGNORECASE)
# <<END or <<-"END". What is in quotes matches too, but with no name.
_HERE_DOCUMENT = re.compile(r"""(?<!\S)\d*<<-?\s*(["']?)([A-Za-z_][\w.-]*)\1|\\.|"(?:\\.|[^"\\])*"|'[^']*'""")

Lines = list[tuple[int, str]]  # each with its number


class HereDocument(NamedTuple):
    """The lines that an instruction takes after its own."""

    name: str
    is_quoted: bool
    lines: Lines  # the last one is its name


class Instruction(NamedTuple):
    """One instruction, such as `COPY --from=build /a /b`."""

    keyword: str
    line: int
    flags: list[str]
    lines: Lines  # what follows the flags, without the marks that continue a line
    documents: list[HereDocument]
    is_deferred: bool  # by ONBUILD, to the stages that start from this one

    @property
    def text(self) -> str:
        """What follows the flags, as one line."""
        return "".join(text for _, text in self.lines).strip()


def instructions(file: PinsFile) -> Iterator[Instruction | Problem]:
    """Each instruction in turn."""
    directive = _ESCAPE.match(file.text)
    escape = directive[1] if directive else "\\"
    lines, own = enumerate(file.text.split("\n"), 1), Lines()
    for number, line in lines:
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        is_continued = line.rstrip().endswith(escape)
        own.append((number, line.rstrip()[:-1] if is_continued else line))
        if not is_continued:
            yield _instruction(own, lines, file)
            own = []
    if own:  # which Docker takes, though it is how a file looks that was cut
        yield _instruction(own, lines, file)
        yield file.cut_short("its last instruction goes on past its end")


def _instruction(own: Lines, following: Iterator[tuple[int, str]], file: PinsFile) -> Instruction:
    text, line = "".join(text for _, text in own), own[0][0]
    opening = _OPENING.match(text)
    if not opening or (keyword := opening[2].upper()) not in _KEYWORDS:
        raise UnreadPinsError(file.name, f"line {line} is no instruction of Docker's. Correct it.")
    documents = []
    for found in _HERE_DOCUMENT.finditer(text if keyword in ("RUN", "COPY", "ADD") else ""):
        if name := found[2]:
            if not (body := _up_to(name, following)):
                raise UnreadPinsError(file.name, f"the here-document of line {line} has no end. Correct it.")
            documents.append(HereDocument(name, bool(found[1]), body))
    rest = _without(opening.end(), own)
    return Instruction(keyword, line, opening[3].split(), rest, documents, is_deferred=bool(opening[1]))


def _up_to(name: str, lines: Iterator[tuple[int, str]]) -> Lines:
    body = []
    for number, line in lines:
        body.append((number, f"{line}\n"))
        if line.lstrip("\t") == name:
            return body
    return []


def _without(length: int, lines: Lines) -> Lines:
    """Take some characters off the start."""
    rest = []
    for number, text in lines:
        rest.append((number, text[length:]))
        length = max(length - len(text), 0)
    return rest
