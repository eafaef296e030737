"""From a package to its repository, or else to its wheels."""

import pytest

from tests.checkup.support import BREAKS, NEW, OLD, SOURCE, Kiln, publish, pulls_of, step_of

BY_REPOSITORY = ("kiln", "octo/kiln", "v1.0", "v2.0")
BY_WHEELS = ("kiln", None, "1.0", "2.0")


@pytest.mark.parametrize("ref", ["v1.0", "{}", "{:.8}"])
def test_a_git_url_names_it(app, kiln, index, ref):
    app.write({"requirements.txt": f"git+https://github.com/octo/kiln.git@{ref.format(kiln.first)}\n"})
    assert (step_of(app.package()), index.requests) == (BY_REPOSITORY, [])


def test_the_start_of_a_commit_that_no_tag_has_is_found(app, kiln):
    between = kiln.git.git("rev-parse", f"{kiln.drop}^")
    app.write({"requirements.txt": f"kiln @ git+https://github.com/octo/kiln@{between[:9]}\n"})
    package = app.package()
    assert (package["from"], pulls_of(package)) == (between, [[7]])


@pytest.mark.parametrize(
    ("ref", "cause"), [("main", "a branch, which moves"), ("v9", "no tag v9"), ("f" * 40, "no commit")]
)
def test_a_git_url_that_names_no_commit_is_never_sent_to_an_index(app, kiln, index, ref, cause):
    app.write({"requirements.txt": f"kiln @ git+https://github.com/octo/kiln@{ref}\n"})
    assert (cause in app.package(exit_code=1)["problem"], index.requests) == (True, [])


def test_installed_metadata_names_it(app, kiln, index):
    app.install("kiln", "1.0", {"kiln/__init__.py": OLD}, SOURCE)
    assert (step_of(app.package()), index.requests) == (BY_REPOSITORY, [])


def test_a_local_clone_is_only_read(app, kiln, tmp_path):
    clone = kiln.git.clone(tmp_path / "kiln")
    app.write({"pyproject.toml": '[tool.pullbook]\nrepos = { kiln = "../kiln" }\n'})
    before = {path: path.stat().st_mtime_ns for path in clone.rglob("*")}
    assert pulls_of(app.package()) == [[7]]
    assert {path: path.stat().st_mtime_ns for path in clone.rglob("*")} == before


def test_a_git_url_may_name_a_folder(app, github):
    url = Kiln(github, "Octo/Kiln").git.path.as_uri()
    app.write({"requirements.txt": f"kiln @ git+{url}@v1.0\n"})
    assert "= #7 Drop the cone" in app.run(exit_code=3).stdout


def test_the_table_names_it(app, github, index):
    Kiln(github, "NVIDIA/TransformerEngine", "other", "transformer_engine")
    app.write({"requirements.txt": "transformer_engine[pytorch]==1.0\n"})
    app.write({"app.py": BREAKS.replace("kiln", "transformer_engine")})
    assert (app.package()["repo"], index.requests) == ("NVIDIA/TransformerEngine", [])


def test_the_index_names_it_and_says_which_release_is_the_latest(app, kiln, index):
    publish(index, metadata=SOURCE)
    kiln.git.commit("Never published", files={kiln.file: OLD})
    kiln.git.tag("v3.0")
    package = app.package()
    assert (step_of(package), pulls_of(package), index.downloads) == (BY_REPOSITORY, [[7]], [])


@pytest.mark.parametrize(
    ("upstream", "reason"),
    [
        (None, "octo/kiln was not found"),
        ({"name": "other"}, "octo/kiln, which its metadata names, does not name it"),
        ({"module": "generator"}, "kiln was not found among the packages of octo/kiln"),
        ("v1.0", "octo/kiln has no tag for 1.0"),
        ("v2.0", "octo/kiln has no tag for 2.0"),
    ],
)
def test_a_repository_that_is_not_the_packages_gives_way_to_its_wheels(app, github, index, upstream, reason):
    publish(index, metadata=SOURCE)
    if isinstance(upstream, str):
        remote = Kiln(github).git
        remote.git("tag", f"other-{upstream}", upstream)
        remote.git("tag", "--delete", upstream)
    elif upstream:
        Kiln(github, **upstream)
    assert f"only wheels were compared, since {reason}" in app.run(exit_code=3).stdout
    package = app.package("--offline")
    assert (step_of(package), pulls_of(package)) == (BY_WHEELS, [[]])


