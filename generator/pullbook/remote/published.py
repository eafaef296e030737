"""One package, as an index or the user's environment has it."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.progress import Progress
from pullbook.remote import RefusedError, RemoteError
from pullbook.remote.metadata import repositories_in
from pullbook.remote.pip import IndexedWheel, Pip, Watch
from pullbook.remote.wheel_commits import commit_files
from pullbook.remote.wheels import Wheel

# In bytes
LARGEST_FOR_NAMES = 20_000_000
LARGEST_UNANNOUNCED = 50_000_000

_ADDRESS_FIELDS = ("name", "home-page", "download-url")


class _TooLargeError(Exception):
    """The wheel is not worth its download."""


class Published:
    """Downloads each wheel at most once, and keeps it until `close`, or until the object is dropped.

    `indexes` is as `Dependency` has it. `installed` is the package's .dist-info folder, of any version.
    """

    def __init__(
        self,
        name: str,
        indexes: tuple[str, ...],
        installed: Path | None,
        cache: Cache,
        offline: bool,
        progress: Progress,
        announce: Callable[[str], None],
    ) -> None:
        self._given_name, self._indexes, self._installed = name, indexes, installed
        self._cache = cache.within("published", canonicalize_name(name), indexes)
        self._offline, self._progress, self._announce = offline, progress, announce
        self._chosen: dict[Version, IndexedWheel] = {}
        self._announced: set[Version] = set()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def latest(self) -> str:
        """The newest final version that has a wheel and is not yanked. Offline, the last answer."""
        if self._offline and (kept := self._cache.get("latest", str)):
            return kept
        with self._pip("its latest version") as pip:
            return self._cache.put("latest", pip.latest().public)

    def repositories(self, version: str) -> list[RepoKey]:
        """The repositories that a version's metadata claims, the likeliest first."""
        if copy := self._copy_of(asked := _parsed(version)):
            return repositories_in(copy.metadata)

        def ask() -> list[RepoKey]:
            fields = self._choose(asked).metadata
            lines = [f"{key}: {fields.get(key.replace('-', '_'), '')}" for key in _ADDRESS_FIELDS]
            lines += [f"project-url: {link}" for link in fields.get("project_url", ())]
            head = "\n".join(" ".join(line.split()) for line in lines)
            return repositories_in(f"{head}\n\n{fields.get('description', '')}")

        return self._cache.cached(("repositories", str(asked)), list[RepoKey], None, ask)

    def import_names(self, version: str) -> frozenset[str] | None:
        """A version's outermost modules, looking through namespaces. None if its wheel is large."""
        if copy := self._copy_of(asked := _parsed(version)):
            return copy.import_names

        def ask() -> tuple[frozenset[str] | None]:
            with suppress(_TooLargeError):
                return (self._wheel(asked, LARGEST_FOR_NAMES).import_names,)
            return (None,)

        return self._cache.cached(("names", str(asked)), tuple[frozenset[str] | None], None, ask)[0]

    def commit(self, version: str, into: Path, parent: str | None = None) -> str:
        """Put a version's source into a bare repository that the caller has locked, and return the commit."""
        copy = self._copy_of(asked := _parsed(version))
        title = f"{self._name} {asked}"
        key = title, copy.state if copy else self._indexes
        return commit_files(into, key, title, lambda: (copy or self._wheel(asked)).files(), parent)

    def close(self) -> None:
        """Delete what was downloaded."""
        if self._scratch:
            self._scratch.cleanup()
        self._scratch, self._chosen = None, {}

    @cached_property
    def _name(self) -> str:
        try:
            return canonicalize_name(self._given_name, validate=True)
        except ValueError:
            raise RemoteError(f"{self._given_name[:100]!a} is not a package's name. Correct it.") from None

    @cached_property
    def _copy(self) -> Wheel | None:
        with suppress(RemoteError):  # the index has the same files
            return Wheel.from_installed(self._installed, self._name) if self._installed else None
        return None

    def _copy_of(self, version: Version) -> Wheel | None:
        return self._copy if self._copy and _is_same(self._copy.version, version) else None

    @contextmanager
    def _pip(self, wanted: str) -> Iterator[Pip]:
        if not self._indexes:
            raise RefusedError("it comes from no known index, so none was asked. Install it, and run again.")
        if self._offline:
            raise RemoteError(f"{wanted} is not in the cache. Run once without --offline.")
        try:
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="pullbook-pip-")
            yield Pip(self._name, self._indexes, Path(self._scratch.name))
        except OSError as error:
            raise RemoteError(f"pip cannot be run: {error.strerror}. Mend that, and run again.") from None

    def _choose(self, version: Version, largest: int | None = None) -> IndexedWheel:
        if version not in self._chosen:
            with self._pip(f"version {version}") as pip:
                self._chosen[version] = pip.choose(version, self._watch(version, largest))
        return self._chosen[version]

    def _wheel(self, version: Version, largest: int | None = None) -> Wheel:
        chosen = self._choose(version, largest)
        with self._pip(f"version {version}") as pip:
            file = chosen.file or pip.download(chosen, self._watch(version, largest))
            self._chosen[version] = chosen._replace(file=file)
            if largest and file.stat().st_size > largest:
                raise _TooLargeError
        wheel = Wheel.from_archive(file, self._name)
        if not _is_same(wheel.version, version):
            raise RemoteError(f"its index gave version {wheel.version} for {version}. Use another index.")
        return wheel

    def _watch(self, version: Version, largest: int | None) -> Watch:
        def watch(done: int, total: int) -> None:
            size, task = max(done, total), f"Downloading {self._name} {version}"
            if largest and size > largest:
                raise _TooLargeError
            if size > LARGEST_UNANNOUNCED and version not in self._announced:
                self._announced.add(version)
                self._announce(f"{task}, which is {'' if total else 'over '}{size / 10**6:,.0f} MB.")
            self._progress(task, done, total or None)

        return watch


def _parsed(version: str) -> Version:
    try:
        return Version(version)
    except ValueError:
        raise RemoteError(f"{version[:100]!a} is not a version of a package. Correct it.") from None


def _is_same(one: Version, other: Version) -> bool:
    """2.8.0+cpu is 2.8.0, but it is not 2.8.0+patched."""
    return one == other if one.local and other.local else Version(one.public) == Version(other.public)
