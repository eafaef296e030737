"""The browser says what `pullbook upgrade` and `pullbook find` say."""

import json
import subprocess
from itertools import permutations

import pytest
from playwright.sync_api import expect

from pullbook.search import names
from tests.interface.test_errors import CASES
from tests.repositories import GitRepository
from tests.search.support import choose
from tests.sites import starter_look
from tests.support import Site

UPGRADE = "changelog/upgrade.html"
SEARCH = "changelog/search.html"
TAGS = ("v1.0", "v1.1", "v1.2", "v2.0")
CLIPBOARD = ["clipboard-read", "clipboard-write"]
PROJECT = '[project]\nname = "mill"\nrequires-python = ">={}"\n'
FLAG = 'import argparse\nargparse.ArgumentParser().add_argument("{}")\n'
WHEEL = "class Wheel:\n    def turn(self, speed=1, quiet=False): ...\ndef grind(): ...\ndef helper(): ...\n"
GEARS = "".join(f"class Gear{n}:\n    def spin(self): ...\n" for n in range(names.NAMES_IN_SHARD))


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    repo = GitRepository(tmp_path_factory.mktemp("mill") / "mill.git")
    start = {
        "mill/__init__.py": "from mill.wheel import Wheel, grind\n",
        "mill/wheel.py": WHEEL,
        "mill/gears/__init__.py": GEARS,
        "mill/old/__init__.py": "def sift(): ...\ndef bag(): ...\n",
        "mill/cli.py": FLAG.format("--coarse"),
        "pyproject.toml": PROJECT.format("3.9"),
    }
    repo.commit("Start", files=start)
    repo.tag("v1.0")
    wheel = WHEEL.replace(", quiet=False", "").replace("def helper(): ...\n", "")
    repo.commit("Tidy <b>up</b> (#1)", files={"mill/wheel.py": wheel})
    repo.commit("Refresh the tooling (#2)", files={"pyproject.toml": PROJECT.format("3.12")})
    repo.commit("A secret plan (#3)", files={"mill/old/__init__.py": None})
    repo.tag("v1.1")
    wheel = wheel.replace("class Wheel", '@deprecated("soon")\nclass Wheel').replace("=1", "=2")
    files = {
        "mill/wheel.py": f"from warnings import deprecated\n{wheel}",
        "mill/cli.py": FLAG.format("--fine"),
    }
    repo.commit("Add sails (#4)", files=files | {"mill/sails/__init__.py": "class Sail: ...\n"})
    repo.tag("v1.2")
    moved = {
        "mill/__init__.py": "from mill.wheel import Wheel\n",
        "mill/wheel.py": files["mill/wheel.py"].replace("def grind(): ...\n", ""),
        "mill/stones.py": "def grind(): ...\n",
    }
    repo.commit("Sort the modules (#5)", files=moved)
    repo.commit("Still the gears (#6)", files={"mill/gears/__init__.py": GEARS.replace("spin", "_spin")})
    repo.tag("v2.0")
    repo.commit("Furl (#7)", files={"mill/sails/__init__.py": ""})
    return repo


def build(mill, folder, **settings):
    site = Site(folder / "site")
    site.configure({"history": [{"repo": "octo/mill", "git": str(mill.path), **settings}]}, **starter_look())
    site.write("seeds/a.note.md", "---\npr: octo/mill#3\nhide: true\n---\n")
    site.run("build")
    return site


@pytest.fixture(scope="module")
def site(mill, tmp_path_factory):
    return build(mill, tmp_path_factory.mktemp("built"))


@pytest.fixture(scope="module")
def printed(site):
    """What `pullbook upgrade` says breaks, for every pair of releases."""
    return {
        (old, new): site.run("upgrade", "--from", old, "--to", new, "--format", "markdown").stdout
        for old, new in permutations(TAGS, 2)
    }


def what_breaks(markdown):
    section = markdown.partition("## What breaks\n")[2].partition("This compares names")[0].strip()
    return (
        section.replace("; `--format json` lists them", "").replace("\\", "").replace("&lt;", "<").split("\n")
    )


