"""A build publishes none of its inputs, and destroys nothing of the user's."""

import gzip
import os
import shutil
import signal
import socket
import urllib.request
import zipfile
from contextlib import suppress
from functools import partial

import pytest

from tests.cli.test_build import finish, start, wait_until
from tests.publish.test_hosts import tool
from tests.repositories import GitRepository
from tests.sites import tree
from tests.support import pull

ROOT = "https://example.com/"
HIDE = "---\npr: octo/app#2\nhide: true\n---\nA classified remark.\n"


@pytest.fixture
def site(site):
    site.seed(pull(1, "Add a kettle"), pull(2, "A classified plan"))
    site.write("docs/index.md", "# Home")
    return site


@pytest.fixture(params=["pullbook", "mkdocs"])
def build(request, site):
    def run(exit_code=0):
        if request.param == "mkdocs":
            return tool(site, "mkdocs", "build", "--strict", exit_code=exit_code)
        return site.run("build", "--strict", exit_code=exit_code).stderr

    return run


def leaks(files):
    """The files whose name or contents tell of something classified."""
    assert any(b"Add a kettle" in data for data in files.values())
    opened = {name: gzip.decompress(data) if name.endswith(".gz") else data for name, data in files.items()}
    return [name for name, data in opened.items() if b"classified" in name.encode() + data]


def seeds_named_in_docs(root):
    (root / "seeds").rename(root / "docs/classified")
    return {"seeds": "docs/classified"}


def seeds_in_the_output_folder(root):
    (root / "docs/changelog").mkdir()
    (root / "seeds").rename(root / "docs/changelog/classified")
    return {"seeds": "docs/../docs/changelog/classified"}


def seeds_that_link_into_docs(root):
    (root / "seeds").rename(root / "docs/classified")
    (root / "seeds").symlink_to("docs/classified")


def a_folder_of_seeds_that_links_into_docs(root):
    (root / "seeds").rename(root / "docs/classified")
    (root / "seeds").mkdir()
    (root / "seeds/more").symlink_to("../docs/classified")
    (root / "seeds/loop").symlink_to(".")


def docs_that_link_to_seeds(root):
    (root / "docs/classified").symlink_to("../seeds")
    (root / "docs/remark.md").symlink_to("../seeds/hide.note.md")
    (root / "docs/copy.json").hardlink_to(root / "seeds/pulls.json")


def seeds_among_the_themes_files(root):
    (root / "seeds").rename(root / "overrides/classified")
    return {"seeds": "overrides/classified"}


def a_cache_in_docs(root):
    (root / "docs/classified").mkdir()
    (root / ".cache").symlink_to("docs/classified")
    (root / ".cache/pullbook").mkdir()
    (root / ".cache/pullbook/left.txt").write_text("From an earlier run")


def a_clone_in_docs(root):
    GitRepository(root / "docs/classified.git").commit("Add a lid (#3)")
    return {"history": [{"repo": "octo/app", "git": "docs/classified.git", "private": False}]}


def docs_that_link_to_a_clone(root):
    GitRepository(root / "app.git").commit("Add a lid (#3)")
    (root / "docs/classified").symlink_to("../app.git")
    return {"history": [{"repo": "octo/app", "git": "app.git", "private": False}]}


def arrange(site, route, **more):
    site.write("seeds/hide.note.md", HIDE)
    (site.root / "overrides").mkdir()
    theme = {"name": "material", "font": False, "custom_dir": "overrides"}
    site.configure(site_url=ROOT, theme=theme, plugins=["search", {"pullbook": route(site.root)}], **more)


@pytest.mark.parametrize(
    "route",
    [
        seeds_named_in_docs,
        seeds_in_the_output_folder,
        seeds_that_link_into_docs,
        a_folder_of_seeds_that_links_into_docs,
        docs_that_link_to_seeds,
        seeds_among_the_themes_files,
        a_cache_in_docs,
        a_clone_in_docs,
        docs_that_link_to_a_clone,
    ],
)
def test_no_input_reaches_the_pages_the_search_index_or_the_sitemap(site, build, route):
    arrange(site, route)
    build()
    assert leaks(tree(site.root / "site")) == []


@pytest.mark.parametrize("directory_urls", [False, True])
def test_no_seed_reaches_the_offline_copy(site, directory_urls):
    arrange(site, seeds_named_in_docs, use_directory_urls=directory_urls)
    site.run("build", "--zip", site.root / "copy.zip")
    with zipfile.ZipFile(site.root / "copy.zip") as archive:
        assert leaks({name: archive.read(name) for name in archive.namelist()}) == []


