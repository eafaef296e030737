"""Search and the upgrade view in a second browser, from a file and from a server."""

from contextlib import nullcontext

import pytest

from tests.browsing import on_path, served
from tests.firefox import ENTER, started
from tests.search.support import RESULT
from tests.search.test_search_page import BACKWARD, CAFE, FINDS, SEARCH
from tests.search.test_upgrade_page import FROM_THE_PATCH


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := on_path(["firefox-esr", "firefox"])):
        pytest.skip("no Firefox: install one on PATH")
    with started(program, tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(params=["file", "sub-path"])
def root(request, firefox, built):
    with nullcontext(f"{built.as_uri()}/") if request.param == "file" else served(built) as address:
        yield address
    assert firefox.faults == []


def test_entries_are_found_by_reference_identifier_word_and_typed_filter(firefox, root):
    firefox.open(root + SEARCH)
    for typed in ("2376", "CUDA_ARCHS", "cafe library", "リーク", "author:ADA kind:fix", "zeppelin"):
        firefox.fill("#pullbook-search input[type=search]", typed)
        firefox.expect(RESULT, FINDS[typed])


def test_the_header_box_opens_an_entry(firefox, root):
    firefox.open(f"{root}guide.html")
    firefox.type(f"/#2376{ENTER}")
    firefox.expect("h1", [BACKWARD])


def test_a_filter_lives_in_the_address_and_survives_back(firefox, root):
    firefox.open(f"{root}{SEARCH}?q=followed:1")
    firefox.click("#pullbook-search button", "State")
    firefox.click(".pb-menu__option", "Open")
    firefox.expect(RESULT, [CAFE])
    assert firefox.value_of("location.search") == "?followed=1&state=open"

    firefox.click("#pullbook-search button", "State")
    firefox.click(RESULT)
    firefox.expect("h1", [CAFE])
    firefox.go_back()
    firefox.expect(".pb-total", ["1 entry"])
    firefox.go_back()
    firefox.expect(".pb-total", ["6 entries"])


def test_the_upgrade_view_shows_gains_and_losses_and_keeps_a_choice_in_the_address(firefox, root):
    outcome = "From v1.0.1 to v1.1 you gain 2 pull requests and 1 direct commit, and lose 1 pull request."
    firefox.open(root + FROM_THE_PATCH)
    firefox.expect(".pb-outcome", [outcome])
    firefox.expect("#pb-gain h3", ["Breaking changes 2", "Features and improvements 1"])
    firefox.expect(f"#pb-loss {RESULT}", ["Fix the stable installer"])

    firefox.click("#pb-from")
    firefox.click(".pb-menu__option", "v1.0 ")
    firefox.expect(
        ".pb-outcome", ["From v1.0 to v1.1 you gain 3 pull requests and 1 direct commit, and lose nothing."]
    )
    assert firefox.value_of("location.search") == "?repo=octo%2Fapp&from=v1.0&to=v1.1"
    firefox.go_back()
    firefox.expect(".pb-outcome", [outcome])
