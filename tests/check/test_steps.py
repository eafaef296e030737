"""The releases on the way to a target, held to what a whole check of each finds."""

import random

import pytest

from pullbook.check import findings
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.steps.route import UpgradeRoute, route_of, version_of
from pullbook.github import RepoKey
from pullbook.history.git.clone import Clone
from pullbook.history.git.graph import utc
from pullbook.model.steps import ReleaseCost, Steps
from pullbook.progress import silent
from pullbook.releases.arrange import TagRef
from pullbook.releases.named import repository_of_tags
from pullbook.releases.order import by_tag
from tests.check.support import lines_of, write_marked
from tests.check.test_touching import installed
from tests.repositories import GitRepository

FIRE, NO_CONE, COOL = "def fire(pot, cone=6): ...\n", "def fire(pot): ...\n", "def cool(): ...\n"
APP = "import kiln\nkiln.fire(1, cone=9)\nkiln.cool()\n"


def repository_at(path):
    clone = Clone(path)
    tags = {tag: commit for tag, (commit, *_) in clone.tags().items()}
    times = clone.times(tags.values())
    refs = [TagRef(tag, commit, utc(times[commit])) for tag, commit in tags.items()]
    return repository_of_tags(RepoKey.of("github.com", "octo/kiln"), refs)


def route(path, old, new):
    clone = Clone(path)
    return route_of(repository_at(path), clone, *((name, clone.commit_named(name)) for name in (old, new)))


class Releases:
    """v1.0, v2.0 and so on, and some code."""

    def __init__(self, project, folder):
        self.project, self.folder, self.tags, self.searches = project, folder, [], []

    def make(self, code, *versions):
        write_marked(self.folder, code)
        for files in versions:
            self.project.commit({"kiln/__init__.py": files} if isinstance(files, str) else files)
            self.tags.append(f"v{len(self.tags) + 1}.0")
            self.project.git("tag", self.tags[-1])

    def check(self, new, way=None):
        code, repository = UserCode([self.folder]), repository_at(self.project.path)
        with self.project.interface() as interface:
            ends = (interface.at(interface.clone.commit_named(name)) for name in ("v1.0", new))
            version = version_of(repository, by_tag(repository).get(new))
            dependency = DependencyNames("octo/kiln", *ends, version, code)
            return findings.touching(interface, dependency, code, {"kiln"}, silent, way)

    def climb(self, new=None):
        new = new or self.tags[-1]
        return self.check(new, route(self.project.path, "v1.0", new)).report

    def costs(self, code, *versions):
        """Each release's certain and probable lines, once they are held to whole checks."""
        self.make(code, *versions)
        report = self.climb()
        self.searched, wholes = [*self.searches], {tag: self.check(tag) for tag in self.tags[1:]}
        costs = tuple(cost_of(tag, whole) for tag, whole in wholes.items())
        safe = [cost.release for cost in costs if not cost.certain]
        assert report.steps == Steps(costs, ["v1.0", *safe][-1])
        for change in report.changes:
            for finding in change.findings:
                having = (tag for tag, whole in wholes.items() if has(whole.report, change, finding))
                assert finding.first_release == next(having), (change.qualified, finding)
        return [cost[1:] for cost in costs]


def cost_of(tag, upgrade):
    lines = [is_certain for *_, is_certain in lines_of(upgrade)]
    return ReleaseCost(tag, lines.count(True), lines.count(False))


def has(report, change, finding):
    named = (each for each in report.changes if each.name == change.name)
    alike = (each for each in named if finding.certain or each.type == change.type)
    found = (other for each in alike for other in each.findings if other.location == finding.location)
    return any(other.certain >= finding.certain for other in found)


@pytest.fixture
def releases(project, tmp_path, monkeypatch):
    made, searched = Releases(project, tmp_path / "code"), findings.searched

    def noting(interface, dependency, code, progress, only):
        made.searches.append((str(dependency.version), only))
        return searched(interface, dependency, code, progress, only)

    monkeypatch.setattr(findings, "searched", noting)
    return made


