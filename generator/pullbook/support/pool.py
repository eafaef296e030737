"""Worker processes that end with the process that started them."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

from pullbook.problems import PullbookError

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from multiprocessing.context import BaseContext

MOST_WORKERS = 8

_is_worker = False


def usable_cores() -> int:
    """How many workers are worth starting. A worker starts none of its own."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return 1 if _is_worker else min(cores, MOST_WORKERS)


def can_fork() -> bool:
    """Forking is safe only on Linux, and only before any thread has started."""
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def pool_of(
    workers: int, context: "BaseContext", start: Callable[[], None] | None = None
) -> Iterator["Executor"]:
    """A pool in which each worker first calls `start`."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # a small site needs none

    gc.freeze()  # or forked workers' collectors would touch, and so copy, every inherited page
    pool = ProcessPoolExecutor(workers, context, _start_worker, (start,))
    try:
        yield pool
    except BrokenProcessPool:
        raise PullbookError("A worker process was killed, perhaps for lack of memory. Run again.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


@contextmanager
def starting_workers() -> Iterator[None]:
    """Submit work in this block, since that is when a pool spawns its workers.

    Each would otherwise run the main script again, and print a traceback for a Ctrl-C while it loads.
    """
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    _hold_interrupts(True)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        _hold_interrupts(False)


def _hold_interrupts(is_held: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker(start: Callable[[], None] | None) -> None:
    global _is_worker
    _is_worker = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _hold_interrupts(False)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if start:
        start()


def _exit_with_parent() -> None:
    """A killed build must not leave workers that write files and hold its lock."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
