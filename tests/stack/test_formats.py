"""Each format of pins, read from a real file."""

import json

import pytest

from pullbook.stack.dependency import FROM_FOLDER
from pullbook.stack.formats import read_dependencies
from tests.repositories import git

ID = "1a2b3c4d" * 5
URL = "https://ada:hunter2@github.com/Octo/App.git"


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        result = read_dependencies({name: tmp_path / name})
        assert "hunter2" not in repr(result)
        return result

    return read


def rows(result):
    assert result.problems == ()
    return [
        (d.line, d.package or None, d.repository and d.repository.repo, d.by, d.value) for d in result.found
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("My_App[gpu] == 1.2 ; python_version > '3'  # why", ("my-app", None, "version", "1.2")),
        ("app==1.2 \\\n  --hash=sha256:00", ("app", None, "version", "1.2")),
        ("app==1.2+cu128", ("app", None, "version", "1.2+cu128")),
        ("app==1.2+0123456", ("app", None, "commit", "0123456")),
        ("app==2.8.0a0+5228986c39.nv25.06", ("app", None, "commit", "5228986c39")),
        ("app==1.2+d20260101", ("app", None, "version", "1.2+d20260101")),
        ("app==1.*", ("app", None, "range", "==1.*")),
        ("app", ("app", None, "range", "")),
        (f"app @ git+{URL}@{ID}#subdirectory=py", ("app", "octo/app", "commit", ID)),
        (f"-e git+{URL}@release/1.2#egg=app", ("app", "octo/app", "ref", "release/1.2")),
        ("git+https://${TOKEN}@github.com/octo/app", (None, "octo/app", "branch", "")),
        ("git+https://ada:a/b@hunter2@github.com/octo/app@v1", (None, "octo/app", "ref", "v1")),
        ("git+ssh://git@github.com/octo/app.git@refs/tags/v1", (None, "octo/app", "ref", "v1")),
        ("app @ https://github.com/octo/app/archive/refs/tags/v1.zip", ("app", "octo/app", "ref", "v1")),
        ("https://example.com/app-1.2%2Bcu1-py3-none-any.whl?t=hunter2", ("app", None, "version", "1.2+cu1")),
    ],
)
def test_a_requirement(read, line, expected):
    found = rows(read("requirements.txt", f"# pins \\\n--index-url {URL}\n{line}\nlib==2"))
    assert (found[0], len(found)) == ((3, *expected), 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("app @ file:///src/app", "a folder"), ("app==${V}", "a variable"), (f"git+{URL}@$R", "a variable")],
)
def test_a_requirement_that_pins_nothing_says_why(read, line, cause):
    (found,) = read("requirements.txt", line).found
    assert (found.by, cause in found.value) == ("unknown", True)


