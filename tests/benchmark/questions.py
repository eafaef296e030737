"""Answers on the command line, against the released commit, ty, griffe and git-cliff."""

import shutil
from functools import partial
from statistics import median

from tests.benchmark import peers
from tests.benchmark.bench import RELEASED
from tests.benchmark.builds import MOST_MEMORY
from tests.benchmark.clones import shared_copy
from tests.benchmark.measure import RunError, figures, measure
from tests.benchmark.report import UNDER_1, Row, limit_row, ratio_row
from tests.repositories import git


def upgrade(bench):
    """Time a first `upgrade` by each side, ours a second time, and griffe on the same two releases."""
    asked = bench.input.upgrade
    ours, theirs = (_site(bench, name) for name in ("upgrade", "upgrade-released"))
    code = ("--code", bench.code) if bench.code else ()
    arguments = ("upgrade", asked.repo, "--from", asked.old, "--to", asked.new)
    tree = shared_copy(asked.git, bench.scratch / "griffe", "--no-checkout")
    rounds = bench.in_turn(
        partial(bench.ours.cold, ours, *arguments, *code),
        partial(bench.released.cold, theirs, *arguments, *code),
        partial(peers.griffe, tree, asked.package, asked.old, asked.new),
    )
    name = f"A first `upgrade` from {asked.old} to {asked.new}{', with `--code`' if code else ''}"
    yield ratio_row(name, figures(each[:2] for each in rounds), RELEASED, 0.3)
    yield ratio_row("Its peak memory", figures((each[:2] for each in rounds), "memory"), RELEASED, 1, "MB")
    yield ratio_row("The same `upgrade`", figures(each[::2] for each in rounds), "griffe")
    again = _asked_once(bench.ours, ours, *arguments)
    pairs = [(again(), griffe) for *_, griffe in rounds]
    yield ratio_row("A second time, without `--code`", figures(pairs), "griffe", UNDER_1)


def check(bench):
    """Time `check` of some code against a local clone, from an empty cache and a second time; and ty."""
    asked, cache, pins = bench.input.upgrade, bench.scratch / "check-cache", bench.scratch / "pins.txt"
    name = f"`check` from {asked.old} to {asked.new}"
    if not bench.code:
        yield Row(name, "Needs `--code`")
        return
    clone = shared_copy(asked.git, bench.scratch / "checked.git", "--bare")
    pins.write_text(f"subject @ git+{clone.as_uri()}@{asked.old}\n")
    command = ("env", f"XDG_CACHE_HOME={cache}", *bench.ours.command, "check", "--pins", pins)
    again = partial(measure, *command, "--package", f"subject=={asked.new}", cwd=bench.code, exits=(0, 3))

    def first():
        shutil.rmtree(cache, ignore_errors=True)
        return again()

    ty = peers.ty_twice(clone, (asked.old, asked.new), bench.code, bench.scratch / "ty")
    rounds = bench.in_turn(first, again, ty)
    yield ratio_row(f"A first {name}", figures(each[::2] for each in rounds), "ty run twice", limit=15)
    yield limit_row("The same, a second time", median(second.cpu for _, second, _ in rounds), 2, "s")


def log(bench):
    """Time `log --format markdown`, asked a second time, and git-cliff on the same clone."""
    source = next(source for source in bench.input.history if source.repo == bench.input.growing.repo)
    root = bench.site("log", [settings := source.model_dump()])
    ours = _asked_once(bench.ours, root, "log", "--format", "markdown")
    theirs = partial(peers.git_cliff, source.git, settings.get("tags", r"^v?\d"), bench.scratch)
    rounds = bench.in_turn(ours, theirs)
    yield ratio_row("`log --format markdown`, a second time", figures(rounds), "git-cliff", UNDER_1)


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
    yield ratio_row(name, figures(rounds), "griffe", UNDER_1)
    yield limit_row("Its peak memory", max(ours.memory for ours, _ in rounds), MOST_MEMORY, "MB")


def _site(bench, name):
    return bench.site(name, [bench.input.upgrade.model_dump(include={"repo", "git"})])


def _asked_once(program, root, *arguments):
    """Ask a question, and return a way to ask it again."""
    ask = partial(program.run, root, *arguments)
    ask()
    return ask
