"""The upgrade view of a site that has a pin and the user's code."""

import json
import re

import pytest
from playwright.sync_api import expect

from pullbook.views.interface import MOST_LINES
from tests.browsing import also_served
from tests.repositories import GitRepository
from tests.search.support import RESULT, choose
from tests.search.test_interface import CLIPBOARD, UPGRADE, copied, record_requests
from tests.sites import starter_look, tree
from tests.stack.test_installed import install
from tests.support import Site

PHONE = {"width": 390, "height": 800}
TARGETS = ("v1.1", "v1.2", "v2.0")
PROJECT = '[project]\nname = "octo-kiln"\nrequires-python = ">={}"\n'
OVEN = """\
def fire(heat, fuel=None, fan=None, door=None): ...
def cool(): return 1
def glaze(): ...
def stack(): ...
"""
CODE = """\
import board
import kiln.oven

kiln.oven.fire(9, fuel="<b>secret oak</b>", fan=2, door=3)
kiln.oven.cool()
kiln.oven.stack()
kiln.oven.glaze = print
"""


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    """v1.1 breaks nothing, v1.2 breaks a call of `fire`, and v2.0 removes `glaze` and `stack` too."""
    repo = GitRepository(tmp_path_factory.mktemp("kiln") / "kiln.git")
    oven = OVEN

    def change(message, old, new, **files):
        nonlocal oven
        oven = oven.replace(old, new)
        repo.commit(message, files={"kiln/oven.py": oven, **files})

    start = {"kiln/__init__.py": "", "pyproject.toml": PROJECT.format("3.8")}
    change("Start (#1)", "", "", **start)
    repo.tag("v1.0")
    change("Fix the cooling time (#2)", "return 1", "return 2")
    repo.commit("Add a fast kernel (#3)", files={"kernels/fast.cu": "//"})
    repo.tag("v1.1")
    change("Simplify firing (#4)", ", fuel=None, fan=None, door=None", "")
    repo.commit("Add shelves (#5)", files={"shelves/a.txt": "a"})
    repo.tag("v1.2")
    change("feat: stop glazing (#6)", "def glaze(): ...\ndef stack(): ...\n", "")
    repo.commit("Drop old Pythons (#7)", files={"pyproject.toml": PROJECT.format("3.12")})
    repo.tag("v2.0")
    repo.tip = repo.commit("Add a timer (#8)")
    return repo


def build(kiln, folder, code=CODE, pin="v1.0", **stack):
    watch = ["kernels", "shelves/*.txt"]
    history = [{"repo": "octo/kiln", "git": str(kiln.path), "pin": pin, "watch": watch}]
    site = Site(folder)
    site.configure({"history": history, "stack": {"code": ["app"], **stack}}, **starter_look())
    site.write("app/secret_train.py", code)
    install(site, "board", {"board/__init__.py": "from kiln.oven import stack\n"})
    site.run("build")
    return site


@pytest.fixture(scope="module")
def site(kiln, tmp_path_factory):
    return build(kiln, tmp_path_factory.mktemp("published"), publish_code=True)


@pytest.fixture(scope="module")
def troubled(kiln, tmp_path_factory):
    """More broken lines than a page would list, and a file that cannot be read."""
    folder = tmp_path_factory.mktemp("troubled")
    Site(folder).write("app/fast.pyx", "import kiln.oven\n")
    return build(
        kiln, folder, "import kiln.oven\n" + "kiln.oven.stack()\n" * (MOST_LINES + 1), publish_code=True
    )


def view(visit, site, query="", **options):
    page = visit(site.root / "site", f"{UPGRADE}?{query}", **options)
    expect(page.locator("#pb-own")).to_be_visible()
    return page


def shown_findings(page):
    read = """(items) => items.map((item) => [
        item.querySelector("code").textContent,
        Boolean(item.closest("#pb-own")),
        item.closest(".pb-finding").textContent.match(/First in (\\S+)\\. #(\\d+)/).slice(1),
    ].flat())"""
    return set(map(tuple, page.locator(".pb-finding li").evaluate_all(read)))


def test_every_target_has_the_findings_that_the_command_gives(visit, site):
    page, sizes = view(visit, site), []
    for tag in TARGETS:
        [upgrade] = json.loads(site.run("upgrade", "kiln", "--to", tag, "--format", "json").stdout)
        expected = {
            (f"{use['file']}:{use['line']}", use["certain"], use["first_release"], str(entry["number"]))
            for change in upgrade["interface"]
            for use in change["uses"]
            for entry in change["entries"]
        }
        choose(page, "You want", tag)
        expect(page.locator(".pb-outcome")).to_contain_text(f"From v1.0 to {tag}")
        assert shown_findings(page) == expected
        expect(page.locator("#pb-conflicts .pb-finding")).to_have_count(len(upgrade["conflicts"]))
        figures = page.locator("button.pb-step .pb-step__figure").all_text_contents()
        assert figures[: len(upgrade["steps"])] == [str(step["certain"]) for step in upgrade["steps"]]
        sizes.append(len(expected))
    assert sizes == [0, 1, 4]


