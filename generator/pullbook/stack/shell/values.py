"""What the words of a script come to, as far as its text tells. A value that is not known has a `$` in it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from tree_sitter import Node

from pullbook.stack.shell.syntax import text_of

UNKNOWN = "$UNKNOWN"
BREAK = "\0"  # between the items of an array, and between the words that one word is split into

_LONGEST_VALUE = 10_000
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_ESCAPE = re.compile(r"\\(?:\n|(.))")
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')


@dataclass
class ShellState:
    """The variables and the folder of one shell."""

    variables: dict[str, str]
    exported: frozenset[str] = frozenset()
    folder: str = "."
    pushed: tuple[str, ...] = ()  # the folders that `popd` goes back to

    def copy(self) -> "ShellState":
        """A shell that starts out the same."""
        return replace(self, variables=dict(self.variables))

    def child(self) -> "ShellState":
        """A shell that this one starts as a program, and which gets only what was exported."""
        variables = {name: value for name, value in self.variables.items() if name in self.exported}
        return ShellState(variables, self.exported, self.folder)

    def either(self, other: "ShellState") -> "ShellState":
        """What is still known when it may be this one or the other."""
        ours, theirs = self.variables, other.variables
        return ShellState(
            {name: ours[name] if ours.get(name) == theirs.get(name) else UNKNOWN for name in ours | theirs},
            self.exported | other.exported,
            self.folder if self.folder == other.folder else f"/{UNKNOWN}",
            self.pushed,
        )

    def path(self, path: str) -> str:
        """A path from the current folder."""
        return posixpath.normpath(posixpath.join(self.folder, path))

    def enter(self, folder: str) -> None:
        """Do as `cd` does."""
        target = self.variables.get("OLDPWD", f"/{UNKNOWN}") if folder == "-" else self.path(folder)
        self.variables["OLDPWD"], self.folder = self.folder, target

    def set_arguments(self, arguments: Sequence[str]) -> None:
        """Set `$1` and its like, and `$@`."""
        self.variables["@"] = self.variables["*"] = BREAK.join(arguments)
        self.variables |= {str(place): "" for place in range(1, 10)}
        self.variables |= {str(place): argument for place, argument in enumerate(arguments, 1)}

    def assign(self, assignment: Node) -> str:
        """Carry out `NAME=value` or `NAME+=value`, and return the name."""
        name, _, index = text_of(assignment.child_by_field_name("name")).partition("[")
        node = assignment.child_by_field_name("value")
        value = self.value(node) if node else ""
        if assignment.children[1].type == "+=":
            value = self.variables.get(name, "") + (BREAK if node and node.type == "array" else "") + value
        self.variables[name] = UNKNOWN if index or len(value) > _LONGEST_VALUE else value
        return name

    def fields(self, word: Iterable[Node]) -> list[str]:
        """The arguments that one word gives."""
        nodes = list(word)
        text = "".join(self.value(node, splits=True) for node in nodes)
        is_empty_string = not text and "@" not in text_of(nodes[0]) and nodes[0].type.endswith("string")
        return [""] if is_empty_string else [part for part in text.split(BREAK) if part]

    def value(self, node: Node, splits: bool = False) -> str:
        """What a word, or a part of one, comes to."""
        match node.type:
            case "concatenation" | "command_name":
                return "".join(self.value(child, splits) for child in node.children)
            case "array":
                items = (child for child in node.named_children if child.type != "comment")
                return BREAK.join(part for item in items for part in self.fields([item]))
            case "raw_string" | "ansi_c_string":
                return text_of(node).removeprefix("$")[1:-1]
            case "string":
                return self.interpolated(node).strip()[1:-1]
            case "process_substitution":
                return UNKNOWN
            case kind if kind in _EXPANSIONS:
                value = self._expanded(node)
                return re.sub(r"\s+", BREAK, value) if splits else value
        return _ESCAPE.sub(r"\1", text_of(node))

    def interpolated(self, node: Node) -> str:
        """The text of a string or a here-document, with its variables filled in."""
        source, start = node.text or b"", 0
        parts: list[str] = []
        for child in node.children:
            if child.type in _EXPANSIONS:
                end = child.end_byte - node.start_byte
                size = len((child.text or b"").lstrip())  # the grammar gives it the spaces before it
                parts += _unescaped(source[start : end - size]), self._expanded(child)
                start = end
        return "".join((*parts, _unescaped(source[start:])))

    def _expanded(self, node: Node) -> str:
        if node.has_error or node.type == "arithmetic_expansion":
            return UNKNOWN
        if node.type == "command_substitution":
            return self._output(node)
        subject, *rest = node.children[1:-1] or node.children[1:]
        name = re.sub(r"\[[@*]\]|(?<=^BASH_SOURCE)\[0\]", "", text_of(subject))
        value = self.folder if name == "PWD" else self.variables.get(name)
        if not subject.is_named or "[" in name:
            return UNKNOWN
        return self._operated(name, value, rest) if rest else f"${name}" if value is None else value

    def _operated(self, name: str, value: str | None, rest: Sequence[Node]) -> str:
        """A variable that the file does not set has its default, as when nothing is passed in."""
        operator, operand = rest[0].type, "".join(map(self.value, rest[1:]))
        is_set = bool(value) if operator.startswith(":") else value is not None
        if operator in (":=", "=") and not is_set:
            self.variables[name] = operand
        if operator in (":-", "-", ":=", "=") and not is_set:
            return operand
        if operator in (":+", "+") and "$" not in (value or ""):
            return operand if is_set else ""
        if value is None or "$" in value:
            return UNKNOWN
        if operator in ("#", "##", "%", "%%") and "$" not in operand:
            return _trimmed(value, operator, operand)
        return value if operator in (":-", "-", ":=", "=", ":?", "?") else UNKNOWN

    def _output(self, substitution: Node) -> str:
        """What `$(…)` prints, if it only works out a path, as `$(cd "$(dirname "$0")" && pwd)` does."""
        shell, printed = self.copy(), []
        for command in _in_turn(substitution):
            words = [part for child in command.named_children for part in shell.fields([child])]
            match [word for word in words if word not in ("--", "-P", "-f")]:
                case ["cd", folder]:
                    shell.enter(folder)
                case ["pwd"]:
                    printed.append(shell.folder)
                case ["dirname", path] if "$" not in path:
                    printed.append(posixpath.dirname(path) or ".")
                case ["basename", path]:
                    printed.append(posixpath.basename(path))
                case ["realpath" | "readlink", path]:
                    printed.append(shell.path(path))
                case _:
                    return UNKNOWN
        return printed[0] if len(printed) == 1 else UNKNOWN


def _in_turn(node: Node) -> Iterator[Node]:
    """The statements that a node joins with `&&` or `;`, without their redirections."""
    for child in node.named_children:
        if child.type in ("list", "redirected_statement"):
            yield from _in_turn(child)
        elif child.type != "file_redirect":
            yield child


def _unescaped(text: bytes) -> str:
    return _ESCAPE_IN_QUOTES.sub(r"\1", text.decode(errors="replace"))


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """As in `${TAG#v}` and `${VERSION%%+*}`."""
    sizes = range(len(value) + 1)
    for size in reversed(sizes) if len(operator) == 2 else sizes:
        cut = size if operator[0] == "#" else len(value) - size
        gone, left = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(gone, pattern):
            return left
    return value
