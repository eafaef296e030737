import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile
from contextlib import suppress
from functools import partial
from importlib.metadata import PathDistribution
from itertools import takewhile

import pytest
from click.testing import CliRunner

from pullbook.cli import COMMANDS, main
from pullbook.pipeline import build_lock
from pullbook.publish import site_files
from pullbook.settings import load_workspace
from pullbook.support.workers import MANY_QUICK_STEPS
from tests import sites
from tests.repositories import GitRepository
from tests.sites import tree
from tests.support import Site, needs_workers, pull


def start(site, *arguments, environment=(), **options):
    command = [sys.executable, "-m", "pullbook", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(command, cwd=site.root, env=os.environ | dict(environment), **options)


def finish(process, exit_code=0):
    _, errors = process.communicate(timeout=120)
    assert process.returncode == exit_code, errors
    assert "Traceback" not in errors
    return errors


def run_on_cores(site, *arguments, shared):
    """Run a command on every core or on one, check that it forked or did not, and return its output."""
    program = (
        "import os; os.register_at_fork(before=lambda: os.write(2, b'forked'));"
        "from pullbook.cli import main; main()"
    )
    command, limit = [sys.executable, "-c", program, *arguments], None if shared else use_one_core
    done = subprocess.run(command, cwd=site.root, preexec_fn=limit, capture_output=True, timeout=120)
    assert (done.returncode, b"forked" in done.stderr) == (0, shared), done.stderr
    return done.stdout


def use_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def file_size_limit(size):
    import resource  # Windows has none

    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def outputs(site):
    return tree(site.root / "docs") | tree(site.root / "site")


def remove_outputs(site):
    for folder in ("docs/changelog", "site", ".cache"):
        shutil.rmtree(site.root / folder)


def cold_outputs(site):
    remove_outputs(site)
    site.run("build")
    return outputs(site)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def large(site):
    """Enough entries for the work to be shared between processes."""
    site.seed(*(pull(n, f"Add feature {n}", body=f"It builds on what #{n + 1} does.") for n in range(1, 601)))
    return site


def test_bad_seeds_are_named_and_the_rest_is_published(site):
    site.seed(pull(1, "One"))
    bad = {
        "empty.txt": b"",
        "blob.bin": bytes(range(256)),
        "cut.json": b'[{"number": 1, "ti',
        "list.txt": b"milk",
    }
    for name, data in bad.items():
        site.write(f"seeds/{name}", data)
    result = site.run("build")
    assert all(f"warning: seeds/{name}: " in result.stderr for name in bad)
    assert result.stdout.startswith("1 entry in 1 project\n  octo/app  1 change\n4 problems\nSite: ")
    assert "4 problems in strict mode" in site.run("build", "--strict", exit_code=1).stderr


def test_a_removed_seeds_page_disappears_and_the_users_files_stay(site):
    seed = site.seed(pull(1, "Secret plan"))
    mine = [site.write("docs/changelog/mine.md", "# Mine"), site.write("site/CNAME", "example.com")]
    site.run("build")
    assert "Secret plan" in site.read("site/changelog/octo-app/1-octo.app.html")
    seed.unlink()
    site.run("build")
    assert not [name for name, data in outputs(site).items() if b"Secret plan" in data or "octo" in name]
    assert all(file.exists() for file in [*mine, site.root / "site/changelog/mine.html"])


@pytest.mark.parametrize("path", ["docs/changelog/index.md", "site/index.html"])
def test_a_users_file_in_the_way_stops_the_build(site, path):
    site.write(path, "mine")
    assert f"{path}: Pullbook did not write this file" in site.run("build", exit_code=1).stderr
    assert site.read(path) == "mine"


@pytest.mark.parametrize("target", ["mkdocs.yml", "seeds/copy.zip"])
def test_the_zip_never_replaces_or_becomes_an_input(site, target):
    before = tree(site.root)
    site.run("build", "--zip", site.root / target, exit_code=2)
    assert tree(site.root) == before


def test_a_users_page_at_the_changelogs_address_stops_the_build(site):
    site.configure(use_directory_urls=True)
    site.write("docs/changelog.md", "# Mine")
    assert "changelog.md: this page and the changelog both need" in site.run("build", exit_code=2).stderr


def test_the_tree_of_a_former_output_folder_is_a_problem(site):
    site.run("generate")
    site.configure({"output": "news"})
    assert "docs/changelog: Pullbook generated this" in site.run("build", "--strict", exit_code=1).stderr


def test_histories_that_are_not_synced_share_one_notice(site):
    site.configure({"history": [{"repo": name} for name in ("octo/app", "octo/cli", "lab/kiln")]})
    built = site.run("build", "--strict")
    assert [line for line in built.stderr.splitlines() if "synced" in line] == [
        "notice: histories of octo/app, octo/cli and lab/kiln: they are not synced yet. "
        "Run `pullbook sync` to clone them."
    ]
    assert "No problems" in built.stdout


def test_a_missing_local_clone_is_a_problem_beside_histories_that_are_not_synced(site):
    lost = {"repo": "lab/kiln", "git": "gone"}
    site.configure({"history": [{"repo": "octo/app"}, lost, {"repo": "octo/cli"}]})
    errors = site.run("build", "--strict", exit_code=1).stderr
    assert "notice: histories of octo/app and octo/cli: they" in errors
    assert "error: history of lab/kiln:" in errors

    site.configure({"history": [{"repo": "octo/app"}]})
    assert "notice: history of octo/app: it is not synced yet." in site.run("build", "--strict").stderr


def test_the_list_of_commands_cuts_no_summary_short():
    rows = CliRunner().invoke(main, ["--help"], terminal_width=78).stdout.partition("Commands:\n")[2]
    assert len(rows.splitlines()) == len(COMMANDS)
    assert "..." not in rows


def test_a_private_repository_stays_off_the_site(site):
    site.seed(pull(1, "Secret plan", "corp/vault"))
    site.write("seeds/a.note.md", "---\npr: corp/vault#1\nprivate: true\n---\n")
    assert "corp/vault: this repository is private" in site.run("build", "--strict").stderr
    assert not [name for name, data in outputs(site).items() if b"Secret" in data or b"vault" in data]


def test_the_bytes_do_not_depend_on_time_zone_hash_seed_or_day(tmp_path):
    site = sites.storied(tmp_path)
    site.configure(sites.STORIED_SETTINGS, site_url="https://example.com/")
    results = []
    for zone, seed in (("Pacific/Kiritimati", "1"), ("America/Adak", "1000000")):
        environment = {"TZ": zone, "PYTHONHASHSEED": seed, "SOURCE_DATE_EPOCH": seed}
        finish(start(site, "build", "--zip", "copy.zip", environment=environment))
        results.append((outputs(site), (tmp_path / "copy.zip").read_bytes()))
        remove_outputs(site)
    assert results[0] == results[1]


@needs_workers
def test_the_bytes_do_not_depend_on_the_number_of_cores(site):
    # Enough for writing, publishing and indexing to be shared.
    site.seed(*(pull(n, f"Fix case {n}", body=f"Depends on #{n + 7}.") for n in range(1, 2601)))
    run_on_cores(site, "build", shared=True)
    assert len(json.loads(site.read("docs/changelog/octo-app/entries.json"))) == 2600
    shared = outputs(site)
    remove_outputs(site)
    run_on_cores(site, "build", shared=False)
    assert outputs(site) == shared


@needs_workers
def test_kinds_and_links_do_not_depend_on_the_number_of_cores(site):
    numbers = range(1, MANY_QUICK_STEPS + 1)
    site.seed(
        *(pull(n, f"{'Add' if n % 3 else 'Fix'} case {n}", body=f"Depends on #{n + 7}.") for n in numbers)
    )
    shared, alone = (
        json.loads(run_on_cores(site, "log", "--format", "json", shared=many)) for many in (True, False)
    )
    assert [entry["number"] for entry in shared if entry["kind"] == "fix"] == [
        n for n in numbers[::-1] if n % 3 == 0
    ]
    assert shared == alone


def test_a_rebuild_gives_the_bytes_of_a_cold_build(tmp_path):
    site = sites.storied(tmp_path)
    site.seed(pull(1, "Use the cache", "octo/lib", body="Depends on octo/app#4. See #2."), name="lib.json")
    site.run("build")
    site.seed(pull(2, "Now there is a second", "octo/lib"), name="new.json")
    site.write("seeds/move.note.md", "---\npr: octo/app#4\nproject: octo/lib\ntitle: Renamed\n---\n")
    site.run("build")
    assert outputs(site) == cold_outputs(site)


def test_an_unchanged_rebuild_rewrites_nothing(tmp_path):
    site = sites.storied(tmp_path)

    def times():
        site.run("build")
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("[ds][oi]*/**/*") if file.is_file()}

    before = times()
    assert {tmp_path / "docs/changelog/index.md", tmp_path / "site/index.html"} <= set(before)
    assert times() == before