def test_it_opens_with_the_users_lines_and_tells_one_call_once(visit, site):
    page = view(visit, site)

    expect(page.locator("#pullbook-upgrade h2").first).to_have_text("What breaks your code")
    call = page.locator(".pb-finding", has_text="Simplify firing")
    expect(call.locator(".pb-finding__what")).to_have_text(
        "kiln.oven.fire() no longer takes door, fan or fuel."
    )
    expect(call.locator(".pb-finding__code")).to_have_text(CODE.splitlines()[3])
    expect(call.locator("ins")).to_contain_text("fire(heat)")
    expect(page.locator("#pb-own h3")).to_have_text(["The installed board 1.0 breaks", "How far you can go"])
    expect(page.locator("#pb-conflicts")).to_contain_text("It needs python>=3.12")
    expect(page.locator("#pb-doubts")).to_contain_text("setting it raises no error")
    assert site.run("upgrade", "kiln").stdout.partition("How far")[0].count("Simplify firing") == 1
    call.get_by_role("link", name="#4").click()
    expect(page.locator("h1")).to_contain_text("Simplify firing")


def test_each_section_has_a_link_near_the_top(visit, site):
    page = view(visit, site, viewport=PHONE)
    links, headings = page.locator(".pb-contents a"), page.locator("#pullbook-upgrade h2")

    for link, heading in zip(links.all(), headings.all(), strict=True):
        expect(link).to_have_attribute("title", heading.inner_text())
        link.click()
        expect(heading).to_be_in_viewport()


@also_served
def test_the_picture_chooses_a_release_and_loads_only_its_findings(visit, site):
    page = view(visit, site)
    requests = record_requests(page)
    chosen = page.locator(".pb-steps").get_by_role("button", pressed=True)
    expect(chosen).to_have_accessible_name(re.compile(r"^v2\.0: 3 lines break; 2 first here"))
    assert len([url for url in requests if "/target-" in url]) == 1

    page.get_by_role("button", name="v1.1: no break was found; this is the newest safe release.").press(
        "Enter"
    )

    expect(page).to_have_url(re.compile(r"from=v1\.0&to=v1\.1$"))
    expect(page.locator("#pb-own")).to_contain_text("No line of your code was found to break")
    expect(chosen).to_be_focused()


@pytest.mark.parametrize(("old", "new"), [("v1.1", "v2.0"), ("v1.0", "main"), ("v1.2", "v1.0")])
def test_an_upgrade_that_was_not_checked_says_so_and_gives_the_command(visit, site, old, new):
    page = view(visit, site, f"from={old}&to={new}")

    expect(page.locator("#pb-own")).to_contain_text("Your code was not checked for this upgrade.")
    expect(page.locator("#pb-own code")).to_have_text(f"pullbook upgrade octo/kiln --from {old} --to {new}")
    expect(page.locator(".pb-steps").get_by_role("button", pressed=True)).to_have_count(0)


def test_a_pin_past_the_latest_release_has_no_picture(visit, kiln, tmp_path):
    page = view(visit, build(kiln, tmp_path, pin=kiln.tip))

    expect(page.locator(".pb-outcome")).to_contain_text("to v2.0 you gain nothing")
    expect(page.locator(".pb-steps")).to_have_count(0)


def test_no_line_is_left_out_and_nothing_is_safe_beside_an_unread_file(visit, troubled):
    page = view(visit, troubled)
    expect(page.locator("#pb-own li", has_text="secret_train")).to_have_count(MOST_LINES + 1)

    page.get_by_role("button", name="v1.1: the check is incomplete.").click()

    expect(page.locator("#pb-own")).to_contain_text("The check is incomplete")
    expect(page.locator("#pb-unchecked")).to_contain_text("fast.pyx")
    expect(page.locator("#pb-touching details")).to_contain_text(re.compile("may be incomplete.*fast.pyx"))
    expect(page.locator("figcaption")).to_contain_text("The newest safe one is not known")


def test_without_publish_code_there_are_only_counts(visit, kiln, tmp_path):
    site = build(kiln, tmp_path)
    page = view(visit, site, permissions=CLIPBOARD)

    for said in ("2 lines of your code will break", "1 other version", "stack.publish_code"):
        expect(page.locator("#pb-own")).to_contain_text(said)
    expect(page.locator(".pb-finding, #pb-touching")).to_have_count(0)
    expect(page.locator("button.pb-step").last).to_have_accessible_name(
        "v2.0: 3 lines break; 2 first here; 1 more line may break; 1 other version must move."
    )
    index = tree(site.root / "site/changelog/assets/index")
    own = b"".join(data for name, data in index.items() if name.startswith(("own-", "target-")))
    assert b"lines break" in own
    assert not re.search(rb"oven|board|#\d|pull/|python", own)
    assert not [name for name, data in index.items() if b"secret" in data]


