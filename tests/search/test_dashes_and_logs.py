"""Pasted text: a minus that starts an option, and the noise around a log's message."""

import pytest
from playwright.sync_api import expect

from tests.search.support import RESULT
from tests.search.test_queries import SEARCH, Box
from tests.sites import starter_look
from tests.support import Site, pull

PIC, LINK, GRAPH, DRIVER = (
    "Build with -fPIC",
    "Mend the link step",
    "Capture a cuda graph",
    "Load the cuda driver",
)
ORDER, QUOTING, SERVING = "Fix backward_dw order", "Guard the schedule", "Serve cuda kernels with vLLM"
CHATTY = "Rework everything"
DASHES = {
    "-fPIC": {PIC},
    "cannot find -lcuda": {LINK},
    "/usr/bin/ld: cannot find -lcuda: No such file": {LINK},
    "-fPIC OR -lcuda": {PIC, LINK},
    "cuda -graph": {DRIVER, SERVING},
    "cuda -vLLM": {GRAPH, DRIVER},
    "cuda -nonesuch": {GRAPH, DRIVER, SERVING},
    "cuda -loader": {GRAPH, DRIVER, SERVING},
    "build NOT fPIC": set(),
    # No entry has these, so their shape decides.
    "cuda -ldriver": set(),
    "cuda -fPIE": set(),
    "cuda -std=c++17": set(),
}
FRAMES = 'Traceback (most recent call last): File "/app/a.py", line 3, in main run("x") '
LOGS = [
    "[rank3]: RuntimeError: backward_dw order",
    "(Worker pid=48211, ip=10.0.3.7) AssertionError: backward_dw order",
    "2026-11-03 14:22:07,118 ERROR [train.py:412] backward_dw order",
    "node-7:9621:9691 [6] misc/wrap.cc:179 NCCL WARN backward_dw order",
    "[1725140201.876565] [c105:27187:0]  ucp_mm.c:70   UCX  ERROR backward_dw order 0x556b67818ff0",
    "/home/ada/src/graph.cu:801:9: error: backward_dw order",
    f'{FRAMES}File "/app/b.py", line 9, in step y = -scale * x kiln.OvenError: backward_dw order',
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("pasted"))
    site.configure({}, **starter_look())
    site.seed(
        pull(1, PIC),
        pull(2, LINK, body="It said `cannot find -lcuda: No such file`."),
        pull(3, GRAPH),
        pull(4, DRIVER),
        pull(5, SERVING),
        pull(6, ORDER),
        pull(7, QUOTING, body="The schedule is empty, so it raised a KeyError."),
        pull(8, CHATTY, body="The schedule is empty. Its queue would stall."),
        pull(9, "Drain a stalled queue"),
    )
    site.run("build")
    return site.root / "site"


@pytest.fixture(params=["header", "page"])
def box(request, visit, site):
    is_header = request.param == "header"
    return Box(visit(site, "index.html" if is_header else SEARCH), is_header)


def test_a_minus_excludes_unless_it_starts_an_option(box):
    assert {typed: box.finds(typed) for typed in DASHES} == DASHES

    box.finds("cannot find -lcuda")
    expect(box.notices).to_contain_text("-lcuda was searched as an option. To leave it out, write NOT lcuda.")
    box.finds("cuda -graph")
    expect(box.notices).to_contain_text("are left out. To look for -graph, put it in quotes.")


def test_a_result_needs_only_the_message_of_a_log(box):
    assert {typed: box.finds(typed) for typed in LOGS} == {typed: {ORDER} for typed in LOGS}

    box.finds(LOGS[0])
    expect(box.notices).to_contain_text("a result need not have “[rank3]:” or “RuntimeError:”.")
    assert box.finds(f"{LOGS[0]} -fix") == set()
    assert box.finds("KeyError:") == {QUOTING}
    assert box.finds("DEBUG backward_dw order") == set()


def test_the_type_of_an_error_ranks_and_close_entries_follow_a_few_results(visit, site):
    page = visit(site, f"{SEARCH}?q=KeyError:+schedule+is+empty")
    expect(page.locator(RESULT)).to_have_text([QUOTING, CHATTY])

    page.get_by_role("searchbox").fill("[rank0]: queue would stall")

    expect(page.locator(RESULT)).to_have_text([CHATTY])
    expect(page.locator(".pb-close .pb-result").first).to_contain_text("Drain a stalled queue")


def test_a_library_is_an_option_though_one_entry_leaves_its_minus_out(visit, tmp_path):
    site = Site(tmp_path)
    site.configure({}, **starter_look())
    common = (pull(number, f"Tune cuda kernel {number}") for number in range(3, 30))
    site.seed(pull(1, "Add the missing lcuda"), pull(2, "Add the missing loader"), *common)
    site.run("build")
    box = Box(visit(site.root / "site", SEARCH), False)

    assert box.finds("missing -lcuda") == box.finds("missing -loader") == {"Add the missing lcuda"}
