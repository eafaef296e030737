import gzip
import json
import os
import subprocess
import sys
import tracemalloc

import pytest

from pullbook.progress import silent
from pullbook.read import folder, limits
from pullbook.read.files import read_file
from pullbook.read.folder import read_seeds
from tests.read.samples import COPIED, html_page, only, read
from tests.support import pull

CONTENTS = {
    "text": COPIED.replace("the index", "the café’s index").replace("−", "-"),
    "html": html_page(title="The café’s index by mona · Pull Request #42 · octo/app"),
    "json": json.dumps([pull(42, "The café’s index")], ensure_ascii=False, indent=1),
}


@pytest.mark.parametrize("kind", CONTENTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_the_encoding_and_line_ends_make_no_difference(kind, encoding):
    assert only(CONTENTS[kind].replace("\n", "\r\n").encode(encoding)) == only(CONTENTS[kind])


def test_no_break_spaces_and_blank_lines_make_no_difference():
    assert only(COPIED.replace(" ", "\xa0").replace("\n", "\n\n")) == only(COPIED)


def test_a_character_cut_off_at_the_end_does_not_garble_the_rest():
    assert only(CONTENTS["text"].encode() + b"\xe2\x80").title == "Cache the café’s index"


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Åke’s × 2"),
        ("cp1251", "Исправить таймер печи"),
        ("shift_jis", "窯のタイマーを修正する"),
        ("gb18030", "修复窑炉的定时器并添加测试"),
    ],
)
def test_a_regional_encoding_is_read(encoding, title):
    assert only(json.dumps(pull(1, title), ensure_ascii=False).encode(encoding)).title == title


def test_the_first_accent_may_come_after_megabytes_of_ascii():
    pulls = [pull(1, "Plain") | {"body": "words " * 1_000_000}, pull(2, "Zoë’s 窯")]
    assert read(json.dumps(pulls, ensure_ascii=False)).records[1].title == "Zoë’s 窯"


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n", "a PNG image"),
        (bytes(range(256)) * 4, "a binary file"),
        (gzip.compress(COPIED.encode(), mtime=0)[:-20], "gzip file is cut off"),
        (b"a\n" * (limits.TEXT_LINES + 1), "500,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_a_page_is_refused_by_name(data, named):
    assert named in read(data).problem


@pytest.mark.parametrize(("start", "limit"), [(b"<html>", limits.PAGE_BYTES), (b"[", limits.JSON_BYTES)])
def test_a_file_past_the_limit_is_refused_without_being_loaded(start, limit, tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.write(start.ljust(20_000))
        file.truncate(limit + 1)
    tracemalloc.start()
    reading = read_file(tmp_path / "big", "big")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert f"{limit // limits.MEGABYTE:,} MB" in reading.problem
    assert peak < limits.MEGABYTE


def test_the_limit_applies_after_unzipping(monkeypatch):
    monkeypatch.setattr(limits, "JSON_BYTES", limits.MEGABYTE)
    assert "larger than the 1 MB" in read(gzip.compress(b"[" + b" " * limits.MEGABYTE + b"]")).problem


def write(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(COPIED, "utf-8")


def test_seeds_are_read_in_order_and_clutter_is_passed_over(tmp_path):
    write(
        tmp_path,
        "b.txt",
        "a/z.txt",
        "a.txt",
        ".gitkeep",
        ".git/x",
        "a/Thumbs.db",
        "page_files/x.css",
        "b.txt~",
    )
    steps = []
    readings = read_seeds(tmp_path, lambda *step: steps.append(step))
    assert [reading.path for reading in readings] == ["a.txt", "a/z.txt", "b.txt"]
    assert steps[-1] == ("Reading seeds", 3, 3)


def test_a_missing_folder_has_no_seeds(tmp_path):
    assert read_seeds(tmp_path / "none", silent) == []


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_loops_pipes_and_broken_links_do_not_stop_the_rest(tmp_path):
    write(tmp_path, "real/a.txt")
    (tmp_path / "real/loop").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "real")
    (tmp_path / "broken").symlink_to(tmp_path / "broken")
    os.mkfifo(tmp_path / "pipe")
    broken, pipe, page = read_seeds(tmp_path, silent)
    assert "cannot be read" in broken.problem
    assert "a pipe" in pipe.problem
    assert (page.path, page.problem) == ("real/a.txt", None)


def test_workers_give_what_one_process_gives(tmp_path, monkeypatch):
    write(tmp_path, *(f"{number}.txt" for number in range(9)))
    alone = read_seeds(tmp_path, silent)
    monkeypatch.setattr(folder, "_WORTH_SHARING", 0)
    assert read_seeds(tmp_path, silent) == alone


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_running_out_of_memory_names_the_file(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.write(b"[".ljust(20_000))
        file.truncate(limits.JSON_BYTES)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))"
    command = [sys.executable, "-c", f"{limit}; from pullbook.cli import main; main()", "read", "huge.json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 1
    assert run.stderr.startswith("error: huge.json: there is not enough memory")
