"""What an upgrade does to the packages in the user's environment, and what else must move with it."""

import json
from textwrap import dedent

import pytest

from pullbook.check.code.environments import environments_for
from tests.repositories import GitRepository
from tests.support import Site

PACKAGES = "venv/lib/python3.11/site-packages"
BROKEN = "from kiln import glaze\n"
NOT_LOADED = "nothing shows that your code loads this module"


def project(python, needs, **extras):
    lines = ["[project]", 'name = "octo-kiln"', f'requires-python = "{python}"', f"dependencies = {needs}"]
    lines += ["[project.optional-dependencies]", *(f"{name} = {each}" for name, each in extras.items())]
    return {"pyproject.toml": "\n".join(lines)}


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    repo = GitRepository(tmp_path_factory.mktemp("kiln") / "kiln.git")
    steady = {"test": ["probe==2"], "dev": ["probe==2"], "plot": ["chart<2"]}
    code = "def glaze(): ...\ndef _ash(): ...\ndef fire(heat=1, fuel=None): ...\n"
    start = project(">=3.8", ["clay"], gpu=["spark-plug>=1"], plot=["chart<2"])
    repo.commit("Start (#1)", files=start | {"kiln/__init__.py": code})
    repo.tag("v1.0")
    repo.commit("Slim down (#2)", files={"kiln/__init__.py": "def fire(heat=2): ...\n"})
    repo.commit("Drop old Pythons (#3)", files=project(">=3.10", ["clay"], gpu=["spark-plug>=1"], **steady))
    repo.commit("New spark (#4)", files=project(">=3.10", ["clay"], gpu=["spark_plug>=2.9"], **steady))
    needs = ["clay>=1,<3", "sand<1; python_version<'3.11'"]
    repo.commit("Add caps (#5)", files=project(">=3.10", needs, gpu=["spark-plug>=2.9,<2.12"], **steady))
    repo.tag("v2.0")
    return {"repo": "octo/kiln", "git": str(repo.path)}


@pytest.fixture
def site(kiln, tmp_path):
    site = Site(tmp_path / "site", history=[kiln])
    site.write("app/main.py", "import board\n")
    return site


def install(site, name, files, needs=("octo-kiln",), version="1.0"):
    site.write("app/venv/pyvenv.cfg", "version = 3.11.0\n")
    info = f"app/{PACKAGES}/{name}-{version}.dist-info"
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {need}" for need in needs)]
    site.write(f"{info}/METADATA", "\n".join(lines))
    site.write(f"{info}/RECORD", "".join(f"{path},,\n" for path in files))
    for path, text in files.items():
        site.write(f"app/{PACKAGES}/{path}", dedent(text))
    return site.root / info


def run(site, *arguments, code="app", exit_code=0):
    ends = "--from", "1.0", "--to", "2.0", "--code", str(site.root / code)
    return site.run("upgrade", "kiln", *ends, *arguments, exit_code=exit_code).stdout


def upgrade(site, **options):
    return json.loads(run(site, "--format", "json", **options))[0]


def doubts(site):
    uses = (use for change in upgrade(site)["interface"] for use in change["uses"])
    return {f"{use['file'].removeprefix(PACKAGES + '/')}:{use['line']}": use["doubt"] for use in uses}


def conflicts(site):
    found = upgrade(site)["conflicts"]
    return [(c["name"], c["pinned"], c["source"], [e["number"] for e in c["entries"]]) for c in found]


def test_a_package_that_breaks_is_told_apart_in_every_format(site):
    install(site, "board", {"board/__init__.py": BROKEN})
    site.write("app/.gitignore", "venv\n")
    for form in ("text", "markdown"):
        text = run(site, "--exit-code", "--format", form, exit_code=3)
        order = ["1 installed package", "board 1.0 breaks", "Slim down", f"{PACKAGES}/board/__init__.py:1"]
        assert sorted(order, key=text.index) == order
        assert "of your code will break" not in text
    [change] = [change for change in upgrade(site)["interface"] if change["uses"]]
    assert [entry["number"] for entry in change["entries"]] == [2]
    assert [use["package"] for use in change["uses"]] == [{"name": "board", "version": "1.0"}]


@pytest.mark.parametrize("record", [b"", b"\xff", b"\n\n"])
def test_an_environment_beside_the_code_is_found_and_needs_no_list_of_files(site, record):
    (install(site, "board", {"board/__init__.py": BROKEN}) / "RECORD").write_bytes(record)
    site.write("app/src/main.py", "import board\n")
    assert f"../{PACKAGES}/board/__init__.py:1" in run(site, "--exit-code", code="app/src", exit_code=3)


