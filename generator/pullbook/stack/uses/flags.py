"""Where the user's scripts and Python strings pass a flag, or set an environment variable."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.github import bare_name
from pullbook.interface.python.syntax import dotted
from pullbook.model.interface import InterfaceChange, Use
from pullbook.stack.uses.code import CodeFile
from pullbook.stack.uses.commands import Command, commands_with
from pullbook.stack.uses.dependency import DependencyNames
from pullbook.stack.uses.guards import Guards
from pullbook.stack.uses.unread import UsedName

_FLAG = re.compile(r"(?<![\w-])--\w[\w.-]*")
# A `#` starts a comment at the start of a word, outside quotes.
_QUOTED_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'[^'\n]*')|(?<!\S)#.*""")
_PRINTS = re.compile(r"\s*(?:echo|printf)\b[^|>;&]*$")
_SPEAKS = re.compile(r"print|warn|log|error|exception|exit|skip|^(?:info|debug)$", re.IGNORECASE)
_DECLARES = ("add_argument", "add_option", "option", "Option")
_DECLARED = re.compile(rf"(?:{'|'.join(_DECLARES)})\(([^()=]*)")
_COMPOUND = re.compile(r"\w[-_.]\w")  # a flag of several words, which few programs share
_RUNS = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|Popen|check_(?:call|output)")
_ANOTHERS = "it may be another program's flag"
_FEWEST_OTHER_FLAGS = 2  # of the dependency's, which show that a file runs it


class _Passage(NamedTuple):
    """A line of a script, or a string in Python."""

    file: CodeFile
    line: int
    text: str
    node: ast.AST | None = None


class FlagUses:
    """Finds the uses of removed flags and variables."""

    def __init__(self, dependency: DependencyNames, guards: Guards) -> None:
        self._dependency, self._guards = dependency, guards

    def is_launched(self) -> bool:
        """Whether the code may start the dependency: it names it, or passes several flags that are its."""
        dependency = self._dependency
        names = {*dependency.top_names, *dependency.programs, bare_name(dependency.repo)}
        if dependency.headers:  # a C library is loaded by other programs, which the code names instead
            names |= dependency.variables
        named = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, names))})(?![a-z0-9])", re.IGNORECASE)
        naming = (file for file in dependency.users if named.search(file.text))
        if any(named.search(passage.text) for file in naming for passage in _passages(file)):
            return True
        declarations = (text for file in dependency.users for text in _DECLARED.findall(file.text))
        own = {flag for text in declarations for flag in _FLAG.findall(text)}
        telling = set(filter(_COMPOUND.search, dependency.flags - own))
        return any(len(telling & set(_FLAG.findall(f.text))) > _FEWEST_OTHER_FLAGS for f in dependency.users)

    def used(self) -> Iterator[UsedName]:
        """Each place that passes one of the dependency's flags, or sets one of its variables."""
        flags, variables = self._dependency.flags, self._dependency.variables
        for file in self._dependency.users:
            if flags.isdisjoint(_FLAG.findall(file.text)) and variables.isdisjoint(file.words):
                continue
            for passage in _passages(file):
                names = flags.intersection(_FLAG.findall(passage.text))
                mentioned = variables.intersection(re.findall(r"\w+", passage.text))
                names.update(name for name in mentioned if _is_set(passage, name))
                if not _callee(passage).endswith(_DECLARES):
                    yield from ((file.name, passage.line, name) for name in names)

    def of(self, change: InterfaceChange) -> Iterator[Use]:
        """Each place that passes the flag, or sets the variable."""
        word = re.compile(rf"(?<![\w-]){re.escape(change.name)}(?![\w-]|\.\w)")
        files = (f for f in self._dependency.users if change.name in f.text and not self._has_copy(f, change))
        found = [part for file in files for passage in _passages(file) for part in _lines(passage, word)]
        if change.type == "flag_removed":
            declaring = {passage.file for passage in found if _callee(passage).endswith(_DECLARES)}
            doubts = {
                passage: "your code declares this flag too"
                if declaring
                else self._of_flag(passage, change, word)
                for passage in found
                if passage.file not in declaring
            }
        else:
            is_read = any(_is_read(passage, change.name) for passage in found)
            doubt = "your code reads this variable too" if is_read else None
            doubts = {passage: doubt for passage in found if _is_set(passage, change.name)}
        for (file, line, _, node), doubt in doubts.items():
            guard = node and self._guards.around(file, node, None)
            yield Use(file.name, line, guard or doubt or change.doubt)

    def _has_copy(self, file: CodeFile, change: InterfaceChange) -> bool:
        folders = (package.replace(".", "/") for package in self._dependency.copied_for(file))
        return any(f"/{folder}/" in f"/{change.file}" for folder in folders)

    def _of_flag(self, passage: _Passage, change: InterfaceChange, word: re.Pattern[str]) -> str | None:
        """Why a flag may not reach the dependency. A plain word needs its own line to show whose it is."""
        doubts = [self._of_command(c, passage.file, change) for c in _commands(passage, change.name, word)]
        if doubts and all(doubts):
            return doubts[0]
        is_plain = not _COMPOUND.search(change.name)
        text = passage.text if is_plain else "\n".join(other.text for other in _passages(passage.file))
        return None if self._shows_dependency(text, change) else _ANOTHERS

    def _of_command(self, command: Command, file: CodeFile, change: InterfaceChange) -> str | None:
        if command.is_guarded:
            return "it is behind a test for the flag"
        if command.reads_text:
            return f"it is only text to `{command.program}`"
        if command.may_pass_on or self._shows_dependency(" ".join(command.words), change):
            return None
        is_function = re.search(rf"\bfunction +{command.program}\b|\b{command.program} *\(\)", file.text)
        return None if is_function else _ANOTHERS

    def _shows_dependency(self, text: str, change: InterfaceChange) -> bool:
        flags = set(_FLAG.findall(text)) - {change.name}
        others = [flag for flag in flags if self._dependency.before(flag).is_present]
        is_named = self._dependency.top_names & set(re.findall(r"\w+", text.lower()))
        return bool(is_named) or len(others) >= _FEWEST_OTHER_FLAGS


