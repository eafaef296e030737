"""The lines that an upgrade breaks in the installed packages which require the dependency."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from pullbook.check.code.environments import Distribution, Environment
from pullbook.check.code.files import CodeFile
from pullbook.check.code.folders import UserCode
from pullbook.check.code.imports import imports_in
from pullbook.check.code.loading import called_by, callers_needed, is_conditional, loaded_by
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit, one_a_line
from pullbook.check.listed import ListedChanges
from pullbook.check.search import Searched, searched
from pullbook.check.versions import held_back
from pullbook.interface.layout import parents
from pullbook.interface.project import Interface
from pullbook.model.interface import Finding, InterfaceChange
from pullbook.model.unchecked import Unchecked
from pullbook.progress import Progress

_IMPORT = re.compile(r"\n *(?:from |import )[^(\n]*(?:\([^)]*)?")
_UNREAD = "it could not be read, so its package may break unseen. Install that again."


def with_installed(
    found: Searched,
    names: Collection[str],
    listed: ListedChanges,
    interface: Interface,
    dependency: DependencyNames,
    code: UserCode,
    progress: Progress,
) -> Searched:
    """Add what the upgrade does to the packages that require the dependency by one of `names`."""
    for environment in code.environments:
        found = _Dependents(environment, names, dependency, code).added_to(found, listed, interface, progress)
        bounds = held_back(environment, names, dependency.version) if dependency.version else ()
        found = found._replace(conflicts=(*found.conflicts, *bounds))
    return found


class _Dependents:
    """The packages of one environment that may use a dependency, and what the user's code loads of them."""

    def __init__(
        self, environment: Environment, names: Collection[str], dependency: DependencyNames, code: UserCode
    ) -> None:
        self._environment, self._dependency = environment, dependency
        # A package may import what it requires only through another, as Dash does Werkzeug through Flask.
        self._required = environment.requiring(names)
        others = (each for each in environment.distributions if each.name not in names)
        found = [each for each in others if each.needs(self._required, with_extras=True)]
        self._editable = [each for each in found if each.name in self._required and _is_apart(each, code)]
        self._owners = {file: each for each in found for file in each.modules.values()}
        modules = {name: file for each in found for name, file in each.modules.items()}
        tops = {top for top in {name.partition(".")[0] for name in modules} if not code.copies_of(top)}
        self._modules = {name: file for name, file in modules.items() if name.partition(".")[0] in tops}
        self._users = [file for file in dependency.users if code.imports(file, tops)]
        self._loaded = loaded_by(self._users, self._modules)
        self._imported = {self._owners[file] for file in self._loaded}
        self._mentioned = cache(self._words_of_imports)

    def added_to(
        self, found: Searched, listed: ListedChanges, interface: Interface, progress: Progress
    ) -> Searched:
        """What was found in the user's code, with what is found in these packages."""
        own, hits, sightings = self._dependency, [*found.hits], [*found.sightings]
        naming = {name: file for name, file in self._modules.items() if self._is_user(file)}
        wanted = {name for name, file in naming.items() if self._may_break(file, listed)}
        unread = {file for name in wanted if not (file := naming[name]).syntax.module.body and file.failure}
        unchecked = [Unchecked("code", file.name, _UNREAD) for file in unread & self._loaded]
        for each in self._editable:
            reason = f"{each.package.name} is installed as editable, so it may break unseen."
            unchecked.append(Unchecked("code", each.place, f"{reason} Give its folder to `--code` too."))
        wanted |= {parent for name in wanted for parent in parents(name)}  # which make them packages for ty
        files = [f for name, f in self._modules.items() if name in wanted and f not in unread]
        if files:
            code = UserCode.of_files(files, self._environment.folders[0])
            dependency = DependencyNames(own.repo, own.old, own.new, own.version, code)
            theirs = searched(interface, dependency, code, progress)
            unchecked += theirs.unchecked
            hits += self._weighed(map(listed.recorded, theirs.hits), files)
            sightings += (each._replace(reader=None) for each in theirs.sightings)
        packages = found.read.packages + len({self._owners[file] for file in naming.values()})
        return found._replace(
            hits=hits,
            sightings=sightings,
            read=found.read._replace(packages=packages),
            unchecked=(*found.unchecked, *self._environment.unchecked, *sorted(unchecked)),
        )

    def _is_user(self, file: CodeFile) -> bool:
        """Whether a file imports the dependency. Tests and unused extras count only if they are loaded."""
        owner = self._owners[file]
        is_in_use = owner.name in self._required or owner in self._imported
        if file not in self._loaded and (file.is_test or not is_in_use):
            return False
        return any(top in file.text for top in self._dependency.old.top_names) and bool(self._imports(file))

    def _imports(self, file: CodeFile) -> list[str]:
        names = (f"{module}.{name}" if module else name for module, name, _ in imports_in(file.text))
        return [name for name in names if self._dependency.owns(name, file)]

    def _may_break(self, file: CodeFile, listed: ListedChanges) -> bool:
        """A module that may never be loaded is searched only if its words show a reason to."""
        if file in self._loaded:
            return True
        if file.path.stem != "__init__" and file.module_name not in self._mentioned(self._owners[file]):
            return False  # a script, which nothing imports
        words = file.words
        if any({change.name, change.subject.rpartition(".")[2]} <= words for change in listed.changes):
            return True
        return any(self._dependency.is_gone(self._dependency.symbol(name)) for name in self._imports(file))

    def _words_of_imports(self, owner: Distribution) -> set[str]:
        """The words by which a package, its entry points or the user's code may lead to its modules."""
        words = {word for file in self._users for word in file.words} | owner.entry_words
        for file in owner.modules.values():
            lines = file.text if file.path.stem == "__init__" else " ".join(_IMPORT.findall(f"\n{file.text}"))
            words.update(re.findall(r"\w+", lines))
        return words

    def _weighed(self, hits: Iterable[Hit], files: Sequence[CodeFile]) -> Iterator[Hit]:
        """The findings that are failures. What a package guards against, or is only warned of, is its own."""
        by_change: defaultdict[InterfaceChange, list[Hit]] = defaultdict(list)
        for hit in hits:
            by_change[hit.change].append(hit)
        best = (hit for alike in by_change.values() for hit in one_a_line(alike))
        failures = [hit for hit in best if hit.finding.doubt in (None, hit.change.doubt)]
        called = called_by(self._users, self._loaded.intersection(files)) if failures else set()
        for hit in failures:
            _, change, file, finding, _ = hit
            doubt = self._doubt(file, finding, called) or self._mended(change)
            if not (doubt and finding.doubt):  # one that is doubtful twice over is seldom worth a look
                weighed = Finding(finding.location, doubt or finding.doubt, self._owners[file].package)
                yield hit._replace(finding=weighed)

    def _doubt(self, file: CodeFile, finding: Finding, called: set[str]) -> str | None:
        """Why a line that fails whenever it runs may not run for the user."""
        if (owner := self._owners[file]) not in self._imported:
            return f"nothing shows that your code imports {owner.package.name}"
        if file not in self._loaded:
            return "nothing shows that your code loads this module"
        _, _, line, column, *_ = finding.location
        point = line, len(file.lines[line - 1].decode()[:column].encode())
        node = file.syntax.around(point, point)
        if missing := callers_needed(file.syntax, node) - called:
            return f"nothing shows that your code calls `{min(missing) or 'lambda'}`"
        return "it runs only under a condition" if is_conditional(file.syntax, node) else None

    def _mended(self, change: InterfaceChange) -> str | None:
        """People put a lost name back before they import the package that needs it."""
        sets = re.compile(rf"""\.{re.escape(change.name)}(?:["']\])? *=(?!=)""")
        files = (file for file in self._dependency.users if change.type == "removed")
        return "your code also sets this name" if any(sets.search(file.text) for file in files) else None


def _is_apart(distribution: Distribution, code: UserCode) -> bool:
    """Whether a package runs from a folder of its own, and is not the project that the code belongs to."""
    if not (source := distribution.source) or code.copies_of(distribution.name.replace("-", "_")):
        return False
    return not any(source.is_relative_to(top) or top.is_relative_to(source) for top in code.folders)
