"""The syntax tree of a script, with the slips of tree-sitter's grammar put right."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import Self

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

# The grammar misreads `a$B.$C`, but not `a${B}.${C}`.
_BARE_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)")
# It cannot read `[ a \< b ]`, and no test is evaluated, so any other comparison will do.
_ESCAPED_COMPARISON = re.compile(r"(?<= )\\[<>](?= \S+ \])")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


class Script:
    """A parsed script that knows which line of its file each node is from."""

    def __init__(self, parts: Iterable[tuple[int, str]]) -> None:
        """Parse the parts as one text. Each comes with its line."""
        self._lines, encoded = [], []
        for line, text in parts:
            self._lines.append(line)
            mended = _ESCAPED_COMPARISON.sub("=", _BARE_VARIABLE.sub(r"${\1}", text))
            encoded.append(mended.encode(errors="replace"))
        self._starts = list(accumulate(map(len, encoded[:-1]), initial=0))
        self.source = b"".join(encoded) + b"\n\n"
        self.root = _parser().parse(self.source).root_node

    @classmethod
    def of(cls, text: str, first_line: int = 1) -> Self:
        """Parse a text that starts at a line."""
        return cls(enumerate((f"{line}\n" for line in text.split("\n")), first_line))

    def line_at(self, offset: int) -> int:
        """The line of a position in `source`."""
        return self._lines[bisect_right(self._starts, offset) - 1]

    def first_error(self) -> Node | None:
        """Where the syntax is broken. A fault inside `${…}` or `$((…))` spoils only that value."""
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            if node.is_error or node.is_missing:
                return node
            if node.has_error and node.type not in ("expansion", "arithmetic_expansion"):
                waiting += reversed(node.children)
        return None

    def words(self, command: Node) -> list[list[Node]]:
        """A command's name and arguments. A word that a backslash continues has several nodes."""
        nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
        for redirect in redirects(command):  # the grammar gives these the arguments that follow them
            nodes += redirect.children_by_field_name("destination")[1:]
            nodes += redirect.children_by_field_name("argument")
        words: list[list[Node]] = []
        for node in nodes:
            if words and self.source[words[-1][-1].end_byte : node.start_byte] in (b"", b"\\\n"):
                words[-1].append(node)
            else:
                words.append([node])
        return words


def text_of(node: Node | None) -> str:
    """A node's text as it is written."""
    return (node.text or b"").decode(errors="replace") if node else ""


def redirects(command: Node) -> Iterator[Node]:
    """A command's redirections. The grammar gives those of a list's last command to the whole list."""
    holder = command
    while (parent := holder.parent) and parent.type in ("list", "pipeline") and not holder.next_sibling:
        holder = parent
    is_redirected = parent and parent.type == "redirected_statement"
    for child in (*command.children, *(parent.children if parent and is_redirected else ())):
        if child.type in _REDIRECTS:
            yield child
            yield from child.children_by_field_name("redirect")


def ancestors(node: Node) -> Iterator[Node]:
    """The node and all that hold it, innermost first."""
    holder: Node | None = node
    while holder:
        yield holder
        holder = holder.parent


def descendants(node: Node, types: Container[str]) -> Iterator[Node]:
    """The nodes of some types, from this one down."""
    waiting = [node]
    while waiting:
        if (each := waiting.pop()).type in types:
            yield each
        waiting += reversed(each.children)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))
