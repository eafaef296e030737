"""Writing files so that a crash, or a second run, cannot leave half of one."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pullbook.problems import PullbookError

_EARLIEST, _LATEST = "1980-01-01", "2107-12-31"  # the format's limits
_UNIX = 3
_IGNORE_ALL = b"# Pullbook keeps this folder out of commits.\n*\n"


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Turn a failure to write into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise PullbookError(
            f"{path}: cannot be written: {error.strerror}. Mend that, and run again."
        ) from None


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Name the temporary folder when it runs out of room, since it may be on another disk than the site."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        with writing(tempfile.gettempdir()):
            raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file that then takes `path`'s place. A dot-file is never taken for a seed."""
    temporary = path.with_name(f".{path.name}.draft")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.unlink(missing_ok=True)  # it may be a link, which would be written through
        try:
            yield temporary
            os.replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that readers see the old bytes or the new ones."""
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def rewrite(path: Path, data: bytes) -> None:
    """Like `write_atomically`, for a file of the user's. Its mode and owner stay, and a link is followed."""
    with replacing(real := path.resolve()) as temporary:
        if not os.access(real, os.W_OK):  # which replacing it would not heed
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        status = real.stat()
        temporary.touch(0o600)
        temporary.write_bytes(data)
        with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no owners
            os.chown(temporary, status.st_uid, status.st_gid)
        temporary.chmod(status.st_mode)


def keep_out_of_git(folder: Path) -> None:
    """Make a folder that git ignores, whatever the repository's own .gitignore says."""
    file = folder / ".gitignore"
    with suppress(OSError):
        if folder.is_symlink() or (
            file.is_file() and file.read_bytes() == _IGNORE_ALL
        ):  # git follows no link
            return
    write_atomically(file, _IGNORE_ALL)


@contextmanager
def locked(lock_file: Path, what: str, wait: bool = False) -> Iterator[None]:
    """Refuse to run beside another `what`, or `wait` for it.

    The system drops the lock with its process, so none goes stale. Git is made to ignore the lock's folder,
    which is the cache.
    """
    # Imported here so that a command that takes no lock starts sooner.
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, blocking=wait, thread_local=False, fallback_to_soft=False)
    with writing(lock_file):
        try:
            held = lock.acquire()
        except Timeout:
            message = f"{lock_file}: another {what} is running for this site. Wait for it, and run again."
            raise PullbookError(message) from None
    with held:
        keep_out_of_git(lock_file.parent)
        yield


def write_zip(file: Path, members: Iterable[tuple[str, bytes]], time: str | None) -> None:
    """Write a zip file whose bytes depend only on its members, which all have the day of `time`."""
    year, month, day = map(int, min(max((time or "")[:10], _EARLIEST), _LATEST).split("-"))
    with replacing(file) as temporary, ZipFile(temporary, "w") as archive:
        for name, data in members:
            member = ZipInfo(name, (year, month, day, 0, 0, 0))
            member.create_system, member.external_attr = _UNIX, 0o100644 << 16
            archive.writestr(member, data, ZIP_DEFLATED)