OVEN = """
class Oven:
    def bake(self, {}): ...
    def run(self): self.hook({})
    def hook(self, {}): ...
"""
# For each file, the forms that it may take in any release. The first is the oldest release's.
FORMS = {
    "kiln/fire.py": [
        FIRE,
        NO_CONE,
        "def fire(pot, **more): ...\n",
        "def fire(pot, fuel, cone=6): ...\n",
        "import warnings\ndef fire(pot, cone=6):\n    warnings.warn('No more', DeprecationWarning)\n",
        "",
    ],
    "kiln/cool.py": [COOL, "", "async def cool(): ...\n", f"# Slowly\n{COOL}"],
    "kiln/cli.py": [
        f"import argparse\nargparse.ArgumentParser().add_argument('{flag}')\n"
        for flag in ("--cone-size", "--cone-width")
    ],
}
# Changes that no name's state shows. A file takes these forms in order, and never goes back.
LASTING = {
    "kiln/sizes.py": [f"def sizes(): return {each}\n" for each in ("1, 2", "3, 4", "1, 2, 3", "4, 5, 6")],
    "kiln/oven.py": [
        OVEN.format("heat=1", "", ""),
        OVEN.format("heat=1", "fan=1", "fan=0"),
        "from kiln.plain import Oven\n",
        "from kiln.cold import Oven\n",
    ],
}
STEADY = {
    "kiln/__init__.py": "__version__ = '0'\n",
    "kiln/plain.py": OVEN.format("heat=1", "fan=1", "fan=0"),
    "kiln/cold.py": OVEN.format("", "fan=1", "fan=0"),
}
CODE = {
    "fire.py": "import kiln.fire\nkiln.fire.fire(1, cone=9)\n",
    "cool.py": """
        import kiln.cool
        from packaging.version import Version
        if Version(kiln.__version__) < Version("4.0"):
            kiln.cool.cool()
    """,
    "oven.py": """
        from kiln.oven import Oven
        from kiln.sizes import sizes
        class Own(Oven):
            def hook(self): ...
        Oven().bake(heat=2)
        wide, high = sizes()
    """,
    "run.sh": "python -m kiln --cone-size 2\n",
}


def history(seed):
    chance, first = random.Random(seed), {file: forms[0] for file, forms in (FORMS | LASTING).items()}
    versions = [
        {file: chance.choice([forms[0], chance.choice(forms)]) for file, forms in FORMS.items()}
        for _ in range(5)
    ]
    for file, forms in LASTING.items():
        places = sorted(chance.choices(range(len(forms)), [4, 2, 1, 1], k=len(versions)))
        for files, place in zip(versions, places, strict=True):
            files[file] = forms[place]
    return [first | STEADY, *versions]


@pytest.mark.parametrize("seed", range(4))
def test_the_steps_of_any_history_are_what_whole_checks_find(releases, seed):
    releases.costs(CODE, *history(seed))


def test_a_name_that_goes_and_comes_back_costs_only_the_releases_that_lack_it(releases):
    versions = FIRE + COOL, FIRE, FIRE + COOL, NO_CONE + COOL, NO_CONE
    assert releases.costs(APP, *versions) == [(1, 0), (0, 0), (1, 0), (2, 0)]
    report = releases.climb()
    assert report.steps.newest_safe == "v3.0"
    assert {c.name: c.findings[0].first_release for c in report.changes} == {"cool": "v2.0", "cone": "v4.0"}


def test_only_the_target_and_the_newest_safe_release_are_searched(releases):
    releases.costs(APP, *[FIRE + COOL] * 3, *[FIRE] * 2, *[NO_CONE] * 2)
    assert releases.searched == [("7.0", None), ("3.0", None)]


def test_a_safe_target_costs_a_search_only_of_the_files_that_break_on_the_way(releases):
    code = {"app.py": APP, "other.py": "import kiln\nkiln.fire(1)\n"}
    assert releases.costs(code, FIRE + COOL, FIRE, FIRE, FIRE + COOL) == [(1, 0), (1, 0), (0, 0)]
    assert releases.searched == [("4.0", None), ("3.0", {"app.py"})]


def test_a_release_that_only_a_search_shows_to_break_is_not_called_safe(releases):
    sizes = "def sizes(): return 1, 2\n"
    versions = COOL + sizes, COOL + sizes, COOL + sizes.replace("2", "2, 3"), sizes
    assert releases.costs("import kiln\nkiln.cool()\na, b = kiln.sizes()\n", *versions) == [
        (0, 0),
        (1, 0),
        (1, 0),
    ]


