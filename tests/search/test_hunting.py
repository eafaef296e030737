"""Looking for the change that broke something: by words, by path, and between two releases."""

import json
import re
from itertools import permutations

import pytest
from playwright.sync_api import expect

from pullbook.search import paths
from tests.browsing import also_served
from tests.repositories import GitRepository
from tests.search.support import RESULT, choose
from tests.sites import starter_look
from tests.support import Site

SEARCH, UPGRADE = "changelog/search.html", "changelog/upgrade.html"
PHONE = {"width": 360, "height": 700}
START, REPLAY, LEAK, HOTFIX = "Start the kiln", "Replay graphs", "Fix a leak in graphs", "Fix the old glaze"
GUIDE, DROP, FASTER = "Explain graphs", "Drop the old package", "Fire faster"
TITLES = """typed => Promise.all(typed.map(async text => {
    const found = await pullbook.engine.search(pullbook.query.parse(text));
    return (await pullbook.store.rows(found.numbers(0, found.size))).map(row => row.title);
}))"""


def kiln(path):
    """v2.10.1 is on a branch, with a copy of #3 and a fix of its own."""
    repo = GitRepository(path)
    start = {
        "kiln/__init__.py": "from kiln.fire import bake, cool\nfrom kiln.graphs.replay import capture\n",
        "kiln/fire.py": "def bake(): ...\ndef cool(): ...\n",
        "kiln/graphs/__init__.py": "",
        "kiln/graphs/replay.py": "def capture(pool): ...\n",
        "kiln/old/__init__.py": "def stack(): ...\n",
        "kiln/old/glaze/__init__.py": "def dip(): ...\n",
    }
    repo.commit(f"{START} (#1)", files=start)
    repo.tag("v2.10")
    repo.branch("stable")
    repo.commit(f"{REPLAY} (#2)", files={"kiln/graphs/replay.py": "def capture(): ...\n"})
    leak = repo.commit(f"{LEAK} (#3)", files={"csrc/graph.cu": "free(pool);\n"})
    repo.commit(f"{GUIDE} (#4)", files={"docs/graphs.md": "Graphs\n"})
    gone = dict.fromkeys(["kiln/old/__init__.py", "kiln/old/glaze/__init__.py"])
    repo.commit(f"{DROP} (#5)", files=gone)
    repo.tag("v2.11")
    repo.pick(leak, "stable")
    repo.commit(f"{HOTFIX} (#6)", "stable", files={"kiln/old/glaze/mend.txt": "mended\n"})
    repo.tag("v2.10.1", "stable")
    repo.commit(f"{FASTER} (#7)", files={"kiln/fire.py": "def bake(): return 1\ndef cool(): ...\n"})


def loom(path):
    """Its files are not read. It has 13 lines of three releases, and v2.10 is one of the kiln's tags too."""
    repo = GitRepository(path)
    for minor in range(13):
        for tag in (f"v2.{minor}", f"v2.{minor}.1", f"v2.{minor}.2"):
            repo.commit(f"Weave {tag}")
            repo.tag(tag.replace("v2.11", "v2.11.0") if tag == "v2.11" else tag)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("hunting"))
    kiln(site.root / "kiln.git")
    loom(site.root / "loom.git")
    history = [
        {"repo": "octo/kiln", "git": "kiln.git"},
        {"repo": "octo/loom", "git": "loom.git", "contents": False},
    ]
    site.configure({"history": history}, **starter_look())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths, "SHARD_BYTES", 50)
        site.run("build")
    return site


@pytest.fixture(scope="module")
def folder(site):
    return site.root / "site"


def found_by(page, queries):
    expect(page.locator(".pb-total")).to_contain_text("entries")
    return dict(zip(queries, page.evaluate(TITLES, list(queries)), strict=True))


def test_paths_and_ranges_find_what_the_command_line_does(visit, site, folder):
    globs = [
        "kiln",
        "kiln/graphs",
        "kiln/old/",
        "*.cu",
        "graphs*",
        "kiln/**/__init__.py",
        "kiln/gr",
        "docs/*.md",
    ]
    asked = {f"path:{glob}": ["--path", glob] for glob in globs}
    for old, new in permutations(["2.10", "v2.10.1", "2.11.0", "main"], 2):
        asked[f"repo:kiln from:{old} to:{new}"] = ["--repo", "kiln", "--from", old, "--to", new]
    asked["repo:kiln from:2.10"] = ["--repo", "kiln", "--from", "2.10"]
    asked["to:octo/kiln:latest"] = ["--repo", "kiln", "--to", "latest"]
    asked["path:kiln path:csrc path:!kiln/old"] = ["--path", "kiln", "--path", "csrc", "--path", "!kiln/old"]

    found = found_by(visit(folder, SEARCH), asked)

    assert found["repo:kiln from:v2.10.1 to:2.11.0"] == [DROP, GUIDE, REPLAY]
    for typed, arguments in asked.items():
        assert found[typed] == [entry["title"] for entry in site.entries(*arguments)], typed


