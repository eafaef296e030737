"""A site's first build and those that follow it, against the released commit."""

import shlex
import shutil
from collections import defaultdict
from contextlib import closing

from pullbook.settings import load_workspace
from tests import sites, workflow
from tests.benchmark import peers
from tests.benchmark.bench import RELEASED
from tests.benchmark.clones import NEW_COMMITS, shared_copy, whole_copy, with_new_commits, with_tag
from tests.benchmark.measure import RunError, figures
from tests.benchmark.report import ratio_row
from tests.remote.github import FakeGitHub
from tests.repositories import git

MOST_MEMORY = 1500  # MB
_OUTPUT = shutil.ignore_patterns("site", "docs")  # large, and never saved


def builds(bench):
    """In each round, one first build by each side serves all the builds that follow it."""
    costs = defaultdict(list)
    with closing(FakeGitHub(bench.scratch / "github")) as github:
        days = _Days(bench, github)
        for _ in range(bench.pairs):
            for name, pair in days.round():
                costs[name].append(pair)
    first, commits, second = costs["first"], costs["commits"], [cost for cost, _ in costs["second run"]]
    yield ratio_row("A first build", figures(first), RELEASED, 0.8)
    yield ratio_row("Its wall time", figures(first, "wall"), RELEASED, 0.5)
    yield ratio_row("Its peak memory", figures(first, "memory"), RELEASED, 1, "MB", MOST_MEMORY)
    yield ratio_row(f"That build after {NEW_COMMITS} new commits", figures(commits), RELEASED, 0.5)
    yield ratio_row("And then after a new tag", figures(costs["tag"]), RELEASED, 0.5)
    rebuilds = zip(second, (ours for ours, _ in commits), strict=True)
    yield ratio_row("The Pages workflow's second run", figures(rebuilds), "after new commits", 1)
    # The released workflow keeps no results, so each of its runs is a first build.
    firsts = zip(second, (theirs for _, theirs in first), strict=True)
    yield ratio_row("The same", figures(firsts), f"{RELEASED}'s first build", 0.5)
    yield ratio_row("The same", figures(costs["second run"]), "Hugo with Pagefind")


def five_seeds(bench):
    """Material is given the Markdown that Pullbook generated."""
    ours, theirs = roots = [sites.five_seeds(bench.scratch / name).root for name in ("five", "five-released")]
    for root in roots:
        shutil.rmtree(root / "docs")  # the manual is not part of the comparison
        shutil.copy(sites.PROJECT / "generator/pullbook/publish/starter/mkdocs.yml", root)
    rounds = bench.in_turn(
        lambda: bench.ours.cold(ours),
        lambda: bench.released.cold(theirs),
        lambda: peers.material(ours / "docs/changelog", bench.scratch / "plain"),
    )
    yield ratio_row("A first build of five seeds", figures(each[:2] for each in rounds), RELEASED, 1)
    yield ratio_row("The same", figures(each[::2] for each in rounds), "MkDocs Material", 1.2)


class _Days:
    """Each side has a site, whose clones `sync` updates from a server. Only builds are measured."""

    def __init__(self, bench, github):
        self._bench, self._github, self._growing = bench, github, bench.input.growing
        history = []
        for source in bench.input.history:
            name = source.repo.lower()
            github.repository(name)
            copy = shared_copy(source.git, github.folder / f"{name}.git", "--bare")
            history.append(source.model_dump(exclude={"git"}) | {"repo": name})
            if source.repo == self._growing.repo:
                listed = history[-1].get("branches")
                self._clone = copy
                self._branch = f"refs/heads/{listed[0]}" if listed else git(copy, "symbolic-ref", "HEAD")
        self._sides = {
            bench.site(name, history): program.served_by(github)
            for name, program in (("ours", bench.ours), ("released", bench.released))
        }
        for root, program in self._sides.items():
            workspace = load_workspace(root / "mkdocs.yml")
            for source, listed in zip(bench.input.history, workspace.settings.history, strict=True):
                whole_copy(source.git, workspace.clone_of(listed))
            program.run(root, "sync")
            shutil.copytree(root, root.with_suffix(".synced"))

    def round(self):
        """Yield the name of each build, with our cost and the other side's."""
        for root in self._sides:
            shutil.rmtree(root)
            shutil.copytree(root.with_suffix(".synced"), root)
        yield "first", self._build()
        ours, archive = next(iter(self._sides)), self._bench.scratch / "actions-cache"
        shutil.copytree(ours, runner := ours.with_suffix(".runner"), ignore=_OUTPUT)
        workflow.save_cache(runner, workflow.steps_of(), archive)
        with with_new_commits(self._clone, self._branch, self._growing.package):
            yield "commits", self._sync_and_build(f"Count step {NEW_COMMITS - 1}", "index.html")
            yield "second run", self._second_run(ours, runner, archive)
            with with_tag(self._clone, self._branch, self._growing.next_tag):
                yield "tag", self._sync_and_build(self._growing.next_tag, "releases.html")

    def _build(self):
        return [program.run(root, "build") for root, program in self._sides.items()]

    def _sync_and_build(self, news, page):
        for root, program in self._sides.items():
            program.run(root, "sync")
        costs = self._build()
        for root in self._sides:
            if not any(news in file.read_text("utf-8") for file in root.glob(f"site/changelog/*/{page}")):
                raise RunError(f"no {page} of {root.name} shows {news!r}. Correct `growing`.")
        return costs

    def _second_run(self, root, runner, archive):
        """Run the workflow's commands where the first build ran, and then Hugo on what they wrote."""
        rebuilt, steps = root.rename(root.with_suffix(".rebuilt")), workflow.steps_of()
        workflow.start_again(runner.rename(root), ["mkdocs.yml"], archive)
        program = self._bench.reinstalled().served_by(self._github)
        _, cost = (program.run(root, *shlex.split(steps[step]["run"])[1:]) for step in ("Sync", "Build"))
        if sites.tree(root / "site") != sites.tree(rebuilt / "site"):
            raise RunError("the workflow's second run gave another site than the rebuild did.")
        peer = peers.hugo_with_pagefind(root / "docs/changelog", self._bench.scratch / "hugo")
        for folder in (root, archive):
            shutil.rmtree(folder)
        rebuilt.rename(root)
        return cost, peer
