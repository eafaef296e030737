"""Where the user's scripts and Python strings pass a flag, or set an environment variable."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.syntax import Syntax, end_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.uses.commands import Command, commands_with
from pullbook.github import bare_name
from pullbook.interface.python.syntax import dotted
from pullbook.model.interface import Location
from pullbook.model.symbols import Symbol

_FLAG = re.compile(r"--(?<![\w-]--)\w[\w.-]*")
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
    spot: Spot | None = None

    @property
    def parent(self) -> ast.AST | None:
        """The node that holds a string."""
        return self.spot and self.spot.syntax.parents[self.spot.node]

    def location(self, word: str) -> Location:
        """Where a word is on its line, or else the whole line."""
        text = self.file.lines[self.line - 1]
        start = text.find(word.encode())
        start, end = (start, start + len(word.encode())) if start >= 0 else (0, len(text))
        return self.file.location((self.line, start), (self.line, end))


class FlagUses:
    """Finds the uses of removed flags and variables."""

    def __init__(self, dependency: DependencyNames) -> None:
        self._dependency = dependency
        self._flags = {key.name for key in dependency.offered("flag")}
        self._variables = {key.name for key in dependency.offered("variable")}
        self.keys = {key.name: key for key in dependency.old.listing if key.sort in ("flag", "variable")}
        self._files: defaultdict[str, list[CodeFile]] = defaultdict(list)  # that mention each of those
        for file in dependency.users if self.keys else ():
            flags = _FLAG.findall(file.text)
            for name in self.keys.keys() & {*file.words, *flags, *(flag.rstrip(".") for flag in flags)}:
                self._files[name].append(file)
        self.mentioned = [self.keys[name] for name in sorted(self._files)]

    def is_launched(self) -> bool:
        """Whether the code may start the dependency: it names it, or passes several flags that are its."""
        dependency = self._dependency
        # A script that the code has too, such as `train.py`, is the code's own.
        programs = dependency.old.programs - {file.path.name for file in dependency.users}
        names = {*dependency.old.top_names, *programs, bare_name(dependency.repo)}
        if dependency.offered("c"):  # a C library is loaded by other programs, which the code names instead
            names |= self._variables
        named = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, names))})(?![a-z0-9])", re.IGNORECASE)
        naming = (file for file in dependency.users if named.search(file.text))
        if any(named.search(passage.text) for file in naming for passage in _passages(file)):
            return True
        declarations = (text for file in dependency.users for text in _DECLARED.findall(file.text))
        own = {flag for text in declarations for flag in _FLAG.findall(text)}
        telling = set(filter(_COMPOUND.search, self._flags - own))
        return any(len(telling & set(_FLAG.findall(f.text))) > _FEWEST_OTHER_FLAGS for f in dependency.users)

    def used(self) -> Iterator[tuple[Symbol, Location]]:
        """Each place that passes one of the dependency's flags, or sets one of its variables."""
        for file in dict.fromkeys(file for files in self._files.values() for file in files):
            for passage in _passages(file):
                names = self._flags.intersection(_FLAG.findall(passage.text))
                mentioned = self._variables.intersection(re.findall(r"\w+", passage.text))
                names.update(name for name in mentioned if _is_set(passage, name))
                if not _callee(passage.parent).endswith(_DECLARES):
                    yield from ((self.keys[name], passage.location(name)) for name in names)

    def of(self, key: Symbol) -> Iterator[tuple[CodeFile, Location, Spot | None, str | None]]:
        """Each place that passes a flag or sets a variable, with why it may not be the dependency's."""
        name = key.name
        word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)")
        files = [file for file in self._files.get(name, ()) if not self._has_copy(file, key)]

        def found() -> Iterator[_Passage]:
            return (line for file in files for passage in _passages(file) for line in _lines(passage, word))

        if key.sort == "flag":
            declaring = {passage.file for passage in found() if _callee(passage.parent).endswith(_DECLARES)}
            for passage in (passage for passage in found() if passage.file not in declaring):
                doubt = (
                    "your code declares this flag too" if declaring else self._of_flag(passage, name, word)
                )
                yield passage.file, passage.location(name), passage.spot, doubt
        else:
            doubt = "your code reads this variable too" if any(_is_read(p, name) for p in found()) else None
            doubt = doubt or (None if self._is_own(name) else "it may be another program's variable")
            yield from ((p.file, p.location(name), p.spot, doubt) for p in found() if _is_set(p, name))

    def _is_own(self, variable: str) -> bool:
        """Whether it starts like the project's name, or as most of its variables do."""
        starts = Counter(name.lstrip("_").partition("_")[0] for name in self._variables | {variable})
        start, names = variable.lstrip("_").partition("_")[0], self._dependency.old.top_names
        is_named = any(name.upper().startswith(start) or start.startswith(name.upper()) for name in names)
        return is_named or starts[start] == max(starts.values())

    def _has_copy(self, file: CodeFile, key: Symbol) -> bool:
        folders = (package.replace(".", "/") for package in self._dependency.copied_for(file))
        return any(f"/{folder}/" in f"/{self._dependency.old.state(key).file}" for folder in folders)

    def _of_flag(self, passage: _Passage, name: str, word: re.Pattern[str]) -> str | None:
        """Why a flag may not reach the dependency. A plain word needs its own line to show whose it is."""
        doubts = [self._of_command(c, passage.file, name) for c in _commands(passage, name, word)]
        if doubts and all(doubts):
            return doubts[0]
        is_plain = not _COMPOUND.search(name)
        text = passage.text if is_plain else "\n".join(other.text for other in _passages(passage.file))
        return None if self._shows_dependency(text, name) else _ANOTHERS

    def _of_command(self, command: Command, file: CodeFile, name: str) -> str | None:
        if command.is_guarded:
            return "it is behind a test for the flag"
        if command.reads_text:
            return f"it is only text to `{command.program}`"
        if command.may_pass_on or self._shows_dependency(" ".join(command.words), name):
            return None
        is_function = re.search(rf"\bfunction +{command.program}\b|\b{command.program} *\(\)", file.text)
        return None if is_function else _ANOTHERS

    def _shows_dependency(self, text: str, name: str) -> bool:
        others = self.keys.keys() & set(_FLAG.findall(text)) - {name}
        is_named = self._dependency.old.top_names & set(re.findall(r"\w+", text.lower()))
        return bool(is_named) or len(others) >= _FEWEST_OTHER_FLAGS


