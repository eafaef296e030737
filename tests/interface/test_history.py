"""The commits behind a change, the table of every pair of releases, and finding a name."""

import shutil
from dataclasses import replace
from itertools import permutations

import pytest

from pullbook.model.advice import NO_ADVICE

FIRE = "def fire(): ...\n"
FLAG = "parser.add_argument('--fan')\n"


def commits(project, old, new):
    return {change.name: (change.commits, change.is_lost) for change in project.compare(old, new).changes}


def merge(project, branch, message="Merge pull request #7 from octo/topic"):
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--message", message, branch)
    return project.git("rev-parse", "HEAD")


def test_a_change_that_lands_twice_names_both_commits(project):
    old = project.commit({"kiln/oven.py": FIRE})
    first, _, again, new = (project.commit({"kiln/oven.py": text}) for text in ("", FIRE, "", "# Empty"))
    assert commits(project, old, new) == {"fire": ((first, again), False)}


def test_moving_a_name_is_not_blamed_for_its_later_removal(project):
    old = project.commit({"kiln/oven.py": f"class Oven:\n    def fire(self): ...\n{FLAG}"})
    base = f"class Base:\n    def fire(self): ...\n{FLAG}"
    project.commit({"kiln/oven.py": "from .base import Base\nclass Oven(Base): ...", "kiln/base.py": base})
    removal = project.commit({"kiln/base.py": "class Base: ..."})
    new = project.commit({"kiln/oven.py": "class Oven: ...", "kiln/base.py": None})
    assert commits(project, old, new) == {"fire": ((removal,), False), "--fan": ((removal,), False)}


def test_a_merge_is_named_only_for_what_it_did_itself(project):
    old = project.commit({"kiln/oven.py": FIRE, "kiln/flame.py": "def light(): ..."})
    project.git("switch", "--create", "topic")
    inside = project.commit({"kiln/oven.py": ""})
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--no-commit", "topic")
    merged = project.commit({"kiln/flame.py": ""})
    assert commits(project, old, merged) == {"fire": ((inside,), False), "light": ((merged,), False)}


@pytest.mark.parametrize("merges_main", [False, True])
@pytest.mark.parametrize("source", [FIRE, FLAG])
def test_a_branch_that_copied_main_is_not_blamed_for_what_main_did(project, source, merges_main):
    old = project.commit({"kiln/oven.py": source})
    project.git("branch", "topic")
    removal = project.commit({"kiln/oven.py": ""})
    project.git("switch", "topic")
    project.commit({"kiln/oven.py": "", "README": ""})
    if merges_main:
        project.git("merge", "--no-ff", "--no-edit", "main")
    assert list(commits(project, old, merge(project, "topic")).values()) == [((removal,), False)]


def test_a_branch_that_undid_its_own_change_is_not_blamed(project):
    old = project.commit({"kiln/oven.py": FIRE})
    project.git("switch", "--create", "topic")
    for text in ("", FIRE):
        project.commit({"kiln/oven.py": text})
    merge(project, "topic")
    removal = project.commit({"kiln/oven.py": ""})
    assert commits(project, old, removal) == {"fire": ((removal,), False)}


def test_a_name_that_came_and_went_on_a_merged_release_branch_names_its_removal(project):
    project.git("switch", "--create", "stable")
    old, removal = project.commit({"kiln/oven.py": FIRE}), project.commit({"kiln/oven.py": ""})
    assert commits(project, old, merge(project, "stable")) == {"fire": ((removal,), False)}


def test_a_merge_that_is_no_pull_request_hides_nothing_that_landed(project):
    old = project.commit({"kiln/oven.py": FIRE})
    first = project.commit({"kiln/oven.py": ""})
    project.git("switch", "--create", "upstream")
    _, again = (project.commit({"kiln/oven.py": text}) for text in (FIRE, ""))
    new = merge(project, "upstream", "Merge branch 'main' of github.com:octo/kiln")
    assert commits(project, old, new) == {"fire": ((first, again), False)}


def test_what_only_the_old_side_has_names_the_commit_that_added_it(project):
    start = project.commit({})
    project.git("switch", "--create", "stable")
    added, old = project.commit({"kiln/__init__.py": FIRE}), project.commit({"README": ""})
    project.git("switch", "main")
    new = project.commit({"kiln/flame.py": ""})
    assert commits(project, old, new) == commits(project, old, start) == {"fire": ((added,), True)}


