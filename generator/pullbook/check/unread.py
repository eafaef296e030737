"""The files and lines of the user's code that may use a dependency, and that a search cannot judge."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache

from pullbook.check.c.units import is_c
from pullbook.check.code.files import CodeFile
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.model.interface import Location
from pullbook.model.symbols import Symbol
from pullbook.model.unchecked import Unchecked

_INCLUDE = re.compile(r"""(?:include|extern from)\s*[<"'](?:[^>"'\n]*/)?([^>"'/\n]+)""")
_CALLS_C = re.compile(r"\b(?:ctypes|cffi)\b")


def unread_code(
    code: UserCode, dependency: DependencyNames, searched: Container[CodeFile]
) -> Iterator[Unchecked]:
    """The files that could not be read, and those that may use the dependency in a way that is not."""
    yield from code.unreadable(dependency.is_users)
    c_names = dependency.offered("c")
    c_functions = {key.name for key in c_names if dependency.old.state(key).kind == "function"}
    headers = {key.scope for key in c_names}
    for file in code.unsearched:
        if file in searched or not dependency.is_users(file.path):
            continue
        if is_c(file) and file.words & c_functions:
            yield _by_hand(file, f"it names C functions of {dependency.repo}, but none of its headers")
        elif not is_c(file) and _may_use(file, dependency.old.top_names, c_functions, headers):
            yield _by_hand(file, f"it may use {dependency.repo}, and {file.path.suffix} files are not read")
    left_out = sorted(dependency.old.other_packages - {file.module_name for file in code.files})
    for file in dependency.users:
        if c_functions and _CALLS_C.search(file.text) and file.words & c_functions:
            yield _by_hand(file, f"it may call C functions of {dependency.repo}, which are not followed")
        if left_out and (package := code.imports(file, left_out)):
            reason = f"it imports {package}, which was not compared. List that under `source`."
            yield Unchecked("code", file.name, reason)
    for package, copy in dependency.copies:
        reason = f"this is your own copy of {package}, so imports of that were not checked against it."
        yield Unchecked(
            "code", copy.name, f"{reason} Leave it out of your code if you run {dependency.repo}."
        )
    if not (dependency.users or code.patches or (c_names and any(map(is_c, code.unsearched)))):
        yield Unchecked("code", "your code", "it has no Python file or script. Give another folder.")


class HiddenUses:
    """The uses that each unread file of the dependency hides."""

    def __init__(self, dependency: DependencyNames) -> None:
        self._dependency, self._unread_behind = dependency, cache(dependency.unread_behind)
        self._uses: defaultdict[str, set[tuple[tuple[str, int, int], str, str]]] = defaultdict(set)

    def note(self, key: Symbol, location: Location) -> None:
        """Keep a use, if it is one of those."""
        if source := self._unread_behind(key):
            self._uses[source].add((location.start, str(location), key.qualified))

    def unchecked(self) -> Iterator[Unchecked]:
        """The first use that each file hides."""
        for source, uses in self._uses.items():
            (_, place, name), *more = sorted(uses)
            what = f"this use of {name}, and {len(more):,} more," if more else f"this use of {name}"
            cause = f"{source} of {self._dependency.repo} was not read whole"
            if source.endswith(".pyx"):  # which also stands for a wheel's compiled module
                cause = (
                    f"{source.removesuffix('.pyx')} of {self._dependency.repo} is compiled, and has no stub"
                )
            yield Unchecked("use", place, f"{what} may break unseen, since {cause}. Check by hand.")


def _may_use(file: CodeFile, top_names: set[str], c_functions: set[str], headers: set[str]) -> bool:
    words = file.words
    if file.path.suffix in (".pyx", ".pxd") and words & top_names:
        return True
    return bool(words & c_functions or headers.intersection(_INCLUDE.findall(file.text)))


def _by_hand(file: CodeFile, cause: str) -> Unchecked:
    return Unchecked("code", file.name, f"{cause}. Check it by hand.")
