"""A dependency at the two ends of a move, as the user's code sees it."""

from functools import cache
from pathlib import Path

from pullbook.interface.layout import parents
from pullbook.interface.project import Interface
from pullbook.interface.states import SymbolState
from pullbook.problems import Problem
from pullbook.stack.uses.code import CodeFile, UserCode


class DependencyNames:
    """Says which names are the dependency's, and what each commit makes of them."""

    def __init__(self, interface: Interface, old: str, new: str, code: UserCode) -> None:
        self.before = cache(lambda name: interface.state_of(name, old))
        self.after = cache(lambda name: interface.state_of(name, new))
        self.home = cache(lambda name: interface.definition_of(name, old))
        self.packages = interface.packages(old)
        self.top_names = {package.partition(".")[0] for package in self.packages}
        self._copies: list[tuple[str, Path, CodeFile]] = []
        checkouts = []
        for package in self.packages:
            for folder, copy in code.copies_of(package).items():
                if code.is_checkout(folder):  # a submodule is the dependency itself
                    checkouts.append(folder)
                else:
                    self._copies.append((package, folder, copy))
        self.users = [file for file in code.files if not any(map(file.path.is_relative_to, checkouts))]

    @property
    def notices(self) -> tuple[Problem, ...]:
        """A notice for each package that the code has its own copy of."""
        said = "is your own copy of {}, so imports of that in {} were not checked against the dependency."
        return tuple(
            Problem(str(copy.path), said.format(package, folder), "notice")
            for package, folder, copy in self._copies
        )

    def copied_for(self, file: CodeFile) -> list[str]:
        """The packages that a file takes from the code's own copy."""
        return [package for package, folder, _ in self._copies if file.path.is_relative_to(folder)]

    def owns(self, name: str, file: CodeFile) -> bool:
        """Whether a file gets a dotted name from the dependency, which may share a namespace with others."""
        if name.partition(".")[0] not in self.top_names:
            return False
        if any(_is_within(name, package) for package in self.copied_for(file)):
            return False
        return any(_is_within(name, package) or _is_within(package, name) for package in self.packages)

    def is_gone(self, name: str) -> bool:
        """Whether the old commit has a name, and the new one lacks it."""
        return self.before(name).is_present and self.after(name).kind == "absent"

    def is_hidden_by(self, path: str, name: str) -> bool:
        """Whether the new commit says nothing of an old name, which a file defines or hands on."""
        home = self.home(name) or name
        kinds = self.after(name).kind, self.after(home).kind
        if not self.before(name).is_present or kinds[0] == "absent" or "unknown" not in kinds:
            return False
        module = f"/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        on_the_way = (*parents(name), *parents(home))
        return path == self.before(name).file or module.endswith(tuple(f".{each}" for each in on_the_way))

    def is_steady(self, name: str) -> bool:
        """Whether neither commit lacks a name."""
        states: tuple[SymbolState, ...] = (self.before(name), self.after(name))
        return all(state.kind != "absent" for state in states)


def _is_within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")
