"""What else must move with an upgrade: the user's Python, their other packages, and what holds it back."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from packaging.version import Version

from pullbook.interface.project import Interface
from pullbook.interface.revision import Revision
from pullbook.model.interface import Conflict, MadeBy
from pullbook.settings import Workspace
from pullbook.stack.conflicts import conflicts, machines_of, may_apply, unmet
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats import files_in, read_dependencies
from pullbook.stack.markers import Machines
from pullbook.stack.pins import listed_dependencies

if TYPE_CHECKING:
    from pullbook.check.code.environments import Environment
    from pullbook.check.code.folders import UserCode


def user_versions(workspace: Workspace, code: "UserCode | None") -> list[Dependency]:
    """What the files of pins say, or else those in the code's folders, and what else is installed."""
    stack = workspace.settings.stack
    if stack.pins or not code:
        listed = listed_dependencies(workspace)
    else:
        files = {code.name_of(path): path for folder in code.folders for path in files_in(folder)}
        listed = read_dependencies(files, Machines.of(stack.platform, stack.python))
        code.problems += (p for p in listed.problems if p.severity == "error" and p not in code.problems)
    found = [*listed.found, *listed.pythons]
    pinned = {line.package for line in found if line.is_exact} - {"python"}
    installed = (line for each in (code.environments if code else ()) for line in each.versions())
    found += (line for line in installed if line.package not in pinned)
    if stack.python:  # which outranks them all
        python = Dependency(file=workspace.config_file.name, line=None, name="python").at_version(
            stack.python
        )
        return [python, *(line for line in found if line.package != "python")]
    return found


def refused(
    versions: Sequence[Dependency],
    old: Revision,
    new: Revision,
    interface: Interface,
    made_by: Callable[[tuple[str, ...]], tuple[MadeBy, ...]],
) -> Iterator[Conflict]:
    """The user's versions that the new commit does not accept, each with the entries behind that."""
    found = {
        (conflict.name, conflict.pinned, line.file): (conflict, line)
        for conflict, line in conflicts(old.layout.requirements, new.layout.requirements, versions)
    }
    files = {*old.layout.requirement_files, *new.layout.requirement_files}
    edits = list(interface.edits(old.commit, new.commit, files)) if found else []
    for conflict, line in found.values():
        # Reading a commit's requirements is dear, so only those that edit a line with the name are read.
        naming = re.compile(rf"(?im)^.*{re.sub(r'[^a-z0-9]', '.', conflict.name)}.*$")
        commits = (
            c for c, texts in edits if any(naming.findall(a) != naming.findall(b) for a, b in texts.values())
        )
        at = partial(_unmet_at, interface, conflict.name, line, machines_of(versions))
        steps = [(commit, at(f"{commit}^"), at(commit)) for commit in commits]
        changed = [(commit, before) for commit, before, after in steps if after and before != after]
        # The commit that shut the user's version out, or else the last that changed what is needed
        made = [commit for commit, before in changed if not before] or [commit for commit, _ in changed]
        yield conflict._replace(entries=made_by(tuple(made[-1:])))


def held_back(environment: "Environment", names: Collection[str], target: Version) -> Iterator[Conflict]:
    """The installed packages whose own requirement of the dependency leaves the target out."""
    machines = machines_of(environment.versions())
    for each in (each for each in environment.distributions if each.name not in names):
        for line in each.needs(names):
            marker = str(line.marker or "")
            if may_apply(marker, machines) and not line.specifier.contains(target):
                needed = f"{line.specifier} (if {marker})" if marker else str(line.specifier)
                yield Conflict(line.name, needed, str(target), each.place, required_by=each.package)


def _unmet_at(interface: Interface, name: str, line: Dependency, machines: Machines, commit: str) -> set[str]:
    revision = interface.at(commit)
    lines = unmet(revision.layout.requirements, name, line, machines) if revision else []
    return {each.versions for each in lines}