def test_no_seed_is_served_by_the_preview(site):
    arrange(site, seeds_named_in_docs, draft_docs="classified/")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def get(path):
        with suppress(OSError), urllib.request.urlopen(f"http://{address}/{path}", timeout=30) as response:
            return response.read()

    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(site, "serve", "-a", address, preexec_fn=heed_interrupts) as process:
        try:
            wait_until(lambda: get("changelog/index.html"))
            assert get("classified/pulls.json") is get("classified/hide.note.html") is None
            assert leaks({path: get(path) for path in ("search/search_index.json", "sitemap.xml")}) == []
        finally:
            process.send_signal(signal.SIGINT)
        finish(process)


def test_a_site_inside_the_clone_that_it_follows_keeps_its_pages(site):
    GitRepository(site.root / "app.git").commit("Add a lid (#3)")
    (site.root / "docs").rename(site.root / "app.git/docs")
    site.configure({"history": [{"repo": "octo/app", "git": "app.git"}]}, docs_dir="app.git/docs")
    site.run("build", "--strict")
    assert ">Home<" in site.read("site/index.html")


@pytest.mark.parametrize("seeds", ["docs", "docs/changelog"])
def test_seeds_that_hold_the_sites_pages_are_refused(site, seeds):
    site.configure({"seeds": seeds})
    assert "the seeds folder holds the site's own pages" in site.run("build", exit_code=2).stderr


@pytest.mark.parametrize("url", ["{}.git", "{}", "{}.git/.git/"])
def test_a_repository_that_a_file_url_names_is_not_published(site, url):
    folder = site.root / "docs/classified app"
    GitRepository(folder.with_suffix(".git")).commit("Add a lid (#3)")
    site.write("docs/classified app.git/plan.txt", "Ours")
    site.write("seeds/hide.note.md", HIDE)
    site.configure({"history": [{"repo": "octo/app", "git": url.format(folder.as_uri())}]})
    site.run("build")
    assert leaks(tree(site.root / "site")) == []


@pytest.mark.parametrize("is_url", [False, True])
def test_mkdocs_is_stopped_from_emptying_a_clone(site, is_url):
    GitRepository(site.root / "site/app.git").commit("Add a lid (#3)")
    git = (site.root / "site/app.git").as_uri() if is_url else "site/app.git"
    site.configure({"history": [{"repo": "octo/app", "git": git}]})
    assert "holds the clone of octo/app" in tool(site, "mkdocs", "build", exit_code=1)
    assert (site.root / "site/app.git").is_dir()


@pytest.mark.parametrize("path", ["about.html", "changelog/octo-app/3-octo.app.html"])
def test_a_file_added_after_the_first_build_is_not_overwritten(site, build, path):
    build()
    site.write(f"site/{path}", "mine")
    site.write("docs/about.md", "# About")
    site.seed(pull(3, "Add a lid"), name="more.json")
    for _ in range(2):
        assert f"site/{path}: Pullbook did not write this file" in site.run("build", exit_code=1).stderr
    assert site.read(f"site/{path}") == "mine"


@pytest.mark.parametrize("path", ["site/about.html", "site/index.html", "docs/changelog/index.md"])
@pytest.mark.parametrize("target_exists", [True, False])
def test_a_link_to_a_file_is_not_written_through(site, path, target_exists):
    site.run("build")
    outside = site.write("outside/page", "mine") if target_exists else site.write("outside/other", "mine")
    (site.root / path).unlink(missing_ok=True)
    (site.root / path).symlink_to(outside.with_name("page"))
    site.write("docs/about.md", "# About")
    assert f"{path}: this is a symbolic link" in site.run("build", exit_code=1).stderr
    assert tree(outside.parent) == {outside.name: b"mine"}


@pytest.mark.parametrize("folder", ["assets", "changelog", "changelog/octo-app"])
def test_a_link_to_a_folder_is_not_written_through(site, folder):
    site.run("build")
    outside = site.write("outside/index.html", "mine").parent
    shutil.rmtree(site.root / "site" / folder)
    (site.root / "site" / folder).symlink_to(outside)
    assert f"site/{folder}: this is a symbolic link" in site.run("build", exit_code=1).stderr
    if "/" not in folder:  # MkDocs itself removes a deeper link
        assert f"site/{folder}: this is a symbolic link" in tool(site, "mkdocs", "build", exit_code=1)
    assert tree(outside) == {"index.html": b"mine"}


