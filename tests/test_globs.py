"""`--path`, `watch` and `source` choose the same files."""

import pytest

from pullbook.interface.layout import layout_of
from pullbook.support.globs import path_matches

PATHS = ["app/a.py", "app/io/b.py", "app/io/c.py", "kit/app/d.py", "kit/e.py"]


@pytest.mark.parametrize(
    ("globs", "chosen"),
    [
        ("app", "abcd"),
        ("app/", "abcd"),
        ("/app", "abc"),
        ("app/**", "abc"),
        ("./app/io", "bc"),
        ("app/*.py", "a"),
        ("app/**/*.py", "abc"),
        ("*.py", "abcde"),
        ("[b-d].py", "bcd"),
        ("app/** !c.py", "ab"),
        ("APP", ""),
        ("[z-a] ! a\\ e.py", "e"),
    ],
)
def test_a_glob_means_the_same_for_paths_and_for_source(globs, chosen):
    globs = tuple(globs.split())
    assert "".join(path[-4] for path in PATHS if path_matches(path, globs)) == chosen
    layout = layout_of({path: path for path in PATHS}, lambda _: b"", globs)
    assert "".join(module[-1] for module in layout.shipped) == chosen