def test_a_version_test_is_weighed_at_each_release(releases):
    code = "import kiln\nif kiln.__version__ >= '4.0':\n    kiln.cool()\n    a, b = kiln.sizes()\n"
    old, new = (f"__version__ = ''\ndef sizes(): return {each}\n" for each in ("1, 2", "1, 2, 3"))
    assert releases.costs(code, old + COOL, new, new, new, new) == [(0, 0), (0, 0), (2, 0), (2, 0)]


def test_an_installed_package_counts(releases):
    code = {"app.py": "import board\n"} | installed("from kiln import cool\n")
    assert releases.costs(code, COOL, "", COOL, "", COOL) == [(1, 0), (0, 0), (1, 0), (0, 0)]


def test_a_c_name_and_a_patch_count(releases):
    header, fire, cool = "include/kiln.h", "void kiln_fire(void);\n", "void kiln_cool(void);\n"
    code = {
        "a.c": "#include <kiln.h>\nvoid f() { kiln_cool(); }\n",
        "a.patch": "--- a/kiln/a.py\n+++ b/kiln/a.py\n@@ -1 +1 @@\n-heat = 1\n+heat = 2\n",
        "build.sh": "git apply a.patch\n",
    }
    old = {header: fire + cool, "kiln/a.py": "heat = 1\n"}
    versions = old, {header: fire}, old, {"kiln/a.py": "heat = 3\n"}, {}
    assert releases.costs(code, *versions) == [(1, 0), (0, 0), (1, 0), (1, 0)]


def test_an_accepted_line_costs_nothing(releases):
    assert releases.costs("import kiln\nkiln.cool()  # pullbook: ignore\n", COOL, "", "") == [(0, 0), (0, 0)]


def test_no_release_is_called_safe_if_some_code_was_not_read(releases):
    releases.make({"app.py": APP, "bad.py": "import kiln\n)("}, FIRE + COOL, FIRE + COOL, FIRE)
    assert releases.climb().steps == Steps((("v2.0", 0, 0), ("v3.0", 1, 0)), None)


def test_a_finding_that_only_a_branch_has_is_of_no_release(releases):
    releases.make(APP, FIRE + COOL, FIRE + COOL)
    releases.project.commit({"kiln/__init__.py": FIRE})
    report = releases.climb("main")
    assert report.steps == Steps((("v2.0", 0, 0),), "v2.0")
    assert [finding.first_release for change in report.changes for finding in change.findings] == [None]


def test_a_break_dates_from_its_start_though_its_cause_changes(releases):
    versions = (
        f"def fire({each}): ...\n" for each in ("pot, slow, cone=6", "pot, cone=6", "pot, cone, slow=0")
    )
    releases.make("import kiln\nkiln.fire(1, True, 9)\n", *versions)
    [moved] = (change for change in releases.climb().changes if change.type == "position_changed")
    assert [finding.first_release for finding in moved.findings] == ["v2.0"]


def test_two_tags_of_one_release_are_one_step(tmp_path):
    remote = GitRepository(tmp_path / "kiln")
    for tags in (["v1.0"], ["v1.1", "v1.1.0"], ["v2.0"]):
        remote.commit(tags[0]), *map(remote.tag, tags)
    assert [stop.tag for stop in route(remote.path, "v1.0", "v2.0").between] == ["v1.1.0"]


def test_the_way_has_the_final_releases_of_one_family_in_the_order_of_versions(tmp_path):
    remote = GitRepository(tmp_path / "kiln")
    names = {}
    for name in ("v1.0", "early", "v1.1rc1", "v1.1", "glaze-v1.2", "late", "v2.0"):
        names[name] = remote.commit(name)
        if "v" in name:
            remote.tag(name)
        if name == "v1.0":
            remote.branch("stable")
    remote.commit("Mend", "stable"), remote.tag("v1.0.1", "stable"), remote.commit("Mend more", "stable")

    def way(old, new):
        start, between, end = route(remote.path, old, new)
        return start, [stop.tag for stop in between], end

    assert way("v1.0", "v2.0") == ("v1.0", ["v1.0.1", "v1.1"], "v2.0")
    assert way(names["early"], "v2.0") == (None, ["v1.1"], "v2.0")
    assert way("v1.1rc1", "v2.0") == (None, ["v1.1"], "v2.0")
    assert way("v1.0.1", names["late"]) == ("v1.0.1", ["v1.1"], None)
    assert way("v1.0", "stable") == ("v1.0", ["v1.0.1"], None)
    assert route(remote.path, "v2.0", "v1.0") == route(remote.path, "v2.0", names["early"]) == UpgradeRoute()
