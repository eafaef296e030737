"""Files of pins against a real repository, through `status`, `upgrade` and a build."""

import json
import re

import pyromark
import pytest

from tests.repositories import GitRepository
from tests.support import Site, pull

URL = "git+https://github.com/octo/app"
FORK = "git+https://ada:hunter2@github.com/ada/app"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """#3 removes a function, #5 is unreleased, and `side` is an unlisted branch that took #4."""
    repo = GitRepository(tmp_path_factory.mktemp("app") / "app.git")
    files = {
        "pyproject.toml": '[project]\nname = "Octo_Core"\n',
        "helper/pyproject.toml": '[project]\nname = "helper"\n',
        "octo/__init__.py": '__all__ = ["run"]\ndef run(): ...\n',
    }
    repo.ids = {"v1.0": repo.commit("Start", files=files)}
    repo.tag("v1.0")
    repo.ids["between"] = repo.commit("Add a log (#2)", files={"log.txt": "log"})
    repo.branch("side")
    repo.commit("Drop run (#3)", files={"octo/__init__.py": "__all__ = []\n"})
    repo.commit("Tidy up", files={"tidy.txt": "tidy"})
    repo.tag("v1.1")
    fix = repo.commit("Mend a <b>leak</b> (#4)", files={"leak.txt": "leak"})
    repo.tag("v2.0")
    repo.commit("Add a timer (#5)", files={"timer.txt": "timer"})
    repo.pick(fix, "side")
    repo.ids["side"] = repo.commit("Try a thing (#9)", "side", files={"thing.txt": "thing"})
    return repo


@pytest.fixture
def pinned(app, tmp_path):
    def pinned(*texts, **history):
        names = [f"{letter}-requirements.txt" for letter, _ in zip("ab", texts, strict=False)]
        source = {"repo": "octo/app", "git": str(app.path), **history}
        site = Site(tmp_path / "site", history=[source], stack={"pins": names})
        for name, text in zip(names, texts, strict=True):
            site.write(
                name, f"other==7\n{text.format(**{k.replace('.', ''): v for k, v in app.ids.items()})}\n"
            )
        return site

    return pinned


def status(site):
    return json.loads(site.run("status", "--format", "json").stdout)


def test_a_version_is_set_against_the_latest_release(app, pinned):
    assert status(pinned("octo.core==1.0.0+cu128"))["repositories"] == [
        {"repo": "octo/app", "pin": "v1.0", "commit": app.ids["v1.0"], "source": "a-requirements.txt:2"}
        | {"latest": "v2.0", "behind": 2, "changes": 4, "breaks": 1, "problem": None}
        | {"newest_safe": None, "steps": None}
    ]


@pytest.mark.parametrize(
    ("texts", "commit", "behind"),
    [
        ([f"{URL}@v1.0"], "v1.0", 2),
        ([f"{URL}@{{v10}}"], "v1.0", 2),
        (["octo-core==2.0+{between:.8}"], "between", 2),
        ([f"octo-core @ {FORK}@{{between}}"], "between", 2),
        ([f"{URL}@main", f"{URL}@{{between}}"], "between", 2),
        (["octo-core>=1", "octo-core==1.0\nhelper==2.0"], "v1.0", 2),
    ],
)
def test_what_settles_a_pin(app, pinned, texts, commit, behind):
    result = pinned(*texts).run("status", "--format", "json")
    (row,) = json.loads(result.stdout)["repositories"]
    assert (row["commit"], row["behind"], result.stderr) == (app.ids[commit], behind, "")


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        (["octo-core>=1"], "octo-core may be any version in the range >=1."),
        ([f"{URL}@side"], "octo/app follows the branch side, which moves."),
        ([URL], "octo/app follows the default branch, which moves."),
        ([f"{URL}@1.0"], "follows 1.0, which is no known tag"),
        (["helper==1.1"], "helper is one of several packages in octo/app, and has no tag of its own"),
        (["octo-core==1.0.1"], "is at version 1.0.1, for which octo/app has no tag."),
        (["octo-core==1.0+1234567"], "is at commit 1234567, which the clone of octo/app lacks."),
        ([f"{FORK}@{'ab' * 20}"], "from the fork ada/app, at commit abababababab, which octo/app lacks."),
        ([f"octo-core @ {FORK}@v1.0"], "from the fork ada/app, at v1.0."),
        (["octo-core==1.0", "octo-core==1.1"], "at 1.0, but b-requirements.txt:2 has octo-core at 1.1."),
        (["octo-core==1.0", "octo-core>1"], "at 1.0, but b-requirements.txt:2 has octo-core at >1."),
    ],
)
def test_what_stands_in_the_way_is_said_and_no_tag_is_picked(pinned, texts, said):
    site = pinned(*texts)
    result = site.run("status", "--format", "json")
    (row,) = json.loads(result.stdout)["repositories"]
    assert (row["pin"], row["commit"], row["behind"]) == (None, None, None)
    assert said in row["problem"]
    assert result.stderr == f"warning: a-requirements.txt:2: {row['problem']}\n"
    assert "hunter2" not in result.output
    assert said in site.run("upgrade", exit_code=2).stderr


