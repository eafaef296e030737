"""Keep a wheel's files as a commit in a bare repository, so that it is compared as any commit is."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pullbook.cache.keys import digest
from pullbook.history.git.clone import Clone, GitError
from pullbook.remote import RemoteError
from pullbook.support.files import writing, writing_temporary_files
from pullbook.text import clean_line

REFS = "refs/pullbook/wheels/"

_FORMAT = 1  # raise it when a wheel would give other files than before
_SIGNATURE = "Pullbook <> 946684800 +0000"
_IMPORT = ("-c", "core.ignoreCase=false", "-c", "pack.compression=1", "fast-import", "--quiet", "--done")

Files = Iterable[tuple[str, bytes]]


def commit_files(into: Path, key: object, title: str, files: Callable[[], Files], parent: str | None) -> str:
    """Return a commit of some files, which are asked for only if none are kept under `key`.

    The caller holds a lock on `into`. A ref is written last, so a kill leaves no part of a commit in use.
    """
    if parent and not re.fullmatch(r"[0-9a-f]{40,64}", parent):
        raise ValueError(f"{parent!r} is not a commit's id")
    ref = REFS + digest(_FORMAT, key).hex()
    with writing(into):
        for left_by_a_kill in (*into.glob(f"{REFS}*.lock"), *into.glob("objects/pack/pack-*.keep")):
            left_by_a_kill.unlink()
    if not _git(into, "for-each-ref", ref):
        _git(into, *_IMPORT, "--depth=0", given=_import_stream(ref, title, files()))
    commit, tree = _git(into, "rev-parse", ref, f"{ref}^{{tree}}").split()
    if parent:
        text = f"tree {tree}\nparent {parent}\nauthor {_SIGNATURE}\ncommitter {_SIGNATURE}\n\n{title}\n"
        commit = _git(into, "hash-object", "-t", "commit", "-w", "--stdin", given=[text.encode()])
        _git(into, "update-ref", f"{ref}-{parent}", commit)
    return commit


def _import_stream(ref: str, title: str, files: Files) -> Iterator[bytes]:
    yield f"commit {ref}\ncommitter {_SIGNATURE}\ndata {len(title) + 1}\n{title}\n".encode()
    for path, data in files:
        yield f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
    yield b"done\n"


def _git(repository: Path, *arguments: str, given: Iterable[bytes] = ()) -> str:
    """Git starts only when all its input is there, so a damaged wheel adds nothing to the repository."""
    with writing_temporary_files(), tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.writelines(given)
        stdin.seek(0)
        try:
            with Clone(repository).start(arguments, stdin, stderr) as git:
                printed = git.communicate()[0]
        except GitError as error:
            raise RemoteError(str(error)) from None
        if git.returncode:
            stderr.seek(0)
            cause = clean_line(stderr.readline().decode(errors="replace")) or "it was stopped"
            raise RemoteError(f"git failed: {cause}. Check the disk, or delete {repository}, and run again.")
    return printed.decode().strip()
