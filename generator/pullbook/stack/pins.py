"""From the settings and the files of pins to the one commit of each repository that the user runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from packaging.utils import canonicalize_name

from pullbook.github import RepoKey, bare_name, full_name
from pullbook.history import find_commit, resolve_ref
from pullbook.history.git.clone import Clone
from pullbook.model import Pin, Repository
from pullbook.problems import Problem, UsageError
from pullbook.releases.order import by_tag
from pullbook.releases.refs import tag_for, unknown_ref
from pullbook.settings import HistorySource, Workspace
from pullbook.stack.dependency import Dependency, git_address
from pullbook.stack.formats import Dependencies, read_dependencies
from pullbook.stack.markers import Machines
from pullbook.stack.names import RepositoryNames
from pullbook.stack.steps import in_effect, is_later, settles

_SHORT_ID = 12
_SET_PIN = "or set `pin` in its history."
_UNCLEAR = "its pin names no single commit of the clone"
_CAUSES = {
    "range": "your files allow a range of versions",
    "version": "no tag is known for the version in your files",
    "commit": "the clone lacks the commit in your files",
    "absent": "your files do not install it",
    "branch": "your files follow a branch, which moves",
}


def listed_dependencies(workspace: Workspace) -> Dependencies:
    """Read the files that `stack.pins` lists."""
    stack = workspace.settings.stack
    files = {name: workspace.path_of(name) for name in stack.pins}
    return read_dependencies(files, Machines.of(stack.platform, stack.python))


def pin_files(workspace: Workspace) -> list[Path]:
    """The files that `stack.pins` lists, and those that they include."""
    return sorted(listed_dependencies(workspace).paths)


class PinFinder:
    """Finds one history's pin among the dependencies. What it has to say is then in `problems`."""

    def __init__(self, workspace: Workspace, source: HistorySource, listed: Sequence[Dependency]) -> None:
        self.problems: list[Problem] = []
        self._source, self._listed = source, listed
        self._settings_file = workspace.config_file.name
        self._clone = Clone(workspace.clone_of(source))
        self._names = RepositoryNames(self._clone, source.repo)

    def commit_to_fetch(self) -> str | None:
        """The commit that the files pin. Never a fork's, which GitHub would send as the repository's own."""
        commits = (d.value for d in self._matching if d.by == "commit" and not self._fork_of(d))
        return max(commits, key=len, default=None)

    def find(self, repository: Repository) -> Pin | None:
        """The pin, or what stands in its way. None if nothing speaks of the repository."""
        if self._source.pin:
            pin = self._from_setting(self._source.pin, repository)
        elif self._matching:
            pin = self._from_files(repository)
        else:
            if self._listed and self._packages is None:
                message = "its clone has no files, so its names in files of pins are unknown. Set `packages`."
                self.problems.append(Problem(f"history of {self._source.repo}", message, "notice"))
            return None
        if pin.obstacle:
            self.problems.append(Problem(pin.source, pin.obstacle, "warning"))
        return pin

    def is_open_to(self, gap: Dependency) -> bool:
        """Whether a gap in the files may hide the pin, or change it."""
        return not self._source.pin and not any(d.is_exact and settles(d, gap) for d in self._matching)

    @cached_property
    def _packages(self) -> tuple[str, ...] | None:
        """Its names, the topmost first. None if the clone cannot tell."""
        if self._source.packages:
            return tuple(map(canonicalize_name, self._source.packages))
        return self._names.at_tip(self._source.branches)

    @cached_property
    def _former(self) -> dict[str, bool]:
        """The names that it had at the listed versions, and whether each was that of its topmost package."""
        if self._source.packages or (names := self._packages) is None:
            return {}
        installed = (d for d in self._listed if d.by != "absent")
        if any(d.repository in self._addresses or d.package in names[:1] for d in installed):
            return {}
        return self._names.former(self._listed)

    @cached_property
    def _matching(self) -> list[Dependency]:
        """The dependencies that speak of this repository."""
        if not self._listed:
            return []
        names = self._packages or ()
        if names and not self._source.packages and any(d.package == names[0] for d in self._listed):
            names = names[:1]
        own_name, names = bare_name(self._source.key.repo), (*names, *self._former)
        matching = [d for d in self._listed if d.package in names or d.repository in self._addresses] or [
            d
            for d in self._listed
            if not d.name and d.repository and bare_name(d.repository.repo) == own_name
        ]
        held = in_effect(matching)
        # A line that installs nothing is of interest only as the reason why there is no pin.
        return [d for d in held if d.by != "absent" or d.step] or held

    @cached_property
    def _addresses(self) -> set[RepoKey]:
        mirror = git_address(self._source.git or "")
        return {self._source.key, *([mirror.key] if mirror else [])}

    def _is_lesser(self, dependency: Dependency) -> bool:
        """Whether it is not the repository's topmost package, and so may count its versions apart."""
        if dependency.package in self._former:
            return not self._former[dependency.package]
        return not self._source.packages and dependency.package in (self._packages or ())[1:]

    def _fork_of(self, dependency: Dependency) -> str | None:
        """The other repository that a dependency is taken from, if any."""
        key = dependency.repository
        return full_name(*key) if key and key not in self._addresses else None

    def _from_setting(self, text: str, repository: Repository) -> Pin:
        blank = Pin(file=self._settings_file)
        try:
            if found := resolve_ref(self._clone.path, repository, text):
                return replace(blank, ref=found[0], commit=found[1])
        except UsageError as error:
            return replace(blank, obstacle=str(error), cause=_UNCLEAR)
        return replace(blank, obstacle=unknown_ref(text, [repository]), cause=_UNCLEAR)

    def _from_files(self, repository: Repository) -> Pin:
        pins = {dependency: self._resolved(dependency, repository) for dependency in self._matching}
        firm = [d for d in pins if d.by not in ("range", "unknown", "absent")]
        if commits := [d for d in firm if d.by == "commit"]:
            # A commit is what a lock file makes of a branch, and it outranks a version.
            firm = commits + [d for d in firm if d.by == "ref" and pins[d].commit]
        first = (firm or sorted(pins, key=lambda d: not d.value))[0]
        pin = pins[first]
        rivals = [d for d in firm if (pins[d].commit or d.value) != (pin.commit or first.value)]
        rivals += [d for d in pins if d.file != first.file and d.excludes(first)]
        rivals += _unsettling(first, pins) if pin.commit else ()
        if rivals:
            return self._undecided(pin, first, rivals[0])
        self.problems += self._outranked(first, pins) if pin.commit else ()
        return pin

    def _undecided(self, pin: Pin, first: Dependency, rival: Dependency) -> Pin:
        said = f"this has {self._described(first)}, but {rival.place} has {self._described(rival)}"
        cause, advice = "your files disagree", "Make them agree"
        if first.conditions != rival.conditions and _origin(first) == _origin(rival):
            cause = "your files leave several candidates"
            advice = (
                "Which one is installed depends on a marker, an extra or a branch that the files leave open. "
                "Set `stack.python` or `stack.platform`, follow the output of `pip freeze`"
            )
        return replace(pin, ref=None, commit=None, obstacle=f"{said}. {advice}, {_SET_PIN}", cause=cause)

    def _outranked(self, chosen: Dependency, pins: dict[Dependency, Pin]) -> Iterator[Problem]:
        for other, pin in pins.items():
            is_same = pin.commit == pins[chosen].commit or (chosen.version or "").split("+")[0] == other.value
            if other.by == "version" and not is_same:
                said = f"this has {self._described(other)}, but the commit at {chosen.place} outranks it"
                yield Problem(other.place, f"{said}. Make them agree, {_SET_PIN}", "warning")

    def _described(self, dependency: Dependency) -> str:
        value = dependency.value[:_SHORT_ID] if dependency.by == "commit" else dependency.value
        name = dependency.name or self._source.repo
        if dependency.by in ("unknown", "absent"):
            return f"{name} that {value}"
        return f"{name} at {value or ('any version' if dependency.by == 'range' else 'its default branch')}"

    def _resolved(self, dependency: Dependency, repository: Repository) -> Pin:
        blank = Pin(file=dependency.file, line=dependency.line)
        try:
            found = self._commit_of(dependency, repository)
        except UsageError as error:
            return replace(blank, obstacle=str(error), cause=_UNCLEAR)
        if found:
            return replace(blank, ref=found[0], commit=found[1])
        cause, advice = self._obstacle(dependency)
        obstacle = f"{dependency.name or self._source.repo} {cause}. {advice}, {_SET_PIN}"
        brief = "it is taken from a fork" if self._fork_of(dependency) else _CAUSES.get(dependency.by)
        return replace(blank, obstacle=obstacle, cause=brief or "your files name no tag or commit")

    def _commit_of(self, dependency: Dependency, repository: Repository) -> tuple[str, str] | None:
        """A dependency's name in the repository, and its commit."""
        value = dependency.value
        if dependency.by == "commit" and (commit := self._clone.commit_named(value)):
            tagged = (release for release in by_tag(repository).values() if release.commit == commit)
            if release := min(tagged, key=lambda r: r.family != repository.main_family, default=None):
                return release.tag, commit
            return value if value in self._tags else commit[:_SHORT_ID], commit
        if dependency.by == "version":
            # Where each package has its own family of tags, the name settles which.
            tag = tag_for(f"{dependency.package}-{value}", repository)
            if not tag and self._is_lesser(dependency):
                return None
            found = find_commit(self._clone.path, repository, tag or tag_for(value, repository) or value)
        elif dependency.by == "ref" and not self._fork_of(dependency) and value in self._tags:
            found = find_commit(self._clone.path, repository, value)
        else:
            return None
        return found if found and found[0] in self._tags else None

    @cached_property
    def _tags(self) -> set[str]:
        return set(self._clone.tags())

    def _obstacle(self, dependency: Dependency) -> tuple[str, str]:
        """Why a dependency gives no commit, and what to do."""
        value, repo = dependency.value, self._source.repo
        fetch = "Run `pullbook sync`" if self._source.is_remote else "Fetch into its clone"
        lock = "List a lock file or the output of `pip freeze`"
        if dependency.by == "unknown":
            return value, "Pin it to a tag or a commit"
        if dependency.by == "absent":
            return value, "Follow the output of `pip freeze` where you run it"
        if fork := self._fork_of(dependency):
            what = f"commit {value[:_SHORT_ID]}, which {repo} lacks" if dependency.by == "commit" else value
            return f"is taken from the fork {fork}, at {what or 'its default branch'}", "Follow the fork"
        if dependency.by == "range":
            return f"may be any version in the range {value}" if value else "may be any version", lock
        if dependency.by == "version" and self._is_lesser(dependency):
            cause = f"is one of several packages in {repo}, and has no tag of its own for {value}"
            return cause, "If its versions are the repository's, list it under `packages`"
        if dependency.by == "version":
            return f"is at version {value}, for which {repo} has no tag", fetch
        if dependency.by == "commit":
            advice = f"{fetch}, list the commit's branch under `branches`"
            return f"is at commit {value[:_SHORT_ID]}, which the clone of {repo} lacks", advice
        if dependency.by == "branch" or value in self._clone.branches()[0]:
            return f"follows {f'the branch {value}' if value else 'the default branch'}, which moves", lock
        return f"follows {value}, which is no known tag, and so is taken for a branch that moves", lock


def _origin(dependency: Dependency) -> str:
    """The file that decides whether a line holds: its own, or the script that installs that."""
    return dependency.step.script if dependency.step else dependency.file


def _unsettling(chosen: Dependency, pins: dict[Dependency, Pin]) -> Iterator[Dependency]:
    """The lines that may hold in place of the chosen one: under another condition, or later in its script."""
    lines = [d for d in pins if _origin(d) == _origin(chosen)]
    agreeing = [d for d in lines if pins[d].commit == pins[chosen].commit]
    conditions = {d.conditions for d in agreeing}
    if () not in conditions:
        yield from (d for d in lines if d.conditions not in conditions and d.by != "absent")
    yield from (d for d in lines if is_later(d, agreeing[-1]) and d not in agreeing)
    # A repository at an unknown commit is like a branch, which only another file's commit settles.
    moved = (d for d in pins if d.by == "unknown" and not d.name)
    yield from (d for d in moved if d in lines or chosen.by != "commit")
