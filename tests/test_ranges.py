"""A question compares only the releases in its range, and answers as if all had been compared."""

import json
import shutil

import pytest

from pullbook.histories import Histories
from pullbook.interface.project import Interface
from pullbook.interface.spans import every_span
from tests import growing
from tests.repositories import git


@pytest.fixture
def site(tmp_path):
    """Three stable branches, from v1.0.0 to v1.2.2."""
    return growing.many_tags(tmp_path, 12)


@pytest.fixture
def compared(site, monkeypatch):
    """The names of the two ends of each comparison that is made."""
    names = git(site.root / "app.git", "for-each-ref", "--format=%(objectname) %(refname:short)")
    name_of, compare, pairs = dict(map(str.split, names.splitlines())), Interface.compare, set()

    def noted(interface, old, new):
        pairs.add((name_of[old], name_of[new]))
        return compare(interface, old, new)

    monkeypatch.setattr(Interface, "compare", noted)
    return pairs


def test_an_upgrade_compares_its_ends_and_the_releases_between(site, compared):
    site.run("upgrade", "--from", "v1.1.0", "--to", "v1.1.2")
    assert compared == {("v1.1.0", "v1.1.1"), ("v1.1.1", "v1.1.2"), ("v1.1.0", "v1.1.2")}


@pytest.mark.parametrize("question", [("status",), ("find", "configure")])
def test_a_question_without_a_range_compares_no_release_whole(site, compared, question):
    site.run(*question)
    assert not compared


@pytest.mark.parametrize("command", ["upgrade", "log"])
@pytest.mark.parametrize(
    "ends",
    [
        ("v1.0.1", "v1.1.0"),
        ("v1.1.2", "v1.2.0"),
        ("v1.2.1", "v1.0.4"),
        ("v1.1.1", "main"),
        ("main~30", "v1.2.0"),
    ],
    ids="..".join,
)
def test_the_answer_is_the_one_that_all_comparisons_give(site, monkeypatch, command, ends):
    old, new = (git(site.root / "app.git", "rev-parse", end) if "~" in end else end for end in ends)

    def answer():
        return json.loads(site.run(command, "--from", old, "--to", new, "--format", "json").stdout)

    site.run("log", "--from", "v1.2.0", "--to", "v1.2.1")  # another range's catalog must not answer for it
    from_range = answer()
    shutil.rmtree(site.root / ".cache")
    monkeypatch.setattr(Histories, "_spans", lambda _, source, repository, read: [*every_span(repository)])
    assert from_range and from_range == answer()
