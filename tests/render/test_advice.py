"""How a report says what to write, what `--fix` mends, and how far an upgrade can go."""

import json

import pyromark
import pytest
from bs4 import BeautifulSoup

from pullbook.model.advice import Advice, MendedCaller, NewName, Notice, Signatures
from pullbook.model.edits import Edit, Replacement
from pullbook.model.steps import ReleaseCost, Steps
from pullbook.views.changes import lines_of
from pullbook.views.findings import how_far
from tests.render.test_checkup import change, kiln, shown, touched

DIFF = (" fire(", "-    cone=6,", "+    heat=1200,", " )")
ADVICE = Advice(
    notice=Notice("Use `heat`, in degrees.", "warning", "kiln/oven.py", 7, "b" * 40),
    signatures=Signatures("fire(cone, ramp)", "fire(heat)"),
    caller=MendedCaller("kiln/cli.py", 20, "c" * 40, DIFF),
)
RENAMED = change(advice=ADVICE._replace(new_name=NewName("kiln.fire(heat)", None, True, "forwarded")))


def edit(works_with_old):
    return Edit("/home/app.py", b"digest", (Replacement(3, 12, 3, 16, "heat"),), works_with_old)


def told(*lines):
    """What is said under the first finding's code, without its pull request."""
    block = shown(kiln(*lines)).split("\n\n")[0].split("\n")[3:]
    return [line[5:] for line in block if "pull/12" not in line]


def test_the_faults_of_one_call_share_their_evidence():
    faults = (touched(of=change(name, advice=ADVICE), first_release="v1.2") for name in ("cone", "ramp"))
    assert told(*faults) == [
        "= `kiln.fire()` no longer takes `cone` or `ramp`. First in v1.2.",
        "= Upstream warned: “Use `heat`, in degrees.” (`kiln/oven.py:7` at bbbbbbb)",
        "= The signature changed:",
        "  - fire(cone, ramp)",
        "  + fire(heat)",
        "= Upstream changed its own use, at `kiln/cli.py:20` in ccccccc:",
        *(f"  {line}" for line in DIFF),
    ]


def test_faults_that_begin_in_different_releases_are_one_item_that_names_neither():
    said = told(touched(first_release="v1.1"), touched(of=change("ramp"), first_release="v1.2"))
    assert said[0] == "= `kiln.fire()` no longer takes `cone` or `ramp`."


@pytest.mark.parametrize(
    ("works_with_old", "said"),
    [
        (True, " The edit works with the old version too."),
        (False, " The edit needs the new version."),
        (None, ""),
    ],
)
def test_a_line_that_is_edited_needs_no_more_evidence(works_with_old, said):
    assert told(touched(of=RENAMED, edit=edit(works_with_old))) == [
        "= `kiln.fire()` no longer takes `cone`. Write `heat=` instead: the old name only forwarded to it.",
        f"= `--fix` mends this.{said}",
    ]


def test_a_place_is_mended_only_if_all_its_faults_are():
    mended = [touched(of=each, edit=edit(False)) for each in (RENAMED, change("ramp"))]
    said = told(*mended, touched(of=RENAMED, line=8, edit=edit(False)), touched(of=change("ramp"), line=8))
    assert "= `--fix` mends 1 of these 2. The edit needs the new version." in said
    assert "= The signature changed:" in said


def test_a_type_of_change_may_have_a_remedy_of_its_own():
    assert told(touched(of=change("cone", "keyword_only")))[1:] == ["= Pass `cone` by name."]


def test_a_comment_has_the_diff_as_code():
    written = shown(kiln(touched(of=change(advice=ADVICE))), form="markdown")
    blocks = BeautifulSoup(pyromark.html(written), "html.parser").select("li pre code.language-diff")
    assert blocks[1].text.splitlines() == list(DIFF)


def test_json_has_the_edit_but_not_where_the_code_is_kept():
    written = shown(kiln(touched(of=RENAMED, edit=edit(True))), form="json")
    finding = json.loads(written)["packages"][0]["findings"][0]
    replacement = {"line": 3, "column": 12, "end_line": 3, "end_column": 16, "text": "heat"}
    assert finding["edit"] == {"replacements": [replacement], "works_with_old": True}
    assert finding["instead"].startswith("Write heat= instead")
    assert "/home" not in written


def test_a_list_gives_shared_advice_once():
    changes = [change("cone", advice=ADVICE), change("ramp", advice=ADVICE), change("glaze")]
    assert [len(line.advice) for line in lines_of(changes, changes)] == [3, 0, 0]


@pytest.mark.parametrize(
    ("costs", "newest_safe", "said"),
    [
        ([(0, 0), (1, 0), (0, 0)], "v4", None),
        (
            [(0, 2), (2, 0), (2, 1)],
            "v2",
            "The newest safe release is v2, though 2 lines may break there. "
            "Lines that break: none found in v2; 2 from v3 to v4.",
        ),
        (
            [(1, 0), (0, 0), (3, 0)],
            "v3",
            "The newest safe release is v3. Lines that break: 1 in v2; none found in v3; 3 in v4.",
        ),
        ([(1, 0)], "v1", "No later release is safe. Lines that break: 1 in v2."),
        ([(1, 0)], None, "The newest safe release is not known. Lines that break: 1 in v2."),
    ],
)
def test_the_steps_say_which_release_costs_how_many_lines(costs, newest_safe, said):
    steps = Steps(tuple(ReleaseCost(f"v{n}", *cost) for n, cost in enumerate(costs, 2)), newest_safe)
    assert how_far(steps, "v1") == said
    assert ("How far you can go\n  kiln: " in shown(kiln(touched(), steps=steps))) == bool(said)


def test_releases_that_were_not_read_have_no_cost():
    steps = Steps((ReleaseCost("v2", 1, 0),), is_whole=False)
    assert how_far(steps, "v1").endswith("since the releases on the way were not read.")
