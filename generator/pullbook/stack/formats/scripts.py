"""The `pip install` and `git clone` lines of a Dockerfile or a shell script, which is never run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from pullbook.github import bare_name
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats.file import PinsFile
from pullbook.stack.formats.requirements import requirement

# A backslash that continues a line, with the comments and blank lines that Docker lets follow it
_CONTINUATION = re.compile(r"^[ \t]*#.*|\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*", re.MULTILINE)
# RUN ["pip", "install", "app==1.0"]
_EXEC_FORM = re.compile(r'(?<=^RUN )\s*\[\s*".*\]', re.MULTILINE)
_TOKEN = re.compile(
    r"""\#.* | \d?[<>]+&?[ \t]*[^\s;&|]* | (?P<end>[\n;&|()])
      | (?P<word>(?: "(?:\\.|[^"\\\n])*" | '[^'\n]*'
                 | \$\{[^}\n]*\} | \$\([^)\n]*\) | \\. | [^\s;&|()<>"'] )+)""",
    re.VERBOSE,
)
# $NAME, ${NAME} or ${NAME:-default}
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?[-=]((?:\$\{[^{}]*\}|[^{}])*))?\}")
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")
_BEFORE_COMMAND = re.compile(r"RUN|--\w.*|if|then|elif|else|fi|case|esac|do|sudo|time|[{!]")
_PIP = re.compile(r"(?:.*/)?pip[\d.]*")
_PIP_OPTIONS_WITH_VALUE = re.compile(
    r"-[rcCfitpw]|--(?:requirements?|constraints?|(?:extra-)?index(?:-url|-strategy)?|find-links|target|prefix"
    r"|root|src|python|config-settings?|(?:no|only)-binary|trusted-host|cache-dir|wheel-dir|group|extra)"
)
_PIP_REPLACES = re.compile(r"-[qv]*[UI][qvUI]*|--(?:upgrade|(?:force-)?reinstall|ignore-installed)")
_GIT_MOVES = ("pull", "merge", "rebase", "cherry-pick", "revert", "am")
_GIT_OPTIONS_WITH_VALUE = re.compile(
    r"-[bBcCjo]|--(?:branch|revision|depth|origin|config|jobs|filter|reference|shallow-since)"
)


class _Word(NamedTuple):
    text: str
    line: int | None


def parse(file: PinsFile) -> Iterator[Dependency]:
    """Read a Dockerfile or an install script."""
    script = _Script(file)
    # Blanks take the place of what is dropped, so that each word keeps its position.
    text = _CONTINUATION.sub(lambda found: " " * len(found[0]), file.text)
    script.read(_EXEC_FORM.sub(lambda found: re.sub(r'\[(?=\s*")|(?<=")[,\]]', " ", found[0]), text), 0)
    return iter(script.found)