def test_included_files_are_read_once_under_their_own_names(read, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/base").write_text("-r ../frozen\nlib==2\n")
    result = read("frozen", "-c more/base\r\n-r gone.txt\r\napp==1\r\n".encode("utf-16"))
    assert [d.place for d in result.found] == ["more/base:2", "frozen:3"]
    assert [p.place for p in result.problems] == ["gone.txt"]


LOCKS = {
    "uv.lock": ('source = { registry = "x" }', f'source = {{ git = "{URL}?branch=main#{ID}" }}', ""),
    "poetry.lock": (
        "",
        f'[package.source]\ntype = "git"\nurl = "{URL}"\nreference = "main"\nresolved_reference = "{ID}"',
        '[metadata]\ncontent-hash = "0"',
    ),
    "pdm.lock": ("", f'git = "{URL}"\nref = "main"\nrevision = "{ID}"', '[metadata]\ncontent_hash = "0"'),
    "pylock.dev.toml": ("", f'vcs = {{ type = "git", url = "{URL}", commit-id = "{ID}" }}', ""),
}


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize("name", LOCKS)
def test_a_lock_file_is_told_by_its_name_or_its_content(read, name, is_renamed):
    header, (indexed, from_git, end) = "[[packages]]" if "pylock" in name else "[[package]]", LOCKS[name]
    text = f'{header}\nname = "lib"\nversion = "2.0"\n{indexed}\n'
    text += f'{header}\nname = "app"\nversion = "1.0"\n{from_git}\n{end}'
    assert rows(read("saved" if is_renamed else name, text)) == [
        (2, "lib", None, "version", "2.0"),
        (6, "app", "octo/app", "commit", ID),
    ]


def test_pyproject(read):
    text = f"""[project]
dependencies = [
  "app>=1",
  "lib==2.0; os_name == 'posix'",
]
[dependency-groups]
dev = ["tool<3", {{include-group = "x"}}]
[tool.uv.sources]
app = {{ git = "{URL}", branch = "dev" }}
[tool.poetry.dependencies]
old = "^1.2"
exact = {{ version = "1.2" }}
"""
    assert sorted(rows(read("pyproject.toml", text))) == [
        (4, "lib", None, "version", "2.0"),
        (7, "tool", None, "range", "<3"),
        (9, "app", "octo/app", "branch", "dev"),
        (11, "old", None, "range", "^1.2"),
        (12, "exact", None, "version", "1.2"),
    ]


def test_pip_inspect(read):
    installed = [
        {"metadata": {"name": "lib", "version": "2.0"}},
        {
            "metadata": {"name": "App", "version": "1"},
            "direct_url": {"url": URL, "vcs_info": {"commit_id": ID}},
        },
        {
            "metadata": {"name": "own", "version": "1+g1a2b3c4"},
            "direct_url": {"url": "file:///own", "dir_info": {}},
        },
    ]
    assert rows(read("image.json", json.dumps({"version": "1", "installed": installed}, indent=2))) == [
        (6, "lib", None, "version", "2.0"),
        (12, "app", "octo/app", "commit", ID),
        (24, "own", None, "commit", "1a2b3c4"),
    ]


def test_conda(read):
    text = "dependencies:\n- a=1.11\n- b==1.11\n- forge::c=1.11=py_0\n- d >=2\n- pip:\n  - e==3\n"
    assert [(line, name, by, value) for line, name, _, by, value in rows(read("env.yaml", text))] == [
        (2, "a", "range", "==1.11.*"),
        (3, "b", "version", "1.11"),
        (4, "c", "version", "1.11"),
        (5, "d", "range", ">=2"),
        (7, "e", "version", "3"),
    ]


def test_a_dockerfile(read, tmp_path):
    (tmp_path / "r.txt").write_text("filed==5")
    text = f"""FROM base
ARG TAG=v1.0
ENV LIB 2.0
COPY r.txt .
RUN --mount=type=cache,target=/c X=1 python -m pip install -r r.txt --index-url {URL} \\
    # it's not RUN pip install hidden==1
    "lib==${{LIB}}" git+{URL}@$TAG > log && echo pip install said==1
WORKDIR /src
RUN git clone --depth 1 -b dev https://github.com/octo/one && git clone https://github.com/octo/two.git t
RUN cd t && git fetch origin {ID} && \\
    git checkout FETCH_HEAD && git checkout -- file
RUN ["pip", "install", "listed[x]==3"]
RUN bash -ec 'uv pip install inner==${{A:-${{B:-4}}}}'
"""
    assert rows(read("Dockerfile.gpu", text)) == [
        (7, "lib", None, "version", "2.0"),
        (7, None, "octo/app", "ref", "v1.0"),
        (1, "filed", None, "version", "5"),
        (12, "listed", None, "version", "3"),
        (13, "inner", None, "version", "4"),
        (9, None, "octo/one", "ref", "dev"),
        (11, None, "octo/two", "commit", ID),
    ]


def test_a_script_does_not_choose_between_its_branches(read):
    text = f"""if [ -n "$NEW" ]; then V=2; else V=1; fi
pip install lib==$V
if [ ! -d App ]; then git clone {URL}; git -C App checkout v1; fi
git clone https://github.com/octo/two; cd two
if true; then git checkout v2; fi
"""
    assert [(row[0], row[3]) for row in rows(read("install.sh", text))] == [
        (2, "unknown"),
        (3, "ref"),
        (4, "branch"),
        (5, "ref"),
    ]


def test_submodules(read, tmp_path):
    text = f'[submodule "a.b"]\n\tpath = x/a\n\turl = {URL}\n'
    text += '[submodule "lib"]\n\tpath = lib\n\turl = ../lib.git\n'
    assert "git cannot read" in read(".gitmodules", text).problems[0].message
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", "git@github.com:octo/train.git")
    for path in ("x/a", "lib"):
        git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{ID},{path}")
    git(tmp_path, "commit", "-m", "Add submodules")
    assert rows(read(".gitmodules", text)) == [
        (1, None, "octo/app", "commit", ID),
        (4, None, "octo/lib", "commit", ID),
    ]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("uv.lock", f'a = 1\nb = "{URL}\n', "uv.lock: this is not a valid uv lock file at line 2."),
        ("uv.lock", "package = [1]", "uv.lock: this is not a valid uv lock file."),
        ("environment.yml", f"dependencies:\n- {URL}: : :\n", "environment.yml: this is not a valid conda"),
        ("requirements.txt", f"app==1\nsee {URL}", "requirements.txt:2: this line is no requirement."),
        ("requirements.txt", f"-r {URL}", "requirements.txt:1: the file that this line includes is not read"),
        ("notes.md", "Some words.", "notes.md: this is no file of pins"),
    ],
)
def test_a_bad_file_is_named_and_never_quoted(read, name, text, said):
    (problem,) = read(name, text).problems
    assert (problem.severity, str(problem)[: len(said)]) == ("error", said)


