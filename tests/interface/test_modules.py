"""Reading a file in sections gives what reading it whole does."""

from textwrap import indent

import pytest

from pullbook.interface.python.modules import ModuleReader

PARTS = {
    "warning": "def __init__(self):\n    warnings.warn('firing by hand is deprecated')",
    "attribute": "def shut(self):\n    self.door = 1\n\nheat: int\n\ndoor: int",
    "wrapped": "fire = staticmethod(fire)\n\nsize: int = 1\ndel fan",
    "flag": "def flags(self):\n    parser.add_argument('--door', default=os.getenv('KILN_DOOR'))",
    "docstring": 'text = """\n\ndoor: which one\n\n"""',
    "other string": "text = '''\n\ndoor: int\n\n'''",
    "brackets": "table = {\n\ndoor: 1}",
}
ENDS = ["", "SIZE = 1\n", "if gas:\n    a = 1\n\n    def light(): ...\n", "class Box:\n\n    lid: int\n"]


def oven(part):
    body = f"size: int\n\nfan: bool = True\n\ndef fire(self): ...\n\n{part}\n\ndef cool(self): ...\n"
    return f"@dataclass\nclass Oven:\n\n{indent(body, '    ')}"


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
@pytest.mark.parametrize("end", ENDS)
def test_a_class_reads_as_it_does_where_it_cannot_be_cut(part, end):
    source = oven(part) + end
    # A form feed makes a blank line that is no place to cut. `repr` shows the order too.
    cut, whole = (ModuleReader().read(text.encode()) for text in (source, source.replace("\n\n", "\n\f\n")))
    assert "cool" in whole.names["Oven"].members
    assert repr(cut) == repr(whole).replace("\\\\x0c", "")


def test_an_error_in_one_member_leaves_the_file_unread():
    reader = ModuleReader()
    assert reader.read(oven("door = 1").encode())
    assert reader.read(oven("door = = 1").encode()) is None
