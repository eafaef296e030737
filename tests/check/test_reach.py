"""The search leaves out only the code that cannot lead to the dependency."""

import pytest

from pullbook.check.ty.checker import Checker
from tests.check.kiln import NEW, OLD

MAKER = "import kiln\ndef make():\n    return kiln.Oven()\ndef plain():\n    return 1\n"
USE = ".cool()  # breaks\n"
WAYS = {
    "a chain of imports": {"b.py": "from maker import make as m\n", "app.py": f"from b import m\nm(){USE}"},
    "a module": {"app.py": f"import maker as m\nm.make(){USE}"},
    "a star": {"b.py": "from maker import *\n", "app.py": f"from b import make\nmake(){USE}"},
    "a package": {"p/__init__.py": "", "p/q/r.py": MAKER, "app.py": f"import p.q.r\np.q.r.make(){USE}"},
    "a relative import": {"p/m.py": MAKER, "p/q/r.py": f"from .. import m\nm.make(){USE}"},
    "an inner module": {"p/m.py": MAKER, "p/__init__.py": f"from .m import plain\nm.make(){USE}"},
    "a neighbour": {"tools/near.py": MAKER, "tools/run.py": f"from near import make\nmake(){USE}"},
    "a continued line": {"app.py": f"import os; from maker \\\n import make\nmake(){USE}"},
    "a variable": {"b.py": "import maker\na = maker.make()\nb = a\n", "app.py": f"from b import b\nb{USE}"},
    "a later function": {"app.py": f"import maker\ndef a():\n    b(){USE}def b(): return maker.make()\n"},
    "a quoted annotation": {"app.py": f"from kiln import Oven\ndef a(oven: 'Oven'):\n    oven{USE}"},
    "a test of its class": {"app.py": f"import kiln\nx = eval('')\nassert isinstance(x, kiln.Oven)\nx{USE}"},
    "a member": {
        "b.py": "import maker\nclass B:\n    def __init__(self):\n        self.oven = maker.make()\n",
        "app.py": f"from b import B\nclass C(B): ...\ndef run(c: C):\n    c.oven{USE}",
    },
    "a string": {"app.py": f"import importlib\nm = importlib.import_module('maker')\nm.make(){USE}"},
    "a kept string": {"app.py": f"import importlib\nN = 'kiln'\nimportlib.import_module(N).Oven(){USE}"},
    "a decorated class": {
        "b.py": "import kiln\ndef mark(c: type) -> type: ...\n@mark\nclass B(kiln.Oven): ...\n",
        "app.py": f"from b import B\nB(){USE}",
    },
    "a mixin that hands on": {
        "b.py": "class B:\n    def __init__(self, **rest):\n        super().__init__(**rest)  # breaks\n",
        "app.py": "import kiln\nfrom b import B\nclass C(B, kiln.Oven): ...\nC(fuel=1)  # breaks\n",
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_the_dependency_is_reached_through(upgrade, way):
    upgrade(OLD, NEW, {"maker.py": MAKER} | WAYS[way])


def test_ty_is_not_asked_about_code_that_cannot_lead_there(upgrade, monkeypatch):
    asked, ask = set(), Checker._ask

    def noted(checker, method, spot):
        asked.add((spot.file.name, spot.node.lineno))
        return ask(checker, method, spot)

    monkeypatch.setattr(Checker, "_ask", noted)
    files = {
        "maker.py": MAKER,
        "other.py": "from maker import plain\nplain().load()\n",
        "app.py": f"from maker import make, plain\nplain().load()\nmake(){USE}",
    }
    upgrade(OLD, NEW, files)
    assert asked == {("maker.py", 3), ("app.py", 3)}