@pytest.fixture
def releases(project):
    oven = "class Oven:\n    def __init__(self, {}): ...\n"
    settings = "[project]\nname = 'kiln'\nrequires-python = '>={}'"
    steps = [
        {"kiln/oven.py": oven.format("size=1"), "pyproject.toml": settings.format("3.9")},
        {"kiln/oven.py": oven.format("size=2, door=0") + FIRE + FLAG, "include/kiln.h": "int dry(int a);"},
        {"kiln/__init__.py": "from .oven import Oven, fire", "kiln/_glaze.py": "def _mix(): ..."},
        {"kiln/oven.py": oven.format("size=3") + "from .flame import *", "kiln/flame.py": FIRE},
        {"kiln/flame.py": "def (:", "pyproject.toml": settings.format("3.11"), "kiln/_glaze.py": None},
        {
            "kiln/flame.py": "",
            "kiln/__init__.py": "",
            "kiln/heat.py": FIRE,
            "include/kiln.h": "int dry(void);",
        },
        {"kiln/oven.py": None, "include/kiln.h": ""},
        {"kiln/oven.py": oven.format("size") + FLAG},
    ]
    return [(f"v{number}", project.commit(files)) for number, files in enumerate(steps, 1)]


def test_the_table_agrees_with_a_comparison_of_every_pair(project, releases):
    def bare(changes):
        return [replace(c, commits=(), is_lost=False, advice=NO_ADVICE) for c in changes]

    with project.interface() as interface:
        table = interface.table(releases)
    types = set()
    for (old_tag, old), (new_tag, new) in permutations(releases, 2):
        expected = project.compare(old, new).changes
        assert bare(table.between(old_tag, new_tag)) == bare(expected), (old_tag, new_tag)
        if int(new_tag[1:]) == int(old_tag[1:]) + 1:
            assert table.between(old_tag, new_tag) == expected
        types |= {change.type for change in expected}
    assert len(types) == 6


def test_a_row_names_the_commits_on_the_way_up(project, releases):
    with project.interface() as interface:
        table = interface.table(releases)
    made = {change.name: change.commits for change in table.between("v1", "v4")}
    assert made == {"size": (releases[1][1], releases[3][1])}
    assert {change.name: change.commits for change in table.between("v2", "v1")}["--fan"] == ()


def test_cached_answers_are_the_same_and_need_no_clone(project, releases, tmp_path):
    def answers(**options):
        with project.interface(**options) as interface:
            return interface.compare(releases[1][1], releases[6][1]), interface.table(releases)

    expected = answers()
    assert answers(cache=tmp_path / "cache") == expected
    shutil.rmtree(project.path)
    assert answers(cache=tmp_path / "cache") == expected


@pytest.mark.parametrize(
    ("text", "qualified", "tags", "added", "removed"),
    [
        ("ImportError: cannot import name 'Oven' from 'kiln'", "kiln.Oven", "345", 3, 6),
        (
            "TypeError: Oven.__init__() got an unexpected keyword argument 'door'",
            "kiln.oven.Oven(door)",
            "23",
            2,
            4,
        ),
        ("ModuleNotFoundError: No module named 'kiln._glaze'", "kiln._glaze", "34", 3, 5),
        ("error: unrecognized arguments: --fan", "--fan", "238", 2, None),
        ("_mix", "kiln._glaze._mix", "34", 3, 5),
        ("dry", "kiln.h:dry", "23456", 2, 7),
    ],
)
def test_find_says_which_releases_have_a_name(project, releases, text, qualified, tags, added, removed):
    with project.interface() as interface:
        best = interface.find(text, releases)[0]
    assert (best.qualified, best.releases) == (qualified, tuple(f"v{number}" for number in tags))
    assert best.added_by == (releases[added - 1][1],)
    assert best.removed_by == ((releases[removed - 1][1],) if removed else ())


def test_find_says_where_a_name_went_and_finds_nothing_for_an_unknown_one(project):
    old = project.commit({"kiln/oven.py": FIRE})
    releases = [("v1", old), ("v2", project.commit({"kiln/oven.py": "", "kiln/flame.py": FIRE}))]
    with project.interface() as interface:
        assert interface.find("kiln.oven.fire", releases)[0].advice.new_name.qualified == "kiln.flame.fire"
        assert interface.find("bake", releases) == ()


