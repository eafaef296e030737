"""The user's patch files, tried on both versions of what they patch."""

import json

import jsonschema
import pytest

from pullbook.model.interface import Location
from pullbook.render.data import schema_json
from tests.check.support import checked
from tests.repositories import GitRepository
from tests.support import Site

OVEN = "kiln/oven.py"
TEXT = "".join(f"step_{number} = {number}\n" for number in range(1, 41))


def edited(*numbers, to="None", text=TEXT):
    for number in numbers:
        text = text.replace(f"step_{number} = {number}\n", f"step_{number} = {to}\n")
    return text


def patch_of(project, files, *command):
    """What git prints for a commit that is then dropped."""
    project.commit(files)
    patch = project.git(*command or ("diff", "HEAD^", "HEAD")) + "\n"
    project.git("reset", "--hard", "HEAD^")
    return patch


@pytest.fixture
def pin(project):
    return project.commit({OVEN: TEXT})


@pytest.fixture
def tried(project, pin, tmp_path):
    def tried(patch, script=""):
        (code := tmp_path / "code").mkdir(exist_ok=True)
        (code / "fix.patch").write_bytes(patch if isinstance(patch, bytes) else patch.encode())
        (code / "build.sh").write_text(script)
        return checked(project, pin, project.git("rev-parse", "HEAD"), code)

    return tried


def hunks(upgrade):
    assert upgrade.unchecked == ()
    found = ((change, finding) for change in upgrade.report.changes for finding in change.findings)
    return sorted((f.location.line, c.type, c.qualified, f.certain, c.commits) for c, f in found)


def test_each_hunk_has_its_own_verdict_and_commit_and_the_clone_is_untouched(project, tried):
    patch = patch_of(project, {OVEN: edited(5, 15, 25, 35)})
    text = edited(5, to="0")
    conflicting = project.commit({OVEN: text})
    taking = project.commit({OVEN: (text := edited(15, text=text))})
    nearby = project.commit({OVEN: (text := edited(22, to="0", text=text))})
    project.commit({OVEN: f"import os\n{text}"})
    files = {file: file.stat().st_mtime_ns for file in project.path.rglob("*")}
    upgrade = tried(patch)
    assert hunks(upgrade) == [
        (5, "patch_conflicts", OVEN, True, (conflicting,)),
        (14, "patch_upstream", OVEN, False, (taking,)),
        (23, "patch_conflicts", OVEN, False, (nearby,)),
    ]
    certain = [f.location for change in upgrade.report.changes for f in change.findings if f.certain]
    assert certain == [Location("fix.patch", None, 5, 1, 13, 12)]
    assert files == {file: file.stat().st_mtime_ns for file in project.path.rglob("*")}


@pytest.mark.parametrize(
    ("later", "kind", "blamed"),
    [(edited(15, to="0"), "patch_upstream", 0), (edited(12), "patch_conflicts", 2)],
)
def test_a_fix_that_was_taken_stays_upstream_unless_it_was_undone(project, tried, later, kind, blamed):
    patch = patch_of(project, {OVEN: edited(15)})
    is_undone = kind == "patch_conflicts"
    made = [
        project.commit({OVEN: text}) for text in (edited(15), TEXT if is_undone else later, later + "a\n")
    ]
    ((_, found, _, _, commits),) = hunks(tried(patch))
    assert (found, commits[-1]) == (kind, made[blamed])


@pytest.mark.parametrize(
    ("script", "is_certain"),
    [
        ("git -C kiln apply fix.patch", True),
        ("git apply fix.patch --3way", False),
        ("git apply fix.patch || true", False),
        ("git apply other.patch\npatch -p1 <fix.patch", False),
    ],
)
def test_a_change_of_context_is_certain_only_for_plain_git(project, tried, script, is_certain):
    patch = patch_of(project, {OVEN: edited(15)})
    made = project.commit({OVEN: edited(12, to="0")})
    assert hunks(tried(patch, script)) == [(5, "patch_conflicts", OVEN, is_certain, (made,))]


def test_a_patch_that_still_applies_is_counted_as_checked(project, tried):
    patch = patch_of(project, {OVEN: edited(15, 25)})
    project.commit({OVEN: f"import os\n{TEXT}"})
    upgrade = tried(patch)
    assert (hunks(upgrade), upgrade.report.code) == ([], (2, 2, True, 0, 0))