def copied(page):
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def record_requests(page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    return requests


def test_every_pair_of_releases_breaks_what_the_command_says(visit, site, printed):
    page = visit(site.root / "site", UPGRADE, permissions=CLIPBOARD)
    for (old, new), expected in printed.items():
        choose(page, "You run", old)
        choose(page, "You want", new)
        expect(page.locator(".pb-outcome")).to_contain_text(f"From {old} to {new}")
        ours, theirs = (list(filter(None, what_breaks(text))) for text in (copied(page), expected))
        assert theirs
        if TAGS.index(old) > TAGS.index(new):  # the table knows neither what added a name nor where it was
            assert all(line.startswith("- In `") for line in ours if line.startswith("- "))
            ours, theirs = (
                sorted(line.partition(" It ")[0] for line in lines if not line.startswith("- "))
                for lines in (ours, theirs)
            )
        assert ours == theirs, (old, new)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_view_opens_with_what_breaks_and_loads_the_rest_when_asked(visit, site, axe, scheme):
    phone = {"color_scheme": scheme, "viewport": {"width": 360, "height": 700}}
    page = visit(site.root / "site", f"{UPGRADE}?from=v1.0&to=v1.2", **phone)
    requests = record_requests(page)
    expect(page.locator("#pullbook-upgrade h2").first).to_have_text("What breaks")
    expect(page.locator("#pb-breaks h3")).to_have_text("Newly deprecated")
    expect(page.locator(".pb-made-by").first).to_have_text("#2 Refresh the tooling")
    assert not [url for url in requests if "/rest-" in url]

    page.get_by_text("to names that nothing shows to be public").click()

    expect(page.get_by_text("mill.wheel.helper")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert axe(page) == []
    page.locator("#pb-breaks").get_by_role("link", name="#1").first.click()
    expect(page.locator("h1")).to_contain_text("Tidy <b>up</b>")


def test_a_hidden_title_is_in_no_file_of_the_index(site):
    index = "".join(file.read_text() for file in (site.root / "site/changelog/assets/index").rglob("*.js"))
    assert "mill.old" in index
    assert "secret" not in index


def test_without_contents_nothing_is_compared_or_loaded(visit, mill, tmp_path):
    folder = build(mill, tmp_path, contents=False).root / "site"
    page = visit(folder, f"{UPGRADE}?from=v1.1&to=v1.2")
    expect(page.locator("#pb-breaks")).to_contain_text("The code was not compared")
    expect(page.get_by_text("Only labels, titles and descriptions are checked")).to_be_visible()
    index = folder / "changelog/assets/index"
    assert not [*index.glob("names-*"), *index.glob("breaks-*"), *index.glob("rest-*")]


def test_a_release_before_since_is_not_compared(visit, mill, tmp_path):
    day = subprocess.check_output(["git", "-C", mill.path, "log", "-1", "--format=%cs", "v2.0"], text=True)
    page = visit(build(mill, tmp_path, since=day.strip()).root / "site", f"{UPGRADE}?from=v1.0&to=v2.0")
    expect(page.locator("#pb-breaks")).to_contain_text("not compared, since the files of v1.0 were not read")


ANSWERS = {
    "ModuleNotFoundError: No module named 'mill.old'": [
        "mill.old in",
        "In v1.0. Not in v1.1 to v2.0.",
        "A hidden entry",
    ],
    "ImportError: cannot import name 'grind' from 'mill' (/a/b.py)": [
        "In v1.0 to v1.2. Not in v2.0.",
        "v2.0: mill.grind is removed. Write mill.stones.grind instead: its code went there."
        " #5 Sort the modules",
    ],
    "TypeError: Wheel.turn() got an unexpected keyword argument 'quiet'": ["In v1.0. ", "#1 Tidy <b>up</b>"],
    "TypeError: Mine.turn() got an unexpected keyword argument 'quiet'": ["In v1.0. ", "#1 Tidy <b>up</b>"],
    "AttributeError: 'Gear9' object has no attribute 'spin'": ["mill.gears.Gear9.spin in", "#6"],
    "mill: error: unrecognized arguments: --coarse 3": ["--coarse in", "In v1.0 to v1.1.", "#4"],
    "--fine": ["In v1.2 to v2.0. Not in v1.0 to v1.1."],
    "Wheel.turn": ["no longer takes quiet", "goes from 1 to 2"],
    "Sail": ["In v1.2 to v2.0.", "On main, unreleased: mill.sails.Sail is removed. #7"],
}


def test_search_answers_for_a_name_or_an_error(visit, site, axe):
    page = visit(site.root / "site", SEARCH)
    for text, parts in ANSWERS.items():
        page.get_by_label("Search entries").fill(text)
        for part in parts:
            expect(page.locator(".pb-name").first).to_contain_text(part)
    assert axe(page) == []
    page.get_by_label("Search entries").fill("No module named 'other.old'")
    expect(page.locator(".pb-name")).to_have_count(0)


@pytest.mark.parametrize("text", [text for text in ANSWERS if ":" in text])
def test_search_names_the_releases_and_the_entry_that_find_does(visit, site, text):
    best = json.loads(site.run("find", "-", "--format", "json", stdin=text).stdout)[0]
    first, last = best["releases"][0], best["releases"][-1]
    page = visit(site.root / "site")

    page.get_by_role("combobox").fill(text)

    answer = page.locator(".pb-find .pb-name").first
    expect(answer).to_contain_text(f"In {first}." if first == last else f"In {first} to {last}.")
    shown = [f"#{by['number']}" for by in best["removed_by"] if by["number"] != 3]  # a note hides #3
    expect(answer.get_by_role("link")).to_have_text(shown)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_headers_answer_passes_axe_and_links_to_the_entry(visit, site, axe, scheme):
    page = visit(site.root / "site", color_scheme=scheme)
    page.get_by_role("combobox").fill("mill.grind")
    expect(page.locator(".pb-name")).to_have_count(1)
    assert axe(page) == []
    page.locator(".pb-name a").click()
    expect(page.locator("h1")).to_contain_text("Sort the modules")


def test_a_search_for_several_words_loads_no_names(visit, site):
    page = visit(site.root / "site", f"{SEARCH}?q=sort+modules")
    requests = record_requests(page)
    expect(page.locator(".pb-total")).to_have_text("1 entry")
    assert not [url for url in requests if "/names-" in url]


def test_the_browser_reads_errors_as_find_does(visit, site):
    page = visit(site.root / "site", SEARCH)
    expect(page.locator(".pb-total")).to_contain_text("entries")
    read = """async (texts) => {
        const { names } = await pullbook.site.manifest();
        return texts.map((text) => pullbook.errors.namesIn(text, names.patterns));
    }"""
    found = page.evaluate(read, list(CASES))
    assert {text: list(map(tuple, sought)) for text, sought in zip(CASES, found, strict=True)} == CASES