CONFLICT = "<<<<<<< HEAD\napp==1\n=======\napp==2\n>>>>>>> main\n"
UV = 'version = 1\n[[package]]\nname = "app"\nversion = "1.0"\nsource = { registry = "x" }\n'


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        *(
            (name, CONFLICT, "conflict marker at line 1")
            for name in ("requirements.txt", "Dockerfile", "a.sh", "uv.lock", "setup.py", "frozen")
        ),
        *(
            (name, "", "not a valid")
            for name in ("uv.lock", "pdm.lock", "pylock.toml", "Pipfile.lock", "pixi.lock")
        ),
        ("uv.lock", UV + 'dependencies = [{ name = "lib" }]', "not whole"),
        ("poetry.lock", '[[package]]\nname = "app"\nversion = "1.0"', "not whole"),
        ("Pipfile.lock", '{"_meta": {}, "default": {"app": {"vers', "not a valid"),
        ("requirements.txt", "app==1 \\\n", "not whole"),
        ("requirements.txt", "app==1; os_name ==", "no requirement"),
        ("requirements.txt", "-app==1", "no requirement"),
        ("pyproject.toml", '[project]\ndependencies = ["app=1"]', "no requirement"),
        ("environment.yml", "dependencies:\n- app and more", "no package"),
        ("list.txt", "Package Version\n------- -------\napp\n", "no name and version"),
        ("setup.py", "setup(", "not a valid setup file"),
        ("a.sh", "if true; then\npip install app==1", "not valid shell"),
        ("Dockerfile", "FROM x\nRUN <<END\npip install app==1", "has no end"),
        ("Dockerfile", "FROM x\nRUN pip install \\\n", "not whole"),
        ("Dockerfile", "FROM x\nRUN pip install lib\n  app==1", "line 3 is no instruction"),
    ],
)
def test_whatever_is_not_read_is_an_error(read, name, text, said):
    problems = read(name, text).problems
    assert {(problem.severity, said in problem.message) for problem in problems} == {("error", True)}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("setup.py", "from setuptools import setup\nsetup(install_requires=fetch())", "only by running it"),
        ("a.sh", "f() { f; f; }; f", "too many calls"),
        ("a.sh", "pip install -r gone.txt", "was not found"),
        ("a.sh", 'pip install -r "$FILE"', "no fixed path"),
        ("a.sh", "uv export > r.txt; pip install -r r.txt", "written or edited"),
        ("a.sh", f"git clone {URL}; pip install -r App/r.txt", "in a repository that the script clones"),
        ("a.sh", "pip install $(cat r.txt)", "depends on a variable"),
        ("a.sh", "cat r.txt | xargs -n 1 pip install", "by xargs"),
        ("a.sh", "pip install --new-option a=b", "not understood"),
    ],
)
def test_what_only_running_a_file_would_tell_is_a_gap(read, name, text, said):
    result = read(name, text)
    assert {said in gap.value for gap in result.gaps} == {True}
    assert {(problem.severity, said in problem.message) for problem in result.problems} == {("warning", True)}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("list", "# packages in environment at /env:\n#\napp   1.0   py_0\n", [("version", "1.0")]),
        ("list", "# Name  Version  Build\nall   custom   0\napp   1.0   0\n", [("version", "1.0")]),
        ("list", "Package Version Location\napp     1.0     /src\nlib 2\n", [("unknown", FROM_FOLDER)]),
        ("list", "Package Version Location Installer\napp     1.0     /lib     pip\n", [("version", "1.0")]),
        ("requirements.txt", "# Name  Version  Build\napp==1.0\n", [("version", "1.0")]),
        ("pixi.toml", '[pypi-dependencies]\napp = {\n  version = "==1.0",\n}', [("version", "1.0")]),
        (
            "pixi.lock",
            f"packages:\n- &app\n  conda_source: app[1f] @ git+{URL}#{ID}\n"
            "environments: {default: {packages: {linux-64: [*app]}}}",
            [("commit", ID)],
        ),
        ("a.sh", '[ -n "$BASH" ] || exec bash "$0"\npip install app==1.0', [("version", "1.0")]),
    ],
)
def test_the_older_and_newer_spellings_of_a_format(read, name, text, expected):
    assert [row[3:] for row in rows(read(name, text)) if row[1] == "app"] == expected


