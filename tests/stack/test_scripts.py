"""What a shell script or a Dockerfile leaves installed."""

import re
import subprocess

import pytest

from pullbook.check.uses.commands import commands_with
from pullbook.stack.formats import read_dependencies
from pullbook.stack.steps import in_effect

FILES = {
    "r.txt": "app==7",
    "sub/r.txt": "-r ../r.txt",
    "set.sh": "V=8",
    "sub/go.sh": 'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null && pwd)"\npip install -r "$D/r.txt"',
    "take.sh": "pip install app==${1:-${V:-9}}",
}


@pytest.fixture
def installed(tmp_path):
    """The candidates for `app`, each as its version, or else as how it is pinned."""
    (tmp_path / ".git").mkdir()
    (tmp_path / "sub").mkdir()

    def installed(name, text):
        for path, content in (FILES | {name: text}).items():
            (tmp_path / path).write_text(content)
        result = read_dependencies({name: tmp_path / name})
        assert [problem for problem in result.problems if problem.severity == "error"] == []
        assert result.gaps == ()
        held = in_effect(d for d in result.found if d.package == "app" or d.repository)
        return [d.value if d.is_exact else d.by for d in held]

    return installed


@pytest.mark.parametrize(
    "text",
    [
        "A=1; B=2; pip install app==$A.$B",
        "pip install app==1.\\\n2",
        "pip install >log app==1 2>&1",
        "true && pip install lib>=1 app==1",
        "V=1; (V=2); pip install app==$V",
        "V=1; V=2 | true; pip install app==$V",
        "V=1; V=2 pip install app==$V",
        "V=1; V=2 true; pip install app==$V",
        "V=1; unset V; pip install app==${V:-2}",
        ": ${V:=3}; pip install app==$V",
        'T=v1.2+x; V=${T#v}; pip install "app==${V%%+*}"',
        'P="lib app==1"; pip install $P',
        'P=(lib "app==1"); P+=(more); pip install "${P[@]}"',
        'V=1; pip install "lib" "app==$V" # app==2',
        "f() { pip install app==1; }",
        "V=1; f() { local V=2; pip install app==$V; }; f; pip install app==$V",
        'again() { shift; "$@"; }; again 3 pip install app==1',
        "f() { return; pip install app==2; }; pip install app==1; f",
        "pip install app==1; exit 0; pip install app==2",
        "for p in app==1 app==2; do pip install $p; done",
        "for p in app==1 app==2; do pip install $p; break; done",
        "cat <<END\npip install app==1\nEND",
        "echo 'see\npip install app==1\n'",
        "V=1; bash -e <<END\npip install app==$V\nEND",
        "V=1; bash <<'END'\npip install app==${V:-2}\nEND",
        "cat <<END | bash\npip install app==1\nEND",
        "cat <<END >/dev/null && pip install app==1\ntext\nEND",
        "export V=1; bash -euo pipefail -c 'pip install app==$V'",
        'eval "pip install app==1"',
        ". ./set.sh; pip install app==$V",
        "V=1; bash take.sh",
        "V=1 bash take.sh",
        "bash take.sh 2",
    ],
)
def test_a_script_installs_what_it_would_under_bash(installed, tmp_path, text):
    found = installed("install.sh", text)
    record = 'pip() { printf "%s\\n" "$@" >> arguments; }; export -f pip; touch arguments; . ./install.sh'
    subprocess.run(["bash", "-c", record], cwd=tmp_path, check=True, capture_output=True)
    arguments = (tmp_path / "arguments").read_text().split()
    assert found == [word.removeprefix("app==") for word in arguments if word.startswith("app==")][-1:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sudo -H python3.12 -mpip install --timeout 100 app==1", ["1"]),
        ("conda run -n x $PYTHON -m pip install app==1", ["1"]),
        ("conda install -y -c forge app==1", ["1"]),
        ("pip install --dry-run app==1; pip download app==2; docker run x pip install app==3", []),
        ("log pip install app==1", ["unknown"]),
        ("pip install app==$(cat version)", ["unknown"]),
        ("pip install app==1; pip uninstall -y app", ["absent"]),
        ("pip install app==1; pip uninstall -y app; pip install app", ["range"]),
        ("pip install app==1 || pip install app==2", ["1", "2"]),
        ("pip install app==1; /opt/x/bin/pip install app==2", ["1", "2"]),
        ("pip install app==1; . x/bin/activate; pip install app==2", ["1", "2"]),
        ("if a; then V=1; pip install app==$V; else pip install app==2; fi", ["1", "2"]),
        ("if a; then pip install app==1; fi; pip install app==2", ["2"]),
        ("if a; then pip install app==1; exit; fi; pip install app==2", ["1", "2"]),
        ("V=1; [ $A \\< 2 ] && V=2; pip install app==$V", ["unknown"]),
        ("case $A in x) V=1;; *) exit 1;; esac; pip install app==$V", ["1"]),
        ("V=1; while a; do V=2; done; pip install app==$V", ["unknown"]),
        ("V=1; read V; pip install app==$V", ["unknown"]),
        ("cd sub && pip install -Urr.txt", ["7"]),
        ("bash sub/go.sh", ["7"]),
        ("pip install app -c r.txt", ["range", "7"]),
        ("uv pip install app==1 --override r.txt", ["7"]),
        ("V=1; cat > r.txt <<END\napp==$V\nEND\npip install -r r.txt", ["1"]),
        ("wget https://example.com/app-1.0+cu1$X-py3-none-any.whl; pip install app*.whl", ["1.0"]),
    ],
)
def test_a_script(installed, text, expected):
    assert installed("install.sh", text) == expected


