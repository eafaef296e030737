"""What the image of a Dockerfile's last stage has installed. Nothing is built."""

import json
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats.disk import Copied, Written, matching
from pullbook.stack.formats.file import PinsFile, Said
from pullbook.stack.formats.installs import Installation
from pullbook.stack.formats.instructions import HereDocument, Instruction, instructions
from pullbook.stack.shell.flow import Flow, Word
from pullbook.stack.shell.syntax import Script
from pullbook.stack.shell.values import UNKNOWN, ShellState

_QUOTED = r"""\\.|"(?:\\.|[^"\\])*"|'[^']*'|\$\{(?:[^{}]|\{[^{}]*\})*\}"""
_WORD = re.compile(rf"(?:{_QUOTED}|\S)+")
# Docker's words are the shell's, but for these signs.
_SIGN = re.compile(rf"({_QUOTED})|([\s;&|<>()`#])")
_PYTHON_IMAGE = re.compile(r"(?:^|/)python:(\d\.[\d.]+)|[-:]py(?:thon)?(3\.\d+)")
_HOLDS_PACKAGES = re.compile(
    r"^/(?:usr(?:/local)?(?:/lib(?:64)?)?|opt|root)?$|-packages|python|conda|env|\.local|wheel|\.whl"
)
_OTHER_PROGRAM = re.compile(r"#!(?!.*sh\b)")
_UNUSED = "is installed only in a stage whose packages the last stage does not take"


@dataclass
class _Stage:
    machine: Installation
    env: dict[str, str] = field(default_factory=dict)
    args: dict[str, str] = field(default_factory=dict)
    workdir: str = "/"
    deferred: list[Instruction] = field(default_factory=list)

    def shell(self) -> ShellState:
        """Each RUN gets a new one."""
        variables = self.args | self.env
        return ShellState(variables, frozenset(variables), self.workdir)

    def expanded(self, text: str) -> str:
        script = Script.of("x=" + _SIGN.sub(lambda found: found[1] or f"\\{found[2]}", text))
        shell, statement = self.shell(), script.root.children[0]
        return (
            shell.variables[shell.assign(statement)] if statement.type == "variable_assignment" else UNKNOWN
        )

    def words(self, instruction: Instruction) -> list[str]:
        return [self.expanded(word) for word in _json_form(instruction) or _WORD.findall(instruction.text)]


def parse(file: PinsFile) -> Said:
    """Read a Dockerfile."""
    build = _Build(file)
    for item in instructions(file):
        if isinstance(item, Problem):
            yield item
        else:
            build.follow(item)
    image = build.stage.machine.result()
    yield from image
    used = {(item.file, item.line) for item in image if isinstance(item, Dependency)}
    for stage in build.stages:
        unused = (item for item in stage.machine.result() if isinstance(item, Dependency))
        yield from (d.absent(_UNUSED) for d in unused if (d.file, d.line) not in used)


