"""The indexes that each format says that a package came from."""

import json

import pytest
from pip._internal.models.index import PyPI

from pullbook.stack.formats import read_dependencies

PUBLIC = PyPI.simple_url
OURS, MORE = "https://ours.example/simple", "https://more.example/simple"
SECRET = "https://ada:hunter2@ours.example/simple/?token=hunter2"


@pytest.fixture
def indexes(tmp_path):
    def indexes(name, text, **others):
        for file, content in {name: text, **others}.items():
            (tmp_path / file).write_text(content)
        result = read_dependencies({name: tmp_path / name})
        assert [problem for problem in result.problems if problem.severity == "error"] == []
        assert "hunter2" not in repr(result)
        return {d.package: d.indexes for d in result.found if d.package != "python"}

    return indexes


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ("",)),
        (f"-i {PUBLIC}/", ("",)),
        (f"-i{SECRET}", (OURS,)),
        (f"--index-url={MORE} --index-url '{OURS}'", (OURS,)),
        (f"--extra-index-url {OURS}", ("", OURS)),
        (f"--extra-index-url {PUBLIC} -i {OURS}", (OURS, "")),
        ("-i https://${USER}:${TOKEN}@ours.example/simple", (OURS,)),
        ("-i https://${HOST}/simple", ()),
        ("--extra-index-url ${INDEX}", ()),
        (f"-i {OURS}?user=ada@more.example", (OURS,)),
        ("-i https://ada:hunter2/x@ours.example/simple", ()),
        ("--no-index -f wheels", ()),
    ],
)
def test_pips_options_hold_for_a_whole_file_or_command(indexes, options, expected):
    both = {"a": expected, "b": expected}
    assert indexes("requirements.txt", f"a==1\n-r more\n{options}\n", more="b==1") == both
    assert indexes("requirements.txt", "a==1\n-r more\n", more=f"b==1\n{options}") == both
    script = f"pip install a==1 -r more {options}\npip install c==1"
    assert indexes("install.sh", script, more="b==1") == both | {"c": ("",)}
    assert indexes("install.sh", "pip install a==1 -c more", more=f"b==1\n{options}") == both


def test_variables_set_the_index_of_a_script(indexes):
    text = f"""FROM base
RUN pip install a==1 && PIP_EXTRA_INDEX_URL={MORE} pip install b==1
ENV PIP_INDEX_URL={SECRET}
RUN pip install c==1 && pip install -i {MORE} d==1 && uv pip install --index more={MORE} e==1
ARG PRIVATE
ENV PIP_INDEX_URL=$PRIVATE
RUN pip install f==1
"""
    expected = {"a": ("",), "b": ("", MORE), "c": (OURS,), "d": (MORE,), "e": (OURS, MORE), "f": ()}
    assert indexes("Dockerfile", text) == expected


def test_pip_config_sets_the_index_of_later_commands(indexes):
    text = f"""FROM base
RUN pip config set global.index-url {SECRET}
RUN pip install a==1 && pip config unset global.index-url && pip install b==1
"""
    assert indexes("Dockerfile", text) == {"a": (OURS,), "b": ("",)}


def test_what_comes_from_elsewhere_has_no_index(indexes):
    lines = "a @ git+https://example.com/o/a@v1\nb @ ./b\nhttps://example.com/c-1.0-py3-none-any.whl"
    assert indexes("requirements.txt", f"-i {OURS}\n{lines}") == {"a": (), "b": (), "c": ()}
    text = f"dependencies:\n- a==1\n- pip:\n  - b==1\n  - -i {OURS}\n"
    assert indexes("environment.yml", text) == {"a": (), "b": (OURS,)}
    assert indexes("list.txt", "a=1=py_0\nb=1=pypi_0\n") == {"a": (), "b": ("",)}
    table = "# Name  Version  Build  Channel\na  1  py_0  forge\nb  1  pypi_0  pypi\n"
    assert indexes("list.txt", table) == {"a": (), "b": ("",)}
    listed = [{"name": "a", "version": "1", "channel": "forge"}, {"name": "b", "version": "1"}]
    assert indexes("list.json", json.dumps(listed)) == {"a": (), "b": ("",)}


