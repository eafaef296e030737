"""Spread long work over the cores of any system. A job has plain arguments, so no fork is needed."""

import signal
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from pullbook.progress import Progress, silent
from pullbook.support.pool import can_fork, pool_of, starting_workers, usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future
    from ctypes import c_byte
    from multiprocessing.queues import SimpleQueue

Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.1


class _Channel(NamedTuple):
    """What the workers and their parent share."""

    reports: "SimpleQueue[tuple[str, int, int | None]]"
    is_stopped: "c_byte"


_channel: _Channel  # in a worker


def run_jobs(
    jobs: Sequence[Callable[[Progress], Result]], progress: Progress, share: bool = True
) -> list[Result]:
    """Each job's result. They start in order, so put the longest first. Jobs and results must pickle.

    `share` is whether there is enough work to pay for starting workers.
    """
    if (workers := min(usable_cores(), len(jobs))) < 2 or not share:
        return [job(progress) for job in jobs]
    from multiprocessing import get_context  # a small site never gets this far

    context = get_context("fork" if can_fork() else "spawn")
    channel = _Channel(context.SimpleQueue(), context.RawValue("b"))
    with pool_of(workers, context, partial(_connect, channel)) as pool:
        futures: list[Future[Result]] = []
        try:
            with starting_workers():
                futures += (pool.submit(_run, job) for job in jobs)
            _relay(channel, futures, progress)
        finally:
            channel.is_stopped.value = True
            _relay(channel, futures, silent)  # a job whose reports nobody reads would wait for ever
        return [future.result() for future in futures]


def _relay(channel: _Channel, futures: "Sequence[Future[Result]]", progress: Progress) -> None:
    """Pass on what the jobs report, until they have all ended."""
    from concurrent.futures import wait

    while wait(futures, _SECONDS_BETWEEN_REPORTS).not_done or not channel.reports.empty():
        while not channel.reports.empty():
            progress(*channel.reports.get())


def _connect(channel: _Channel) -> None:
    global _channel
    _channel = channel


def _run(job: Callable[[Progress], Result]) -> Result:
    """Ctrl-C unwinds a job, so that it clears up after itself. No further job then starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        _go_on()
        return job(_report)
    except KeyboardInterrupt:
        _channel.is_stopped.value = True
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _report(task: str, done: int, total: int | None) -> None:
    _go_on()
    _channel.reports.put((task, done, total))


def _go_on() -> None:
    if _channel.is_stopped.value:
        raise KeyboardInterrupt
