"""The commit at which the `git` commands of a script leave each clone."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from pullbook.github import bare_name
from pullbook.stack.dependency import Dependency
from pullbook.stack.shell.flow import Invocation, Word
from pullbook.stack.shell.options import split_options

_NEW_COMMITS = ("pull", "merge", "rebase", "cherry-pick", "revert", "am")
_IN_PLACE = ("HEAD", ".")
_OPTIONS_WITH_VALUE = re.compile(
    r"-[bBcCjo]|--(?:branch|revision|depth|origin|config|jobs|filter|reference|shallow-since)"
)


@dataclass
class Clones:
    """A script's clones. One that is checked out inside a branch of the script has several candidates."""

    by_folder: dict[str, tuple[Dependency, ...]] = field(default_factory=dict)
    replaced: tuple[Dependency, ...] = ()  # by another clone in the same folder, after they did their work
    installed: frozenset[Dependency] = frozenset()
    fetched: str | None = None

    def copy(self) -> "Clones":
        """The same clones, for another stage."""
        return replace(self, by_folder=dict(self.by_folder))

    def uninstalled(self) -> list[Dependency]:
        """The clones that no step of pip's stands for."""
        current = (clone for clones in self.by_folder.values() for clone in clones)
        return [clone for clone in (*self.replaced, *current) if clone not in self.installed]

    def install(self, folder: str) -> tuple[Dependency, ...]:
        """What pip gets from a folder, if that is a clone."""
        clones = self.by_folder.get(folder, ())
        self.installed |= set(clones)
        return clones

    def holder_of(self, path: str) -> str | None:
        """The folder of the innermost clone that holds a path."""
        return max(
            (f for f in self.by_folder if PurePosixPath(path).is_relative_to(f)), key=len, default=None
        )

    def run(self, git: Invocation) -> None:
        """Follow one command, which is given without the word `git`."""
        arguments = split_options(git.words, _OPTIONS_WITH_VALUE)
        folder = git.shell.path(posixpath.join(".", *(word.text for word in arguments.values("-C"))))
        match [word.text for word in arguments.plain]:
            case ["clone", url, *target] | ["remote", "add", "origin", url, *target]:
                if arguments.plain[0].text == "clone":
                    name = target[0] if target else bare_name(url.rstrip("/")).removesuffix(".git")
                    folder = posixpath.normpath(posixpath.join(folder, name))
                refs = arguments.values("--revision") or arguments.values("--branch", "-b")
                place = arguments.plain[-1]
                blank = Dependency(file=place.file, line=place.line, conditions=git.conditions)
                self.replaced += self._overtaken(folder, git)
                self._put(folder, [blank.from_git(url, refs[0].text if refs else None)], git)
            case ["fetch", *_, ref]:
                self.fetched = ref
            case ["checkout" | "switch" | "reset", ref] if not (arguments.has("--") or ref in _IN_PLACE):
                self._check_out(folder, self.fetched if ref == "FETCH_HEAD" else ref, arguments.plain[1], git)
            case [command, *_] if command in _NEW_COMMITS:
                cause = f"is moved by `git {command}` to a commit that is not named"
                self._repin(folder, lambda clone: clone.unknown(cause), arguments.plain[0], git)

    def _check_out(self, folder: str, ref: str | None, place: Word, git: Invocation) -> None:
        if folder in self.by_folder:
            self._repin(folder, lambda clone: clone.at_ref(ref), place, git)
        elif "$" in folder and not self.holder_of(folder):
            cause = "may be moved by a checkout in a folder that is not known"
            for each in list(self.by_folder)[-1:]:
                self._repin(each, lambda clone: clone.unknown(cause), place, git)
        else:
            cause = "is moved by a checkout in a subfolder, unless that is a submodule"
            self._repin(folder, lambda clone: clone.unknown(cause), place, git)

    def _repin(
        self, path: str, repinned: Callable[[Dependency], Dependency], place: Word, git: Invocation
    ) -> None:
        if folder := self.holder_of(path):
            sources = {clone.repository: clone for clone in self.by_folder[folder]}.values()
            clones = [
                replace(repinned(c), file=place.file, line=place.line, conditions=git.conditions)
                for c in sources
            ]
            self._put(folder, clones, git)

    def _put(self, folder: str, clones: list[Dependency], git: Invocation) -> None:
        overtaken = self._overtaken(folder, git)
        self.by_folder[folder] = (*(c for c in self.by_folder.get(folder, ()) if c not in overtaken), *clones)

    def _overtaken(self, folder: str, git: Invocation) -> tuple[Dependency, ...]:
        """The candidates that a command is sure to follow."""
        return tuple(clone for clone in self.by_folder.get(folder, ()) if clone.implies(git.conditions))
