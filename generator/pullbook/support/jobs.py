"""Spread long work over the cores of any system. A job has plain arguments, so no fork is needed."""

import os
import signal
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from pullbook.progress import Progress
from pullbook.support.pool import can_fork, pool_of, usable_cores

if TYPE_CHECKING:
    from multiprocessing.queues import SimpleQueue

Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.1

_reports: "SimpleQueue[tuple[str, int, int | None]]"  # from a worker to its parent


def run_jobs(
    jobs: Sequence[Callable[[Progress], Result]], progress: Progress, share: bool = True
) -> list[Result]:
    """Each job's result. They start in order, so put the longest first. Jobs and results must pickle.

    `share` is whether there is enough work to pay for starting workers.
    """
    if (workers := min(usable_cores(), len(jobs))) < 2 or not share:
        return [job(progress) for job in jobs]
    # Imported here because a small site never gets this far.
    from concurrent.futures import wait
    from multiprocessing import get_context

    context = get_context("fork" if can_fork() else "spawn")
    reports = context.SimpleQueue()
    with pool_of(workers, context, partial(_report_to, reports)) as pool:
        futures = [pool.submit(_run, job) for job in jobs]
        while wait(futures, _SECONDS_BETWEEN_REPORTS).not_done or not reports.empty():
            while not reports.empty():
                progress(*reports.get())
        return [future.result() for future in futures]


def _report_to(reports: "SimpleQueue[tuple[str, int, int | None]]") -> None:
    global _reports
    _reports = reports


def _run(job: Callable[[Progress], Result]) -> Result:
    """Ctrl-C unwinds a job, so that it clears up after itself, and then ends its worker."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return job(lambda *report: _reports.put(report))
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