@pytest.mark.parametrize(
    "edit",
    [
        ("kiln/oven.py", "other/stove.py"),
        ("-step_25 = 25", "-step_25 = 26"),
        ("kiln/oven.py", "../../--help"),
        ("@@ -12,7", "@@ -12,900"),
    ],
)
def test_a_patch_that_the_pin_refuses_is_passed_over(project, tried, edit):
    patch = patch_of(project, {OVEN: edited(15, 25)})
    project.commit({OVEN: edited(15, to="0")})
    upgrade = tried(patch.replace(*edit))
    assert (hunks(upgrade), upgrade.report.code.uses) == ([], 0)


@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: patch.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda patch: patch.replace("a/kiln", "kiln").replace("b/kiln", "kiln"),
        lambda patch: patch.replace("/kiln", "/vendor/kiln-1.0/kiln"),
        lambda patch: "\n\n" + patch.split("\n", 2)[2].replace(".py\n+++", ".py.orig\t2026-01-01\n+++"),
        lambda patch: patch.replace(" step_12 = 12", " step_12 = 0"),
    ],
    ids=["crlf", "no prefix", "deeper", "diff -u", "needs fuzz"],
)
def test_a_patch_is_read_however_it_was_made(project, tried, saved):
    patch = patch_of(project, {OVEN: edited(15)})
    project.commit({OVEN: edited(15, to="0")})
    assert [each[:3] for each in hunks(tried(saved(patch)))] == [(5, "patch_conflicts", OVEN)]


def test_a_mailed_patch_may_add_files_and_edit_those_that_are_gone(project, tmp_path):
    pin = project.commit({"kiln/four à.py": "a = 1\n"})
    files = {"kiln/four à.py": "a = 2\n", "kiln/lid.py": "b = 1\n", "kiln/peg.py": "c = 1\n"}
    (code := tmp_path / "code").mkdir()
    (code / "fix.diff").write_text(patch_of(project, files, "format-patch", "--stdout", "-1"))
    made = project.commit(files | {"kiln/four à.py": None, "kiln/peg.py": "c = 2\n"})
    assert [each[1:] for each in hunks(checked(project, pin, made, code))] == [
        ("patch_conflicts", "kiln/four à.py", True, (made,)),
        ("patch_upstream", "kiln/lid.py", False, (made,)),
        ("patch_conflicts", "kiln/peg.py", True, (made,)),
    ]


def test_a_patch_of_the_installed_package_finds_its_source_folder(project, tmp_path):
    pin = project.commit({"kiln/__init__.py": None, "src/kiln/__init__.py": "", f"src/{OVEN}": TEXT})
    (code := tmp_path / "code").mkdir()
    (code / "fix.patch").write_text(patch_of(project, {f"src/{OVEN}": edited(15)}).replace("/src/", "/"))
    made = project.commit({f"src/{OVEN}": edited(15, to="0")})
    assert hunks(checked(project, pin, made, code)) == [(5, "patch_conflicts", f"src/{OVEN}", True, (made,))]


@pytest.mark.parametrize("names", [("1.patch", "2.patch"), ("9.patch", "10.patch")])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([edited(30)], []),
        ([edited(15)], [(0, "patch_upstream", 0)]),
        ([edited(30), edited(19, 30, to="0")], [(1, "patch_conflicts", 1)]),
        ([edited(20, to="0")], [(1, "patch_conflicts", 0)]),
        ([edited(15), edited(15, 19)], [(0, "patch_upstream", 0), (1, "patch_upstream", 1)]),
    ],
)
def test_a_patch_is_tried_on_top_of_those_that_it_builds_on(project, pin, tmp_path, names, texts, expected):
    (code := tmp_path / "code").mkdir()
    for name, files in zip(names, ({OVEN: edited(15)}, {OVEN: edited(15, 19)}), strict=True):
        project.commit(files)
        (code / name).write_text(project.git("diff", "-U3" if name == names[0] else "-U4", "HEAD^") + "\n")
    project.git("reset", "--hard", pin)
    made = [project.commit({OVEN: text}) for text in texts]
    upgrade = checked(project, pin, made[-1], code)
    found = {(f.location.file, c.type, c.commits) for c in upgrade.report.changes for f in c.findings}
    assert found == {(names[patch], kind, (made[commit],)) for patch, kind, commit in expected}
    assert (upgrade.report.code.uses, upgrade.unchecked) == (2, ())


