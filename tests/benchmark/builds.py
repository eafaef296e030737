"""Cold builds and rebuilds, against the released commit; and a small build, against plain Material."""

import shutil

from tests import sites
from tests.benchmark import peers
from tests.benchmark.bench import RELEASED
from tests.benchmark.clones import NEW_COMMITS
from tests.benchmark.measure import RunError, cpu_times
from tests.benchmark.report import limit_row, ratio_row

MOST_MEMORY = 1500  # MB


def builds(bench):
    """In each round, one cold build and one rebuild by the released commit serve every row."""
    ours, released = bench.ours, bench.released
    rounds = bench.in_turn(
        lambda: ours.cold(bench.without_contents),
        lambda: released.cold(bench.of_released),
        lambda: ours.cold(bench.with_contents),
        lambda: ours.run(bench.with_contents, "build"),
        lambda: released.run(bench.of_released, "build"),
        lambda: ours.run(bench.without_contents, "build"),
        lambda: _after_a_release(bench),
    )
    cold_off, old_cold, first, same, old_same, same_off, grown = zip(*rounds, strict=True)
    for measure, new, old, most in (
        ("Rebuild with nothing changed", same, old_same, 0.5),
        ("The same, `contents: false`", same_off, old_same, 0.5),
        ("Cold build, `contents: false`", cold_off, old_cold, 0.75),
        (f"Rebuild with contents, after {NEW_COMMITS} commits and a tag", grown, old_cold, 0.75),
        ("First build with contents", first, old_cold, 4),
    ):
        other = f"{RELEASED} cold" if old is old_cold else RELEASED
        yield ratio_row(measure, cpu_times(zip(new, old, strict=True)), other, most)
    yield limit_row("Its peak memory", max(cost.memory for cost in first), MOST_MEMORY, "MB")


def five_seeds(bench):
    """Material is given the Markdown that Pullbook generated."""
    root = sites.five_seeds(bench.scratch / "five").root
    shutil.rmtree(root / "docs")  # the manual is not part of the comparison
    shutil.copy(sites.PROJECT / "generator/pullbook/publish/starter/mkdocs.yml", root)
    rounds = bench.in_turn(
        lambda: bench.ours.cold(root),
        lambda: peers.material(root / "docs/changelog", bench.scratch / "plain"),
    )
    yield ratio_row("Cold build of five seeds", cpu_times(rounds), "MkDocs Material", 1.2)


def _after_a_release(bench):
    root, tag = bench.with_contents, bench.input.subject.next_tag
    with bench.input.with_new_release():
        cost = bench.ours.run(root, "build")
    if not any(tag in file.read_text("utf-8") for file in root.glob("site/changelog/*/releases.html")):
        raise RunError(f"{tag} did not count as a release. Give a `next_tag` that `tags` matches.")
    return cost