def test_a_file_that_is_too_large_is_an_error(tmp_path):
    with (tmp_path / "uv.lock").open("wb") as stream:
        stream.truncate(60_000_000)
    (problem,) = read_dependencies({"uv.lock": tmp_path / "uv.lock"}).problems
    assert (problem.severity, "is over 50,000,000 bytes" in problem.message) == ("error", True)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("requirements.txt", "# nothing yet", "it names no package"),
        ("requirements.txt", "app>=1", "only ranges"),
        ("uv.lock", "version = 1", "it names no package"),
        ("Dockerfile", "FROM x\nRUN pip install .", "at Dockerfile:2 is installed from a folder"),
    ],
)
def test_a_file_that_pins_nothing_says_why(read, name, text, cause):
    (problem,) = read(name, text).problems
    assert (problem.severity, cause in problem.message) == ("warning", True)


def test_ranges_need_no_warning_beside_their_lock(tmp_path):
    texts = {"pyproject.toml": '[project]\ndependencies = ["app>=1"]', "uv.lock": UV}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert read_dependencies({name: tmp_path / name for name in texts}).problems == ()


BUILD = "https://example.com/forge/linux-64/app-1.10-py_0.conda"
PIXI = f"""version: 6
environments:
  default:
    packages:
      linux-64:
      - conda: {BUILD}
packages:
- conda: {BUILD}
"""


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("Pipfile.lock", '{"_meta": {},\n"default": {"app": {"version": "==1.10"}}}', 2),
        ("Pipfile", '[packages]\napp = "==1.10"', 2),
        ("pixi.lock", PIXI, 6),
        ("saved", PIXI.replace(f"conda: {BUILD}", "pypi: https://example.com/app-1.10-py3-none-any.whl"), 6),
        ("pixi.lock", PIXI.replace("\n- conda:", "\n- kind: conda\n  url:"), 6),
        ("pixi.toml", '[target.linux-64.dependencies]\napp = "==1.10"', 2),
        ("pyproject.toml", '[tool.pixi.pypi-dependencies]\napp = "==1.10"', 2),
        ("pyproject.toml", '[tool.poetry.dev-dependencies]\napp = "1.10"', 2),
        ("setup.py", 'V = ["app==1.10"]\nsetup(name="mine", extras_require={"gpu": V})', 1),
        ("setup.cfg", "[options]\ninstall_requires =\n  app==1.10", 3),
        ("list", "Package Version\n------- -------\napp     1.10\n\n[notice] There is a newer pip", 3),
        ("requirements.txt", "Using Python 3.12\nPackage Version\n------- -------\napp     1.10", 4),
        ("list", '[{"name": "app", "version": "1.10"}]', 1),
        ("list", '[\n{"build_number": 0,\n"name": "app", "version": "1.10"}]', 3),
        ("list", "# packages at /e:\n#\n# Name  Version  Build  Channel\napp  1.10  pypi_0  pypi", 4),
        ("list", "List of packages\n\n  Name  Version  Build  Channel\n──────\n  app  1.10  py_0  forge", 5),
        ("requirements.txt", "# platform: linux-64\napp=1.10=py_0", 2),
        ("list", f"@EXPLICIT\n{BUILD}#0a1b", 2),
        ("list", "forge/linux-64::app-1.10-py_0", 1),
        ("wheels", "https://example.com/v2/app-1.10-1-cp312-cp312-linux_x86_64.whl#sha256=00", 1),
        ("requirements.txt", "./wheels/app-1.10-py3-none-any.whl[gpu] ; os_name == 'posix'", 1),
        ("requirements.txt", "# Name Version\rapp==1.10 \\\r\t--hash=sha256:00\r", 2),
    ],
)
def test_each_way_to_list_a_version(read, name, text, line):
    assert rows(read(name, text)) == [(line, "app", None, "version", "1.10")]


