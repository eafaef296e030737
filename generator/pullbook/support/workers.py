"""Spread pure work over the machine's cores, with results in the order that one core would give."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from pullbook.problems import PullbookError

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 8
# Starting workers takes about 50 ms, which a step as quick as reading a title wins back only on this many.
MANY_QUICK_STEPS = 7500
# A worker ends up with its own copy of each page of memory that it reads, so long work gets fresh workers.
_ITEMS_A_POOL = 10_000

# Forked workers inherit this, so only slice bounds and results are ever pickled.
_job: tuple[Callable[[Any], Any], Sequence[Any]] | None = None


def map_batches(
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item], size: int, share: bool = True
) -> Iterator[Result]:
    """Yield `work(batch)` for each run of `size` items. `work` may be a closure; its result must pickle.

    `share` is whether there is enough work to pay for starting workers.
    """
    batches = [slice(start, start + size) for start in range(0, len(items), size)]
    workers = min(_usable_cores(), len(batches), MOST_WORKERS)
    if workers < 2 or not share:
        yield from (work(items[batch]) for batch in batches)
        return
    at_a_time = max(_ITEMS_A_POOL // size, workers)
    for start in range(0, len(batches), at_a_time):
        yield from _in_pool(work, items, batches[start : start + at_a_time], workers)


def map_quick(step: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, for a step that takes some tens of microseconds."""
    is_many = len(items) >= MANY_QUICK_STEPS
    return chain.from_iterable(map_batches(lambda batch: list(map(step, batch)), items, 1000, share=is_many))


def _in_pool(
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item], batches: list[slice], workers: int
) -> Iterator[Result]:
    # Imported here because a small site never gets this far.
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    global _job
    _job = (work, items)
    gc.freeze()  # or the workers' collectors would touch, and so copy, every inherited page
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (os.getpid(),))
    try:
        yield from pool.map(_run, batches)
    except BrokenProcessPool:
        raise PullbookError("A worker process was killed, perhaps for lack of memory. Run again.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()
        _job = None


def _usable_cores() -> int:
    """Forking is safe only on Linux, and only before any thread has started."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return len(os.sched_getaffinity(0))
    return 1


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A killed build must not leave workers that write files and hold its lock."""
    while os.getppid() == parent:
        time.sleep(0.05)
    os._exit(1)


def _run(batch: slice) -> Any:
    assert _job is not None
    work, items = _job
    return work(items[batch])
