"""`pullbook add`"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

import click

from pullbook.cli.common import config_option, open_workspace, progress, report, say, tell_user
from pullbook.github import full_name
from pullbook.github.references import listed_addresses, parse_reference
from pullbook.history.visibility import private_histories
from pullbook.model import Reading, Record
from pullbook.problems import Problem, PullbookError, UsageError
from pullbook.read import limits
from pullbook.read.files import GZIP_MARK, NOTE_SUFFIX, read_bytes
from pullbook.read.folder import PAGE_ENDINGS, is_seed
from pullbook.read.notes import is_note
from pullbook.read.tokens import without_tokens
from pullbook.remote.hosts import Hosts
from pullbook.remote.store import UNCOMMITTED
from pullbook.settings import Workspace
from pullbook.support.files import keep_out_of_git, locked, write_atomically
from pullbook.text.encoding import decode
from pullbook.text.slugs import slugify

_STDIN = "-"

_ENDING_FOR = {"json": ".json", "html": ".html", "text": ".txt"}
_LONGEST_STEM = 100
_SIGNED_IN = (
    "this page was saved while signed in, so it can hold sign-in tokens. "
    "Move it out of the seeds folder and add it again, for a copy without them."
)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@config_option
@click.pass_context
def add(context: click.Context, sources: tuple[str, ...], config_file: Path) -> None:
    """Save pull requests into the seeds folder.

    A SOURCE is a file, `-` for standard input, a pull request's URL, or `owner/name#N`.
    A file or standard input may also hold a note, or a list of pull requests to fetch.
    Nothing is overwritten, and sign-in tokens are left out of the copy.
    """
    if not _try_each(_add, sources, open_workspace(config_file)):
        context.exit(1)


def _try_each(step: Callable[[str, Workspace], bool], sources: Iterable[str], workspace: Workspace) -> bool:
    """Whether all succeed. Every source is tried, whether or not those before it failed."""
    succeeded = True
    for source in sources:
        try:
            succeeded &= step(source, workspace)
        except UsageError:
            raise
        except (PullbookError, MemoryError) as error:
            cause = limits.OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
            report([Problem("standard input" if source == _STDIN else source, cause)])
            succeeded = False
    return succeeded


def _add(source: str, workspace: Workspace) -> bool:
    if source != _STDIN and not os.path.lexists(source):
        return _fetch(source, workspace)
    data = _content(source)
    reading = read_bytes(data, source)
    # A list of links is fetched, even where their words are titles that could be read.
    if (
        not reading.notes
        and not any(record.state for record in reading.records)
        and len(data) <= limits.NOTE_BYTES
    ):
        text = decode(data)
        if addresses := listed_addresses(text):
            return _try_each(_fetch, addresses, workspace)
        if reading.problem and is_note(text) and not source.lower().endswith(NOTE_SUFFIX):
            reading = read_bytes(data, f"{Path(source).stem}{NOTE_SUFFIX}")
    _save(source, data, reading, workspace)
    return True


def _save(
    source: str, data: bytes, reading: Reading, workspace: Workspace, uncommitted: bool = False
) -> None:
    if reading.problem and not reading.records:
        raise PullbookError(reading.problem)
    is_readable_in_place = reading.path == source and os.path.isfile(source)
    if is_readable_in_place and is_seed(Path(source).resolve(), workspace.seeds.resolve()):
        name, is_new = Path(source).resolve().relative_to(workspace.seeds.resolve()).as_posix(), False
        warnings = [_SIGNED_IN] if reading.signed_in and without_tokens(data, reading) != data else []
    else:
        name, is_new = _save_seed(without_tokens(data, reading), reading, workspace, uncommitted)
        warnings = []
    warnings += _warnings(reading, workspace, uncommitted)
    place = f"{workspace.settings.seeds}/{name}"
    say(f"{'Saved' if is_new else 'Already saved as'} {place}: {_understood(reading)}")
    report(Problem(place, message, "warning") for message in warnings)


def _content(source: str) -> bytes:
    if source == _STDIN and sys.stdin.isatty():
        tell_user("notice", "paste the page, then press Ctrl-D (on Windows, Ctrl-Z and Enter).")
    try:
        with click.open_file(source, "rb") as file:
            # Enough for the reader to see that it is too large. One `read` of that size would reserve it all.
            chunks = iter(lambda: file.read(limits.MEGABYTE), b"")
            return b"".join(islice(chunks, limits.JSON_BYTES // limits.MEGABYTE + 1))
    except OSError as error:
        raise PullbookError(f"this cannot be read ({error.strerror}). Give a saved page or JSON.") from None


def _fetch(source: str, workspace: Workspace) -> bool:
    hosts = Hosts(os.environ, [history.host for history in workspace.settings.history])
    reference = parse_reference(source, hosts.default)
    # A mistyped path, such as saved/octo/app/pull/7.html, must not become a request to the host "saved".
    if not reference or not (hosts.is_named(reference.host) or source.startswith("https://")):
        raise PullbookError(
            "no such file, and not a pull request's URL or `owner/name#N`. Check the spelling."
        )
    from pullbook.remote.api import fetch_pull  # httpx is slow to import, and a paste does not need it

    with progress() as watcher:
        data = fetch_pull(reference, hosts, watcher)
    reading = read_bytes(data, source)
    is_private = _shows_private(reading) or reference.repository in private_histories(workspace)
    _save(source, data, reading, workspace, uncommitted=is_private)
    return True


def _understood(reading: Reading) -> str:
    if reading.notes:
        return f"{len(reading.notes)} notes" if len(reading.notes) > 1 else "a note"
    keys = {record.key for record in reading.records}
    return _describe(reading.records[-1]) if len(keys) == 1 else f"{len(keys):,} pull requests"


def _describe(record: Record) -> str:
    name = full_name(record.host, record.repo or "")
    title = f" {record.title}" if record.title else ""
    return f"{name}#{record.number}{title} ({record.state or 'state unknown'})"


def _shows_private(reading: Reading) -> bool:
    return any(record.private for record in reading.records)


def _warnings(reading: Reading, workspace: Workspace, uncommitted: bool) -> Iterator[str]:
    yield from filter(None, (reading.problem, *reading.warnings))
    if uncommitted:
        yield (
            "this is from a private repository, so git ignores it, "
            "and it stays off the site unless `publish_private` is set."
        )
    elif _shows_private(reading) and not workspace.settings.publish_private:
        yield (
            "this is from a private repository, so it stays off the site unless `publish_private` is set. "
            "Mind who can read the seeds folder."
        )


def _save_seed(data: bytes, reading: Reading, workspace: Workspace, uncommitted: bool) -> tuple[str, bool]:
    """The path among the seeds of the file that holds `data`, and whether it is new."""
    folder = f"{UNCOMMITTED}/" if uncommitted else ""
    stem, ending = _stem(reading), _ending(reading, data)
    names = (f"{folder}{stem}{'' if copy == 1 else f'.{copy}'}{ending}" for copy in count(1))
    with locked(workspace.cache / "add.lock", "add"):
        if uncommitted:
            keep_out_of_git(workspace.seeds / UNCOMMITTED)
        while os.path.lexists(file := workspace.seeds / (name := next(names))):
            if file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data:
                return name, False
        write_atomically(file, data)
    return name, True


def _stem(reading: Reading) -> str:
    slugs = (slugify(subject, longest=None) for subject in _subjects(reading))
    return next(filter(None, slugs), "untitled")[:_LONGEST_STEM].rstrip("-")


def _subjects(reading: Reading) -> Iterator[str]:
    """What a seed could be named after, best first."""
    keys = {record.key for record in reading.records}
    if reading.notes:
        note = reading.notes[0]
        yield Path(reading.path).name[: -len(NOTE_SUFFIX)]
        yield f"{note.pr.repo} {note.pr.number}" if note.pr else note.file or ""
    elif len(keys) != 1:
        repos = {key.repo for key in keys}
        yield f"{repos.pop() if len(repos) == 1 else ''} pulls"
    else:
        record = reading.records[0]
        yield f"{record.repo} {record.number}" if record.repo else f"{record.number} {record.title or ''}"


def _ending(reading: Reading, data: bytes) -> str:
    if reading.notes:
        return NOTE_SUFFIX
    zipped = ".gz" if data.startswith(GZIP_MARK) else ""
    given = Path(reading.path.lower().removesuffix(".gz")).suffix
    if given in PAGE_ENDINGS and os.path.lexists(reading.path):
        return given + zipped
    return _ENDING_FOR[reading.records[0].origin if reading.records else "json"] + zipped