def _commands(passage: _Passage, name: str, word: re.Pattern[str]) -> list[Command]:
    """The commands that a passage gives a flag to, as far as they are written out."""
    file, node = passage.file, passage.node
    if node is None:
        lines = {other.line: other.text for other in _passages(file)}
        script = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
        return [command for line, command in commands_with(word, name, script) if line == passage.line]
    if _RUNS.fullmatch(_callee(passage)):
        return [command for _, command in commands_with(word, name, passage.text)]
    match parent := file.scopes.parents[node]:
        case ast.List(items) | ast.Tuple(items) if _RUNS.fullmatch(_callee(passage._replace(node=parent))):
            return [Command([str(item.value) if isinstance(item, ast.Constant) else "$" for item in items])]
    return []


def _passages(file: CodeFile) -> Iterator[_Passage]:
    """A file's text, without its comments, docstrings and messages."""
    if file.is_python:
        for node in file.scopes.nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and not _is_prose(file, node):
                yield _Passage(file, node.lineno, node.value, node)
            elif isinstance(node, ast.keyword) and node.arg and node.arg.isupper():  # `dict(env, NAME="1")`
                yield _Passage(file, node.lineno, f"{node.arg}=", node)
        return
    for number, line in enumerate(file.text.split("\n"), 1):
        text = _QUOTED_OR_COMMENT.sub(r"\1", line.replace("#SBATCH --export", "export"))
        if not _PRINTS.match(text):
            yield _Passage(file, number, text)


def _lines(passage: _Passage, word: re.Pattern[str]) -> Iterator[_Passage]:
    """The lines of a passage that have a word."""
    if not word.search(passage.text):
        return
    last = getattr(passage.node, "end_lineno", passage.line)
    source = passage.file.text.split("\n")[passage.line - 1 : last]
    numbers = [passage.line + offset for offset, text in enumerate(source) if word.search(text)]
    yield from (passage._replace(line=number) for number in numbers or [passage.line])


def _is_prose(file: CodeFile, string: ast.Constant) -> bool:
    if isinstance(file.scopes.parents[string], ast.Expr):
        return True
    for parent, part, _ in file.scopes.ancestry(string):
        match parent:
            case ast.Raise() | ast.keyword("help" | "reason" | "description"):
                return True
            case ast.Call(function):
                if _SPEAKS.search(dotted(function).rpartition(".")[2]):
                    return True
            case ast.stmt():
                return part == "msg"
    return False


def _callee(passage: _Passage) -> str:
    parent = passage.node and passage.file.scopes.parents[passage.node]
    return dotted(parent.func) if isinstance(parent, ast.Call) else ""


def _is_set(passage: _Passage, name: str) -> bool:
    """As in `NAME=1`, `NAME: 1`, `ENV NAME 1`, `- name: NAME`, or `os.environ["NAME"] = "1"`."""
    if passage.node is None or passage.text != name:
        return bool(
            re.search(rf"(?<![${{]){name}[\"']?(?:=|\s*:\s)|(?:ENV|name:)\s+[\"']?{name}\b", passage.text)
        )
    parent, part, _ = next(passage.file.scopes.ancestry(passage.node))
    is_stored = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    return is_stored or part == "keys" or _callee(passage).endswith(("setdefault", "setenv", "putenv"))


def _is_read(passage: _Passage, name: str) -> bool:
    if passage.node is None:  # `NAME=${NAME:-1}` only passes it on
        return bool(re.search(rf"\${{?{name}\b", passage.text)) and not _is_set(passage, name)
    parent = passage.file.scopes.parents[passage.node]
    is_loaded = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load)
    return is_loaded or _callee(passage).endswith(("getenv", "environ.get"))