def _commands(passage: _Passage, name: str, word: re.Pattern[str]) -> list[Command]:
    """The commands that a passage gives a flag to, as far as they are written out."""
    if passage.spot is None:
        lines = {other.line: other.text for other in _passages(passage.file)}
        script = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
        return [command for line, command in commands_with(word, name, script) if line == passage.line]
    if _RUNS.fullmatch(_callee(passage.parent)):
        return [command for _, command in commands_with(word, name, passage.text)]
    match parent := passage.parent:
        case ast.List(items) | ast.Tuple(items) if _RUNS.fullmatch(
            _callee(passage.spot.syntax.parents[parent])
        ):
            return [Command([str(item.value) if isinstance(item, ast.Constant) else "$" for item in items])]
    return []


def _passages(file: CodeFile) -> Iterator[_Passage]:
    """A file's text, without its comments, docstrings and messages."""
    if file.is_python:
        top = Spot.top_of(file)
        for node in top.syntax.nodes:
            if (
                isinstance(node, ast.Constant)
                and isinstance(node.value, str)
                and not _is_prose(top.syntax, node)
            ):
                yield _Passage(file, node.lineno, node.value, top.at(node))
            elif isinstance(node, ast.keyword) and node.arg and node.arg.isupper():  # `dict(env, NAME="1")`
                yield _Passage(file, node.lineno, f"{node.arg}=", top.at(node))
        return
    for number, line in enumerate(file.text.split("\n"), 1):
        text = _QUOTED_OR_COMMENT.sub(r"\1", line.replace("#SBATCH --export", "export"))
        if not _PRINTS.match(text):
            yield _Passage(file, number, text)


def _lines(passage: _Passage, word: re.Pattern[str]) -> Iterator[_Passage]:
    """The lines of a passage that have a word."""
    if not word.search(passage.text):
        return
    last = end_of(passage.spot.node)[0] if passage.spot else passage.line
    source = (line.decode(errors="replace") for line in passage.file.lines[passage.line - 1 : last])
    numbers = [passage.line + offset for offset, text in enumerate(source) if word.search(text)]
    yield from (passage._replace(line=number) for number in numbers or [passage.line])


def _is_prose(syntax: Syntax, string: ast.Constant) -> bool:
    if isinstance(syntax.parents[string], ast.Expr):
        return True
    for parent, part, _ in syntax.ancestry(string):
        match parent:
            case ast.Raise() | ast.keyword("help" | "reason" | "description"):
                return True
            case ast.Call(function):
                if _SPEAKS.search(dotted(function).rpartition(".")[2]):
                    return True
            case ast.stmt():
                return part == "msg"
    return False


def _callee(parent: ast.AST | None) -> str:
    return dotted(parent.func) if isinstance(parent, ast.Call) else ""


def _is_set(passage: _Passage, name: str) -> bool:
    """As in `NAME=1`, `NAME: 1`, `ENV NAME 1`, `- name: NAME`, or `os.environ["NAME"] = "1"`."""
    if passage.spot is None or passage.text != name:
        return bool(
            re.search(rf"(?<![${{]){name}[\"']?(?:=|\s*:\s)|(?:ENV|name:)\s+[\"']?{name}\b", passage.text)
        )
    parent, part, _ = next(passage.spot.syntax.ancestry(passage.spot.node))
    is_stored = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    return is_stored or part == "keys" or _callee(parent).endswith(("setdefault", "setenv", "putenv"))


def _is_read(passage: _Passage, name: str) -> bool:
    if passage.spot is None:  # `NAME=${NAME:-1}` only passes it on
        return bool(re.search(rf"\${{?{name}\b", passage.text)) and not _is_set(passage, name)
    parent = passage.parent
    is_loaded = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load)
    return is_loaded or _callee(parent).endswith(("getenv", "environ.get"))