def test_nothing_is_deleted_through_a_link(site):
    page = site.write("docs/old/page.md", "# Old")
    site.run("build")
    page.unlink()
    outside = site.write("outside/page.html", "mine").parent
    shutil.rmtree(site.root / "site/old")
    (site.root / "site/old").symlink_to(outside)
    assert "site/old: this is a symbolic link" in site.run("build", exit_code=1).stderr
    assert tree(outside) == {"page.html": b"mine"}


def test_a_hard_linked_copy_of_the_site_keeps_its_contents(site):
    site.run("build")
    shutil.copytree(site.root / "site", site.root / "copy", copy_function=os.link)
    before = tree(site.root / "copy")
    site.write("seeds/hide.note.md", HIDE)
    site.run("build")
    assert tree(site.root / "copy") == before
    assert leaks(tree(site.root / "site")) == []


def test_the_site_folder_itself_may_be_a_link(site, build):
    (site.root / "www").mkdir()
    (site.root / "site").symlink_to("www")
    build()
    assert "Add a kettle" in site.read("www/changelog/index.html")


@pytest.mark.parametrize("damage", [os.unlink, lambda file: file.write_text("index.html\n")])
def test_without_its_list_a_build_stops_and_says_why(site, damage):
    site.run("build")
    damage(site.root / "site/.pullbook-files")
    site.write("seeds/hide.note.md", HIDE)
    before = tree(site.root / "site")
    assert "hidden or gone would stay published" in site.run("build", "--strict", exit_code=1).stderr
    assert tree(site.root / "site") == before
    shutil.rmtree(site.root / "site")
    site.run("build", "--strict")
    assert leaks(tree(site.root / "site")) == []


@pytest.mark.parametrize(
    ("folder", "lost"),
    [
        ("site", "changelog/lab-plans/9-lab.plans.html"),
        ("site", "changelog/lab-plans/feed.xml"),
        ("site", "changelog/lab-plans/entries.json"),
        ("site", "/rows-0.js"),
        ("docs/changelog", "lab-plans/9-lab.plans.md"),
    ],
)
def test_a_list_that_lost_one_line_stops_the_build_and_names_the_file(site, folder, lost):
    secret = pull(9, "A classified lid") | {"url": "https://github.com/lab/plans/pull/9"}
    site.seed(secret | {"html_url": secret["url"]}, name="more.json")
    site.run("build")
    listed = site.read(f"{folder}/.pullbook-files").splitlines()
    path = next(line for line in listed if line.endswith(lost))
    site.write(f"{folder}/.pullbook-files", "".join(f"{line}\n" for line in listed if line != path))
    mine = site.write("site/changelog/mine.html", "mine")
    site.write("seeds/hide.note.md", HIDE)
    site.write("seeds/more.note.md", HIDE.replace("octo/app#2", "lab/plans#9"))
    assert f"{path}: Pullbook seems to have written" in site.run("build", "--strict", exit_code=1).stderr
    (site.root / folder / path).unlink()
    site.run("build", "--strict")
    assert leaks(tree(site.root / "site")) == []
    assert mine.exists()


def test_a_dirty_build_removes_a_hidden_entry_and_keeps_the_users_file(site):
    site.run("build")
    mine = site.write("site/CNAME", "example.com")
    site.write("seeds/hide.note.md", HIDE)
    tool(site, "mkdocs", "build", "--dirty")
    assert not (site.root / "site/changelog/octo-app/2-octo.app.html").exists()
    site.run("build")
    assert mine.exists()


def test_a_site_that_mkdocs_built_before_it_had_a_changelog_is_taken_over(site):
    site.configure(plugins=["search"])
    tool(site, "mkdocs", "build")
    site.configure(plugins=["search", "pullbook"])
    site.run("build", "--strict")
    assert "Changelog" in site.read("site/index.html")


def test_a_dirty_build_without_the_list_stops(site):
    site.run("build")
    (site.root / "site/.pullbook-files").unlink()
    assert "hidden or gone would stay published" in tool(site, "mkdocs", "build", "--dirty", exit_code=1)


def test_the_users_edited_copy_of_a_built_page_is_not_overwritten(site):
    site.run("build")
    mine = site.read("site/index.html").replace("Home", "Mine")
    site.write("site/about.html", mine)
    site.write("docs/about.md", "# About")
    site.run("build", exit_code=1)
    assert site.read("site/about.html") == mine