CLONE = "git clone https://github.com/octo/app && cd app\n"
MOVES = ("pull origin main", "pull", "merge origin/side", "rebase main", "cherry-pick 1234567")


@pytest.mark.parametrize(
    ("name", "text", "unsettled_at"),
    [
        *(("a.sh", f"{CLONE}git checkout v1.0\ngit {move}", 3) for move in MOVES),
        ("a.sh", f"{CLONE}git checkout v1.0\nif true; then git pull; fi", 3),
        ("a.sh", f"{CLONE}if true; then git checkout v1.0; fi\ngit pull", 3),
        ("a.sh", f"{CLONE}git checkout v1.0\ncd src && git pull", 3),
        ("a.sh", f"{CLONE}git checkout v1.0\ngit -C src checkout v2.0", 3),
        ("a.sh", f"{CLONE}git checkout v1.0\ngit clone https://github.com/a/b\ngit -C b pull", None),
        ("a.sh", f"{CLONE}git pull\ngit checkout v1.0", None),
        ("a.sh", f"{CLONE}git checkout v1.0\ngit -C ../other pull", None),
        ("a.sh", "pip install octo-core==1.0\npip install -U octo-core", 2),
        ("a.sh", f"pip install {URL}@v1.0\npip install --force-reinstall octo-core", 2),
        ("a.sh", "pip install octo-core==1.0\npip install 'octo-core>1'", 2),
        ("a.sh", "pip install octo-core==1.0\npip install octo-core==$V", 2),
        ("a.sh", "pip install octo-core==1.0\npip install octo-core\npip install -U pip", None),
        ("a.sh", "pip install -U octo-core\npip install -U octo-core==1.0", None),
        ("a.txt", 'octo-core==1.0; python_version<"3.8"\nocto-core>=1; python_version>="3.8"', 2),
        ("a.txt", 'octo-core==1.0; python_version<"3.8"\nocto-core', 2),
        ("a.txt", 'octo-core==1.0; python_version<"3.8"', None),
        ("a.txt", 'octo-core==1.0\nocto-core>=1; python_version>="3.8"', None),
        ("a.txt", "octo-core==1.0; os_name=='nt'\nocto-core>=1 ; os_name == 'nt'", 1),
        ("a.txt", "octo-core==1.0; python_version<'3.8'\nocto-core>=1 ; python_version < '3.8'", None),
        ("a.txt", "octo-core==1.1; os_name=='nt'\nocto-core==1.0; os_name!='nt'", None),
        ("a.sh", f"pip install {URL}@v1.1\npip install octo-core==1.0", None),
        ("a.sh", f"pip install {URL}@v1.0\npip install 'octo-core>1'", 2),
        ("a.sh", f"pip install {URL}@v1.0\npip uninstall -y octo-core", 2),
        ("a.sh", f"pip install octo-core==1.1\n{CLONE}git checkout v1.0\npip install .", None),
        ("a.sh", "pip install octo-core==1.0\n[ -n $A ] && pip uninstall -y octo-core", 2),
        ("a.sh", "pip install octo-core==1.0\n/usr/x/bin/pip uninstall -y octo-core", 2),
        ("a.sh", "if a; then pip install octo-core==1.0\nelse pip install octo-core; fi", 2),
        ("Dockerfile", f"FROM x\nRUN pip install {URL}@v1.1\nFROM x\nRUN pip install octo-core==1.0", None),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\n"
            'octo-core = [{version = "1.0", python = "<3.8"}, {version = "^1", python = ">=3.8"}]',
            2,
        ),
    ],
)
def test_a_later_step_or_another_marker_unsettles_a_pin(app, tmp_path, name, text, unsettled_at):
    site = Site(
        tmp_path / "site", history=[{"repo": "octo/app", "git": str(app.path)}], stack={"pins": [name]}
    )
    site.write(name, text)
    result = site.run("status", "--format", "json")
    (row,) = json.loads(result.stdout)["repositories"]
    if unsettled_at:
        assert row["pin"] is None
        assert result.stderr.startswith("warning: ") and f"{name}:{unsettled_at}" in result.stderr
    else:
        assert (row["pin"], result.stderr) == ("v1.0", "")


