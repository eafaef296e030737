"""The command as a whole: its answer, its exit code, and what it keeps."""

import os
import subprocess
import sys

import pytest

from tests.checkup.support import BREAKS, NEW, OLD, REPOS, WORKS, Kiln, pulls_of, step_of


@pytest.fixture(autouse=True)
def _named_repository(app):
    app.write({"pyproject.toml": REPOS})


def test_it_names_the_line_the_change_and_the_pull_request(app, kiln, index):
    before = sorted(app.root.rglob("*"))
    text = app.run(exit_code=3).stdout
    assert "app.py:3:6: kiln v2.0 breaks your code\n   3 | kiln.fire('jug', cone=9)\n" in text
    assert "`kiln.fire()` no longer takes `cone`." in text
    assert "https://github.com/octo/kiln/pull/7 Drop the cone" in text
    package = app.package()
    assert (*step_of(package), package["source"]) == (
        "kiln",
        "octo/kiln",
        "v1.0",
        "v2.0",
        "requirements.txt:1",
    )
    assert package["findings"][0]["entries"] == [{"number": 7, "commit": kiln.drop}]
    assert (sorted(app.root.rglob("*")), index.requests) == (before, [])


def test_an_all_clear_counts_its_uses(app, kiln):
    app.write({"app.py": WORKS})
    assert "no break found; 2 uses checked" in app.run(exit_code=0).stdout


def test_a_kept_result_gives_way_to_new_code_a_new_release_and_a_new_environment(app, kiln):
    assert app.report(exit_code=3) == app.report(exit_code=3)
    app.write({"app.py": BREAKS.replace("cone=9)", "cone=9)  # pullbook: ignore")})
    assert "1 line accepted" in app.run(exit_code=0).stdout
    app.write({"app.py": f"{WORKS}import boardkit\n"})
    app.run("--package", "kiln", exit_code=0)
    app.install("boardkit", "1.0", {"boardkit/__init__.py": WORKS}, "Requires-Dist: kiln\n")
    app.run("--package", "kiln", exit_code=0)
    app.write({".venv/lib/python3.11/site-packages/boardkit/__init__.py": BREAKS})
    assert "breaks the installed boardkit 1.0" in app.run("--package", "kiln", exit_code=3).stdout
    kiln.git.commit("Bring the cone back (#8)", files={kiln.file: OLD})
    kiln.git.tag("v3.0")
    assert app.package("--package", "kiln", exit_code=0)["to"] == "v3.0"


def test_offline_it_uses_what_is_cached_and_says_what_is_not(app, kiln, github):
    assert "Run once without --offline" in app.package("--offline", exit_code=1)["problem"]
    assert github.requests == []
    online = app.report(exit_code=3)
    github.requests.clear()
    app.write({"other.py": ""})  # so that the result itself is not the kept one
    assert (app.report("--offline", exit_code=3), github.requests) == (online, [])


@pytest.mark.parametrize("version", ["1.5", "v1.5", "1.5.0"])
def test_a_package_can_be_taken_to_a_chosen_version(app, kiln, version):
    kiln.git.tag("v1.5", f"{kiln.drop}^")
    assert app.package("--package", f"Kiln=={version}", exit_code=0)["to"] == "v1.5"


@pytest.mark.parametrize("pin", ["2.0", "3.0rc1"])
def test_a_pin_at_or_past_the_latest_release_is_not_taken_back(app, kiln, pin):
    kiln.git.commit("Go on", files={kiln.file: f"{NEW}def glaze(): ...\n"})
    kiln.git.tag("v3.0rc1")
    app.write({"requirements.txt": f"kiln=={pin}\n", "app.py": "from kiln import glaze\n"})
    assert "nothing newer to check" in app.run(exit_code=0).stdout


def test_one_failure_does_not_stop_the_others(app, kiln):
    settings = REPOS.replace("{", '{ glaze = "octo/nowhere",')
    app.write({"pyproject.toml": settings, "requirements.txt": "kiln==1.0\nglaze==1.0\n"})
    glaze, checked = app.report(exit_code=3)["packages"]
    assert ("Check its name" in glaze["problem"], glaze["uses_checked"]) == (True, None)
    assert (checked["problem"], pulls_of(checked)) == (None, [[7]])


def test_a_fault_in_pullbook_is_no_all_clear(app, kiln, monkeypatch):
    monkeypatch.setattr("pullbook.check.findings.searched", lambda *_: 1 / 0)
    assert "Pullbook failed on it, with ZeroDivisionError" in app.package(exit_code=1)["problem"]


