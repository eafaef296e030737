import os

import pytest

from pullbook.problems import PullbookError
from pullbook.support.files import locked
from pullbook.support.workers import map_batches
from tests.support import needs_workers


def assert_is_held(lock_file):
    with pytest.raises(PullbookError, match="another build is running"), locked(lock_file, "build"):
        pass


def test_a_lock_is_held_until_its_block_ends_and_passes_on_the_blocks_error(tmp_path):
    lock_file = tmp_path / "new/build.lock"
    with pytest.raises(TimeoutError, match="from the block"), locked(lock_file, "build"):
        assert_is_held(lock_file)
        raise TimeoutError("from the block")
    with locked(lock_file, "build"):
        assert_is_held(lock_file)


@needs_workers
def test_workers_that_end_do_not_release_the_lock(tmp_path, monkeypatch):
    # An idle thread that another test left would keep the work in this process.
    monkeypatch.setattr("threading.active_count", lambda: 1)
    with locked(tmp_path / "build.lock", "build"):
        workers = set(map_batches(lambda _: os.getpid(), range(100), size=10))
        assert workers and os.getpid() not in workers
        assert_is_held(tmp_path / "build.lock")


def test_a_lock_that_cannot_be_written_names_its_file(tmp_path):
    (tmp_path / "cache").touch()
    refusal = pytest.raises(PullbookError, match=r"build\.lock: cannot be written: \w")
    with refusal, locked(tmp_path / "cache/build.lock", "build"):
        pass
