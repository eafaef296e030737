"""The repositories that may be a package's, from the surest source to the least."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from pullbook.checkup.plan import Wanted
from pullbook.checkup.run import Run
from pullbook.github import GITHUB, RepoKey, full_name
from pullbook.remote import RefusedError, RemoteError
from pullbook.remote.metadata import repositories_in
from pullbook.remote.partial import GitOrigin
from pullbook.remote.published import Published
from pullbook.settings.origins import git_folder, local_folders, route_from
from pullbook.stack.dependency import git_address
from pullbook.stack.follow import REPOSITORY
from pullbook.stack.known import REPOSITORIES

Witness = Literal["user", "table", "installed", "index"]


class Claim(NamedTuple):
    """A repository that something names as a package's."""

    key: RepoKey
    origin: GitOrigin
    by: Witness
    git: str | None = None  # as a history's setting has it, if it is not on its host

    @property
    def is_hearsay(self) -> bool:
        """Whether it rests on metadata, which is only the uploader's word."""
        return self.by in ("installed", "index")


def claims(wanted: Wanted, published: Published, run: Run) -> Iterator[Claim]:
    """The index is asked only when all that comes before it has been turned down."""
    pin = wanted.pin if wanted.pin.repository else wanted.old
    if written := run.project.settings.repos.get(pin.package) or pin.folder_url:
        yield _as_written(written, run)
    elif pin.repository:
        yield _on_host(pin.repository, "user", run)
    else:
        seen = set()
        for claim in _found(wanted, published, run):
            if claim.key not in seen and run.hosts.is_named(claim.key.host):
                seen.add(claim.key)
                yield claim


def _found(wanted: Wanted, published: Published, run: Run) -> Iterator[Claim]:
    known = REPOSITORIES.get(wanted.old.package)
    listed = [RepoKey(GITHUB, known)] if known else []
    copy = run.project.installed.get(wanted.old.package)
    for key in repositories_in(copy.metadata) if copy else ():
        if not known or key != RepoKey.of(GITHUB, known):
            yield _on_host(key, "installed", run)
    yield from (_on_host(key, "table", run) for key in listed)
    if wanted.old.version and not known:
        yield from (_on_host(key, "index", run) for key in _in_index(wanted.old.version, published))


def _in_index(version: str, published: Published) -> list[RepoKey]:
    """An old version may have no wheel. If there is none at all, that is said when one is asked for."""
    with suppress(RefusedError):
        return published.repositories(version)
    with suppress(RefusedError):
        return published.repositories(published.latest())
    return []


def _on_host(key: RepoKey, by: Witness, run: Run) -> Claim:
    spelt = (RepoKey(GITHUB, repo) for repo in REPOSITORIES.values() if RepoKey.of(GITHUB, repo) == key)
    key = next(spelt, key)
    server, is_hearsay = run.hosts.server(key.host), by in ("installed", "index")
    server = server.without_token() if is_hearsay else server
    return Claim(key, GitOrigin(full_name(*key), f"{server.web}/{key.repo}.git", server, is_hearsay), by)


def _as_written(written: str, run: Run) -> Claim:
    """It is `owner/name`, a URL, or the path of a clone."""
    server, top = run.hosts.server(GITHUB).without_token(), run.project.folder
    for folder in filter(git_folder, local_folders(written, top) or [top / os.path.expanduser(written)]):
        address = git_address(route_from(".", folder).url or "")
        key = RepoKey(address.host, address.path) if address else RepoKey("", folder.resolve().stem)
        origin = GitOrigin(written, folder.resolve().as_uri(), server, local=git_folder(folder))
        return Claim(key, origin, "user", str(folder.resolve()))
    if (address := git_address(written)) and address.host:
        key = RepoKey(address.host, address.path)
        if written.startswith(("http", "git+http")):
            return _on_host(key, "user", run)
        return Claim(key, GitOrigin(full_name(*key), written, server), "user", written)
    if found := REPOSITORY.fullmatch(written):
        return _on_host(RepoKey(found["host"] or GITHUB, found["repo"]), "user", run)
    advice = "In `repos`, write owner/name, a URL or the path of a clone"
    raise RemoteError(f"no repository is at the place that is given for it. {advice}.")
