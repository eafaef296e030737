import pytest

from pullbook.support.paths import role_of

PATHS = {
    "ci": ".github/workflows/docs.yml ci/test.sh .travis.yml tools/Jenkinsfile",
    "tests": "tests/README.md app/unit_tests/io.py test/gtest/io.cc io_test.go web/io.spec.ts conftest.py",
    "tooling": ".gitignore .vscode/notes.md CODEOWNERS",
    "docs": "docs/Makefile README lib/man/open.3 examples/README.md mkdocs.yml",
    "build": "pyproject.toml uv.lock src/CMakeLists.txt docker/run.sh debian/changelog",
    "examples": "examples/serve.py",
    "source": "app/testing.py app/latest/io.py app/doc/parser.py app/setup.py contests/a.py cities/a.py",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role in PATHS for path in PATHS[role].split()])
def test_a_path_tells_what_its_file_is_for(path, role):
    assert role_of(path) == role
