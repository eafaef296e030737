"""The browser reads a REF and a glob as the command line does."""

import random
import re
from itertools import product

import pytest

from pullbook.model import Repository
from pullbook.problems import UsageError
from pullbook.releases.arrange import TagRef, arrange
from pullbook.releases.refs import tag_for
from pullbook.search.upgrades import refs_of
from pullbook.support.globs import path_matches
from tests.releases.test_tags import EARLY, FINAL, NO_VERSION
from tests.search.support import bare_site, made_up_catalog

# Each is a repository's tags, oldest first. `a=b` are two tags of one commit, and `?a` is a pre-release.
HISTORIES = [
    "v2.10 v2.11 v2.11.1 v2.10.1 ?v2.12.0-rc1 ?v2.12.0.dev3",
    "v1.0 v2.0 core_v0.15.0 core_v0.16.0 core_r0.16.1 core_v1.0 core_v2.0 core_v2.1 core_v2.2",
    "api-1.0 cli-1.0 api-2.0 cli-1.1 api-2.1",
    "v1.0=v1.0.0=1.0 v1.1 v1.1.0 app-1.2 APP-1.2.0 v1.2.post1",
    "v1.7.0-aws v1.7.0 v1.8.0-aws v1.8.0-gcp v2.8.0 v2.8.0+cu128 v2.8.0+b017",
    "v4.2-0.5 V4.2-0.6 v4.4-0.5 23.04.0-0.23 v2.0.0-1 v2.0.0 3.3 3.3a",
    "build-7 stable v1.0",
    FINAL,
]
TYPED = """latest 1 v1 2 v2 1.0 1.0.0 V1.0 01.0 1.1 1.2 app-1.2 App_v1.2 1.2.post1 1.2-p1 2.0 2.1 2.10 2.11.0
    2.11.2 2.12 2.12rc1 2.12.0.RC1 2.12.dev3 0.16 0.16.1 core_0.16 core-v1.0 core_r0.15 cli-1.0.0 api/1 1.7
    1.8 1.8-aws 1.8.0-gcp2 2.8 2.8.0+cu128 2.8+CU128 2.8+b17 2.8.0+cpu 4.2 4.2-0.5 4.4 23.4 2.0.0-1 3.3-1 3.3A
    8.5 2024.1.15 5.2 5.2.0.ga v15.0 12 v12 go1.21 rel-3.1 Stable BUILD-7 7.0 v . - +"""
BESIDE = [None, "cli-1.1", "v1.0", "core_v0.15.0", "v2.12.0-rc1", "nonesuch"]
MEANINGS = """async ([rows, cases]) => {
    pullbook.store.file = async (_, unpack) => unpack(rows);
    const repository = await pullbook.refs.load({ repo: "octo/app" });
    const meanings = ([text, beside]) => pullbook.refs.meanings(text, repository, beside);
    return cases.map(each => meanings(each).map(({ name }) => name));
}"""

PATHS = """README.md src/a.py src/io/a.py src/io/b.cu src/io.py src/iota/c.h lib/src/a.py docs/io/index.md io
    src/.hidden src/café.py a+b/c(1).py src/[x].py src/a-b.py #notes !bang"""
GLOBS = r"""src src/ /src ./src/io src/io/ src/i src/io* io io/ *.py /*.md src/*.py src/* src/*/ src/**
    **/a.py src/**/a.py **/io/** ** **/ * */ */a.py src/?.py src/[a-c].py src/io/[!a].* src/[]x].py
    src/\[x].py src/[a src/café.py a+b c(1).py .* SRC #notes \#notes \!bang / src/**/**/b.cu s**c
    src//a.py [z-a] !"""
EXCLUSIONS = ["!src/io", "!*.py", "!src/io/a.py", "!src/**", "!io/"]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return bare_site(tmp_path_factory.mktemp("bare"), made_up_catalog(3))


@pytest.fixture
def page(visit, bare):
    page = visit(bare)
    page.get_by_text("3 entries").wait_for()
    return page


def repository_with(tags):
    refs = [
        TagRef(name.lstrip("?"), f"{age:02}" * 20, f"2026-01-01T00:{age:02}:00Z")
        for age, names in enumerate(tags.split())
        for name in names.split("=")
    ]
    early = re.findall(r"\?([^\s=]+)", tags)
    return Repository(
        host="github.com",
        repo="octo/app",
        branches=("main",),
        tips=(("main", "f" * 40),),
        as_of="2026-02-01",
        **arrange(refs, early, "octo/app", lambda *_: False)._asdict(),
    )


def on_the_command_line(text, repository, beside):
    try:
        return tag_for(text, repository, beside)
    except UsageError:
        return "several"


def test_a_version_means_the_tag_that_it_does_on_the_command_line(page):
    cases = list(product(f"{TYPED} {FINAL} {EARLY} {NO_VERSION}".split(), BESIDE))
    seen = set()
    for repository in map(repository_with, HISTORIES):
        answers = page.evaluate(MEANINGS, [[list(ref) for ref in refs_of(repository, None)], cases])
        for (text, beside), names in zip(cases, answers, strict=True):
            answer = "several" if len(names) > 1 else next(iter(names), None)
            assert answer == on_the_command_line(text, repository, beside), (text, beside)
            seen.add(answer)
    assert {None, "several", "v2.12.0-rc1", "core_v0.16.0", "v1.8.0-aws", "3.3a"} < seen


def test_a_branch_and_the_commit_of_a_release_are_refs_too(page):
    rows = [list(ref) for ref in refs_of(repository_with("v1.0 v1.1"), None)]
    meant = {
        "main": ["main"],
        "HEAD": ["main"],
        "0101010": ["v1.1"],
        "01" * 20: ["v1.1"],
        "1.0+g0101010": ["v1.1"],
        "1.0+g1234567": [],
        "1.0+20260101": ["v1.0"],
        "pin": [],
    }

    assert page.evaluate(MEANINGS, [rows, [[text] for text in meant]]) == list(meant.values())


def test_globs_match_the_paths_that_they_do_on_the_command_line(page):
    chance, globs, paths = random.Random(3), GLOBS.split(), PATHS.split()
    mixed = [chance.sample([*chance.sample(globs, 2), chance.choice(EXCLUSIONS)], 3) for _ in range(300)]
    cases = [[glob] for glob in (*globs, *EXCLUSIONS)] + mixed
    matching = "([cases, paths]) => cases.map(globs => paths.filter(pullbook.paths.matcher(globs)))"

    answers = page.evaluate(matching, [cases, paths])

    assert dict(zip(map(tuple, cases), answers, strict=True)) == {
        case: [path for path in paths if path_matches(path, case)] for case in map(tuple, cases)
    }