def test_a_table_of_many_releases_names_each_commit_and_keeps_its_comparisons(project, tmp_path):
    commits = [
        project.commit({"kiln/oven.py": "".join(f"def fire{n}(): ...\n" for n in range(first, 15))})
        for first in range(15)
    ]
    with project.interface(cache=tmp_path / "cache") as interface:
        table = interface.table([(f"v{number}", commit) for number, commit in enumerate(commits)])
    made = {change.name: change.commits for change in table.between("v0", "v14")}
    assert made == {f"fire{number}": (commits[number + 1],) for number in range(14)}
    shutil.rmtree(project.path / ".git/objects")
    assert [c.name for c in project.compare(*commits[-2:], cache=tmp_path / "cache").changes] == ["fire13"]


@pytest.mark.parametrize("name", ["kiln.fire", "kiln.oven.fire", "kiln.oven.fire(heat)"])
@pytest.mark.parametrize(
    "unread", [{"kiln/oven.py": "def ((("}, {"kiln/oven.py": None, "kiln/oven.pyx": "def fire(heat): ..."}]
)
def test_find_says_neither_yes_nor_no_where_a_file_was_not_read(project, name, unread):
    files = {"kiln/__init__.py": "from .oven import fire", "kiln/oven.py": "def fire(heat): ..."}
    releases = [("v1", project.commit(files)), ("v2", project.commit(unread))]
    with project.interface() as interface:
        found = {
            found.qualified: found for text in ("fire", "heat") for found in interface.find(text, releases)
        }
    assert (found[name].releases, found[name].unknown_in, found[name].removed_by) == (("v1",), ("v2",), ())


def test_find_names_no_commit_for_a_flag_in_a_file_that_was_not_read(project):
    texts = ["def (((", "parser.add_argument('--fan')", "def (((", ""]
    releases = [(f"v{number}", project.commit({"kiln/oven.py": text})) for number, text in enumerate(texts)]
    with project.interface() as interface:
        (found,) = interface.find("--fan", releases)
    assert (found.releases, found.unknown_in) == (("v1",), ("v0", "v2"))
    assert found.added_by == found.removed_by == ()


def test_find_knows_that_a_requirement_was_dropped(project):
    scripts = [f"setup(name='kiln', install_requires={needs})" for needs in ("['clay']", "[]", "ask()")]
    releases = [(f"v{number}", project.commit({"setup.py": text})) for number, text in enumerate(scripts)]
    with project.interface() as interface:
        (found,) = interface.find("clay", releases)
    assert (found.releases, found.unknown_in) == (("v0",), ("v2",))


@pytest.mark.parametrize("earlier", [range(7), range(3), [0, 1, 4, 5], [3, 4], range(8)])
@pytest.mark.parametrize("later", [range(8), range(5)])
def test_a_table_is_the_same_whichever_releases_the_cache_has(project, releases, tmp_path, earlier, later):
    def table(indexes, **options):
        with project.interface(**options) as interface:
            return interface.table([releases[index] for index in indexes])

    table(earlier, cache=tmp_path / "cache")
    assert table(later, cache=tmp_path / "cache") == table(later)


def test_a_new_release_is_the_only_one_whose_names_are_listed(project, releases, tmp_path):
    with project.interface(cache=tmp_path / "cache") as interface:
        interface.table(releases[:-1])
    steps = []
    with project.interface(cache=tmp_path / "cache", progress=lambda *step: steps.append(step)) as interface:
        interface.table(releases)
    assert [done for task, done, _ in steps if task == "Listing the names"] == [len(releases)]


def test_a_renamed_field_is_followed(project):
    oven = "from dataclasses import dataclass\n@dataclass\nclass Oven:\n    {}: int = 1\n"
    changes = project.edit(oven.format("fan_speed"), oven.format("fan_speed_steps"))
    assert changes["removed kiln.oven.Oven.fan_speed"].moved_to == "kiln.oven.Oven.fan_speed_steps"


def test_a_flag_made_from_a_field_is_traced_to_the_commit_that_changed_a_base_class(project):
    base = "from dataclasses import dataclass\n@dataclass\nclass Base:\n    size: int = 1\n"
    oven = (
        "from dataclasses import dataclass\nfrom kiln.base import Base\n@dataclass\nclass Oven(Base): ...\n"
    )
    main = "import tyro\nfrom kiln.oven import Oven\ntyro.cli(Oven)\n"
    old = project.commit(
        {"kiln/base.py": f"{base}    fan: int = 1\n", "kiln/oven.py": oven, "kiln/run.py": main}
    )
    project.commit({"kiln/run.py": f"{main}\nREADY = True\n"})
    removal = project.commit({"kiln/base.py": base})
    new = project.commit({"kiln/run.py": main})
    flags = {c.name: c.commits for c in project.compare(old, new).changes if c.type == "flag_removed"}
    assert flags == {"--fan": (removal,)}