def locked(key, *rests):
    return "".join(
        f'[[{key}]]\nname = "{n}"\nversion = "1"\n{r}\n' for n, r in zip("abc", rests, strict=True)
    )


def test_a_lock_names_each_packages_index(indexes):
    expected = {"a": ("",), "b": (OURS,), "c": ()}
    sources = (f'source = {{ registry = "{url}" }}' for url in (PUBLIC, SECRET, "../wheels"))
    assert indexes("uv.lock", locked("package", *sources)) == expected

    legacy = f'source = {{ type = "legacy", url = "{SECRET}" }}'
    folder = 'source = { type = "directory", url = "c" }'
    assert indexes("poetry.lock", locked("package", "", legacy, folder) + "[metadata]") == expected

    public, other = (f'sdist = {{ url = "https://{h}/x" }}' for h in (PyPI.file_storage_domain, "o.example"))
    assert indexes("pylock.toml", locked("packages", public, f'index = "{SECRET}"', other)) == expected

    urls = {"first": PUBLIC, "ours": SECRET, "hidden": "${INDEX}"}
    meta = {"sources": [{"name": name, "url": url} for name, url in urls.items()]}
    packages = {"a": {}, "b": {"index": "ours"}, "c": {"index": "hidden"}}
    lock = {"_meta": meta, "default": {name: {"version": "==1", **rest} for name, rest in packages.items()}}
    assert indexes("Pipfile.lock", json.dumps(lock)) == expected

    project = {"pyproject.toml": f'[[tool.pdm.source]]\nname = "pypi"\nurl = "{SECRET}"'}
    assert indexes("pdm.lock", locked("package", "", "", ""), **project) == dict.fromkeys("abc", (OURS,))

    entry = "- pypi: https://ours.example/a-1-py3-none-any.whl"
    text = f"environments:\n default:\n  indexes: [{OURS}]\n  packages:\n   linux-64:\n   {entry}\n"
    assert indexes("pixi.lock", f"{text}packages:\n{entry}\n") == {"a": (OURS,)}


@pytest.mark.parametrize(
    ("setting", "expected"), [("explicit = true", ("",)), ("default = true", (OURS,)), ("", ("", OURS))]
)
def test_uv_ties_a_package_to_an_index(indexes, setting, expected):
    text = f"""[project]
dependencies = ["a==1", "b==1", "c==1"]
[tool.uv.sources]
b = [{{ index = "ours" }}, {{ index = "unused", marker = "sys_platform == 'never'" }}]
c = {{ index = "undeclared" }}
[[tool.uv.index]]
name = "ours"
url = "{SECRET}"
{setting}
"""
    assert indexes("pyproject.toml", text) == {"a": expected, "b": (OURS,), "c": ()}


@pytest.mark.parametrize(
    ("priority", "expected"), [("explicit", ("",)), ("primary", (OURS,)), ("supplemental", ("", OURS))]
)
def test_poetry_ties_a_package_to_a_source(indexes, priority, expected):
    text = f"""[tool.poetry.dependencies]
a = "1"
b = {{ version = "1", source = "ours" }}
[[tool.poetry.source]]
name = "ours"
url = "{SECRET}"
priority = "{priority}"
"""
    assert indexes("pyproject.toml", text) == {"a": expected, "b": (OURS,)}


def test_pixi_and_pipenv_name_their_indexes(indexes):
    text = f'[dependencies]\na = "1"\n[pypi-dependencies]\nb = "1"\n[pypi-options]\nindex-url = "{OURS}"'
    assert indexes("pixi.toml", text) == {"a": (), "b": (OURS,)}
    assert indexes("Pipfile", f'[packages]\na = "==1"\n[[source]]\nurl = "{OURS}"') == {"a": (OURS,)}
