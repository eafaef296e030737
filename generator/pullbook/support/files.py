"""Writing files so that a crash, or a second run, cannot leave half of one."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pullbook.problems import PullbookError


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
    """Yield a draft that then takes `path`'s place. It is a dot-file, so it is never taken for a seed."""
    draft = path.with_name(f".{path.name}.draft")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that readers see the old bytes or the new ones."""
    with replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def locked(lock_file: Path, what: str) -> Iterator[None]:
    """Refuse to run beside another `what`. The system drops the lock with its process, so none goes stale."""
    # Imported here so that a command that takes no lock starts sooner.
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, blocking=False, thread_local=False, fallback_to_soft=False)
    with writing(lock_file):
        try:
            held = lock.acquire()
        except Timeout:
            message = f"{lock_file}: another {what} is running for this site. Wait for it, and run again."
            raise PullbookError(message) from None
    with held:
        yield
