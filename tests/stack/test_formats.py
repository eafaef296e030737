"""Each format of pins, read from a real file."""

import json

import pytest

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
    assert rows(read("requirements.txt", f"# pins \\\n--index-url {URL}\n{line}\n")) == [(3, *expected)]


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


def test_a_dockerfile(read):
    text = f"""FROM base
ARG TAG=v1.0
ENV LIB 2.0
# RUN pip install hidden==1
RUN --mount=type=cache,target=/c X=1 python -m pip install -r r.txt --index-url {URL} \\
    # it's needed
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
        (9, None, "octo/one", "ref", "dev"),
        (11, None, "octo/two", "commit", ID),
        (12, "listed", None, "version", "3"),
        (13, "inner", None, "version", "4"),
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
    assert str(problem).startswith(said)
