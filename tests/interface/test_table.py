"""The table names the commits that a comparison does, when stable branches undo each other's steps."""

from itertools import combinations

import pytest

FIRE, NOTHING = "def fire(): ...\n", "STAYS = 1\n"


@pytest.mark.parametrize(
    ("on_main", "on_stable"),
    [
        ([FIRE, FIRE, FIRE], [NOTHING, NOTHING, NOTHING]),
        ([NOTHING, NOTHING, NOTHING], [FIRE, FIRE, FIRE]),
        ([FIRE, NOTHING, NOTHING], [FIRE, FIRE, NOTHING]),
        ([FIRE, FIRE, NOTHING], [NOTHING, FIRE, NOTHING]),
    ],
    ids=["removed from each", "added to each", "put back on one", "removed from one, and later from main"],
)
def test_an_upgrade_names_no_commit_of_a_branch_that_it_passes_by(project, on_main, on_stable):
    releases = []
    for minor, (first, patched) in enumerate(zip(on_main, on_stable, strict=True)):
        releases.append((f"v{minor}.0", project.commit({"kiln/oven.py": first, "news": f"{minor}.0"})))
        project.git("switch", "--create", f"stable-{minor}")
        releases.append((f"v{minor}.1", project.commit({"kiln/oven.py": patched, "news": f"{minor}.1"})))
        project.git("switch", "main")
    with project.interface() as interface:
        table = interface.table(releases)

    def makers(changes):
        return [(change.commits, change.is_lost) for change in changes if change.name == "fire"]

    found = []
    for (old_tag, old), (new_tag, new) in combinations(releases, 2):
        found += (expected := makers(project.compare(old, new).changes))
        assert makers(table.between(old_tag, new_tag)) == expected, (old_tag, new_tag)
    assert len(found) > 2