def test_a_version_finds_its_tag_in_each_repository_unless_one_has_that_very_tag(visit, folder):
    released = [DROP, GUIDE, LEAK, REPLAY]
    meant = {
        "release:2.11": sorted([*released, "Weave v2.11"]),
        "release:v2.11": sorted(released),
        "release:v2.11 repo:loom": ["Weave v2.11"],
        "release:kiln:v2.10": [START],
        "release:V2.10": [START, "Weave v2.10"],
        "release:latest repo:loom release:unreleased": ["Weave v2.12.2"],
    }

    found = found_by(visit(folder, SEARCH), meant)

    assert {typed: sorted(titles) for typed, titles in found.items()} == meant


@also_served
def test_only_the_shards_of_a_folder_load_and_only_when_asked(visit, folder):
    page = visit(folder, f"{SEARCH}?q=explain")
    loaded = []
    page.on("request", lambda request: "/paths/" in request.url and loaded.append(request.url))
    page.reload()
    expect(page.locator(RESULT)).to_have_text([GUIDE])
    assert not loaded

    page.get_by_role("searchbox").fill("path:csrc/graph.cu")

    expect(page.locator(RESULT)).to_have_text([LEAK])
    assert len(loaded) == 2 < len(list(folder.glob("changelog/assets/index/paths/names-*")))


@pytest.mark.parametrize(
    ("typed", "offered", "title"),
    [
        ("kind:fxi", "fix", HOTFIX),
        ("fire state:landed", "merged", FASTER),
        ("fire author:lovelace", "Ada Lovelace", FASTER),
        ("repo:kiin", "octo/kiln", FASTER),
        ("project:klin", "octo/kiln", FASTER),
        ("kind:docs OR kind:fxi", "fix", HOTFIX),
        ("repo:kiln release:2.10.7", "v2.10.1", HOTFIX),
        ("repo:kiln from:7.0", "v2.11", FASTER),
        ("path:kiln/grahps", "kiln/graphs", REPLAY),
        ("path:graphs/replay.py", "kiln/graphs/replay.py", REPLAY),
    ],
)
def test_an_unknown_value_links_to_the_nearest(visit, folder, typed, offered, title):
    page = visit(folder, f"{SEARCH}?q={typed}")

    page.locator(".pb-notice", has_text=typed.rpartition(":")[2]).get_by_role(
        "link", name=offered, exact=True
    ).click()

    expect(page.get_by_role("link", name=title)).to_be_visible()


def test_the_header_names_the_nearest_value_too(visit, folder, axe):
    page = visit(folder)
    page.get_by_role("combobox").fill("leak kind:fxi")
    expect(page.locator(".pb-notice")).to_have_text("No entry has the kind “fxi”. Did you mean fix?")
    assert axe(page) == []

    page.locator(".pb-notice a").click()

    expect(page).to_have_url(re.compile(r"search\.html\?q=leak&kind=fix$"))


def test_files_that_were_not_read_are_never_taken_for_none(visit, folder):
    unread = (
        "The files of {} entries of octo/loom were not read, so they are left out. They may touch this path."
    )
    page = visit(folder, f"{SEARCH}?path=csrc")
    expect(page.locator(RESULT)).to_have_text([LEAK])
    expect(page.locator(".pb-notice")).to_have_text(unread.format(39))

    page.get_by_role("searchbox").fill("repo:loom")
    expect(page.locator(".pb-total")).to_have_text("No entry is known to match")
    expect(page.locator(".pb-ending")).not_to_contain_text("Nothing passes")
    page.get_by_role("searchbox").fill("repo:kiln")
    expect(page.locator(".pb-notice")).to_have_count(0)
    page = visit(folder, f"{SEARCH}?q=repo:loom path:csrc OR path:docs")
    expect(page.locator(".pb-total")).to_have_text("No entry is known to match")

    page = visit(folder, f"{UPGRADE}?repo=loom&from=2.1&to=2.2&path=csrc")
    expect(page.locator(".pb-outcome")).to_contain_text("It is not known whether any of them touch csrc.")
    expect(page.locator(".pb-notice")).to_have_text(unread.format(3))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_three_actions_on_the_search_page_say_what_touched_graphs(visit, folder, axe, scheme):
    page = visit(folder, f"{SEARCH}?repo=kiln", color_scheme=scheme, viewport=PHONE)

    page.get_by_role("searchbox").fill("graphs")
    choose(page, "From release", "v2.10.1")
    choose(page, "To release", "v2.11")

    expect(page.locator(RESULT)).to_have_text([GUIDE, REPLAY])
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Path", exact=True).click()
    page.keyboard.type("kiln/old")
    expect(page.locator(RESULT)).to_have_text([DROP])
    expect(page.locator(".pb-notice")).to_contain_text("The upgrade also loses 1 pull request")
    expect(page).to_have_url(re.compile(r"\?repo=kiln&from=v2\.10\.1&to=v2\.11&path=kiln%2Fold$"))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert axe(page) == []
    page.go_back()
    expect(page.locator(RESULT)).to_have_text([DROP, GUIDE, REPLAY])


