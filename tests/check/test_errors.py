"""The errors that only the type checker finds."""

import pytest

PARTS = "class Part: ...\nclass Door(Part):\n    def shut(self): ...\nclass Lid: ...\n"
CODE = "import kiln\ndoor = kiln.make()\ndoor.shut(){}\n"


def test_a_new_error_is_tied_to_the_definition_and_the_commits_that_changed_it(project, upgrade):
    before, after = PARTS + "def make(): return Door()\n", PARTS + "def make(): return Lid()\n"
    changes = upgrade(before, after, CODE.format("  # breaks"))
    change = changes["code_changed kiln.make"]
    assert (change.new, change.commits) == ("missing-attribute", (project.git("rev-parse", "HEAD"),))


@pytest.mark.parametrize("annotation", ["Door | None", "Part", "object", "Lid"])
def test_a_change_of_annotation_alone_is_no_finding(upgrade, annotation):
    source = PARTS + "def make() -> {}: return Door()\n"
    upgrade(source.format("Door"), source.format(annotation), CODE.format(""))


def test_a_wider_annotation_is_no_finding_even_if_the_code_changed_too(upgrade):
    before, after = "def make() -> list[int]: return []", "def make() -> 'Sequence[int]': return [1]"
    upgrade(before, f"from collections.abc import Sequence\n{after}", "import kiln\nkiln.make().append(1)\n")


def test_an_error_from_deeper_in_the_dependency_is_probable(upgrade):
    source = PARTS + "def _part(): return {}()\ndef make(): return _part()\n"
    changes = upgrade(source.format("Door"), source.format("Lid"), CODE.format("  # may"))
    change = changes["code_changed kiln.make"]
    assert (change.commits, change.certain, change.public) == ((), False, False)


def test_a_line_that_was_broken_already_is_no_finding(upgrade):
    before, after = "def make(a): return 1", "def make(a, b): return 'x'"
    upgrade(before, after, "import kiln\nkiln.make()\nkiln.make(1, c=2)\nkiln.nothing\n")


def test_a_new_error_has_the_same_guards_and_ignores_comments(upgrade):
    code = """
        import kiln
        try:
            kiln.make().shut()  # may
        except AttributeError:
            pass
        kiln.make().shut()  # type: ignore  # breaks
        kiln.make().shut()  # ty: ignore[missing-attribute]  # breaks
        """
    upgrade(PARTS + "def make(): return Door()\n", PARTS + "def make(): return Lid()\n", code)


def test_a_subclass_that_can_no_longer_be_defined_is_found(upgrade):
    source = "from dataclasses import dataclass\n@dataclass\nclass Plan:\n    hours: int{}\n"
    code = (
        "import kiln, dataclasses\n@dataclasses.dataclass\nclass Own(kiln.Plan):  # breaks\n    cone: int\n"
    )
    upgrade(source.format(""), source.format(" = 1"), code)


def test_an_attribute_that_moved_to_a_base_class_and_gained_an_annotation_is_no_finding(upgrade):
    oven = "class {}:\n    def __init__(self): self.door{} = None\n    def fit(self): self.door = Door()\n"
    after = PARTS + oven.format("Base", ": Lid | None") + "class Oven(Base): ...\n"
    upgrade(PARTS + oven.format("Oven", ""), after, "import kiln\nkiln.Oven().door.shut()\n")


def test_a_value_that_is_now_declared_by_a_protocol_is_no_finding(upgrade):
    parts = "from typing import Protocol\nclass Fits(Protocol): ...\ndef _fit() -> Fits: return Door()\n"
    upgrade(
        PARTS + "def make(): return Door()\n", PARTS + parts + "def make(): return _fit()\n", CODE.format("")
    )