@pytest.mark.parametrize(
    "text",
    [
        "Package Version Editable project location\n------- ------- ---\napp     1.0     /src/app",
        '[{"name": "app", "version": "1.0", "editable_project_location": "/src/app"}]',
        "# Name  Version  Build  Channel\napp  1.0  dev_0  <develop>",
        "app=1.0=dev_0",
    ],
)
def test_the_version_of_an_editable_install_is_no_pin(read, text):
    assert [found.by for found in read("list", text).found] == ["unknown"]


def test_setup_py_is_never_run(read, tmp_path):
    (tmp_path / "requirements.txt").write_text("# why\napp==1  # old\n")
    text = f'open({str(tmp_path / "ran")!r}, "w")\n'
    text += 'setup(install_requires=open("requirements.txt").readlines())'
    assert [(found.place, found.value) for found in read("setup.py", text).found] == [
        ("requirements.txt:2", "1")
    ]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("built", "by"), [("1.0.0+cu1", "version"), ("0.9", "unknown")])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("uv.lock", UV + 'wheels = [{ url = "https://example.com/app-BUILT-py3-none-any.whl" }]'),
        ("poetry.lock", UV + 'files = [{ file = "app-BUILT.tar.gz" }]\n[metadata]'),
        ("pdm.lock", UV + 'files = [{ file = "app-BUILT.tar.gz" }]'),
        ("pylock.toml", UV.replace("package", "packages") + 'sdist = { name = "app-BUILT.tar.gz" }'),
    ],
)
def test_a_locked_version_must_be_that_of_its_files(read, name, text, built, by):
    assert [found.by for found in read(name, text.replace("BUILT", built)).found] == [by]
