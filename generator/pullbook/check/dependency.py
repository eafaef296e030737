"""A dependency at the two ends of an upgrade, as the user's code sees it."""

import ast
from copy import copy
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode, is_within
from pullbook.check.code.reach import CodeReach
from pullbook.interface.layout import python_key
from pullbook.interface.revision import Revision
from pullbook.model.symbols import UNREAD, Listed, Sort, Symbol
from pullbook.rules.rule import Pair


class DependencyNames:
    """Says which names are the dependency's, and what each commit makes of them."""

    def __init__(
        self, repo: str, old: Revision, new: Revision, version: Version | None, code: UserCode
    ) -> None:
        self.repo, self.old, self.new, self._code = repo, old, new, code
        self.version = version  # of the new end, if that is a final release
        self._evidence = {key._replace(home=None): listed.evidence for key, listed in old.listing.items()}
        self._copies: list[tuple[str, Path, CodeFile]] = []
        self._checkouts: list[Path] = []
        for package in self.old.packages:
            for folder, own in code.copies_of(package).items():
                if code.is_checkout(folder):  # a submodule is the dependency itself
                    self._checkouts.append(folder)
                else:
                    self._copies.append((package, folder, own))
        # For each file that was searched, the places among its nodes of those that use the old end's names
        self.referring: dict[CodeFile, set[int]] = {}
        self.users = [file for file in code.files if self.is_users(file.path)]

    def towards(self, new: Revision, version: Version | None) -> "DependencyNames":
        """The same with another new end. What is known of the old end and of the code is shared."""
        other = copy(self)
        other.new, other.version = new, version
        vars(other).pop("lost_members", None)
        return other

    def offered(self, sort: Sort) -> set[Symbol]:
        """The old commit's public names of one sort."""
        return {key for key, evidence in self._evidence.items() if evidence and key.sort == sort}

    def pair(self, old: Symbol, new: Symbol) -> Pair:
        """A name that the code uses, set beside what it meets in the new commit."""
        return Pair(old, Listed(self._evidence.get(old), "used"), self.old.state(old), self.new.state(new))

    @cached_property
    def reach(self) -> CodeReach:
        """Which of the code's Python may lead to it."""
        return CodeReach(self._code, self.users, self.old.top_names)

    @cached_property
    def lost_members(self) -> dict[str, list[Symbol]]:
        """The members of classes whose names are of several words, and are nowhere in the new commit."""
        kept = {key.name for key in self.new.listing if key in self.old.listing or not self.new.is_key(key)}
        members = (key for key in self.old.listing if len(key.path) > 1 and not key.home)
        lost = (key for key in members if "_" in key.name.strip("_") and key.name not in kept)
        # An attribute of instances, or what a base class may have, would be a guess upon a guess.
        found: dict[str, list[Symbol]] = {}
        for key in sorted(lost):
            if not (self.old.state(key).doubt or (new := self.new.state(key)).may_be_inherited or new.under):
                found.setdefault(key.name, []).append(key)
        return found

    @property
    def copies(self) -> list[tuple[str, CodeFile]]:
        """Each package that the code has its own copy of, with that copy."""
        return [(package, own) for package, _, own in self._copies]

    def is_users(self, path: Path) -> bool:
        """Whether a path is the user's, and not in a checkout of the dependency."""
        return not any(map(path.is_relative_to, self._checkouts))

    def copied_for(self, file: CodeFile) -> list[str]:
        """The packages that a file takes from the code's own copy."""
        return [package for package, folder, _ in self._copies if file.path.is_relative_to(folder)]

    def owns(self, name: str, file: CodeFile) -> bool:
        """Whether a file gets a dotted name from the dependency, which may share a namespace with others."""
        if name.partition(".")[0] not in self.old.top_names:
            return False
        if any(is_within(name, package) for package in self.copied_for(file)):
            return False
        return any(is_within(name, package) or is_within(package, name) for package in self.old.packages)

    def is_foreign(self, spot: Spot) -> bool:
        """Whether an expression is plainly a builtin or another project's name, which saves asking ty."""
        node = spot.node
        while isinstance(node, ast.Attribute):
            node = node.value
        if not isinstance(node, ast.Name):
            return False
        targets = spot.syntax.bound.get(node.id) or spot.syntax.stars
        return not any(self.reach.is_near(spot.file, target.partition(".")[0]) for target in targets)

    def symbol(self, name: str) -> Symbol:
        """A dotted name, divided after its longest module."""
        first, *rest = name.split(".")
        return python_key(name, (self.old.layout, self.new.layout)) or Symbol("python", first, tuple(rest))

    def member(self, owner: Symbol, name: str) -> Symbol:
        """What `owner.name` is. A function that is named like its own module hides that module."""
        inner = owner.member(name)
        return self.symbol(inner.qualified) if self.old.state(inner).kind == "module" else inner

    def is_gone(self, key: Symbol) -> bool:
        """Whether the old commit has a name, and the new one lacks it."""
        return self.old.state(key).is_present and self.new.state(key).kind == "absent"

    def unread_behind(self, key: Symbol) -> str | None:
        """The source that keeps either commit from saying what a name or a flag is, if any does."""
        if self.new.state(key) == UNREAD:  # the new commit has it from another project
            return None
        for revision in (self.old, self.new):
            state = revision.state(key)
            if state.is_unseen:  # it is imported from the file that was not read
                return revision.state(self.old.home(key) or key).file or state.file
            if state.is_unknown and (state.file or state.kind == "absent"):
                return state.file or "some source"
        return None
