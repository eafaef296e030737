"""A real `pullbook sync` process is killed, runs out of room, or meets another."""

import itertools
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from tests.remote.support import entries, files, follow, list_all
from tests.support import Site


@pytest.fixture
def clean(site, github, tmp_path):
    """The seeds as an undisturbed run leaves them."""
    list_all(site, github, 7)
    github.pull(1, body="Long. " * 5000)
    follow(site, 101)
    twin = Site(tmp_path / "twin")
    twin.write("mkdocs.yml", site.read("mkdocs.yml"))
    follow(twin, 101)
    twin.run("sync")
    return files(twin.root / "seeds")


def start(site, **options):
    command = [sys.executable, "-B", "-m", "pullbook", "sync"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=site.root, start_new_session=True, **pipes, **options)


@pytest.mark.parametrize("during", ["git-upload-pack", "/pulls/101", "page=2", "page=3"])
def test_the_run_after_a_killed_one_gives_the_same_bytes_as_a_clean_one(site, github, clean, during):
    github.intercept = lambda path: os.killpg(process.pid, signal.SIGKILL) if path.endswith(during) else None
    process = start(site)
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    github.queue()
    site.run("sync")
    assert files(site.root / "seeds") == clean


@pytest.mark.parametrize("writes_allowed", range(8))
def test_an_interruption_between_any_two_writes_is_mended(site, clean, monkeypatch, writes_allowed):
    site.configure({"history": [{"repo": "octo/app", "api": True, "git": "a-local-clone", "private": False}]})
    replace, writes = os.replace, itertools.count()

    def replace_until_interrupted(draft, file):
        if next(writes) == writes_allowed:
            raise KeyboardInterrupt
        replace(draft, file)

    monkeypatch.setattr(os, "replace", replace_until_interrupted)
    site.run("sync", exit_code=1)
    assert site.run("sync").stderr == ""
    assert files(site.root / "seeds") == clean


@pytest.mark.parametrize("room", [0, 10_000])
def test_running_out_of_room_is_a_clear_error_that_the_next_run_mends(site, clean, room):
    process = start(site, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "cannot be written: File too large" in errors
    assert "Traceback" not in errors
    assert 101 in entries(site)
    site.run("sync")
    assert files(site.root / "seeds") == clean


def test_a_second_sync_is_refused_while_the_first_finishes_unharmed(site, github, clean):
    started, released = threading.Event(), threading.Event()
    github.intercept = lambda path: started.set() or (released.wait() and None)
    first = start(site)
    try:
        assert started.wait(60)
        assert "another sync is running" in site.run("sync", exit_code=1).stderr
    finally:
        released.set()
        first.communicate()
    assert (first.returncode, files(site.root / "seeds")) == (0, clean)
