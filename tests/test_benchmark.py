"""The benchmark's own parts, at a tiny size. Nothing here depends on how long a run takes."""

import json
import sys

import pytest
import yaml
from click.testing import CliRunner

from tests import sites
from tests.benchmark import inputs, peers
from tests.benchmark.__main__ import main
from tests.benchmark.measure import BIN, Cost, RunError, measure
from tests.benchmark.report import HEADER, UNDER_1, ratio_row

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")


def listed(folder):
    file, source = folder / "clones.yml", {"repo": "Acme/App", "git": "app.git"}
    growing = {"repo": "Acme/App", "package": "app", "next_tag": "v9.0.0"}
    upgrade = source | {"package": "app", "from": "v1.2.0", "to": "v1.3.0"}
    file.write_text(yaml.safe_dump({"history": [source], "growing": growing, "upgrade": upgrade}))
    return str(file)


def test_builds_give_a_table_and_leave_the_clone_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(peers, "hugo_with_pagefind", lambda *_: Cost(1, 1, 1))  # the tests do not need Hugo
    inputs.history(tmp_path / "app.git", 30, package="app")
    before = sites.tree(tmp_path / "app.git")
    options = ["--pairs", "1", "--released", str(BIN / "pullbook")]
    result = CliRunner().invoke(main, ["builds", "--clones", listed(tmp_path), *options])
    assert result.exit_code == 0, result.output
    streamed, table = result.stdout.split(f"\n{HEADER}\n")
    assert streamed == table
    assert [row.count("|") for row in table.splitlines()] == [7] * 8
    assert all(row in table for row in ("after 20 new commits", "after a new tag", "workflow's second run"))
    assert sites.tree(tmp_path / "app.git") == before


def test_a_part_that_cannot_run_says_why_and_exits_1(tmp_path):
    result = CliRunner().invoke(main, ["upgrade", "interface", "--clones", listed(tmp_path)])
    assert result.exit_code == 1
    assert f"clones.yml: there is no clone at {tmp_path / 'app.git'}" in result.stderr
    assert "| The part `upgrade` | Failed |" in result.stdout
    assert "Needs `--large-clone`" in result.stdout


def test_a_made_history_has_releases_that_break_something(site):
    inputs.history(site.root / "app.git", 120, package="app")
    site.configure({"history": [{"repo": "acme/app", "git": "app.git"}]})
    assert sum(entry["reverted"] for entry in site.entries()) == 1
    moved = site.run("upgrade", "app", "--from", "v1.1.0", "--to", "v1.3.0", "--format", "json").stdout
    assert {"removed", "parameter_removed"} <= {c["type"] for c in json.loads(moved)[0]["interface"]}


def test_a_row_takes_the_median_of_the_ratios_and_not_the_ratio_of_the_medians():
    row = ratio_row("Build", [(1, 4), (6, 2), (9, 10)], "a peer", 0.75)
    assert str(row) == "| Build | 6 s | 4 s, a peer | 0.90 (0.25 to 3.00) | At most 0.75 | **no** |"


def test_a_tie_is_no_worse_but_does_not_beat_a_peer_and_a_limit_holds_as_well():
    goals = ({"most": 1}, {"most": UNDER_1}, {"most": 1, "limit": 1}, {})
    assert [ratio_row("Build", [(2, 2)], "a peer", **goal)[-2:] for goal in goals] == [
        ("At most 1", True),
        ("Under 1", False),
        ("At most 1, and at most 1 s", False),
        ("", None),
    ]


def test_a_crash_is_not_taken_for_an_exit_code_that_is_allowed(tmp_path):
    measure(sys.executable, "-c", "raise SystemExit(1)", cwd=tmp_path, exits=(0, 1))
    with pytest.raises(RunError, match="ZeroDivisionError"):
        measure(sys.executable, "-c", "1 / 0", cwd=tmp_path, exits=(0, 1))