@pytest.mark.parametrize(
    "sign", ["docs/changelog/octo-app/600-octo.app.md", "site/changelog/octo-app/600-octo.app.html"]
)
def test_the_run_after_a_killed_one_gives_a_clean_result(large, sign):
    with start(large, "build") as process:
        wait_until((large.root / sign).exists)
        process.kill()
        summary, _ = process.communicate()
    assert (process.returncode, summary) == (-signal.SIGKILL, ""), "the build ended before it was killed"
    large.seed(*(pull(n, f"Add feature {n}") for n in range(1, 560)))
    finish(start(large, "build"))
    assert outputs(large) == cold_outputs(large)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_failed_write_names_its_file_and_the_next_run_mends_it(large):
    limit = file_size_limit(100_000)
    assert ": cannot be written: " in finish(start(large, "build", preexec_fn=limit), exit_code=1)
    large.run("build")
    assert outputs(large) == cold_outputs(large)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("writer", ["git", "MkDocs"])
def test_a_temporary_folder_without_room_is_named(site, tmp_path, writer):
    site.seed(pull(1, "Add a feature"))
    if writer == "git":
        repository = GitRepository(tmp_path / "clone")
        repository.commit("Add a cache (#2)")
        site.configure({"history": [{"repo": "octo/app", "git": str(repository.path)}]})
    site.run("build")  # so that the next build has nothing else to write
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    process = start(site, "build", environment={"TMPDIR": str(scratch)}, preexec_fn=file_size_limit(20))
    assert f"error: {scratch}: cannot be written: File too large" in finish(process, exit_code=1)