def test_metadata_gets_no_token_and_leads_to_no_other_host(app, kiln, index, github, elsewhere, token):
    github.repository("octo/kiln", private=True)
    publish(index, metadata=f"{SOURCE}Project-URL: Repository, {elsewhere.url}/octo/kiln\n")
    assert step_of(app.package()) == BY_WHEELS
    assert ({request.headers["Authorization"] for request in github.requests}, elsewhere.requests) == (
        {None},
        [],
    )
    app.write({"pyproject.toml": '[tool.pullbook]\nrepos = { kiln = "octo/kiln" }\n'})
    assert step_of(app.package()) == BY_REPOSITORY


def test_with_neither_a_repository_nor_a_wheel_it_says_so(app):
    problem = app.package(exit_code=1)["problem"]
    assert "its index has no package kiln" in problem
    assert "`repos`" in problem


def test_stubs_that_a_build_writes_are_read_from_the_wheels_and_pull_requests_from_git(app, github, index):
    start = "from torch._C import *\n"
    remote = github.git("pytorch/pytorch")
    remote.commit("Start", files={"torch/__init__.py": start + OLD, "torch/_C/__init__.pyi.in": "${hints}\n"})
    remote.tag("v1.0")
    remote.commit("Drop the cone (#7)", files={"torch/__init__.py": start + NEW})
    remote.tag("v2.0")
    stubs = "torch/_C/__init__.pyi"
    app.install(
        "torch", "1.0+cpu", {"torch/__init__.py": start + OLD, stubs: "def eig(a: int) -> int: ...\n"}
    )
    index.publish("torch", "2.0", {"torch/__init__.py": start + NEW, stubs: ""})
    app.write({"requirements.txt": None, "app.py": BREAKS.replace("kiln", "torch") + "torch.eig(1)\n"})
    package = app.package()
    assert [finding["line"] for finding in package["findings"]] == [3, 4]
    assert (pulls_of(package), package["problem"], len(index.downloads)) == ([[7], []], None, 1)
    app.write({"requirements.txt": "torch @ git+https://github.com/pytorch/pytorch@v1.0\n"})
    assert (
        "its stubs exist only in its wheels"
        in app.package("--pins", app.root / "requirements.txt")["problem"]
    )


def test_tags_that_have_stopped_do_not_hide_a_release_and_nor_does_a_missing_wheel(app, kiln, index):
    index.publish("kiln", "1.0", {"kiln/__init__.py": OLD}, SOURCE)
    assert step_of(app.package()) == BY_REPOSITORY
    index.publish("kiln", "2.0", {"kiln/__init__.py": NEW}, SOURCE)
    kiln.git.git("tag", "--delete", "v2.0")
    app.install("kiln", "1.0", {"kiln/__init__.py": OLD}, SOURCE)
    assert step_of(app.package()) == BY_WHEELS


def test_a_late_commit_on_an_old_branch_is_still_behind_and_one_after_the_release_is_not(app, kiln):
    kiln.git.branch("stable", kiln.first)
    for branch, exit_code in (("stable", 3), ("main", 0)):
        commit = kiln.git.commit("Mend", branch, files={"MENDED": branch})
        app.write({"requirements.txt": f"kiln @ git+https://github.com/octo/kiln@{commit}\n"})
        assert app.package(exit_code=exit_code)["to"] == ("v2.0" if exit_code else commit)


def test_a_version_with_no_wheel_and_a_computed_name_still_has_its_repository(app, github, index):
    Kiln(github, files={"pyproject.toml": None, "setup.py": "setup(name=about['title'])\n"})
    index.publish("kiln", "2.0", {"kiln/__init__.py": NEW}, SOURCE)
    assert step_of(app.package()) == BY_REPOSITORY


def test_a_compiled_package_is_known_by_its_stub_and_without_one_is_not_cleared(app, index):
    front = {"kiln/__init__.py": "from .kiln import *\n", "kiln/kiln.abi3.so": ""}
    for version, stub in (
        ("1.0", {"kiln/__init__.pyi": OLD}),
        ("2.0", {"kiln/__init__.pyi": NEW}),
        ("3.0", {}),
    ):
        index.publish("kiln", version, front | stub)
    assert app.package("--package", "kiln==2.0")["problem"] is None
    assert "kiln/kiln of kiln is compiled, and has no stub" in app.package(exit_code=1)["problem"]