def test_beside_a_whole_project_only_a_usual_name_is_its_environment(tmp_path):
    for name in ("app/pyproject.toml", "scripts/run.py", "other/pyvenv.cfg"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    assert environments_for(tmp_path / "scripts", []) == [tmp_path / "other"]
    assert environments_for(tmp_path / "app", []) == []
    (tmp_path / "other").rename(tmp_path / ".venv")
    assert environments_for(tmp_path / "app", []) == [tmp_path / ".venv"]


@pytest.mark.parametrize(
    ("folder", "needs", "is_listed"),
    [("my board", ["octo-kiln"], True), ("my board", [], False), ("app/board", ["octo-kiln"], False)],
)
@pytest.mark.parametrize("is_legacy", [False, True])
def test_an_editable_package_outside_the_code_is_not_checked(site, folder, needs, is_listed, is_legacy):
    info, source = install(site, "boards", {}, needs), site.root / folder
    if is_legacy:
        source.mkdir()
        info.rename(source / "boards.egg-info")
        info.with_name("boards.egg-link").write_text(f"{source}\n.")
    else:
        (info / "direct_url.json").write_text(
            json.dumps({"url": source.as_uri(), "dir_info": {"editable": True}})
        )
    said = run(site, "--exit-code", exit_code=int(is_listed))
    assert ("boards is installed as editable" in said) == is_listed


def test_only_a_module_that_is_loaded_breaks_for_certain(site):
    start = '''\
        """
        import board.extra
        """
        from . import (
            core,
        )
        def later():
            from . import extra, hidden
        '''
    files = dict.fromkeys(
        ["board/core.py", "board/extra.py", "board/script.py", "board/tests/__init__.py"], BROKEN
    )
    install(site, "board", files | {"board/__init__.py": start, "board/hidden.py": "from kiln import _ash\n"})
    assert doubts(site) == {
        "board/core.py:1": None,
        "board/extra.py:1": NOT_LOADED,
        "board/hidden.py:1": NOT_LOADED,
    }


def test_a_name_that_is_served_on_demand_loads_its_module(site):
    start = "if TYPE_CHECKING:\n    from .a import A\n    from .b import B\ndef __getattr__(name): ...\n"
    install(site, "board", {"board/__init__.py": start, "board/a.py": BROKEN, "board/b.py": BROKEN})
    site.write("app/main.py", "from board import A\n")
    assert doubts(site) == {"board/a.py:1": None, "board/b.py:1": NOT_LOADED}


def test_a_line_in_a_function_is_certain_only_if_the_code_leads_to_it(site):
    source = """\
        import kiln
        class Base:
            def __init__(self):
                kiln.fire(fuel=1)
                if self.is_shiny:
                    kiln.glaze()
            def polish(self):
                kiln.glaze()
        class Board(Base): ...
        kiln.fire()
        try:
            from kiln import glaze
        except ImportError:
            pass
        """
    install(site, "board", {"board.py": source})
    site.write("app/main.py", "import board\nboard.Board()\n")
    assert doubts(site) == {
        "board.py:4": None,
        "board.py:6": "it runs only under a condition",
        "board.py:8": "nothing shows that your code calls `polish`",
    }


def test_packages_count_by_what_they_require_and_what_imports_them(site):
    install(site, "board", {"board.py": "import middle\n"}, ["middle"])
    install(site, "middle", {"middle.py": BROKEN}, ["inner>=1.8.*"])
    install(site, "inner", {"inner.py": BROKEN})
    install(site, "optional", {"optional/__init__.py": BROKEN}, ["octo-kiln; extra == 'hot'"])
    install(site, "stranger", {"stranger/__init__.py": BROKEN}, ["kiln"])
    install(site, "idle", {"idle/__init__.py": BROKEN})
    assert doubts(site) == {
        "middle.py:1": None,
        "idle/__init__.py:1": "nothing shows that your code imports idle",
    }
    site.write("app/main.py", "import optional\n")
    assert doubts(site)["optional/__init__.py:1"] is None


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    import board\nexcept ImportError:\n    pass\n",
        "import kiln\nkiln.glaze = print\nimport board\n",
    ],
)
def test_code_that_copes_passes_the_gate(site, code):
    install(site, "board", {"board/__init__.py": BROKEN})
    site.write("app/main.py", code)
    assert "board 1.0 may break" in run(site, "--exit-code")