def test_a_second_build_is_refused_while_one_runs(site):
    with build_lock(load_workspace(site.root / "mkdocs.yml")):
        assert "another build is running" in finish(start(site, "build"), exit_code=1)


def test_a_site_near_the_pages_limit_is_told_what_to_trim(site, monkeypatch):
    monkeypatch.setattr(site_files, "WARNING_SIZE", 1000)
    assert "set a later `since`" in site.run("build").stderr


def test_serve_rebuilds_when_a_seed_changes(site):
    site.seed(pull(1, "First title"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "is in use" in finish(start(site, "serve", "-a", address), exit_code=1)

    def shows(title):
        with suppress(OSError), urllib.request.urlopen(f"http://{address}/", timeout=30) as response:
            return title in response.read().decode()

    # A background job's children ignore Ctrl-C unless told otherwise.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(site, "serve", "-a", address, preexec_fn=heed_interrupts) as process:
        try:
            wait_until(lambda: shows("First title"))
            site.seed(pull(1, "A second title"))
            wait_until(lambda: shows("A second title"))
            site.write("mkdocs.yml", "bad: [")
            log = "".join(takewhile(lambda line: "during the rebuild" not in line, process.stderr))
        finally:
            process.send_signal(signal.SIGINT)
        finish(process)
    assert log.count("Detected file changes") == 2
    assert "error parsing the configuration" in log
    assert "Traceback" not in log


def test_init_starts_a_site_that_builds_and_overwrites_nothing(tmp_path):
    root = tmp_path / "new"
    assert CliRunner().invoke(main, ["init", str(root)]).exit_code == 0
    assert (
        "0 entries" in CliRunner().invoke(main, ["build", "--strict", "-f", str(root / "mkdocs.yml")]).stdout
    )
    Site(root).write(".gitignore", "mine")
    before = tree(root)
    again = CliRunner().invoke(main, ["init", str(root)])
    assert again.exit_code == 0
    assert "created" not in again.stdout
    assert tree(root) == before


def test_the_wheel_that_inits_workflow_installs_is_whole(tmp_path):
    CliRunner().invoke(main, ["init", str(tmp_path)])
    pattern = (tmp_path / ".github/workflows/pages.yml").read_text().partition("pip install ")[2].split()[0]
    [wheel] = tmp_path.glob(pattern)
    target = tmp_path / "installed"
    install = ["pip", "install", "--no-deps", "--no-index", "--target", target, wheel]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    assert len(PathDistribution(next(target.glob("*.dist-info"))).entry_points) == 2
    assert "pullbook/render/templates/entry.md" in zipfile.ZipFile(wheel).namelist()
