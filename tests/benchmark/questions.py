"""Answers on the command line, against the released commit, griffe and git-cliff."""

import shutil
from functools import partial
from statistics import median

from tests.benchmark import peers
from tests.benchmark.bench import RELEASED
from tests.benchmark.builds import MOST_MEMORY
from tests.benchmark.clones import shared_copy
from tests.benchmark.measure import RunError, cpu_times, measure
from tests.benchmark.report import Row, limit_row, ratio_row
from tests.repositories import git


def against_released(bench):
    """Time `show` and `log --repo`, each asked a second time."""
    subject = bench.input.subject
    for name, arguments in (
        ("show", ("show", f"{subject.repo}#{subject.number}")),
        ("log --repo", ("log", "--repo", subject.repo)),
    ):
        ours = _asked_once(bench.ours, bench.with_contents, *arguments)
        theirs = _asked_once(bench.released, bench.of_released, *arguments)
        yield ratio_row(f"`{name}`, a second time", cpu_times(bench.in_turn(ours, theirs)), RELEASED, 0.25)


def upgrade(bench):
    """Time `upgrade`, asked a second time, and griffe's check of the same two releases."""
    subject = bench.input.subject
    old, new = subject.old, subject.new
    name = f"`upgrade` from {old} to {new}, a second time"
    if not subject.package:
        yield Row(name, "Needs a `package`")
        return
    ours = _asked_once(bench.ours, bench.with_contents, "upgrade", subject.repo, "--from", old, "--to", new)
    tree = shared_copy(bench.input.copy, bench.scratch / "subject", "--no-checkout")
    rounds = bench.in_turn(ours, partial(peers.griffe, tree, subject.package, old, new))
    yield ratio_row(name, cpu_times(rounds), "griffe", 1)


def log(bench):
    """Time `log --format markdown`, asked a second time, and git-cliff on the same clone."""
    clones = bench.input
    arguments = ("log", "--repo", clones.subject.repo, "--format", "markdown")
    ours = _asked_once(bench.ours, bench.with_contents, *arguments)
    theirs = partial(peers.git_cliff, clones.copy, clones.source.get("tags", r"^v?\d"), bench.scratch)
    rounds = bench.in_turn(ours, theirs)
    yield ratio_row("`log --format markdown`, a second time", cpu_times(rounds), "git-cliff", 1)


def check(bench):
    """Time `check` of some code against the subject's local clone, from an empty cache and a second time."""
    subject, cache, pins = bench.input.subject, bench.scratch / "check-cache", bench.scratch / "pins.txt"
    name = f"`check` from {subject.old} to {subject.new}"
    if not bench.code:
        yield Row(name, "Needs `--code`")
        return
    pins.write_text(f"subject @ git+{bench.input.copy.as_uri()}@{subject.old}\n")
    command = ("env", f"XDG_CACHE_HOME={cache}", *bench.ours.command, "check", "--pins", pins)
    again = partial(measure, *command, "--package", f"subject=={subject.new}", cwd=bench.code, exits=(0, 3))

    def first():
        shutil.rmtree(cache, ignore_errors=True)
        return again()

    firsts, seconds = zip(*bench.in_turn(first, again), strict=True)
    yield limit_row(f"A first {name}", median(cost.cpu for cost in firsts), 15, "s")
    yield limit_row("The same, a second time", median(cost.cpu for cost in seconds), 2, "s")


def large_interface(bench):
    """Time `upgrade` with no cache, and griffe, between the two tags of a large project."""
    name = "Interface of a PyTorch-sized project, with no cache"
    if not bench.large_clone:
        yield Row(name, "Needs `--large-clone`")
        return
    tree = shared_copy(bench.large_clone, bench.scratch / "large", "--no-checkout")
    tags = git(tree, "tag", "--sort=version:refname").split()
    if len(tags) != 2:
        raise RunError(f"{bench.large_clone} has {len(tags)} tags. Give a clone that has two.")
    root = bench.site("large", [{"repo": "large/project", "git": str(bench.large_clone)}])
    rounds = bench.in_turn(
        partial(bench.ours.cold, root, "upgrade", "large/project", "--from", tags[0], "--to", tags[1]),
        partial(peers.griffe, tree, bench.large_package, *tags),
    )
    yield ratio_row(name, cpu_times(rounds), "griffe", 1)
    yield limit_row("Its peak memory", max(ours.memory for ours, _ in rounds), MOST_MEMORY, "MB")


def _asked_once(program, root, *arguments):
    """Ask a question, and return a way to ask it again."""
    ask = partial(program.run, root, *arguments)
    ask()
    return ask