def test_a_commit_outranks_another_file_s_version_with_a_warning(pinned):
    result = pinned("octo-core==2.0", f"{URL}@{{v10}}").run("status")
    assert "octo/app    v1.0" in result.stdout
    assert "at 2.0, but the commit at b-requirements.txt:2 outranks it" in result.stderr


def test_the_settings_outrank_the_files(pinned):
    (row,) = status(pinned("octo-core>=1", pin="2.0"))["repositories"]
    assert (row["pin"], row["source"], row["behind"], row["breaks"]) == ("v2.0", "mkdocs.yml", 0, 0)
    assert status(pinned("helper==1.1", packages=["Helper"]))["repositories"][0]["pin"] == "v1.1"


def test_a_file_of_pins_that_names_no_repository_leads_to_packages(pinned):
    assert "list that under its history's packages" in pinned("renamed==1.0").run("status").stdout
    assert "Nothing says" not in pinned("renamed==1.0", packages=["renamed"]).run("status").stdout


def followed(site):
    site.seed(
        pull(2, "Add a log"),
        pull(4, "Mend a <b>leak</b>"),
        pull(5, "Add a timer"),
        pull(6, "Wait", state="OPEN"),
    )
    site.seed(pull(1, "Elsewhere", repo="octo/lib"), name="lib.json")
    site.write("seeds/drop.note.md", "---\npr: octo/app#3\n---\nWe call this.\n")
    return {row["number"]: (row["in_pin"], row["smallest_upgrade"]) for row in status(site)["followed"]}


def test_a_followed_pull_request_is_in_the_pin_or_has_its_smallest_upgrade(pinned):
    rest = {1: (None, None), 2: (True, None), 3: (False, "v1.1"), 5: (False, None), 6: (False, None)}
    assert followed(pinned(f"{URL}@{{between}}")) == rest | {4: (False, "v2.0")}
    assert followed(pinned(f"{URL}@{{side}}"))[4] == (True, None)


def test_text_and_markdown_say_the_same(pinned):
    site = pinned("octo-core==1.0")
    followed(site)
    html = pyromark.html(
        site.run("status", "--format", "markdown").stdout, options=pyromark.Options.ENABLE_TABLES
    )
    for printed in (site.run("status").stdout, html):
        assert "2 releases, 4 changes" in printed
        assert "Not in your pin. The smallest upgrade that has it is v1.1." in printed
    assert ("<td>a-requirements.txt:2</td>" in html, "<b>" in html) == (True, False)


