"""Tells a command's options from its plain arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.stack.shell.flow import Word


class CommandLine(NamedTuple):
    """The arguments of one command."""

    plain: list[Word]
    options: list[tuple[str, Word]]  # each with its value, which may be empty

    def has(self, *names: str) -> bool:
        """Whether any of these options is given."""
        return bool(self.values(*names))

    def values(self, *names: str) -> list[Word]:
        """The values of these options."""
        return [value for name, value in self.options if name in names]


def split_options(words: Sequence[Word], takes_value: re.Pattern[str]) -> CommandLine:
    """Read `--name value`, `--name=value`, and letters that run together, as in `-Ur file` or `-rfile`."""
    arguments, rest = CommandLine([], []), iter(words)
    for word in rest:
        if not word.text.startswith("-") or word.text == "-":
            arguments.plain.append(word)
            continue
        for name, value in _named(word.text, takes_value):
            given = word._replace(text=value)
            arguments.options.append(
                (name, next(rest, given) if not value and takes_value.fullmatch(name) else given)
            )
    return arguments


def _named(text: str, takes_value: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    if text.startswith("--"):
        name, _, value = text.partition("=")
        yield name, value
        return
    for end, letter in enumerate(text[1:], 2):
        if takes_value.fullmatch(f"-{letter}"):
            yield f"-{letter}", text[end:]
            return
        yield f"-{letter}", ""
