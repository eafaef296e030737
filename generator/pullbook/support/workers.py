"""Spread many small steps over forked workers, with results in the order that one core would give."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from pullbook.support.pool import can_fork, pool_of, usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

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
    workers = min(usable_cores(), len(batches))
    if workers < 2 or not share or not can_fork():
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
    from multiprocessing import get_context  # a small site never gets this far

    global _job
    _job = (work, items)
    try:
        with pool_of(workers, get_context("fork")) as pool:
            yield from pool.map(_run, batches)
    finally:
        _job = None


def _run(batch: slice) -> Any:
    assert _job is not None
    work, items = _job
    return work(items[batch])