class _Build:
    def __init__(self, file: PinsFile) -> None:
        self.stages: list[_Stage] = []
        self.stage = self._outside = _Stage(Installation(file))  # it has the ARGs before the first FROM
        self._file = file
        self._named: dict[str, _Stage] = {}

    def follow(self, instruction: Instruction) -> None:
        stage = self.stage
        match instruction.keyword:
            case _ if instruction.is_deferred:
                stage.deferred.append(instruction._replace(is_deferred=False))
            case "FROM":
                self._from(self._outside.words(instruction))
            case "ARG":
                for name, is_given, value in (word.partition("=") for word in stage.words(instruction)):
                    if is_given or name in self._outside.args:
                        stage.args[name] = value if is_given else self._outside.args[name]
            case "ENV":
                name, *rest = instruction.text.split(None, 1) or [""]
                if "=" in name:
                    stage.env |= _settings(stage.words(instruction))
                else:
                    stage.env[name] = stage.expanded("".join(rest))
            case "WORKDIR":
                stage.workdir = stage.shell().path(stage.expanded(instruction.text))
            case "COPY" | "ADD":
                self._copy(instruction)
            case "RUN":
                self._run(instruction)

    def _from(self, words: list[str]) -> None:
        if base := self._named.get(words[0].lower()):
            self.stage = _Stage(base.machine.copy(), dict(base.env), dict(base.args), base.workdir)
        else:
            self.stage = _Stage(self._outside.machine.copy())
            if python := _PYTHON_IMAGE.search(words[0]):
                self.stage.machine.file = self._file.with_python(python[1] or python[2])
        self._named |= dict.fromkeys((str(len(self.stages)), *map(str.lower, words[2:])), self.stage)
        self.stages.append(self.stage)
        for instruction in base.deferred if base else ():
            self.follow(instruction)

    def _copy(self, instruction: Instruction) -> None:
        stage = self.stage
        *sources, target = stage.words(instruction)
        origin = _settings(instruction.flags).get("--from")
        path = stage.shell().path(target)
        for document in instruction.documents:
            content = self._content(document)
            stage.machine.disk += (
                Written(path, content),
                Written(posixpath.join(path, document.name), content),
            )
        for source in () if instruction.documents else sources:
            if instruction.keyword == "ADD" and re.match(r"git@|\w+://.*\.git(?:#|$)", source):
                ref = source.partition("#")[2].partition(":")[0]
                clone = self._file.dependency(instruction.line).from_git(source, ref)
                stage.machine.clones.by_folder[path] = (clone,)
            else:
                self._take(origin and stage.expanded(origin), source, path)

    def _content(self, document: HereDocument) -> Word:
        """The text of a file that COPY makes."""
        lines = [text for _, text in document.lines[:-1]]
        if not document.is_quoted:
            lines = [
                re.sub(r"\$\w+|\$\{.*?\}", lambda use: self.stage.expanded(use[0]), line) for line in lines
            ]
        return Word("".join(lines), self._file.name, document.lines[0][0])

    def _take(self, origin: str | None, source: str, path: str) -> None:
        """Bring a file or a folder to a path, from another stage or else from the user's files."""
        machine, other = self.stage.machine, self._named.get((origin or "").lower())
        source = posixpath.normpath(posixpath.join("/", source))
        if other and other is not self.stage:
            sources, disk = [source], tuple(other.machine.disk)
            machine.take(item for item in other.machine.result() if _may_hold(source, item, other.machine))
        else:
            sources, disk = [] if origin else matching(source.lstrip("/") or ".", self._file), None
        for each in sources:  # as the path itself, or into it
            inside = posixpath.normpath(posixpath.join(path, posixpath.basename(each)))
            machine.disk += Copied(path, each, disk), Copied(inside, each, disk)

    def _run(self, instruction: Instruction) -> None:
        stage = self.stage
        before = len(stage.machine.disk)
        for flag in instruction.flags:
            mount = _settings(stage.expanded(flag).removeprefix("--mount=").split(","))
            target = mount.get("target") or mount.get("dst") or mount.get("destination")
            if target and mount.get("type", "bind") == "bind":
                source = mount.get("source") or mount.get("src", ".")
                self._take(mount.get("from"), source, stage.shell().path(target))
        mounted = slice(before, len(stage.machine.disk))
        flow, documents = Flow(stage.machine, stage.shell()), instruction.documents
        if words := _json_form(instruction):
            flow.command([Word(word, self._file.name, instruction.line) for word in words])
        elif not documents or not re.fullmatch(r"<<-?\s*\S+", instruction.text):
            lines = [line for document in documents for line in document.lines]
            flow.follow(Script([*instruction.lines, (instruction.line, "\n"), *lines]), self._file.name)
        elif not _OTHER_PROGRAM.match(documents[0].lines[0][1]):
            flow.follow(Script([(instruction.line, ""), *documents[0].lines[:-1]]), self._file.name)
        del stage.machine.disk[mounted]


def _may_hold(path: str, item: Dependency | Problem, stage: Installation) -> bool:
    """Whether a path of a stage may hold what a line installs. What is built from a clone may be anywhere."""
    if isinstance(item, Problem) or not item.step or item.repository:
        return True
    folders = [item.step.into] if item.step.into.startswith("/") else stage.environments
    if any(PurePosixPath(a).is_relative_to(b) for f in folders for a, b in ((f, path), (path, f))):
        return True
    return not item.step.into.startswith("/") and bool(_HOLDS_PACKAGES.search(path))


def _settings(words: Iterable[str]) -> dict[str, str]:
    """Read words of the form `name=value`."""
    return {name: value for name, _, value in (word.partition("=") for word in words)}


def _json_form(instruction: Instruction) -> list[str]:
    """The words of `RUN ["pip", "install", "app"]`, and none for any other form."""
    with suppress(ValueError):
        words = json.loads(instruction.text)
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return words
    return []
