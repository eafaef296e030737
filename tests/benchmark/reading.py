"""Reading one saved page, against only parsing it."""

import time
import timeit
from functools import partial

from bs4 import BeautifulSoup

from pullbook.read.files import read_bytes
from tests.benchmark import inputs
from tests.benchmark.measure import RunError
from tests.benchmark.report import ratio_row


def page(bench):
    """Both run in this process, since starting one would take longer than either."""
    data = bench.page.read_bytes() if bench.page else inputs.saved_page(400)
    if not any(record.state and record.body for record in read_bytes(data, "page.html").records):
        raise RunError("the page gave no state or no description. Save a pull request's Conversation tab.")
    rounds = bench.in_turn(
        partial(_milliseconds, lambda: read_bytes(data, "page.html")),
        partial(_milliseconds, lambda: BeautifulSoup(data, "html.parser")),
    )
    yield ratio_row(f"Reading a page of {len(data) // 1000} KB", rounds, "BeautifulSoup", 0.1, "ms")


def _milliseconds(work):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=5)) * 1000
