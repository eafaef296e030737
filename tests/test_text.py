import pytest

from pullbook.text import clean_line, clean_text


@pytest.mark.parametrize(
    ("given", "line"),
    [
        (" Add a cache ", "Add a cache"),
        ("one\r\n  two\tthree\xa0four", "one two three four"),
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"),
        ("a\x00\x07\ud800\u202e\uffffb", "ab"),
        ("👩\u200d💻 ready", "👩\u200d💻 ready"),
    ],
)
def test_a_line_keeps_only_what_can_be_shown(given, line):
    assert clean_line(given) == line


def test_text_keeps_its_lines_and_tabs():
    assert clean_text("é\r\n\tb\rc\x08\n") == "é\n\tb\nc\n"
