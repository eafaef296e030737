"""Edits of code that is made at random, against what Python does with it before and after."""

import ast
import json
import re
import subprocess
import sys
from difflib import SequenceMatcher
from random import Random

import pytest

from tests.check.editing import findings_of, make_edits
from tests.check.support import checked
from tests.check.test_against_python import RUN

CASES = 50
BODY = "shown = [{a}, {b}, {c}]\nshown.reverse()\nreturn {n}, len(shown), shown"


def indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines())


class MadeCase:
    """A module that changes in up to two steps, and a caller. Its names are its own, so none is another's."""

    def __init__(self, random, number):
        self.random, self.number = random, number
        self.module, self.name = f"part{number}", f"fire{number}"
        self.kind = random.choice(["function", "method", "class"])
        self.words, self.takes, self.passes = {"a": "a", "b": "b", "c": "c"}, "{a}, {b}=2, {c}=3", "1"
        self.caller = self._caller()
        self.sides = [self._files()]
        steps = [self._rename, self._move, self._keyword, self._star, self._swap, self._default, self._extend]
        self.sides += (step() or self._files() for step in random.sample(steps, random.choice([1, 1, 2])))
        self.sides += self.sides[-1:]

    def _files(self):
        takes, body = self.takes.format(**self.words), BODY.format(n=self.number, **self.words)
        if self.kind == "function":
            text = f"def {self.name}({takes}):\n{indented(body)}"
        elif self.kind == "method":
            run = f"def run(self):\n    return self.{self.name}({self.passes})"
            text = f"class Oven{self.number}:\n" + indented(
                f"def {self.name}(self, {takes}):\n{indented(body)}{run}"
            )
        else:
            init = f"def __init__(self, {takes}):\n{indented(body.replace('return', 'self.got ='))}"
            text = f"class {self.name}:\n" + indented(f"{init}def __repr__(self):\n    return repr(self.got)")
        return {f"kiln/part{self.number}.py": "KEPT = 1\n"} | {f"kiln/{self.module}.py": f"KEPT = 1\n{text}"}

    def _rename(self):
        self.name = f"bake{self.number}"

    def _move(self):
        self.module = f"other{self.number}"

    def _keyword(self):
        self.words["b"] = "heat"

    def _star(self):
        self.takes = self.takes.replace("{a}, ", "{a}, *, ")

    def _swap(self):
        self.takes = self.takes.replace("{b}", "{x}").replace("{c}", "{b}").replace("{x}", "{c}")
        self.takes = self.takes.replace("{b}=3", "{b}=2").replace("{c}=2", "{c}=3")

    def _default(self):
        self.takes = self.takes.replace("=3", "=4")

    def _extend(self):
        self.takes, self.passes = f"{self.takes}, d=0", "1, d=5"

    def _caller(self):
        choice, module = self.random.choice, self.module
        top = f"Oven{self.number}" if self.kind == "method" else self.name
        opening, name = choice(
            [
                (f"from kiln.{module} import {top}", top),
                (f"from kiln.{module} import KEPT, {top} as mine  # mine", "mine"),
                (f"from kiln.{module} import (\n    {top},  # moves\n    KEPT,  # stays\n)", top),
                (f"import kiln.{module}", f"kiln.{module}.{top}"),
                (f"from kiln import {module} as lib", f"lib.{top}"),
            ]
        )
        given = choice(["7", "7, 8", "7, (8), 9", "7, b=8", "7, 8, c=9", "\n    7,  # é\n    c=9, b = 8,\n"])
        use = f"result = {name}{f'().{self.name}' * (self.kind == 'method')}({given})"
        if self.kind == "method" and self.random.random() < 0.4:
            own = f"def {self.name}(self, a, b=2, c=3):\n    return 'own', super().{self.name}(a, b=b, c=c)"
            use = f"class Own({name}):\n{indented(own)}result = Own().run()"
        clash = choice(["", "", f"bake{self.number} = 'mine'", f"def other({top}): return {top}"])
        return f"# A caller\n{opening}\n{clash}\nfirst = 1\n{use}\nresult = result, first  # the end\n"


def statements_of(text):
    """The lines of each statement, without those of its body."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.stmt):
            last = node.body[0].lineno - 1 if hasattr(node, "body") else node.end_lineno
            yield node, set(range(node.lineno, last + 1))


def lines_changed(before, after):
    """Of the lines before, those that did not stay. What is only added must be imports."""
    old, new = before.splitlines(), after.splitlines()
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "insert":
            assert all(line.startswith(("from ", "import ")) for line in new[first:last]), after
        elif tag != "equal":
            yield from range(start + 1, end + 1)


@pytest.mark.parametrize("seed", range(3))
def test_an_edited_file_differs_only_where_it_must_and_does_what_it_did(project, tmp_path, seed):
    random, code = Random(seed), tmp_path / "code"
    cases = {f"use{number}.py": MadeCase(random, number) for number in range(CASES)}
    code.mkdir()
    for name, case in cases.items():
        (code / name).write_text(case.caller, "utf-8")

    def commit(step):
        return project.commit(
            {path: text for case in cases.values() for path, text in case.sides[step].items()}
        )

    def outcomes(commit):
        project.git("checkout", "--quiet", commit)
        command = [sys.executable, "-B", "-c", f"import sys; sys.path[0] = sys.argv[1]{RUN}", project.path]
        return json.loads(
            subprocess.run([*command, *cases], cwd=code, capture_output=True, check=True).stdout
        )

    old, _, new = map(commit, range(3))
    before, unedited = outcomes(old), outcomes(new)
    findings = findings_of(upgrade := checked(project, old, new, code, "2.0"))
    make_edits(upgrade)
    after, with_old, left = outcomes(new), outcomes(old), findings_of(checked(project, old, new, code, "2.0"))
    assert [finding for finding in left if finding.edit] == []

    edited = {finding.location.file for finding in findings if finding.edit}
    for name, case in cases.items():
        text, own = (
            (code / name).read_text("utf-8"),
            [f for f in findings if f.location.file == name and f.edit],
        )
        story = f"{case.sides}\n{case.caller}\n{text}"
        assert (text != case.caller) == (name in edited), story
        # An edit also reaches the uses of a renamed import, and an override's call of its base.
        word, found = f"fire{case.number}", {finding.location.line for finding in own}
        allowed = {
            line
            for node, lines in statements_of(case.caller)
            for line in lines
            if lines & found or isinstance(node, ast.Import | ast.ImportFrom) or word in ast.dump(node)
        }
        assert set(lines_changed(case.caller, text)) <= allowed, story
        assert sorted(re.findall("#.*", text)) == sorted(re.findall("#.*", case.caller)), story
        if own and all(finding.location.file != name for finding in left):
            assert after[name] == before[name], story
        if own:
            assert all(f.edit.works_with_old for f in own) == (with_old[name] == before[name]), story
    broken = {name for name in cases if unedited[name] != before[name]}
    assert all("result" in outcome for outcome in before.values())
    assert len({name for name in broken if after[name] == before[name]}) > max(len(broken) / 2, CASES / 4)
