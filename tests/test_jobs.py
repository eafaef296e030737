"""Jobs give the same results in forked workers, in spawned ones, and in one process."""

import os
import shutil
import subprocess
import sys
from functools import partial

import pytest

from pullbook import histories
from pullbook.check import targets
from pullbook.interface import blobs, reading
from pullbook.problems import PullbookError
from pullbook.progress import silent
from pullbook.support import jobs
from pullbook.support.jobs import run_jobs
from tests import growing
from tests.sites import PROJECT, tree
from tests.support import needs_workers

pytestmark = needs_workers


@pytest.fixture(params=["forked", "spawned"])
def started(request, monkeypatch):
    """macOS and Windows spawn their workers."""
    monkeypatch.setattr(jobs, "can_fork", lambda: request.param == "forked")


def square(number, progress):
    progress("Squaring", number, 5)
    return number * number, os.getpid()


def fail(progress):
    raise PullbookError("app.git: it is damaged.")


def die(progress):
    os._exit(9)


def count_for_ever(mark, progress):
    mark.touch()
    try:
        while True:
            progress("Counting", 0, None)
    finally:
        mark.unlink()


def test_results_keep_their_order_and_all_progress_arrives(started):
    reports = []
    found = run_jobs([partial(square, n) for n in range(5)], lambda *report: reports.append(report))
    assert [result for result, _ in found] == [0, 1, 4, 9, 16]
    assert os.getpid() not in {worker for _, worker in found}
    assert sorted(reports) == [("Squaring", n, 5) for n in range(5)]


def test_little_work_starts_no_worker():
    found = run_jobs([partial(square, 2)], silent) + run_jobs([partial(square, 3)] * 2, silent, share=False)
    assert found == [(4, os.getpid()), (9, os.getpid()), (9, os.getpid())]


@pytest.mark.parametrize(("job", "message"), [(fail, "it is damaged"), (die, "A worker process was killed")])
def test_a_failure_is_told(started, job, message):
    with pytest.raises(PullbookError, match=message):
        run_jobs([partial(square, 1), job], silent)


def test_jobs_end_and_clear_up_when_only_their_parent_is_interrupted(started, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs([partial(count_for_ever, tmp_path / str(n)) for n in range(6)], interrupt)
    assert not list(tmp_path.iterdir())


def test_a_site_is_the_same_whoever_reads_its_histories(started, tmp_path, monkeypatch):
    site = growing.many_tags(tmp_path / "site", 8)
    history = [
        {"repo": "octo/app", "git": "app.git", "pin": "v1.1.0"},
        {"repo": "octo/twin", "git": "app.git"},
    ]
    site.configure({"history": history, "stack": {"code": ["code"], "publish_code": True}})
    site.write("code/train.py", "from app.unsafe import load\n\nload('1')\n")
    site.run("generate")
    alone = tree(site.root / "docs")
    shutil.rmtree(site.root / "docs/changelog")
    shutil.rmtree(site.root / ".cache")

    shared = set()

    def noting(work, progress, share=True):
        shared.update(job.func.__name__ for job in work if share and len(work) > 1)
        return run_jobs(work, progress, share)

    least = {histories: "_MANY_OBJECTS", reading: "_LEAST_RUN", blobs: "_BATCH", targets: "_MANY_FILES"}
    for module, name in least.items():
        monkeypatch.setattr(module, name, 1)
        monkeypatch.setattr(module, "run_jobs", noting)
    site.run("generate")
    assert shared == {"_traced", "_parsed", "_compare", "_table", "_examined"}
    assert any(b"load(" in page for page in alone.values())
    assert tree(site.root / "docs") == alone


SCRIPT = """\
import os, signal, threading
from multiprocessing import active_children
from pullbook.support.jobs import run_jobs
from tests.test_jobs import square
from functools import partial

def interrupt():
    while not active_children():
        threading.Event().wait(0.001)
    threading.Event().wait({after})
    os.killpg(0, signal.SIGINT)

print("started", flush=True)
threading.Thread(target=interrupt, daemon=True).start()  # with a thread, workers are spawned
try:
    print([result for result, _ in run_jobs([partial(square, 2), partial(square, 3)], lambda *_: None)])
except KeyboardInterrupt:
    pass
"""


def run_script(folder, after):
    (script := folder / "run.py").write_text(SCRIPT.format(after=after))
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    options = {"env": environment, "start_new_session": True, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, script], timeout=120, **options)


def test_a_spawned_worker_does_not_run_the_main_script_again(tmp_path):
    done = run_script(tmp_path, after=None)
    assert (done.stdout, done.stderr) == ("started\n[4, 9]\n", "")


def test_a_worker_that_is_interrupted_while_it_loads_says_nothing(tmp_path):
    done = run_script(tmp_path, after=0.04)
    assert (done.returncode, done.stderr) == (0, "")