def test_watched_paths_have_a_section_and_are_chosen_by_name(visit, site):
    page = view(visit, site)
    expect(page.locator(f"#pb-watched {RESULT}")).to_have_text(["Add shelves", "Add a fast kernel"])

    page.get_by_role("button", name="kernels", exact=True).click()
    expect(page.locator(f"#pb-gain {RESULT}")).to_have_text(["Add a fast kernel"])
    page.get_by_role("button", name="All watched paths").click()

    expect(page.locator(f"#pb-gain {RESULT}")).to_have_count(2)
    expect(page.get_by_label("Only in this path")).to_have_value("kernels, shelves/*.txt")
    expect(page.locator("#pb-own")).to_contain_text("Simplify firing")


def test_changes_to_the_code_in_use_name_the_definition_and_put_fixes_first(visit, site):
    page = view(visit, site)
    titles = ["Fix the cooling time", "Simplify firing", "feat: stop glazing"]  # a fix, a guess, and neither

    expect(page.locator(f"#pb-touching {RESULT}")).to_have_text(titles)
    expect(page.locator("#pb-touching .pb-result__why").first).to_have_text("Changes kiln.oven.cool.")
    page.get_by_label("Only with these words").fill("mine:1")
    expect(page.locator(f"#pb-gain {RESULT}")).to_have_count(len(titles))
    choose(page, "You run", "v1.1")
    choose(page, "You want", "v1.0")

    expect(page.locator("#pb-touching h3")).to_have_text(["Lost 1"])


def test_the_copy_has_the_new_parts(visit, site):
    text = copied(view(visit, site, permissions=CLIPBOARD))

    parts = [
        "## What breaks your code",
        "First in v1.2. [#4](https://github.com/octo/kiln/pull/4) Simplify firing\n    - `secret_train.py:4`",
        f"      ```\n      {CODE.splitlines()[3]}\n      ```",
        "      ```diff",
        "### How far you can go",
        "## What else must move",
        "## Changes to the code that you use",
        "## In your watched paths",
        "## What breaks\n",
    ]
    assert sorted(parts, key=text.index) == parts


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_passes_axe(visit, site, axe, scheme):
    page = view(visit, site, color_scheme=scheme, viewport=PHONE)

    assert page.locator(".pb-chooser").bounding_box()["height"] < PHONE["height"] / 6
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_label("Only with these words")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert axe(page) == []


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    """One repository has 40 releases after its pin. The other loses a package with no `__init__.py`."""
    site = Site(tmp_path_factory.mktemp("two"))
    long, mill = (GitRepository(site.root / f"{name}.git") for name in ("long", "mill"))
    for minor in range(41):
        long.commit(f"Work (#{minor + 1})", files={"long/__init__.py": "def run(): ...\n"})
        long.tag(f"long_v2.{minor}.10")
    old = {"mill/legacy/data/__init__.py": '__all__ = ["sift"]\ndef sift(): ...\ndef bag(): ...\n'}
    readme = "```python\nimport mill.legacy.data\nmill.legacy.data.sift()\n```\n"
    mill.commit("Start (#1)", files={"mill/__init__.py": "", "README.md": readme, **old})
    mill.tag("v1.0")
    mill.commit("Remove the old data (#2)", files=dict.fromkeys(old))
    mill.tag("v2.0")
    history = [
        {"repo": "octo/long", "git": "long.git", "pin": "2.0.10"},
        {"repo": "octo/mill", "git": "mill.git"},
    ]
    site.configure({"history": history, "stack": {"code": ["app"]}}, **starter_look())
    site.write("app/main.py", "print(1)\n")
    site.run("build")
    return site


def test_forty_releases_can_be_read_and_pressed_on_a_phone(visit, two):
    page = view(visit, two, viewport=PHONE)
    sizes = page.locator("button.pb-step").evaluate_all(
        "(all) => all.map((step) => [step.offsetWidth, step.scrollWidth - step.clientWidth])"
    )

    assert len(sizes) == 40
    assert all(width >= 40 and overflow == 0 for width, overflow in sizes)
    assert page.locator(".pb-steps").bounding_box()["height"] < PHONE["height"] * 0.7
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_repository_among_the_words_is_obeyed(visit, two):
    page = view(visit, two)
    words, outcome = page.get_by_label("Only with these words"), page.locator(".pb-outcome")

    words.fill("repo:nowhere")
    expect(outcome).to_contain_text("No entry has the repository “nowhere”")
    expect(page.locator(RESULT)).to_have_count(0)
    words.fill("old repo:mill")
    expect(page.locator(RESULT)).to_have_text(["Remove the old data"])
    expect(page).to_have_url(re.compile(r"repo=octo%2Fmill&from=v1\.0&to=v2\.0"))
    page.get_by_label("Repository").select_option("octo/long")

    expect(outcome).to_contain_text("From long_v2.0.10")
    expect(words).to_have_value("old ")


def test_a_removed_modules_names_are_not_listed_beside_it(visit, two):
    page = visit(two.root / "site", f"{UPGRADE}?repo=mill")
    said = "The module mill.legacy.data is removed, with 2 names in it."

    expect(page.locator("#pb-breaks li")).to_have_text([said])
    expect(page.locator("#pb-breaks details")).to_have_count(0)
    printed = two.run("upgrade", "mill", "--from", "1.0").stdout
    assert [line.strip() for line in printed.splitlines() if "mill.legacy" in line] == [said]
