"""What the `pip`, `conda` and `git` commands of a script leave installed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import count, pairwise

from pullbook.problems import Problem
from pullbook.stack.dependency import FROM_VARIABLE, Dependency, InstallStep
from pullbook.stack.formats import conda, requirements
from pullbook.stack.formats.clones import Clones
from pullbook.stack.formats.disk import Copied, Written, files_at
from pullbook.stack.formats.file import Parser, PinsFile, Said, UnreadPinsError
from pullbook.stack.formats.indexes import IndexOption, options_in, under_options
from pullbook.stack.shell.flow import ELSEWHERE, Invocation, ScriptFile, Word
from pullbook.stack.shell.options import CommandLine, split_options

_PIP = re.compile(r"(?:.*/|-m)?pip[\d.]*(?:\.exe)?|\$\w*PIP\w*")
_PROGRAM = re.compile(
    rf"{_PIP.pattern}|(?:.*/)?(?:git|conda|(?:micro)?mamba|wget|curl|sed|venv|virtualenv|setup\.py)"
)
# A program that runs the rest of its arguments
_RUNNER = re.compile(
    r"(?:.*/)?(?:python[\d.]*|py|uv|sudo|env|time|timeout|nohup|nice|exec|command|retry|xargs|conda|(?:micro)?mamba"
    r"|poetry|pdm|pixi|pipenv|pyenv)(?:\.exe)?|\$.*"
)
_PIP_OPTIONS_WITH_VALUE = re.compile(
    r"-[rcCfitpwP]|--(?:requirements?|(?:build-)?constraints?|overrides?|(?:extra-|default-)?index(?:-url|-strategy)?"
    r"|find-links|target|prefix|root|src|python(?:-version|-platform)?|platform|abi|implementation|config-settings?"
    r"|(?:no|only)-binary|trusted-host|(?:cache|wheel)-dir|group|extra|timeout|(?:resume-)?retries|proxy|log|report"
    r"|(?:client-)?cert|exists-action|progress-bar|root-user-action|upgrade-strategy|(?:global|build|install)-option"
    r"|use-(?:feature|deprecated)|link-mode|prerelease|resolution|torch-backend|exclude-newer|[\w-]+-package)"
)
_CONDA_OPTIONS_WITH_VALUE = re.compile(r"-[cnpfr]|--(?:channel|name|prefix|file|solver|root-prefix)")
_CONDA_ACTIONS = ("install", "create", "remove", "uninstall", "update")
_FORCING = ("-U", "-I", "--upgrade", "--force-reinstall", "--reinstall", "--ignore-installed")
_REMOVED = "is uninstalled again"


class Installation:
    """The machine that a script runs on, or one stage of an image. It is the `Host` of their shells."""

    def __init__(self, file: PinsFile) -> None:
        self.file = file
        self.said: list[Dependency | Problem] = []
        self.clones = Clones()
        self.disk: list[Copied | Written] = []
        self.environments: list[str] = []  # the folders of those that the script makes
        self._downloads: list[str] = []
        self._pip_settings: dict[str, str] = {}  # from `pip config`, each under its variable's name
        self._numbers = count()

    def copy(self) -> "Installation":
        """Start another stage from this one."""
        other = copy(self)
        other.said, other.clones, other.disk = [*self.said], self.clones.copy(), [*self.disk]
        other.environments, other._downloads = [*self.environments], [*self._downloads]
        return other

    def result(self) -> list[Dependency | Problem]:
        """All that it has, in the order of the steps."""
        return [*self.said, *self.clones.uninstalled()]

    def take(self, said: Iterable[Dependency | Problem]) -> None:
        """Get what another stage installed, as steps that happen now."""
        numbers: defaultdict[int, int] = defaultdict(lambda: next(self._numbers))
        for item in said:
            if isinstance(item, Dependency) and item.step:
                item = replace(item, step=item.step._replace(number=numbers[item.step.number]))
            self.said.append(item)

    def write(self, path: str, content: Word | None) -> None:
        """Take note of a file that the script writes."""
        self.disk.append(Written(path, content))

    def script_at(self, path: str) -> ScriptFile | None:
        """One of the user's own scripts. Any other is a program like the rest."""
        if not (files := self._files_at(path)):
            return None
        text = Word(files[0].text, files[0].name, files[0].first_line)
        if len({file.text for file in files}) > 1:
            self.give_up(
                text, f"or {files[1].name} is run, depending on the folder that the script starts in"
            )
        return ScriptFile(text, path)

    def give_up(self, place: Word, cause: str) -> None:
        """Take note of a part that cannot be followed."""
        gap = _blank(place).gap(f"this {cause}, so what it installs is not known")
        self.said.append(replace(gap, step=self._step()))

    def reject(self, place: Word) -> None:
        """Take note of a part that is not valid shell."""
        self.said.append(Problem(_blank(place).place, "this is not valid shell. Correct it."))

    def run(self, invocation: Invocation) -> None:
        """Take note of a program's work."""
        words, shell = invocation.words, invocation.shell
        texts = [word.text for word in words]
        if texts[0] in ("source", ".") and texts[-1].endswith("/bin/activate"):
            shell.variables["VIRTUAL_ENV"] = shell.path(texts[-1].removesuffix("/bin/activate"))
        skipped = 2 if texts[1:2] == ["run"] else 0  # as in `conda run pip`
        start = next((i for i in range(skipped, len(texts)) if _PROGRAM.fullmatch(texts[i])), None)
        if start is None or texts[0] in ELSEWHERE:
            return
        program, rest = posixpath.basename(texts[start]), words[start + 1 :]
        if _PIP.fullmatch(program):
            is_sure = (
                start == 0 or "-m" in (texts[start - 1], program[:2]) or bool(_RUNNER.fullmatch(texts[0]))
            )
            self._pip(invocation, split_options(rest, _PIP_OPTIONS_WITH_VALUE), is_sure)
        elif program == "git":
            self.clones.run(invocation._replace(words=rest))
        elif program.endswith(("conda", "mamba")):
            self._conda(invocation, split_options(rest, _CONDA_OPTIONS_WITH_VALUE))
        else:
            self._other(program, texts[start + 1 :], invocation)

    def _other(self, program: str, arguments: Sequence[str], invocation: Invocation) -> None:
        paths = [invocation.shell.path(text) for text in arguments if not text.startswith("-")]
        if program in ("venv", "virtualenv"):
            self.environments += paths or [invocation.shell.path(".venv")]
        elif program in ("wget", "curl"):
            self._downloads += (text for text in arguments if "://" in text)
        elif program == "setup.py":
            if not {"install", "develop"}.isdisjoint(arguments):
                cloned = self.clones.install(invocation.shell.folder)
                self._add(cloned, invocation, self._step(self._active(invocation)))
        elif any(text.startswith(("-i", "--in-place")) for text in arguments):  # sed
            self.disk += (Written(path, None) for path in paths)

    def _pip(self, invocation: Invocation, arguments: CommandLine, is_sure: bool) -> None:
        action, *packages = arguments.plain or invocation.words
        if action.text == "config":
            self._configure([word.text for word in packages])
        if action.text not in ("install", "wheel", "uninstall", "sync") or arguments.has("--dry-run"):
            return
        step = self._step(self._environment(invocation, arguments, action.text), arguments.has(*_FORCING))
        files = arguments.values("-r", "--requirement", "--requirements")
        if action.text == "sync":
            files, packages = packages, []
        options = options_in(self._pip_settings | invocation.shell.variables)
        options += ((name, word.text) for name, word in arguments.options)
        limits = arguments.values("-c", "--constraint", "--constraints")
        limits += (
            action._replace(text=path)
            for path in invocation.shell.variables.get("PIP_CONSTRAINT", "").split()
        )
        # Any of the files may name an index, which then holds for the whole command.
        said, overrides, constraints = (
            [item for word in words for item in self._requirements(word, invocation, options)]
            for words in (files, arguments.values("--override", "--overrides"), limits)
        )
        said[:0] = (item for word in packages for item in self._package(word, invocation))
        if invocation.words[0].text == "xargs":
            said.append(_blank(action).gap("what pip installs here is handed to it by xargs"))
        if action.text == "uninstall":
            said = [item.absent(_REMOVED) if isinstance(item, Dependency) else item for item in said]
        if not is_sure:
            cause = "is named to a program that may not run pip"
            said = [d.unknown(cause) if isinstance(d, Dependency) and d.by != "gap" else d for d in said]
        self._add(under_options(said, options), invocation, step)
        if overrides:
            self._add(under_options(overrides, options), invocation, self._step(step.into, is_forced=True))
        self._add(under_options(constraints, options), invocation, None)

    def _configure(self, words: Sequence[str]) -> None:
        if len(words) > 1 and words[0] in ("set", "unset"):
            variable = "PIP_" + words[1].partition(".")[2].upper().replace("-", "_")
            self._pip_settings = self._pip_settings | {variable: " ".join(words[2:])}  # stages share the old

    def _conda(self, invocation: Invocation, arguments: CommandLine) -> None:
        action, *packages = arguments.plain or invocation.words
        named = arguments.values("-n", "--name", "-p", "--prefix")
        if action.text == "activate":
            invocation.shell.variables["VIRTUAL_ENV"] = packages[0].text if packages else ""
        elif action.text in _CONDA_ACTIONS and not arguments.has("--dry-run"):
            into = named[0].text if named else self._active(invocation)
            step = self._step(into, is_forced=action.text == "update")
            found = list(filter(None, (conda.spec(word.text, _blank(word)) for word in packages)))
            is_removed = action.text in ("remove", "uninstall")
            self._add([d.absent(_REMOVED) for d in found] if is_removed else found, invocation, step)
            for word in arguments.values("--file"):
                self._add(self._requirements(word, invocation, [], conda.export), invocation, step)

    def _step(self, into: str = "", is_forced: bool = False) -> InstallStep:
        return InstallStep(self.file.name, next(self._numbers), into, is_forced)

    def _add(
        self, said: Iterable[Dependency | Problem], invocation: Invocation, step: InstallStep | None
    ) -> None:
        for item in said:
            if isinstance(item, Dependency) and (item.by != "absent" or item.value == _REMOVED):
                item = replace(item, step=step, conditions=(*invocation.conditions, *item.conditions))
            self.said.append(item)

    def _environment(self, invocation: Invocation, arguments: CommandLine, action: str) -> str:
        """Where pip puts its packages."""
        shell, texts = invocation.shell, [word.text for word in invocation.words]
        if folders := arguments.values("-t", "--target", "--prefix", "--root", "-w", "--wheel-dir"):
            return shell.path(folders[0].text)
        if action == "wheel":
            return shell.folder
        for program in (texts[0], *(word.text for word in arguments.values("-p", "--python"))):
            folder = shell.path(program.partition("/bin/")[0])
            if "/bin/" in program and folder not in ("/usr", "/usr/local"):
                return folder
        named = (name for option, name in pairwise(texts) if option in ("-n", "--name"))
        return next(named, "") or self._active(invocation)

    def _active(self, invocation: Invocation) -> str:
        variables = invocation.shell.variables
        on_path = (folder.removesuffix("/bin") for folder in variables.get("PATH", "").split(":"))
        return variables.get("VIRTUAL_ENV") or next((f for f in on_path if f in self.environments), "")

    def _package(self, word: Word, invocation: Invocation) -> Said:
        blank, path = _blank(word), invocation.shell.path(word.text.partition("[")[0])
        downloaded = (
            url for url in self._downloads if fnmatchcase(posixpath.basename(url), posixpath.basename(path))
        )
        if re.match(r"\.|[^:@]*/", word.text) and (cloned := self.clones.install(path)):
            yield from cloned
        elif "*" in word.text and (urls := list(downloaded)):
            yield from (requirements.at_location(url, blank) for url in urls)
        elif not (found := requirements.requirement(word.text, blank, self.file.machines)):
            yield blank.gap("an argument of pip here was not understood")
        elif found.value == FROM_VARIABLE and not (found.name or found.repository):
            yield blank.gap(f"what pip installs here {FROM_VARIABLE}")
        else:
            yield found

    def _requirements(
        self,
        word: Word,
        invocation: Invocation,
        options: list[IndexOption],
        parse: Parser = requirements.parse_lines,
    ) -> Said:
        path = invocation.shell.path(word.text)
        if word.text in ("-", "/dev/stdin"):
            self.write(path, invocation.stdin)
        if self.clones.holder_of(path) and not any(entry.path == path for entry in self.disk):
            files, cause = [], "is in a repository that the script clones"
        else:
            files, cause = self._files_at(path), _why_not_found(word.text, path, self.disk)
        for file in files:
            for item in parse(replace(file, machines=self.file.machines, index_options=options)):
                yield item.only_if(file.name) if len(files) > 1 and isinstance(item, Dependency) else item
        if not files:
            yield _blank(word).gap(f"the file of requirements that is named here was not read, as it {cause}")

    def _files_at(self, path: str) -> list[PinsFile]:
        try:
            return [] if "$" in path else files_at(path, self.disk, self.file)
        except UnreadPinsError as error:
            self.said.append(error.problem)
            return []


def _why_not_found(given: str, path: str, disk: Sequence[Copied | Written]) -> str:
    if "://" in given or "$" in path:
        return "has no fixed path"
    if any(isinstance(entry, Written) and entry.path == path for entry in disk):
        return "is written or edited by the script"
    return "was not found among your files, or is not copied to where the command looks"


def _blank(word: Word) -> Dependency:
    return Dependency(file=word.file, line=word.line)