def test_upgrade_and_show_start_from_a_pinned_commit(app, pinned):
    site = pinned(f"{URL}@{{side}}")
    (move,) = json.loads(site.run("upgrade", "--format", "json").stdout)
    assert (move["from_commit"], [entry["number"] for entry in move["lost"]]) == (app.ids["side"], [9])
    site.run("show", "4", "--in", "pin")
    site.run("show", "3", "--in", "pin", "--exit-code", exit_code=3)


def test_a_pinned_commit_changes_no_entry(pinned):
    def said(site):
        stories = (site.run("show", number).stdout for number in (2, 3, 4, 5))
        of_the_pin = r" Your version, \w+, (has|does not have) it\.|  On your pin .*\n"
        return site.entries(), [re.sub(of_the_pin, "", story) for story in stories]

    assert said(pinned(f"{URL}@{{side}}")) == said(pinned())


def test_a_lesser_package_is_found_by_its_own_tags(tmp_path):
    repo = GitRepository(tmp_path / "app.git")
    files = {"setup.cfg": "[metadata]\nname = app\n", "core/setup.cfg": "[metadata]\nname = app-core\n"}
    for tag in ("core-v1.0", "v1.0", "v2.0"):
        repo.tag(tag, repo.commit(f"Release {tag}", files=files))
    history = [{"repo": "octo/app", "git": str(repo.path)}]
    site = Site(tmp_path / "site", history=history, stack={"pins": ["frozen"]})
    for line, tag in (("app-core==1.0", "core-v1.0"), ("app==1.0", "v1.0")):
        site.write("frozen", line)
        assert status(site)["repositories"][0]["pin"] == tag


def test_a_missing_file_of_pins_is_a_problem(pinned):
    site = pinned("octo-core==1.0")
    (site.root / "a-requirements.txt").unlink()
    assert "a-requirements.txt: this file of pins cannot be read" in site.run("status").stderr


def test_the_settings_decide_what_the_files_leave_open(app, tmp_path):
    def pin(**stack):
        history = [{"repo": "octo/app", "git": str(app.path)}]
        site = Site(tmp_path / str(len(stack)), history=history, stack={"pins": ["a.txt"], **stack})
        site.write(
            "a.txt",
            "octo-core==1.0; python_version < '3.11'\n"
            "octo-core==1.1; python_version >= '3.11' and os_name == 'posix'\n"
            "octo-core==2.0; python_version >= '3.11' and os_name == 'nt'\n",
        )
        return status(site)["repositories"][0]

    assert "that the files leave open. Set `stack.python`" in pin()["problem"]
    assert (pin(python="3.10")["pin"], pin(python="3.12", platform="windows")["pin"]) == ("v1.0", "v2.0")


@pytest.mark.parametrize(
    ("line", "tag", "said"),
    [
        ("first==1.0", "v1.0", None),
        ("brief==2.0", "v2.0", None),
        ("last==4.0", "v4.0", None),
        ("first>=1", None, "first may be any version"),
        ("first==1.5", None, "for which octo/app has no tag"),
        ("first==4.0", None, None),
    ],
)
def test_a_package_is_matched_by_the_name_that_it_had_at_its_version(tmp_path, line, tag, said):
    repo = GitRepository(tmp_path / "app.git")
    for number, name in enumerate(("first", "brief", "first", "last"), 1):
        files = {"pyproject.toml": f'[project]\nname = "{name}"\n'}
        repo.tag(f"v{number}.0", repo.commit(f"Call it {name}", files=files))
    site = Site(
        tmp_path / "site", history=[{"repo": "octo/app", "git": str(repo.path)}], stack={"pins": ["frozen"]}
    )
    site.write("frozen", f"other==1.0\n{line}")
    (row,) = status(site)["repositories"]
    assert row["pin"] == tag
    assert said in row["problem"] if said else row["problem"] is None
