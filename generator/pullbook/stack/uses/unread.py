"""The files and lines of the user's code that may use a dependency, and that a search cannot judge."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pullbook.model.pin import place_in
from pullbook.model.unchecked import Unchecked
from pullbook.stack.uses.code import CodeFile, UserCode
from pullbook.stack.uses.dependency import DependencyNames

UsedName = tuple[str, int, str]  # a file, a line, and the name, flag or variable there

_INCLUDE = re.compile(r"""(?:include|extern from)\s*[<"']([^>"'\n]*/)?([^>"'/\n]+)""")
_CALLS_C = re.compile(r"\b(?:ctypes|cffi)\b")


def unread_code(code: UserCode, dependency: DependencyNames) -> Iterator[Unchecked]:
    """The files that could not be read, and those that may use the dependency in a way that is not."""
    for path, cause in code.failures.items():
        if dependency.is_users(path):
            advice = "Mend it, or list it in .gitignore."
            yield Unchecked("code", code.name_of(path), f"it could not be read: {cause}. {advice}")
    own = {file.path.name for file in code.unsearched if dependency.is_users(file.path)}
    for file in code.unsearched:
        if dependency.is_users(file.path) and _may_use(file, dependency, own):
            yield _by_hand(file, f"it may use {dependency.repo}, and {file.path.suffix} files are not read")
    left_out = sorted(dependency.other_packages - {file.module_name for file in code.files})
    for file in dependency.users:
        if dependency.c_functions and _CALLS_C.search(file.text) and file.words & dependency.c_functions:
            yield _by_hand(file, f"it may call C functions of {dependency.repo}, which are not followed")
        if left_out and (package := code.imports(file, left_out)):
            reason = f"it imports {package}, which was not compared. List that under `source`."
            yield Unchecked("code", file.name, reason)
    for package, copy in dependency.copies:
        reason = f"this is your own copy of {package}, so imports of that were not checked against it."
        yield Unchecked(
            "code", copy.name, f"{reason} Leave it out of your code if you run {dependency.repo}."
        )
    if not dependency.users:
        yield Unchecked("code", "your code", "it has no Python file or script. Give another folder.")


def hidden_uses(used: Iterable[UsedName], dependency: DependencyNames) -> Iterator[Unchecked]:
    """The first of the uses that each unread file of the dependency hides."""
    hidden: dict[str, list[UsedName]] = defaultdict(list)
    for file, line, name in sorted(used):
        if source := dependency.unread_behind(name):
            hidden[source].append((file, line, name))
    for source, ((file, line, name), *more) in hidden.items():
        what = f"this use of {name}, and {len(more):,} more," if more else f"this use of {name}"
        cause = f"{source} of {dependency.repo} was not read whole"
        yield Unchecked(
            "use", place_in(file, line), f"{what} may break unseen, since {cause}. Check by hand."
        )


def _may_use(file: CodeFile, dependency: DependencyNames, own_files: set[str]) -> bool:
    if file.path.suffix in (".ipynb", ".pyx", ".pxd") and file.words & dependency.top_names:
        return True
    included = {name for folder, name in _INCLUDE.findall(file.text) if folder or name not in own_files}
    return bool(file.words & dependency.c_functions or dependency.headers & included)


def _by_hand(file: CodeFile, cause: str) -> Unchecked:
    return Unchecked("code", file.name, f"{cause}. Check it by hand.")
