"""Requirements and names are read from packaging files, none of which is run."""

import pickle

import pytest

from pullbook.interface.packaging.files import package_names, requirements, setup_lines
from pullbook.model.requirements import is_raised

NEEDS = {
    "needs/requirements.txt": "# all\n-r more-requirements.txt\n",
    "needs/more-requirements.txt": "leaf>=2 # why",
}
HELPED = """
from tools.versions import oldest
def needs():
    run = []
    run.append("leaf>=2")
    return run, ["pytest"]
if __name__ == "__main__":
    run, test = needs()
    setuptools.setup(name="Tea_Pot", python_requires=f">={oldest()}", install_requires=run)
"""
OPENED = """
with open(os.path.join(os.path.dirname(__file__), "needs", "requirements.txt")) as file:
    needs = [line.strip() for line in file if not line.startswith("#")]
options = dict(name="tea-pot", python_requires=">=3.9")
options["install_requires"] = needs
setup(**options)
"""
PROJECT = '[project]\nname = "tea.pot"\nrequires-python = ">=3.9"\n'
CFG = "[metadata]\nname = tea-pot\n[options]\npython_requires = >= 3.9\ninstall_requires ="


def commit(files):
    return {path: path for path in files}, lambda path: None if files[path] is None else files[path].encode()


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": PROJECT + 'dependencies = ["leaf>=2"]\noptional-dependencies.a = ["milk"]'},
        {
            "pyproject.toml": PROJECT + 'dynamic = ["dependencies"]\n[tool.setuptools.dynamic]\n'
            'dependencies.file = ["needs/requirements.txt"]'
        },
        {
            "pyproject.toml": '[tool.poetry]\nname = "tea-pot"\n[tool.poetry.dependencies]\n'
            'python = "^3.9"\nleaf = "^2 || ^3"\nmilk = {version = "1", optional = true}'
        },
        {"setup.cfg": CFG + "\n  leaf >= 2", "setup.py": "setup()"},
        {"setup.cfg": CFG + " file: needs/requirements.txt"},
        {"setup.py": HELPED, "tools/versions.py": 'def oldest():\n    return ".".join(map(str, (3, 9)))'},
        {"setup.py": OPENED, "pyproject.toml": '[build-system]\nrequires = ["wheel"]'},
        {"python/setup.cfg": CFG + " leaf>=2"},
    ],
)
def test_each_form_gives_the_same_facts(files):
    found = requirements(*commit(files | NEEDS))
    assert [(item.name, item.specifier) for item in found.items] == [("python", ">=3.9"), ("leaf", ">=2")]
    assert (found.complete, found.unread) == (True, ())
    assert pickle.loads(pickle.dumps(found)) == found
    assert package_names(*commit(files | NEEDS)).names == ("tea-pot",)


def test_a_requirement_names_the_file_that_holds_it():
    found = requirements(*commit({"setup.py": OPENED} | NEEDS))
    assert [item.file for item in found.items] == ["setup.py", "needs/more-requirements.txt"]


def test_what_only_running_would_tell_makes_the_list_incomplete():
    source = 'a = ["leaf"]\nif gpu():\n    a += ["steam>=1"]\nsetup(install_requires=a + more())'
    found = requirements(*commit({"setup.py": source}))
    assert [(item.name, item.conditional) for item in found.items[1:]] == [("leaf", False), ("steam", True)]
    assert not found.complete


def test_setup_is_never_run(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w').write('x')\nsetup(install_requires=['leaf'])"
    assert requirements(*commit({"setup.py": source})).of("Leaf")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "print 'old'"},
        {"setup.py": None},
        {"setup.py": "a = 'ab'\n" + "a = a + a\n" * 99 + "setup(name=a)"},
        {"setup.py": "def a():\n    return [a(), a(), a(), a()]\nsetup(install_requires=a())"},
        {"pyproject.toml": "project = ["},
        {"pyproject.toml": "tool = 1"},
        {"setup.cfg": "no section"},
    ],
)
def test_a_file_that_cannot_be_read_is_reported_and_proves_nothing(files):
    assert requirements(*commit(files)) == ((), False, tuple(files), ())
    assert package_names(*commit(files)) == ((), tuple(files), ())


def test_names_come_from_every_package_that_is_shipped():
    files = {
        f"{folder}/setup.py": f"setup(name='{folder}')" for folder in ("cup", "pot", "examples", "vendor")
    }
    assert package_names(*commit(files)).names == ("cup", "pot")


@pytest.mark.parametrize(
    ("old", "new", "raised"),
    [
        (["a>=1.9"], ["A>=1.10"], True),
        (["a"], ["a~=1.2"], True),
        (["a>=1"], ["a>1"], True),
        (["a==1.*"], ["a==2.*"], True),
        (["a>=1"], ["a>=1.0.0,<3"], False),
        (["a>=2"], ["a>=1"], False),
        ([], ["a>=1"], False),
        (["a>=1; os_name == 'nt'"], ["a>=2; os_name == 'posix'"], False),
        (["a>=1"], ["a>=1", "a>=2; python_version >= '3.12'"], True),
        (
            ["a>=1; python_version < '3.9'", "a>=2; python_version >= '3.9'"],
            ["a>=2; python_version >= '3.9'"],
            False,
        ),
    ],
)
def test_a_requirement_is_raised_when_its_floor_rises_somewhere(old, new, raised):
    sides = [requirements(*commit({"setup.py": f"setup(install_requires={side})"})) for side in (old, new)]
    assert is_raised(*(side.of("a") for side in sides)) is raised


def extras(lines):
    text = f"{CFG} leaf @ file:///tea%20pot\n[options.extras_require]\n{lines}"
    return [line for line, _ in setup_lines("setup.cfg", *commit({"setup.cfg": text}))][1:]


def test_a_value_of_setup_cfg_may_take_in_others():
    lines = "all =\n  %(white)s\n  sugar\nwhite = %(base)s\nbase =\n  milk>=1\n"
    assert extras(lines) == ["milk>=1", "sugar", "milk>=1", "milk>=1"]


@pytest.mark.parametrize("value", ["%(none)s", "%(all)s", "%(all)s %(all)s"])
def test_a_reference_that_has_no_end_stays_as_it_is_written(value):
    (line,) = extras(f"all = {value}\n")
    assert line.startswith(value)
