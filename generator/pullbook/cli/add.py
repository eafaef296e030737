"""`pullbook add`"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from pullbook.cli.common import config_option, progress, report, say, tell_user
from pullbook.cli.saving import save_seed
from pullbook.model import GITHUB, Reading, Record
from pullbook.problems import Problem, PullbookError, UsageError
from pullbook.read import limits, read_bytes
from pullbook.read.clutter import is_seed
from pullbook.references import parse_reference
from pullbook.remote.hosts import Hosts
from pullbook.settings import Workspace, load_workspace

_STDIN = "-"


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@config_option
@click.pass_context
def add(context: click.Context, sources: tuple[str, ...], config_file: Path) -> None:
    """Save pull requests into the seeds folder.

    A SOURCE is a file, `-` for standard input, a pull request's URL, or `owner/name#N`.
    Nothing is overwritten.
    """
    workspace = load_workspace(config_file)
    failed = False
    for source in sources:
        try:
            _add(source, workspace)
        except UsageError:
            raise
        except PullbookError as error:
            report([Problem("standard input" if source == _STDIN else source, str(error))])
            failed = True
    if failed:
        context.exit(1)


def _add(source: str, workspace: Workspace) -> None:
    data = _content(source, workspace)
    reading = read_bytes(data, source)
    if reading.problem and not reading.records:
        raise PullbookError(reading.problem)
    if os.path.isfile(source) and is_seed(Path(source).resolve(), workspace.seeds.resolve()):
        name, is_new = Path(source).resolve().relative_to(workspace.seeds.resolve()).as_posix(), False
    else:
        name, is_new = save_seed(data, reading, workspace)
    place = f"{workspace.settings.seeds}/{name}"
    say(f"{'Saved' if is_new else 'Already saved as'} {place}: {_understood(reading)}")
    report(Problem(place, message, "warning") for message in _warnings(reading, workspace))


def _content(source: str, workspace: Workspace) -> bytes:
    most = limits.JSON_BYTES + 1  # enough for the reader to see that it is too large
    if source == _STDIN:
        if sys.stdin.isatty():
            tell_user("notice", "paste the page, then press Ctrl-D (on Windows, Ctrl-Z and Enter).")
        return sys.stdin.buffer.read(most)
    if not os.path.lexists(source):
        return _fetched(source, workspace)
    try:
        with open(source, "rb") as file:
            return file.read(most)
    except OSError as error:
        raise PullbookError(f"this cannot be read ({error.strerror}). Give a saved page or JSON.") from None


def _fetched(source: str, workspace: Workspace) -> bytes:
    hosts = Hosts(os.environ, [history.host for history in workspace.settings.history])
    reference = parse_reference(source, hosts.default)
    # A mistyped path, such as saved/octo/app/pull/7.html, must not become a request to the host "saved".
    if not reference or not (hosts.is_named(reference.host) or source.startswith("https://")):
        raise PullbookError(
            "no such file, and not a pull request's URL or `owner/name#N`. Check the spelling."
        )
    from pullbook.remote.pulls import fetch_pull  # httpx is slow to import, and a paste does not need it

    with progress() as watcher:
        return fetch_pull(reference, hosts, watcher)


def _understood(reading: Reading) -> str:
    if reading.note:
        return "a note"
    keys = {record.key for record in reading.records}
    return _describe(reading.records[-1]) if len(keys) == 1 else f"{len(keys):,} pull requests"


def _describe(record: Record) -> str:
    host = "" if record.host == GITHUB else f"{record.host}/"
    title = f" {record.title}" if record.title else ""
    return f"{host}{record.repo or ''}#{record.number}{title} ({record.state or 'state unknown'})"


def _warnings(reading: Reading, workspace: Workspace) -> Iterator[str]:
    yield from filter(None, (reading.problem, *reading.warnings))
    if reading.signed_in:
        yield (
            "this page was saved while signed in, so it can hold sign-in tokens. Do not commit it: "
            "add its URL or its copied text instead."
        )
    if any(record.private for record in reading.records) and not workspace.settings.publish_private:
        yield (
            "this is from a private repository, so it stays off the site unless `publish_private` is set. "
            "Mind who can read the seeds folder."
        )
