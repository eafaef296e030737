"""A dependency at the two ends of a move, as the user's code sees it."""

from functools import cache
from pathlib import Path

from pullbook.interface.project import Interface
from pullbook.model.symbols import SymbolState
from pullbook.stack.uses.code import CodeFile, UserCode, is_within


class DependencyNames:
    """Says which names are the dependency's, and what each commit makes of them."""

    def __init__(self, repo: str, interface: Interface, old: str, new: str, code: UserCode) -> None:
        self.repo = repo
        self.before = cache(lambda name: interface.state_of(name, old))
        self.after = cache(lambda name: interface.state_of(name, new))
        self.home = cache(lambda name: interface.definition_of(name, old))
        self.packages = interface.packages(old)
        self.top_names = {package.partition(".")[0] for package in self.packages}
        self.other_packages = interface.other_packages(old)
        self._left_out = interface.left_out(old)
        # A script that the code has too, such as `train.py`, is the code's own.
        self.programs = interface.programs(old) - {file.path.name for file in code.files}
        symbols = interface.public_symbols(old)
        self.flags = {key.name for key in symbols if key.sort == "flag"}
        self.variables = {key.name for key in symbols if key.sort == "variable"}
        self.c_functions = {key.name for key in symbols if key.sort == "c"}
        self.headers = {key.scope for key in symbols if key.sort == "c"}
        self._copies: list[tuple[str, Path, CodeFile]] = []
        self._checkouts: list[Path] = []
        for package in self.packages:
            for folder, copy in code.copies_of(package).items():
                if code.is_checkout(folder):  # a submodule is the dependency itself
                    self._checkouts.append(folder)
                else:
                    self._copies.append((package, folder, copy))
        self.users = [file for file in code.files if self.is_users(file.path)]

    @property
    def copies(self) -> list[tuple[str, CodeFile]]:
        """Each package that the code has its own copy of, with that copy."""
        return [(package, copy) for package, _, copy in self._copies]

    def is_users(self, path: Path) -> bool:
        """Whether a path is the user's, and not in a checkout of the dependency."""
        return not any(map(path.is_relative_to, self._checkouts))

    def copied_for(self, file: CodeFile) -> list[str]:
        """The packages that a file takes from the code's own copy."""
        return [package for package, folder, _ in self._copies if file.path.is_relative_to(folder)]

    def owns(self, name: str, file: CodeFile) -> bool:
        """Whether a file gets a dotted name from the dependency, which may share a namespace with others."""
        if name.partition(".")[0] not in self.top_names:
            return False
        if any(is_within(name, package) for package in self.copied_for(file)):
            return False
        return any(is_within(name, package) or is_within(package, name) for package in self.packages)

    def is_gone(self, name: str) -> bool:
        """Whether the old commit has a name, and the new one lacks it."""
        return self.before(name).is_present and self.after(name).kind == "absent"

    def unread_behind(self, name: str) -> str | None:
        """The source that keeps either commit from saying what a name or a flag is, if any does."""
        for state_of in (self.before, self.after):
            state = state_of(name)
            if state.is_unseen:  # it is imported from the file that was not read
                return state_of(self.home(name) or name).file or state.file
            if state.is_unknown and (state.file or state.kind == "absent"):
                return state.file or "some source"
        return self._left_out.get(name)

    def is_steady(self, name: str) -> bool:
        """Whether neither commit lacks a name."""
        states: tuple[SymbolState, ...] = (self.before(name), self.after(name))
        return all(state.kind != "absent" for state in states)
