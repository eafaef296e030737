"""Reading a file in pieces gives what reading it whole does."""

from textwrap import indent

import pytest

from pullbook.interface.python.modules import read_module
from pullbook.interface.python.pieces import Pieces

FILLER = "\n\n".join(f"heat_{number} = {number}" for number in range(300))
WARNING = "warnings.warn('firing by hand is deprecated')"
PARAGRAPHS = {
    "warning": WARNING,
    "warning after a return": f"if self.cold:\n    return\n\n{WARNING}",
    "attribute": "self.door = 1",
    "global": "global door",
    "keyword": "options.pop('door')",
    "override": "return super().fire()",
    "flag": "parser.add_argument('--door', default=os.getenv('KILN_DOOR'))",
    "flags from fields": "skip = ['door']\n\nArgumentFactory(Oven, exclude=skip)",
    "else": f"if cold:\n    pass\n\n# or hot\nelse:\n    {WARNING}",
    "string": 'text = """\n\nself.door = 1\n\n"""',
    "other string": "text = '''\n\nself.door = 1\n\n'''",
    "brackets": "fire(\n\nself.door,\n\ndoor = 1)",
}


def function(paragraph):
    body = f'"""Fire.\n\ndoor: which one\n"""\n\n{FILLER}\n\n{paragraph}\n\n{FILLER}\n'
    return f"def fire(self, heat=1, **options):\n{indent(body, '    ')}"


def read(source, pieces=None):
    return read_module(source.encode(), pieces or Pieces())


@pytest.mark.parametrize("paragraph", PARAGRAPHS.values(), ids=PARAGRAPHS)
@pytest.mark.parametrize("in_class", [False, True])
@pytest.mark.parametrize("after", ["", "\nSIZE = 1\n"])
def test_a_long_function_reads_as_it_does_with_no_blank_lines(paragraph, in_class, after):
    source = function(paragraph)
    if in_class:
        source = f"class Oven:\n    size: int\n\n    fan: bool = True\n\n{indent(source, '    ')}"
    source += after
    whole = read(source.replace("\n\n", "\n"))
    assert whole.names
    assert read(source) == whole


def test_an_error_in_one_paragraph_leaves_the_file_unread():
    pieces = Pieces()
    assert read(function("door = 1"), pieces)
    assert read(function("door = = 1"), pieces) is None


def test_a_paragraph_is_read_anew_for_another_function():
    pieces = Pieces()
    source = function("options.pop('door')")
    names = [
        [parameter.name for parameter in read(text, pieces).names["fire"].parameters]
        for text in (source, source.replace("**options", "**others"))
    ]
    assert names == [["self", "heat", "**options", "door"], ["self", "heat", "**others"]]
