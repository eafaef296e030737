"""What is fetched, and hosts that misbehave."""

import os
import time
from pathlib import Path

import pytest

from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import every_object
from tests.checkup.support import NEW, OLD, REPOS, SOURCE, WORKS, Kiln, publish, pulls_of
from tests.remote.github import HANG_UP, Reply


def cached_clone():
    (clone,) = Path(os.environ["XDG_CACHE_HOME"]).glob("pullbook/clones/*.git")
    return clone


def test_only_what_the_question_needs_is_fetched(app, github):
    remote, file = github.git("octo/kiln"), "kiln/__init__.py"
    ancient = remote.commit(
        "Start", at="2020-01-01T00:00:00+00:00", files={file: "", "data/big.bin": "0" * 999}
    )
    remote.commit("Fire", at="2025-01-01T00:00:00+00:00", files={file: OLD, "tests/test_a.py": "a = 1\n"})
    remote.tag("v1.0")
    drop = remote.commit("Drop the cone (#7)", files={file: f"{NEW}# soon\n", "NOTES": "one"})
    remote.commit("Tidy (#8)", files={file: NEW, "NOTES": "two"})
    remote.tag("v2.0")
    later = remote.commit("Go on", files={file: ""})
    unneeded = {
        ancient,
        later,
        *remote.git("rev-parse", "main:data/big.bin", "main:tests/test_a.py", f"{drop}:NOTES").split(),
    }
    app.write({"pyproject.toml": REPOS})
    code = (app.root / "app.py").read_text()
    app.write({"app.py": WORKS})
    app.run(exit_code=0)
    assert every_object(Clone(cached_clone())).isdisjoint({drop, *unneeded})
    app.write({"app.py": code})
    assert pulls_of(app.package()) == [[7]]
    assert every_object(Clone(cached_clone())).isdisjoint(unneeded)


def test_a_release_branch_that_was_cut_years_ago_is_followed_back(app, github):
    remote, file = github.git("octo/kiln"), "kiln/__init__.py"
    remote.commit("Start", at="2015-01-01T00:00:00+00:00", files={file: OLD})
    remote.branch("stable")
    remote.commit("Drop the cone (#7)", files={file: NEW})
    remote.commit("Mend (#8)", "stable", at="2025-01-01T00:00:00+00:00", files={"NOTES": "one"})
    remote.commit("Mend (#9)", files={"NOTES": "two"})
    remote.tag("v1.0", "stable"), remote.tag("v2.0")
    app.write({"pyproject.toml": REPOS})
    assert pulls_of(app.package()) == [[7]]


def stall(_):
    time.sleep(5)
    return HANG_UP


def cut_off(reply):
    return reply._replace(body=reply.body[: len(reply.body) * 2 // 3])


def garble(reply):
    return reply._replace(body=reply.body[:-30] + b"x" * 20 + reply.body[-10:])


FAULTS = {
    "slow": stall,
    "refuses": lambda _: Reply(403),
    "fails": lambda _: Reply(503),
    "redirects": lambda _: Reply(
        302, headers=(("Location", "/octo/kiln.git/info/refs?service=git-upload-pack"),)
    ),
    "lies": garble,
    "hangs up": lambda _: HANG_UP,
    "cuts off": cut_off,
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("packs_served", [0, 3])
def test_a_git_host_that_misbehaves_fails_the_check_and_harms_no_cache(
    app, kiln, github, monkeypatch, fault, packs_served
):
    monkeypatch.setattr("pullbook.remote.git.STALL_SECONDS", 1 if fault == "slow" else 120)
    app.install("kiln", "1.0", {"kiln/__init__.py": OLD}, SOURCE)
    usual, packs = github.reply, []

    def reply(*request):
        answer = usual(*request)
        packs.extend([answer] if b"PACK" in answer.body else [])
        return FAULTS[fault](answer) if len(packs) > packs_served else answer

    monkeypatch.setattr(github, "reply", reply)
    package = app.package(exit_code=1)
    assert (package["findings"], package["uses_checked"]) == ([], None)
    assert "git failed: " in package["problem"]
    assert "run again" in package["problem"]
    monkeypatch.setattr(github, "reply", usual)
    assert pulls_of(app.package()) == [[7]]


def test_a_host_that_sends_another_pack_than_was_asked_for_is_not_believed(app, kiln, github, monkeypatch):
    app.write({"pyproject.toml": REPOS})
    usual, packs = github.reply, []

    def reply(*request):
        answer = usual(*request)
        packs.extend([answer] if b"PACK" in answer.body else [])
        return packs[1] if len(packs) > 2 and answer is packs[-1] else answer

    monkeypatch.setattr(github, "reply", reply)
    assert "run again" in app.package(exit_code=1)["problem"]
    monkeypatch.setattr(github, "reply", usual)
    assert pulls_of(app.package()) == [[7]]


def test_a_renamed_repository_is_followed(app, github):
    Kiln(github, "octo/oven")
    app.write({"pyproject.toml": REPOS})
    github.intercept = lambda path: (
        "kiln" in path and Reply(301, headers=(("Location", path.replace("kiln", "oven")),))
    )
    assert pulls_of(app.package()) == [[7]]


@pytest.mark.parametrize("damage", [b"", b"x" * 2000])
def test_a_damaged_clone_never_gives_a_wrong_answer_and_heals(app, kiln, damage):
    app.write({"pyproject.toml": REPOS})
    app.run(exit_code=3)
    for file in [*cached_clone().glob("objects/pack/*.pack"), *cached_clone().parent.parent.glob("store/*")]:
        file.chmod(0o600)
        file.write_bytes(damage)
    assert pulls_of(app.package()) == [[7]]


@pytest.mark.parametrize("reply", [Reply(503), Reply(403), HANG_UP], ids=["fails", "refuses", "hangs up"])
def test_an_index_that_misbehaves_fails_the_check_and_harms_no_cache(app, index, reply):
    publish(index)
    index.intercept = lambda path: reply if path.endswith("2.0-py3-none-any.whl") else None
    assert "pip failed: " in app.package(exit_code=1)["problem"]
    index.intercept = lambda path: None
    assert len(app.package()["findings"]) == 1
