"""For each way that another entry or a repository bears on a page, a rebuild equals a cold build."""

import shutil

import pytest

from pullbook import pipeline
from tests.repositories import GitRepository
from tests.sites import tree
from tests.support import Site, pull

SETTINGS = {
    "projects": [{"name": "App", "repos": ["octo/app"]}],
    "history": [{"repo": "octo/app", "git": "app.git", "branches": ["main", "stable"]}],
}
LATER = "2026-06-01T10:00:00+00:00"


class Story:
    """#1 and #2 are in v1.0, and #3 is unreleased. #5 is on a side branch. #20 is saved, and needs #21."""

    def __init__(self, root):
        self.site = Site(root, **SETTINGS)
        self.app = GitRepository(root / "app.git")
        self.first = self.app.commit("Add a cache (#1)")
        self.app.commit("Add a parser (#2)")
        self.app.tag("v1.0")
        self.app.branch("stable")
        self.app.commit("Add a loader (#3)")
        self.app.commit("Fix the installer (#5)", "stable")
        self.site.seed(
            pull(20, "Add a plugin system", state="OPEN", body="Depends on #21\n\nIt is like #22.")
        )

    def save(self, number, title, **fields):
        self.site.seed(pull(number, title, **fields), name=f"{number}.json")

    def note(self, number, setting):
        self.site.write(f"seeds/{number}.note.md", f"---\npr: octo/app#{number}\n{setting}\n---\n")

    def build(self):
        self.site.run("build", "--strict")
        return {name: tree(self.site.root / name) for name in ("docs", "site")}

    def cold_build(self):
        for folder in self.site.root.iterdir():
            if folder.is_dir() and folder.name not in ("seeds", "app.git"):
                shutil.rmtree(folder)
        return self.build()


# Each case sets its scene, yields the page that is about to change, and then makes the change.


def a_new_commit_moves_the_day_of_the_history(story):
    yield "3-octo.app"
    story.app.commit("Add a writer (#4)", at=LATER)


def a_release_is_tagged_again_on_a_later_day(story):
    yield "1-octo.app"
    story.app.commit("Add a writer (#4)", "stable", at=LATER)
    story.app.git("tag", "-d", "v1.0")
    story.app.tag("v1.0", "stable")


def a_repository_gets_its_first_release(story):
    story.app.git("tag", "-d", "v1.0")
    yield "3-octo.app"
    story.app.tag("v1.0", "stable")


def another_branch_is_listed_first(story):
    yield "index"
    story.site.configure(SETTINGS | {"history": [SETTINGS["history"][0] | {"branches": ["stable", "main"]}]})


def the_release_pages_move_to_another_project(story):
    yield "1-octo.app"
    for number in (2, 3, 5):
        story.note(number, "project: Other")


def an_entry_that_it_links_to_appears(story):
    yield "20-octo.app"
    story.save(21, "Add a key", state="OPEN")


def an_entry_that_it_links_to_changes_state(story):
    story.save(21, "Add a key", state="OPEN")
    yield "20-octo.app"
    story.save(21, "Add a key", state="CLOSED")


def an_entry_that_it_links_to_moves_to_another_project(story):
    story.save(21, "Add a key")
    yield "20-octo.app"
    story.note(21, "project: Other")


def an_entry_that_it_links_to_is_released(story):
    story.app.commit("Add a key (#21)")
    yield "20-octo.app"
    story.app.tag("v1.1")


def a_related_entry_gets_another_title(story):
    story.save(30, "Gather it all", body="\n".join(f"Depends on #{number}" for number in range(31, 40)))
    story.save(39, "Add a key")
    yield "30-octo.app"
    story.save(39, "Add a lock")


def an_entry_that_its_prose_mentions_appears(story):
    yield "20-octo.app"
    story.save(22, "Add hooks")


def whoever_reverted_it_is_hidden(story):
    story.app.revert(story.first, number=6)
    yield "1-octo.app"
    story.note(6, "hide: true")


def a_commit_that_it_names_stops_being_an_entry(story):
    commit = story.app.commit("Tidy the loader")
    story.save(9, "Tidy up", body=f"This reverts commit {commit}.", state="OPEN")
    yield "9-octo.app"
    story.save(8, "Tidy the loader", mergeCommit={"oid": commit})


def its_successor_appears(story):
    story.save(7, "Add streams", state="CLOSED", body="Superseded by #8")
    yield "7-octo.app"
    story.save(8, "Add streams again")


def a_listed_entry_gets_a_summary(story):
    yield "release-octo.app--v1.0"
    story.save(1, "Add a cache", body="Reads are kept between one run and the next.")


CASES = [
    a_new_commit_moves_the_day_of_the_history,
    a_release_is_tagged_again_on_a_later_day,
    a_repository_gets_its_first_release,
    another_branch_is_listed_first,
    the_release_pages_move_to_another_project,
    an_entry_that_it_links_to_appears,
    an_entry_that_it_links_to_changes_state,
    an_entry_that_it_links_to_moves_to_another_project,
    an_entry_that_it_links_to_is_released,
    a_related_entry_gets_another_title,
    an_entry_that_its_prose_mentions_appears,
    whoever_reverted_it_is_hidden,
    a_commit_that_it_names_stops_being_an_entry,
    its_successor_appears,
    a_listed_entry_gets_a_summary,
]


@pytest.mark.parametrize("case", CASES)
def test_a_rebuild_changes_the_page_and_equals_a_cold_build(tmp_path, case):
    story = Story(tmp_path)
    steps = case(story)
    page = f"changelog/app/{next(steps)}.html"
    before = story.build()
    next(steps, None)
    rebuilt = story.build()
    assert rebuilt["site"][page] != before["site"][page]
    assert rebuilt == story.cold_build()


def test_a_new_commit_renders_only_the_entries_that_are_unreleased(tmp_path, monkeypatch):
    story, rendered, render = Story(tmp_path), [], pipeline.render_entry
    story.site.run("generate")
    story.app.commit("Add a writer (#4)", at=LATER)
    monkeypatch.setattr(pipeline, "render_entry", lambda view: rendered.append(view) or render(view))
    story.site.run("generate")
    assert {view.entry.facts.number for view in rendered} == {3, 4, 5}
