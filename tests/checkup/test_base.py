"""`--base`: whatever changed of a package that the code uses is checked, or is said not to be."""

from contextlib import closing

import pytest

from tests.checkup.support import BREAKS, NEW, OLD, WORKS, docker, plan_of, publish, steps_of, uv_lock
from tests.remote.index import FakeIndex
from tests.repositories import git

MARKED = "kiln==1.0; python_version < '3.12'\nkiln==2.0; python_version >= '3.12'\n"


@pytest.mark.parametrize(
    ("before", "after", "file"),
    [
        ({}, {"requirements.txt": "kiln==2.0\n"}, "requirements.txt"),
        ({"requirements.txt": MARKED}, {"requirements.txt": "kiln==2.0\n"}, "requirements.txt"),
        (
            {"requirements.txt": "kiln==2.0\n", "uv.lock": uv_lock("1.0")},
            {"uv.lock": None},
            "requirements.txt",
        ),
        (
            {"a/Dockerfile": docker("kiln==1.0")},
            {"a/Dockerfile": None, "b/Dockerfile": docker("kiln==2.0")},
            "b/Dockerfile",
        ),
        ({}, {"requirements.txt": None, "uv.lock": uv_lock("2.0")}, "uv.lock"),
        (
            {"requirements.txt": "-r pins/a.cfg\n", "pins/a.cfg": "kiln==1.0\n"},
            {"requirements.txt": "kiln==2.0\n"},
            "requirements.txt",
        ),
        (
            {"a/Dockerfile": docker("kiln==0.5"), "b/Dockerfile": docker("kiln==1.0")},
            {"b/Dockerfile": docker("kiln==2.0")},
            "b/Dockerfile",
        ),
    ],
)
def test_base_gives_the_pins_that_changed(app, before, after, file):
    app.commit(before)
    app.write(after)
    app.install("kiln", "0.1", {"kiln/__init__.py": OLD})
    assert steps_of(plan_of(app, "HEAD")) == [("kiln", "1.0", "2.0", file)]


def test_base_passes_over_what_is_the_same_new_or_unused(app, index):
    app.commit({"requirements.txt": "kiln==1.0\nunused==1.0\n", "b.py": "import clay\n"})
    app.write({"requirements.txt": "unused==2.0\nclay==1.0\nkiln==1.0.0\n"})
    text = app.run("--base", "HEAD", exit_code=0).stdout
    assert ("not seen to be used by your code: unused." in text, index.requests) == (True, [])
    app.commit()
    assert "No pin differs from HEAD." in app.run("--base", "HEAD", exit_code=0).stdout
    assert "no such commit" in app.run("--base", "--output=x", exit_code=2).stderr


@pytest.mark.parametrize(("before", "after"), [("==1.0", ">=2"), ("<2", "<3"), ("<2", "==2.0")])
def test_base_cannot_clear_a_change_to_or_from_a_range(app, before, after):
    app.commit({"requirements.txt": f"kiln{before}\n"})
    app.write({"requirements.txt": f"kiln{after}\n"})
    assert "one version" in app.package("--base", "HEAD", exit_code=1)["problem"]


def test_base_checks_a_bump_that_only_an_installed_package_meets(app):
    app.commit({"app.py": "import boardkit\n", ".gitignore": ".venv\n"})
    app.write({"requirements.txt": "kiln==2.0\n"})
    app.install("kiln", "2.0", {"kiln/__init__.py": OLD})
    app.install("boardkit", "1.0", {"boardkit/__init__.py": WORKS}, "Requires-Dist: kiln\n")
    assert steps_of(plan_of(app, "HEAD")) == [("kiln", "1.0", "2.0", "requirements.txt")]


def test_base_sees_a_submodule_move(app, kiln):
    app.commit(
        {
            "requirements.txt": None,
            ".gitmodules": '[submodule "k"]\npath = k\nurl = https://github.com/octo/kiln\n',
        }
    )
    for commit in (kiln.first, kiln.drop):
        git(app.root, "update-index", "--add", "--cacheinfo", f"160000,{commit},k")
        git(app.root, "commit", "--quiet", "--message=Move kiln")
    package = app.package("--base", "HEAD~1")
    assert (package["from"], package["to"]) == ("v1.0", "v2.0")


