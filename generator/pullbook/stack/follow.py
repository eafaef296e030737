"""What each SOURCE of `pullbook follow` is, and so what it adds to the settings."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pullbook.github import GITHUB, RepoKey, full_name
from pullbook.github.references import HOST, REPO, parse_reference
from pullbook.problems import Problem, UsageError
from pullbook.settings import HistorySource, Workspace
from pullbook.settings.edit import Addition
from pullbook.settings.origins import git_folder, route_from
from pullbook.stack.dependency import git_address
from pullbook.stack.formats import format_named, read_dependencies

# octo/app, or git.example.com/octo/app
REPOSITORY = re.compile(rf"(?:(?P<host>(?=[^/]*[.:]){HOST})/)?(?P<repo>{REPO})")
_FILE_OF_PINS = re.compile(r".*\.(?:lock|toml|txt|in|ya?ml)|.*/(?:Dockerfile|\.gitmodules)")


class Follower:
    """Gathers the additions for some sources, with a line of `report` for each."""

    def __init__(self, workspace: Workspace) -> None:
        self.additions: list[Addition] = []
        self.report: list[str] = []
        self.problems: list[Problem] = []
        self.needs_sync = False
        self._workspace = workspace
        stack = workspace.settings.stack
        self._repositories = {source.key for source in workspace.settings.history}
        self._paths = {  # each one that is listed or being added, with how the settings write it
            key: {workspace.path_of(name).resolve(): name for name in names}
            for key, names in (("pins", stack.pins), ("code", stack.code))
        }

    def follow(self, sources: Sequence[str], code: Sequence[Path]) -> None:
        """Take files of pins, folders, repositories by name or URL, and what is surely the user's code."""
        paths = {source: Path(os.path.expanduser(source)) for source in sources}
        files = [source for source in sources if os.path.isfile(paths[source])]
        folders = [source for source in sources if source and os.path.isdir(paths[source])]
        # Repositories come last, since the rest shows which of them hold the user's own code.
        for source in files:
            self._follow_pins(source, paths[source])
        for path in code:
            self._follow_code(path)
        for source in sorted(folders, key=lambda source: not self._is_code(paths[source])):
            self._follow_folder(source, paths[source])
        for source in sources:
            if source not in (*files, *folders):
                self._follow_address(source)

    def _follow_code(self, path: Path) -> None:
        self._add_path("code", path, "your code")
        if pins := ", ".join(
            str(file) for file in _pins_in(path) if file.resolve() not in self._paths["pins"]
        ):
            self._notice(str(path), f"it has files of pins, which are read only if you follow them: {pins}.")

    def _follow_pins(self, source: str, path: Path) -> None:
        problems = read_dependencies({source: path}).problems
        if fault := next((p for p in problems if p.place == source and p.severity == "error"), None):
            raise UsageError(str(fault))
        self.problems += problems
        self._add_path("pins", path, "a file of pins")

    def _follow_folder(self, source: str, path: Path) -> None:
        if self._is_code(path):
            return self._follow_code(path)
        other_use = f"If it is your own code, run `pullbook follow --code {source}`"
        address = git_address(route_from(".", path).url or "")
        if not (address and REPOSITORY.fullmatch(name := f"{address.host}/{address.path}")):
            advice = f"{other_use}. Otherwise list it under `history`, with its `repo` and `git`"
            raise UsageError(
                f"{source}: this clone has no `origin` that names a repository on GitHub. {advice}."
            )
        if self.add_repository(name, self._written(path)):
            self._notice(source, f"this is taken for a clone of a project that you use. {other_use} instead.")
        return None

    def _is_code(self, folder: Path) -> bool:
        """Whether a folder is no clone, or holds some of the user's files."""
        own = (self._workspace.root.resolve(), *self._paths["pins"], *self._paths["code"])
        return not git_folder(folder) or any(mine.is_relative_to(folder.resolve()) for mine in own)

    def _follow_address(self, source: str) -> None:
        if address := git_address(source):
            path = "/".join(address.path.split("/")[:2]).removesuffix(".git")
            name, shown = f"{address.host}/{path}", f"{address.host}/{address.path}"
        else:
            name, shown = source.rstrip("/").removesuffix(".git"), source.rpartition("@")[2]
        if parse_reference(shown):
            raise UsageError(f"{shown}: this is a pull request. Follow it with `pullbook add`.")
        if not REPOSITORY.fullmatch(name) or (not address and _FILE_OF_PINS.fullmatch(name)):
            advice = "Name a repository as owner/name or by its URL, or give a file of pins or a folder"
            raise UsageError(f"{shown}: no such file or folder, and no repository's name. {advice}.")
        is_ssh = bool(re.match(r"(?:git\+)?ssh://|[\w.-]+@", source))
        self.needs_sync |= self.add_repository(name, f"ssh://git@{name}.git" if address and is_ssh else None)
        if re.match(r"(?:git\+)?https?://[^/]*@", source):
            self._notice(
                shown, "the URL's credentials were not stored. `sync` takes a token from the environment."
            )

    def add_repository(self, name: str, git: str | None, more: Mapping[str, object] | None = None) -> bool:
        """Add a history with any `more` settings, and say whether it is new."""
        *host, owner, bare = name.split("/")
        place = (host[0].lower() if host else GITHUB, f"{owner}/{bare}")
        repo, key = full_name(*place), RepoKey.of(*place)
        item = {"repo": repo, **({"git": git} if git else {}), **(more or {})}
        source = HistorySource.model_validate(item)
        if code := self._workspace.holding(self._paths["code"].values(), [source]).get(source):
            self.report.append(f"left   {repo} out, since it holds your own code, {code}")
            return False
        if key in self._repositories:
            self.report.append(f"kept   {repo}, which is followed already")
            return False
        self._repositories.add(key)
        self.additions.append((("history",), item))
        self.report.append(f"added  {repo}, as a repository" + (f", from {git}" if git else ""))
        return True

    def _add_path(self, key: str, path: Path, what: str) -> None:
        if path.resolve() in self._paths[key]:
            self.report.append(f"kept   {path}, which is followed already")
        else:
            written = self._paths[key][path.resolve()] = self._written(path)
            self.additions.append((("stack", key), written))
            self.report.append(f"added  {path}, as {what}")

    def _written(self, path: Path) -> str:
        """A path as the settings have it: relative to their folder, unless it was given in full."""
        relative = path if path.is_absolute() else os.path.relpath(path, self._workspace.root.resolve())
        return Path(relative).as_posix()

    def _notice(self, place: str, message: str) -> None:
        self.problems.append(Problem(place, message, "notice"))


def _pins_in(folder: Path) -> Iterator[Path]:
    files = sorted(folder.iterdir()) if folder.is_dir() else ()
    return (file for file in files if file.is_file() and file.suffix != ".sh" and format_named(file.name))