def test_what_cannot_be_read_is_not_passed(site):
    install(site, "board", {"board.py": "import kiln\ndef (\n"})
    (install(site, "torn", {}) / "METADATA").write_bytes(b"\xff")
    places = [each["place"] for each in upgrade(site)["unchecked"]]
    assert places == [f"{PACKAGES}/torn-1.0.dist-info", f"{PACKAGES}/board.py"]


def test_an_installed_bound_that_leaves_the_target_out_is_told(site):
    install(site, "board", {"board.py": "import kiln\n"}, ["Octo_Kiln<2"])
    install(
        site, "easy", {}, ["octo-kiln<3", "octo-kiln<2; extra == 'old'", "octo-kiln<2; python_version<'3.9'"]
    )
    assert "board 1.0 needs Octo_Kiln<2, which leaves out 2.0." in (text := run(site, "--exit-code"))
    assert "1 installed package that imports it was checked too." in text
    assert [c["required_by"]["name"] for c in upgrade(site)["conflicts"]] == ["board"]


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("spark-plug==2.2", ("spark-plug", "2.2", [4])),
        ("spark-plug==2.12.0", ("spark-plug", "2.12.0", [5])),
        ("git+https://example.com/octo/SparkPlug.git@v2.2.1", ("spark-plug", "2.2.1", [4])),
        ("spark-plug==2.10+cu12", None),
        ("clay==3.1", ("clay", "3.1", [5])),
        ("clay>=3", ("clay", ">=3", [5])),
        ("clay>=0.5", None),
        ("probe==1", None),
        ("chart==2", None),
    ],
)
def test_extras_and_upper_bounds_count_for_what_is_pinned(site, line, found):
    site.write("app/requirements.txt", f"{line}\n")
    assert conflicts(site) == ([(*found[:2], "requirements.txt:1", found[2])] if found else [])


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (".python-version", "{}\n", ""),
        ("pyproject.toml", '[project]\nrequires-python = ">={}"\n', ":2"),
        ("Dockerfile", "# Ours\nFROM python:{}-slim\n", ":2"),
        ("venv/pyvenv.cfg", "home = /usr\r\nversion_info = {}.2\r\n", ""),
    ],
)
def test_the_users_python_must_be_one_that_the_target_takes(site, name, text, line):
    site.write("app/requirements.txt", "clay==2\n")
    site.write(f"app/{name}", text.format("3.9"))
    assert [(c[0], *c[2:]) for c in conflicts(site)] == [("python", name + line, [3])]
    site.write(f"app/{name}", text.format("3.10"))
    assert conflicts(site) == []


def test_the_environment_gives_the_versions_that_no_file_pins(site):
    install(site, "clay", {}, (), "3.0")
    install(site, "sand", {}, (), "2.0")
    assert conflicts(site) == [("clay", "3.0", f"{PACKAGES}/clay-3.0.dist-info", [5])]
    site.write("app/requirements.txt", "clay==2\n")
    assert conflicts(site) == []


@pytest.mark.parametrize("publish_code", [False, True])
def test_the_site_names_packages_only_if_asked(site, kiln, publish_code):
    install(site, "board", {"board.py": BROKEN})
    site.write("pins.txt", "octo-kiln==1.0\nclay==3.1\n")
    stack = {"pins": ["pins.txt"], "code": ["app"], "publish_code": publish_code}
    site.configure({"history": [kiln], "stack": stack})
    site.run("generate")
    page = site.read("docs/changelog/index.md")
    assert "1 installed package that your code imports will break." in page
    assert "1 other version in your stack must move with it." in page
    page += "".join(file.read_text("utf-8") for file in site.root.glob("docs/changelog/*/release-*.md"))
    assert [said in page for said in ("board 1.0 breaks", "board.py:1", "pins 3.1")] == [publish_code] * 3


def test_patches_and_c_stay_out_of_a_site_that_the_code_holds(site, kiln):
    for name in ("fix.patch", "main.c", "main.py", "notes.txt"):
        site.write(f"docs/{name}", "")
    site.configure({"history": [kiln], "stack": {"code": ["."]}})
    site.run("build")
    assert [file.name for file in (site.root / "site").glob("[fmn]*.*")] == ["notes.txt"]