BUILT = "FROM x AS Build\nRUN python -m venv /e && /e/bin/pip install app==1\nFROM y\n"
CLONED = "RUN git clone -b v1 https://example.com/octo/app\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FROM x\nARG V=1\nRUN export V=2\nRUN pip install app==$V", ["1"]),
        ("ARG V=1\nFROM x\nRUN pip install app==$V", ["unknown"]),
        ("ARG V=1\nFROM x\nARG V\nRUN pip install app==$V", ["1"]),
        ("FROM x\nARG V=1\nFROM x\nRUN pip install app==$V", ["unknown"]),
        ("FROM x AS a\nENV V=1\nFROM a\nRUN pip install app==$V", ["1"]),
        ("FROM x\nENV V=1\nARG V=2\nRUN pip install app==$V", ["1"]),
        ("FROM x\nENV V=1\nENV V=2 W=$V\nRUN pip install app==$W", ["1"]),
        ('FROM x\nARG P="lib app==1" Q=b>=2\nrun pip install $P "$Q"', ["1"]),
        ('FROM x\nARG V=1\nRUN ["pip", "install", "app==$V"]', ["unknown"]),
        ('FROM x\nARG V=1\nRUN ["sh", "-c", "pip install app==$V"]', ["1"]),
        ("FROM x\nCMD pip install app==1\nONBUILD RUN pip install app==2", []),
        ("FROM x AS a\nONBUILD RUN pip install app==2\nFROM a", ["2"]),
        ("FROM x\nRUN true # why \\\n && pip install app==1", []),
        ("# escape=`\nFROM x\nRUN pip install `\n\n  app==1", ["1"]),
        ("FROM x\nRUN <<END\nV=1\npip install app==$V\nEND", ["1"]),
        ('FROM x\nARG V=1\nRUN bash -ex <<"END"\n  pip install app==$V\nEND', ["1"]),
        ("FROM x\nRUN cat > /a.txt <<END\nRUN pip install app==1\nEND", []),
        ('FROM x\nRUN echo "a <<END" && pip install app==1', ["1"]),
        ("FROM x\nARG V=1\nCOPY <<END /a.txt\napp==$V\nEND\nRUN pip install -r /a.txt", ["1"]),
        ("FROM x\nWORKDIR /w\nCOPY . .\nRUN cd sub\nRUN pip install -r sub/r.txt", ["7"]),
        ("FROM x\nCOPY r.txt /tmp/other\nRUN pip install -r /tmp/other", ["7"]),
        ("FROM x\nCOPY *.txt /tmp/\nRUN pip install -r /tmp/r.txt", ["7"]),
        ("FROM x\nRUN --mount=type=bind,source=r.txt,target=/r pip install -r /r", ["7"]),
        ("FROM x AS a\nCOPY r.txt /\nFROM x\nCOPY --from=a /r.txt /b\nRUN pip install -r /b", ["7"]),
        ("FROM x\nCOPY take.sh /\nRUN /take.sh 3", ["3"]),
        ("FROM x\nADD https://example.com/octo/app.git#v1 /src", ["v1"]),
        (
            "ARG B=b\nFROM x AS b\nRUN pip install app==1\nFROM x\nRUN pip install app==2\nFROM $B",
            ["1", "absent"],
        ),
        (BUILT, ["absent"]),
        (BUILT + "COPY --from=build /e /e", ["1"]),
        (BUILT + "COPY --from=0 /docs /docs", ["absent"]),
        ("FROM x AS a\nRUN pip wheel -w /w app==1\nFROM x\nRUN --mount=from=a,src=/w,target=/w true", ["1"]),
        (f"FROM x AS a\n{CLONED}FROM x\nCOPY --from=a /usr/lib/libapp.so /usr/lib", ["v1"]),
        (f"FROM x AS a\n{CLONED}FROM a\nRUN git -C app checkout v2\nFROM a", ["v1", "absent"]),
        (
            "FROM python:3.10-slim\n"
            """RUN pip install 'app==1; python_version < "3.11"' 'app==2; python_version >= "3.11"'""",
            ["1", "absent"],
        ),
    ],
)
def test_a_dockerfile(installed, text, expected):
    assert installed("Dockerfile", text) == expected


def test_a_file_that_two_folders_have_gives_both_candidates(installed, tmp_path):
    (tmp_path / "a.txt").write_text("app==1")
    (tmp_path / "sub/a.txt").write_text("app==2")
    assert installed("sub/Dockerfile", "FROM x\nCOPY a.txt .\nRUN pip install -r a.txt") == ["2", "1"]


@pytest.mark.parametrize(
    ("text", "program"),
    [
        ("- name: It's late\n  run: fridge --cool\n- name: It's done", "fridge"),
        ("run: |\n  if fridge --cool ${{ env.ROOM }}; then\n    date\n  fi", "fridge"),
        ("RUN date && \\\r\n  fridge >log --cool", "fridge"),
        ("A=$(fridge --cool)", "fridge"),
        ('A="fridge\n--cool"', ""),
    ],
)
def test_the_program_that_a_flag_is_given_to(text, program):
    assert [command.program for _, command in commands_with(re.compile("--cool"), "--cool", text)] == [
        program
    ]