def test_base_reads_through_a_link_and_above_the_folder(app):
    app.write({"requirements.txt": None, "deps/prod.pins": "kiln==1.0\n", "src/main.py": WORKS})
    (app.root / "requirements.txt").symlink_to("deps/prod.pins")
    app.commit()
    app.write({"deps/prod.pins": "kiln==2.0\n"})
    assert steps_of(plan_of(app, "HEAD", folder="src")) == [("kiln", "1.0", "2.0", "../requirements.txt")]


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (
            {"requirements.txt": "kiln<2\n", "docs/requirements.txt": "kiln==1.0\n"},
            {"requirements.txt": "kiln<3\n"},
            "range",
        ),
        (
            {"requirements.txt": "kiln<2\n", "uv.lock": uv_lock("1.0")},
            {"requirements.txt": "kiln>=2\n"},
            "range",
        ),
        ({}, {"requirements.txt": "clay==1.0\n"}, "no file lists it any more"),
        (
            {"requirements.txt": None},
            {"requirements.txt": "kiln==2.0\n"},
            "no file lists this folder's packages",
        ),
        ({"requirements.txt": "oven==1.0\n"}, {"requirements.txt": "oven==2.0\n"}, "your code may import it"),
    ],
)
def test_base_says_what_it_cannot_compare(app, before, after, message):
    app.commit(before)
    app.write(after)
    assert message in app.run("--base", "HEAD", exit_code=1).stdout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"requirements.txt": "kiln<2\n", "uv.lock": uv_lock("1.0")}, {"requirements.txt": "kiln<3\n"}),
        ({"requirements.txt": "kiln<2\n"}, {"docs/requirements.txt": "kiln\n"}),
        ({"requirements.txt": "kiln<3\n", ".gitignore": "uv.lock\n"}, {"uv.lock": uv_lock("2.0")}),
    ],
)
def test_base_passes_a_change_that_moves_no_version(app, before, after):
    app.commit(before)
    app.write(after)
    assert "No pin differs" in app.run("--base", "HEAD", exit_code=0).stdout


def test_base_does_not_take_a_forks_tag_for_its_parents(app, kiln, github):
    fork = github.git("fork/kiln")
    fork.commit("Start", files={kiln.file: NEW})
    fork.tag("v1.0")
    app.commit({"requirements.txt": "kiln @ git+https://github.com/octo/kiln@v1.0\n"})
    app.write({"requirements.txt": "kiln @ git+https://github.com/fork/kiln@v1.0\n"})
    assert "in another repository" in app.package("--base", "HEAD", exit_code=1)["problem"]


def test_base_takes_each_wheel_from_its_own_index(app, index):
    for version in ("1.0", "2.0"):
        index.publish("kiln", version, {"kiln/__init__.py": OLD})
    app.commit()
    with closing(FakeIndex()) as private:
        private.publish("kiln", "2.0", {"kiln/__init__.py": NEW})
        app.write({"requirements.txt": f"--index-url {private.url}\nkiln==2.0\n"})
        app.run("--base", "HEAD", exit_code=3)


def test_base_blames_no_folder_whose_own_pin_stays(app, index):
    publish(index)
    services = {
        f"{name}/{file}": text
        for name in "ab"
        for file, text in (("requirements.txt", "kiln==1.0\n"), ("m.py", BREAKS))
    }
    app.commit({"requirements.txt": None, "app.py": None, **services})
    app.write({"a/requirements.txt": "kiln==2.0\n"})
    assert [finding["file"] for finding in app.package("--base", "HEAD")["findings"]] == ["a/m.py"]


def test_base_compares_two_commits_of_a_repository_that_has_no_tags(app, kiln):
    kiln.git.git("tag", "--delete", "v1.0", "v2.0")
    app.commit({"requirements.txt": f"kiln @ git+https://github.com/octo/kiln@{kiln.first}\n"})
    assert "no release to move to" in app.package(exit_code=1)["problem"]
    app.write({"requirements.txt": f"kiln @ git+https://github.com/octo/kiln@{kiln.drop}\n"})
    assert app.package("--base", "HEAD")["findings"][0]["entries"][0]["number"] == 7


@pytest.mark.parametrize(
    ("file", "text", "broken"),
    [
        ("svc/requirements-z.txt", "kiln=={}\n", ["svc/m.py"]),
        ("svc/Dockerfile", docker("kiln=={}"), ["app.py", "svc/m.py"]),
    ],
)
def test_base_checks_a_folder_against_any_of_its_own_pins(app, index, file, text, broken):
    publish(index)
    others = dict.fromkeys(("svc/constraints.txt", "svc/requirements.txt"), "kiln==1.0\n")
    app.commit({**others, file: text.format("1.0"), "svc/m.py": BREAKS})
    app.write({file: text.format("2.0")})
    assert [finding["file"] for finding in app.package("--base", "HEAD")["findings"]] == broken