def test_an_earlier_patch_that_is_upstream_is_not_applied_twice(project, tmp_path):
    (code := tmp_path / "code").mkdir()
    pin = project.commit({OVEN: TEXT + "\n\n".join(f"a = {number}" for number in range(9)) + "\n"})
    text = (project.path / OVEN).read_text()
    for name, added in (("1.patch", "b = 1"), ("2.patch", "b = 2")):
        project.commit({OVEN: text.replace("a = 4\n\n", f"a = 4\n\n{added}\n\n")})
        (code / name).write_text(project.git("diff", "HEAD^") + "\n \n")
    upgrade = checked(project, pin, project.git("rev-parse", "HEAD"), code)
    found = {(f.location.file, c.type) for c in upgrade.report.changes for f in c.findings}
    assert found == {("1.patch", "patch_upstream"), ("2.patch", "patch_upstream")}


def test_a_patch_may_edit_a_file_that_an_earlier_one_makes(project, pin, tmp_path):
    (code := tmp_path / "code").mkdir()
    project.commit({"kiln/lid.py": "a = 1\n"})
    (code / "1.patch").write_text(project.git("diff", "HEAD^") + "\n")
    (code / "2.patch").write_text(patch_of(project, {"kiln/lid.py": "a = 2\n", OVEN: edited(15)}))
    project.git("reset", "--hard", pin)
    made = project.commit({OVEN: edited(15, to="0")})
    assert [each[1:] for each in hunks(checked(project, pin, made, code))] == [
        ("patch_conflicts", OVEN, True, (made,))
    ]


def test_a_stale_patch_that_makes_the_file_hides_no_other(project, tried, tmp_path):
    patch = patch_of(project, {OVEN: edited(15)})
    (tmp_path / "code").mkdir()
    (tmp_path / "code/a.patch").write_text(f"--- /dev/null\n+++ b/{OVEN}\n@@ -0,0 +1 @@\n+a = 1\n")
    made = project.commit({OVEN: edited(15, to="0")})
    assert hunks(tried(patch)) == [(5, "patch_conflicts", OVEN, True, (made,))]


def test_a_refusal_that_no_hunk_explains_is_unchecked(project, tried):
    patch = patch_of(project, {OVEN: edited(15), "kiln/empty.py": ""})
    project.commit({"kiln/empty.py": ""})
    assert [each.place for each in tried(patch).unchecked] == ["fix.patch"]


def test_a_file_that_the_clone_lacks_leaves_the_patch_unchecked(project, tried):
    patch = patch_of(project, {OVEN: edited(15)})
    blob = project.git("rev-parse", f"HEAD:{OVEN}")
    project.commit({OVEN: edited(15, to="0")})
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (unchecked,) = tried(patch).unchecked
    assert (unchecked.place, "pullbook sync" in unchecked.reason) == ("fix.patch", True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patches")
    repo = GitRepository(folder / "kiln.git")
    repo.commit("Start (#1)", files={"kiln/__init__.py": "", OVEN: TEXT})
    repo.tag("v1.0")
    repo.commit("Mend a step (#2)", files={OVEN: edited(15), "kiln/empty.py": ""})
    repo.commit("Mend the next (#3)", files={OVEN: edited(15, 16)})
    repo.tag("v2.0")
    return Site(folder / "site", history=[{"repo": "octo/kiln", "git": str(repo.path), "pin": "v1.0"}])


def test_a_conflict_fails_the_gate_with_its_pull_request(site):
    hunk = "@@ -14,3 +14,3 @@\n step_14 = 14\n-step_15 = 15\n+step_15 = 0\n step_16 = 16\n"
    site.write("app/fix.patch", f"--- a/{OVEN}\n+++ b/{OVEN}\n{hunk}")
    said = site.run("upgrade", "--code", str(site.root / "app"), "--exit-code", exit_code=3).stdout
    assert f"Your patch conflicts with {OVEN}. First in v2.0. #2 Mend a step" in said
    assert "fix.patch:3" in said


@pytest.mark.parametrize(
    ("number", "applies", "words"),
    [("1", None, []), ("2", True, ["applies cleanly."]), ("3", False, ["does not apply cleanly"])],
)
def test_show_says_whether_a_change_that_the_pin_lacks_applies_there(site, number, applies, words):
    data, schema = json.loads(site.run("show", number, "--format", "json").stdout), json.loads(schema_json())
    assert data["applies_to_pin"] is applies
    jsonschema.validate([data], {**schema, "contains": {"$ref": "#/$defs/shown"}})
    lines = [line for line in site.run("show", number).stdout.splitlines() if "On your pin" in line]
    assert all(word in line for word, line in zip(words, lines, strict=True))
