"""The releases between a pin and the latest, in a clone that is filled as it is read."""

import pytest

from pullbook.checkup.project import UserProject
from pullbook.checkup.run import Run
from pullbook.checkup.upgrades import check_project
from pullbook.model.steps import Steps
from pullbook.progress import silent
from tests.checkup.support import BREAKS, NEW, OLD, REPOS, WORKS, publish
from tests.remote.github import Reply

STEPS = Steps((("v2.0", 0, 0), ("v3.0", 1, 0), ("v4.0", 1, 0)), "v2.0")


def release(github, app, *texts):
    remote = github.git("octo/kiln")
    for number, text in enumerate(texts, 1):
        files = {f"kiln/{name}.py": f"{text}# {name} {number}\n" for name in ("__init__", "a", "b", "c")}
        remote.commit("Work", files=files | {"pyproject.toml": f'[project]\nname = "kiln"\n# {number}\n'})
        remote.tag(f"v{number}.0")
    app.write({"pyproject.toml": REPOS})


def checked(app, offline=False):
    (package,) = check_project(Run(UserProject(app.root, ()), offline, silent, print), {}, None).packages
    return package


def firsts(package):
    return [line.finding.first_release for line in package.lines]


@pytest.fixture
def packs(github, monkeypatch):
    """Has an item for each pack that was asked for. Those after `packs.most` are refused."""

    class Packs(list):
        most = 1000

    usual, packs = github.reply, Packs()

    def reply(*request):
        answer = usual(*request)
        packs.extend([answer] if b"PACK" in answer.body else [])
        return Reply(503) if len(packs) > packs.most else answer

    monkeypatch.setattr(github, "reply", reply)
    return packs


def test_the_steps_are_the_same_from_the_cache_and_offline(app, github):
    release(github, app, OLD, OLD, NEW, NEW)
    assert (checked(app).steps, checked(app).steps, firsts(checked(app))) == (STEPS, STEPS, ["v3.0"])
    app.write({"app.py": f"{BREAKS}# edited\n"})
    assert checked(app, offline=True).steps == STEPS


def test_the_fetches_do_not_grow_with_the_releases(app, github, packs):
    release(github, app, *[OLD] * 15, *[NEW] * 15)
    app.write({"app.py": f"{BREAKS}import kiln.a, kiln.b, kiln.c\n"})
    assert checked(app).steps.newest_safe == "v15.0"
    assert len(packs) < 16


def test_a_failed_fetch_of_the_releases_costs_only_the_steps(app, github, packs, tmp_path, monkeypatch):
    release(github, app, OLD, OLD, NEW, NEW)
    checked(app)
    packs.most = len(packs) - 1
    packs.clear()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
    package = checked(app)
    assert (package.problem, firsts(package)) == (None, [None])
    assert package.steps == Steps((("v4.0", 1, 0),), None, is_whole=False)
    packs.most = 1000
    assert checked(app).steps == STEPS


def test_wheels_vouch_only_for_the_target(app, index):
    publish(index)
    package = checked(app)
    assert (package.steps, firsts(package)) == (Steps((("2.0", 1, 0),), None, is_whole=False), [None])
    app.write({"app.py": WORKS})
    assert checked(app).steps.newest_safe == "2.0"


def test_a_folder_with_its_own_pin_has_its_own_steps(app, github):
    release(github, app, OLD, OLD, NEW, NEW)
    app.write({"app.py": WORKS, "old/app.py": BREAKS, "old/requirements.txt": "kiln==2.0\n"})
    packages = check_project(Run(UserProject(app.root, ()), False, silent, print), {}, None).packages
    assert {each.old: each.steps.newest_safe for each in packages} == {"v1.0": "v4.0", "v2.0": "v2.0"}


def test_no_release_is_called_safe_if_a_file_of_pins_was_not_read(app, github):
    release(github, app, OLD, OLD, NEW, NEW)
    app.write({"uv.lock": "[[["})
    assert checked(app).steps == STEPS._replace(newest_safe=None)