def test_it_says_when_other_packages_were_not_searched(app, kiln):
    app.write({"requirements.txt": "kiln==1.0\nboardkit==1.0\n"})
    assert "Only your own code was searched" in app.run(exit_code=3).stdout
    app.install("boardkit", "1.0", {"boardkit/__init__.py": ""})
    assert app.report(exit_code=3)["notes"] == []


def test_two_packages_of_one_repository_are_checked_each_in_its_own_folder(app, github):
    remote, names = github.git("octo/kiln"), ("kiln", "glaze")
    files = {f"libs/{n}/pyproject.toml": f'[project]\nname = "{n}"\n' for n in names}
    remote.commit("Start", files=files | {f"libs/{n}/{n}/__init__.py": OLD for n in names})
    remote.tag("kiln-v1.0"), remote.tag("glaze-v1.0")
    remote.commit("Drop the cones (#7)", files={f"libs/{n}/{n}/__init__.py": NEW for n in names})
    remote.tag("kiln-v2.0")
    app.write({"pyproject.toml": REPOS.replace("{", '{ glaze = "octo/kiln",')})
    app.write({"requirements.txt": "kiln==1.0\nglaze==1.0\n", "more.py": BREAKS.replace("kiln", "glaze")})
    glaze, kiln = app.report(exit_code=3)["packages"]
    assert (glaze["to"], glaze["findings"]) == ("glaze-v1.0", [])
    assert (kiln["to"], [finding["file"] for finding in kiln["findings"]]) == ("kiln-v2.0", ["app.py"])


def test_a_commit_inside_a_merge_is_credited_to_its_pull_request(app, github):
    kiln = Kiln(github)
    kiln.git.merge_pull(
        9, "Rename fire", "wip", "more", files=[{"NOTES": ""}, {kiln.file: "def bake(): ...\n"}]
    )
    kiln.git.tag("v3.0")
    app.write({"app.py": WORKS})
    assert "pull/9 Rename fire" in app.run(exit_code=3).stdout


def test_what_else_must_move_is_told_with_its_pull_request(app, kiln):
    needs = '[project]\nname = "kiln"\ndependencies = ["clay>=2"]\n'
    kiln.git.commit("Need more clay (#8)", files={"pyproject.toml": needs})
    kiln.git.tag("v3.0")
    app.write({"app.py": WORKS, "requirements.txt": "kiln==1.0\nclay==1.0\n"})
    text = app.run(exit_code=0).stdout
    assert "needs clay>=2, and requirements.txt:2 pins 1.0. https://github.com/octo/kiln/pull/8" in text


def test_a_patch_is_tried_though_its_files_were_never_fetched(app, github):
    kiln = Kiln(github, files={"native/oven.txt": "hot\n"})
    kiln.git.commit("Cool down (#8)", files={"native/oven.txt": "cold\n"})
    kiln.git.tag("v3.0")
    patch = "--- a/native/oven.txt\n+++ b/native/oven.txt\n@@ -1 +1 @@\n-hot\n+hotter\n"
    app.write({"app.py": WORKS, "oven.patch": patch})
    package = app.package()
    assert (package["problem"], package["findings"][0]["file"], pulls_of(package)) == (
        None,
        "oven.patch",
        [[8]],
    )


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["--package", "kiln>=2"], REPOS, "write a name, or a name and one version"),
        (["--base", "main"], REPOS, "--base needs a git repository"),
        ([], "[tool.pullbook]\npin = []\n", "`pin` is unknown. Did you mean `pins`?"),
        ([], '[tool.pullbook]\nignore = "kiln"\n', "`ignore` must be a list"),
        ([], "[tool.pullbook\n", "pyproject.toml: not valid TOML at line 1"),
    ],
)
def test_wrong_arguments_and_settings_are_explained(app, arguments, settings, message):
    app.write({"pyproject.toml": settings})
    assert message in app.run(*arguments, exit_code=2).stderr


def test_nothing_in_the_project_is_run_and_two_runs_can_share_the_cache(app, kiln):
    trap = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n"
    app.write(dict.fromkeys(("setup.py", "pip.py", "sitecustomize.py"), trap))
    command = [os.path.join(os.path.dirname(sys.executable), "pullbook"), "check"]
    runs = [subprocess.Popen(command, cwd=app.root, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert (first, [run.returncode for run in runs]) == (second, [3, 3])
    assert not (app.root / "ran").exists()