class _Script:
    """Follows the variables and the current folder, by which a `git checkout` finds its clone."""

    def __init__(self, file: PinsFile) -> None:
        self.found: list[Dependency] = []
        self._file = file
        self._variables: dict[str, str] = {}
        self._workdir = self._folder = "/"
        self._outer_folders: list[str] = []
        self._clones: dict[str, tuple[int, int]] = {}  # by folder: its index in `found`, and `_conditions`
        self._fetched: str | None = None
        self._conditions = 0

    def read(self, text: str, offset: int) -> None:
        words: list[_Word] = []
        for token in _TOKEN.finditer(f"{text}\n"):
            start, word = offset + token.start(), token["word"]
            if word and word[0] in "\"'" and _is_shell(words):
                self.read(word[1:-1], start + 1)
            elif word:
                words += (_Word(part, self._file.line_at(start)) for part in self._expanded(word))
            elif token["end"] and words:
                self._run(words)
                words = []

    def _expanded(self, word: str) -> list[str]:
        def value(use: re.Match[str]) -> str:
            return self._variables.get(use[1] or use[2]) or _VARIABLE.sub(value, use[3] or "") or use[0]

        text = _VARIABLE.sub(value, word)
        return text.split() if _VARIABLE.fullmatch(word) else [_QUOTED.sub(r"\2", text)]

    def _run(self, words: Sequence[_Word]) -> None:
        if words[0].text == "RUN":
            self._folder, self._conditions = self._workdir, 0
        opening = [word.text for word in takewhile(lambda word: _BEFORE_COMMAND.fullmatch(word.text), words)]
        self._conditions += sum((text in ("if", "case")) - (text in ("fi", "esac")) for text in opening)
        words = words[len(opening) :]
        match texts := [word.text for word in words]:
            case ["ENV", name, value] if "=" not in name:
                self._assign([f"{name}={value}"])
            case ["ARG" | "ENV" | "export" | "readonly" | "local", *assignments]:
                self._assign(assignments)
            case ["WORKDIR", folder]:
                self._workdir = self._folder = _joined(self._workdir, folder)
            case ["cd" | "pushd", folder]:
                self._outer_folders.append(self._folder)
                self._folder = _joined(self._folder, "" if folder == "-" else folder)
                if folder == "-" and len(self._outer_folders) > 1:
                    self._folder = self._outer_folders[-2]
            case ["popd"] if self._outer_folders:
                self._folder = self._outer_folders.pop()
            case ["echo" | "printf", *_]:
                pass
            case _ if all(map(_ASSIGNMENT.fullmatch, texts)):
                self._assign(texts)
            case _ if "git" in texts:
                self._git(words[texts.index("git") + 1 :])
            case _:
                self._pip(words)

    def _assign(self, assignments: Sequence[str]) -> None:
        for found in filter(None, map(_ASSIGNMENT.fullmatch, assignments)):
            # What is set under a condition is not known.
            self._variables[found[1]] = f"${found[1]}" if self._conditions > 0 else found[2]

    def _pip(self, words: Sequence[_Word]) -> None:
        words = list(dropwhile(lambda word: not _PIP.fullmatch(word.text), words))
        arguments, options = _arguments(words[1:], _PIP_OPTIONS_WITH_VALUE)
        if arguments and arguments[0].text in ("install", "wheel"):
            found = (requirement(word.text, self._file.dependency(word.line)) for word in arguments[1:])
            is_forced = arguments[0].text == "install" and any(map(_PIP_REPLACES.fullmatch, options))
            self.found += [replace(d, overrides=is_forced or self._undoes(d)) for d in found if d]

    def _undoes(self, later: Dependency) -> bool:
        """Whether pip may not be content with what an earlier step installed."""
        earlier = (d for d in self.found if later.name and d.package == later.package)
        return any(later.by == "unknown" or later.excludes(d) for d in earlier)

    def _git(self, words: Sequence[_Word]) -> None:
        arguments, options = _arguments(words, _GIT_OPTIONS_WITH_VALUE)
        folder = _joined(self._folder, options.get("-C", "."))
        match [word.text for word in arguments]:
            case ["clone", url, *target] | ["remote", "add", "origin", url, *target]:
                ref = options.get("--revision") or options.get("--branch") or options.get("-b")
                clone = self._file.dependency(arguments[-1].line).from_git(url, ref)
                if arguments[0].text == "clone":
                    name = bare_name(url.rstrip("/")).removesuffix(".git")
                    folder = _joined(folder, target[0] if target else name)
                self._clones[folder] = len(self.found), self._conditions
                self.found.append(clone)
            case ["fetch", *_, ref]:
                self._fetched = ref
            case ["checkout" | "switch" | "reset", ref] if "--" not in options and ref not in ("HEAD", "."):
                self._check_out(folder, self._fetched if ref == "FETCH_HEAD" else ref, arguments[1].line)
            case [command, *_] if command in _GIT_MOVES:
                cause = f"is moved by `git {command}` to a commit that is not named"
                self._unsettle(folder, cause, arguments[0].line)

    def _unsettle(self, folder: str, cause: str, line: int | None) -> None:
        """Forget the commit of the innermost clone that holds a folder."""
        if holders := [clone for clone in self._clones if PurePosixPath(folder).is_relative_to(clone)]:
            index, _ = self._clones[max(holders, key=len)]
            self.found[index] = replace(self.found[index].unknown(cause), line=line, overrides=True)

    def _check_out(self, folder: str, ref: str | None, line: int | None) -> None:
        if folder not in self._clones:
            self._unsettle(folder, "is moved by a checkout in a subfolder, unless that is a submodule", line)
            return
        index, conditions = self._clones[folder]
        moved = replace(self.found[index].at_ref(ref), line=line, overrides=False)
        if self._conditions > conditions:  # either may hold
            self.found.append(moved)
        else:
            self.found[index] = moved


def _is_shell(words: Sequence[_Word]) -> bool:
    """Whether the next word is a script, as after `bash -c`."""
    return len(words) > 1 and words[-2].text.endswith("sh") and bool(re.fullmatch(r"-\w*c", words[-1].text))


def _arguments(words: Sequence[_Word], takes_value: re.Pattern[str]) -> tuple[list[_Word], dict[str, str]]:
    """Tell a command's plain arguments from its options."""
    arguments, options = [], {}
    for before, word in pairwise([_Word("", None), *words]):
        if takes_value.fullmatch(before.text):
            options[before.text] = word.text
        elif word.text.startswith("-"):
            name, _, options[name] = word.text.partition("=")
        else:
            arguments.append(word)
    return arguments, options


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