def test_a_tag_that_two_repositories_have_is_chosen_with_its_repository(visit, folder):
    page = visit(folder, SEARCH)
    page.get_by_role("button", name="From release").click()
    page.get_by_role("group", name="octo/loom").get_by_role("button", name=re.compile(r"^v2\.10 ")).click()
    choose(page, "To release", "v2.10.1")

    expect(page.locator(RESULT)).to_have_text(["Weave v2.10.1"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_three_actions_in_the_upgrade_view_say_what_touched_graphs(visit, folder, axe, scheme):
    page = visit(
        folder,
        UPGRADE,
        color_scheme=scheme,
        viewport=PHONE,
        permissions=["clipboard-read", "clipboard-write"],
    )

    choose(page, "You run", "v2.10")
    choose(page, "You want", "main")
    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Only with these words").press_sequentially("graphs")

    expect(page.locator(RESULT)).to_have_text([REPLAY, LEAK, GUIDE])
    expect(page.locator("#pb-breaks")).to_contain_text("main is no release")
    choose(page, "You want", "v2.11")
    expect(page.locator("#pb-breaks li")).to_have_text([re.compile("capture.* no longer takes pool")])
    page.get_by_label("Only in this path").press_sequentially("*.cu")
    expect(page.locator(".pb-outcome")).to_contain_text(
        "match “graphs” and touch *.cu, you gain 1 pull request."
    )
    expect(page).to_have_url(re.compile(r"\?repo=octo%2Fkiln&from=v2\.10&to=v2\.11&q=graphs&path=\*\.cu$"))
    expect(page.locator("#pullbook-upgrade")).not_to_contain_text(
        re.compile("None detected|was found to break")
    )
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert axe(page) == []
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert "This lists only the changes that match" in page.evaluate("navigator.clipboard.readText()")
    page.go_back()
    expect(page.get_by_label("Only in this path")).to_have_value("")
    expect(page.locator(RESULT)).to_have_count(3)


@pytest.mark.parametrize("glob", ["kiln/graphs", "kiln/old"])
def test_a_path_narrows_the_upgrade_view_as_it_does_the_command(visit, site, folder, glob):
    span = ["kiln", "--from", "2.10.1", "--to", "2.11", "--path", glob]
    [expected] = json.loads(site.run("upgrade", *span, "--format", "json").stdout)
    breaks = re.findall(
        r"^    - (.*)", site.run("upgrade", *span, "--format", "markdown").stdout, re.MULTILINE
    )

    page = visit(folder, f"{UPGRADE}?repo=kiln&from=2.10.1&to=2.11&path={glob}")

    assert breaks
    expect(page.locator("#pb-breaks li")).to_have_text([line.replace("`", "") for line in breaks])
    for side, entries in (("gain", expected["gained"]), ("loss", expected["lost"])):
        expect(page.locator(f"#pb-{side} {RESULT}")).to_have_text([entry["title"] for entry in entries])


def test_going_back_names_the_lost_entries_that_changed_each_file(visit, folder, axe):
    page = visit(folder, f"{UPGRADE}?repo=kiln&from=2.11&to=2.10")
    expect(page.locator("#pb-breaks .pb-made-by")).to_have_text(
        f"In kiln/graphs/replay.py. You lose 1 entry that changed it: #2 {REPLAY}"
    )
    assert axe(page) == []

    page.locator("#pb-breaks").get_by_role("link", name="#2").click()

    expect(page.locator("h1")).to_contain_text(REPLAY)


def test_a_path_inside_a_removed_package_shows_its_removal(visit, folder):
    page = visit(folder, f"{UPGRADE}?repo=kiln&from=2.10&to=2.11&path=kiln/old/glaze")

    expect(page.locator("#pb-breaks li")).to_have_text([re.compile(r"^The module kiln\.old is removed")])


@pytest.mark.parametrize(
    ("address", "menu"),
    [
        (f"{UPGRADE}?repo=loom", "You run"),
        (f"{SEARCH}?repo=loom", "From release"),
        (f"{SEARCH}?repo=loom", "Release"),
    ],
)
def test_release_menus_are_in_version_order_by_line_and_typing_narrows_them(
    visit, folder, axe, address, menu
):
    page = visit(folder, address)
    expect(page.locator(RESULT).first).to_be_visible()
    page.get_by_role("button", name=re.compile(f"^{menu}")).click()
    lines = page.locator(".pb-menu__group > .pb-menu__heading:visible", has_text="line")
    names = page.locator(".pb-menu__option:visible > span:first-of-type")
    expect(lines).to_have_text([f"v2.{minor} line" for minor in range(12, -1, -1)])
    assert axe(page) == []

    page.get_by_role("textbox", name="Find a release").fill("2.9")
    expect(names).to_have_text(["v2.9.2", "v2.9.1", "v2.9"])
    page.keyboard.press("Enter")

    expect(page).to_have_url(re.compile(r"&(from|release)=v2\.9(&|$)"))
