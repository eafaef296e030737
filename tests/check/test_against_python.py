"""The check's verdicts, against what Python does with the same made code."""

import json
import subprocess
import sys
from random import Random

import pytest

from tests.check.made import made_case
from tests.check.support import checked, lines_of

CASES = 120
RUN = """
import json, runpy, sys
def outcome(path):
    try:
        return {"result": repr(runpy.run_path(path)["result"])}
    except BaseException as error:
        return {"error": repr(error)}
print(json.dumps({path: outcome(path) for path in sys.argv[2:]}))
"""


@pytest.mark.parametrize("seed", range(4))
def test_a_certain_finding_fails_or_changes_the_result_and_an_all_clear_never_fails(project, tmp_path, seed):
    random, code = Random(seed), tmp_path / "code"
    cases = {f"use{number}.py": made_case(random, f"part{number}") for number in range(CASES)}
    code.mkdir()
    for name, case in cases.items():
        (code / name).write_text(case.caller)

    def release(side, version):
        files = {f"kiln/part{number}.py": case[side] for number, case in enumerate(cases.values())}
        commit = project.commit(files | {"kiln/__init__.py": f"__version__ = {version!r}\n"})
        command = [sys.executable, "-B", "-W", "ignore", "-c", f"import sys; sys.path[0] = sys.argv[1]{RUN}"]
        ran = subprocess.run([*command, project.path, *cases], cwd=code, capture_output=True, check=True)
        return commit, json.loads(ran.stdout)

    (old, before), (new, after) = release(0, "1.0"), release(1, "2.0")
    upgrade = checked(project, old, new, code, "2.0")
    assert upgrade.unchecked == ()
    reported = {file for file, _, _ in lines_of(upgrade)}
    certain = {file for file, _, is_certain in lines_of(upgrade) if is_certain}
    working = {name for name in cases if "result" in before[name] and before[name]["result"] != "'caught'"}
    failing = {name for name in working if "error" in after[name]}
    unchanged = {name for name in working if before[name] == after[name]}

    def shown(names):
        return "".join(
            f"\n\n{name}: {after[name]}\n" + "\n----\n".join(cases[name]) for name in sorted(names)
        )

    assert not certain & unchanged, shown(certain & unchanged)
    assert failing <= reported, shown(failing - reported)
    # Neither holds merely because every line is called probable, or because nothing ran.
    assert min(len(failing), len(unchanged)) > CASES / 5
    assert len(certain & failing) > 0.85 * len(failing), shown(failing - certain)
    assert len(reported & unchanged) < 0.15 * len(unchanged), shown(reported & unchanged)
