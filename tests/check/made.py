"""Small libraries, changes to them, and callers, made at random."""

from textwrap import indent
from typing import NamedTuple

KINDS = ["positional", "named", "*", "keyword", "**"]


class Case(NamedTuple):
    old: str
    new: str
    caller: str  # which leaves what it got in `result`


class Parameter(NamedTuple):
    name: str
    kind: str
    is_optional: bool = False


def made_case(random, module):
    case = random.choice([_signature_case] * 5 + [_other_case, _callback_case] * 2 + [_tuple_case])(random)
    guard = random.choice([*["{}"] * 8, *GUARDS])
    opening, name = random.choice(IMPORTS)
    caller = f"result = None\n{opening}\n" + guard.format(case.caller, inner=indent(case.caller, "    "))
    return case._replace(caller=caller.replace("LIB", name).replace("MODULE", module) + "\n")


IMPORTS = [
    ("import kiln.MODULE", "kiln.MODULE"),
    ("from kiln import MODULE as lib", "lib"),
    ("import kiln.MODULE\nother = kiln.MODULE", "other"),
]
GUARDS = [
    "try:\n{inner}\nexcept Exception:\n    result = 'caught'",
    "try:\n{inner}\nexcept Exception as error:\n    raise SystemExit(str(error))",
    "try:\n{inner}\nexcept KeyError:\n    pass",
    "import kiln\nif kiln.__version__ < '2':\n{inner}",
    "import kiln\nif kiln.__version__ >= '1':\n{inner}",
    "import sys\nif sys.version_info < (3, 99):\n{inner}",
    "IS_OFF = False\nglobals()['IS_OFF'] = True\nif IS_OFF:\n{inner}",
]

# Each is a definition with some parameters and a body, and the ways to call it with some arguments.
METHOD = """
class Base:
    def go(self, {parameters}):
        return {body}
class Oven(Base):
    def __enter__(self): return self
    def __exit__(self, *_): ...
def make(size): return Oven()
def every() -> list[Oven]: return [Oven()]
async def later() -> Oven: return Oven()
"""
SHAPES = {
    "def fire({parameters}):\n    return {body}": [
        "result = LIB.fire({})",
        "from kiln.MODULE import fire as heat\nresult = heat({})",
        "heat = LIB.fire\nresult = heat({})",
        "from functools import partial\nresult = partial(LIB.fire, {})()",
        "def wrap(*args, **kwargs):\n    return LIB.fire(*args, **kwargs)\nresult = wrap({})",
    ],
    METHOD: [
        "result = LIB.Oven().go({})",
        "result = LIB.make(1).go({})",
        "result = LIB.Base.go(LIB.Oven(), {})",
        "for oven in LIB.every():\n    result = oven.go({})",
        "with LIB.Oven() as oven:\n    result = oven.go({})",
        "import asyncio\nasync def go():\n    return (await LIB.later()).go({})\nresult = asyncio.run(go())",
        "class Own(LIB.Oven):\n    def run(self):\n        return self.go({})\nresult = Own().run()",
    ],
    "def _fire({parameters}):\n    return {body}\n"
    "def fire(*args, **kwargs):\n    return _fire(*args, **kwargs)": ["result = LIB.fire({})"],
    "class Base:\n    def __init__(self, {parameters}):\n        self.got = {body}\n"
    "class Oven(Base):\n    def __init__(self, *args, **kw):\n        super().__init__(*args, **kw)": [
        "result = LIB.Oven({}).got"
    ],
    "class Oven:\n    def __call__(self, {parameters}):\n        return {body}": [
        "oven = LIB.Oven()\nresult = oven({})",
        "result = LIB.Oven()({})",
    ],
    "class Oven:\n    def __init__(self, {parameters}):\n        self.got = {body}": [
        "result = LIB.Oven({}).got",
        "class Own(LIB.Oven): ...\nresult = Own({}).got",
        "class Own(LIB.Oven):\n    def __init__(self):\n        super().__init__({})\nresult = Own().got",
    ],
}


def _signatures(random):
    old = _in_order([_parameter(random, name) for name in "abcd"[: random.randint(0, 4)]])
    new = old
    for _ in range(random.randint(1, 2)):
        new = _in_order(_changed(random, list(new)))
    return old, new


def _signature_case(random):
    old, new = _signatures(random)
    shape, callers = random.choice(list(SHAPES.items()))
    sources = (shape.format(parameters=_written(each), body=_body(each)) for each in (old, new))
    return Case(*sources, random.choice(callers).format(_arguments(random, old)))


# Each makes a call with some arguments, and has the ways to put a function with some parameters in its way.
HOOKS = {
    "class Oven:\n    def heat(self, *args, **kw): ...\n    def fire(self):\n        return self.heat({})": [
        "class Own(LIB.Oven):\n    def heat(self, {}): return 1\nresult = Own().fire()",
        "class Mix:\n    def heat(self, {}): return 1\nclass Own(Mix, LIB.Oven): ...\nresult = Own().fire()",
        "class Mix:\n    def heat(self, {}): return 1\nclass Own(LIB.Oven, Mix): ...\nresult = Own().fire()",
        "class Own(LIB.Oven):\n    def heat(self, {}): ...\n    def fire(self): ...\nresult = Own().fire()",
        "def heat(self, {}): return 1\nLIB.Oven.heat = heat\nresult = LIB.Oven().fire()",
    ],
    "def fire(done):\n    return done({})": [
        "result = LIB.fire(lambda {}: 1)",
        "@LIB.fire\ndef result({}): return 1",
        "class Own:\n    def __call__(self, {}): return 1\nresult = LIB.fire(Own())",
        "class Own:\n    def __init__(self, {}): ...\nresult = bool(LIB.fire(done=Own))",
    ],
    "class Oven:\n    def __init__(self, done):\n        self._done = done\n"
    "    def fire(self):\n        return self._done({})": [
        "class Own:\n    def go(self, {}): return 1\nresult = LIB.Oven(Own().go).fire()",
    ],
}


def _callback_case(random):
    old, new = _signatures(random)
    hook, callers = random.choice(list(HOOKS.items()))
    sources = (hook.format(_arguments(random, each)) for each in (old, new))
    return Case(*sources, random.choice(callers).format(_written(old)))


# Each gives some items, and has the ways to unpack them into some targets.
RESULTS = {
    "def sides():\n    return {}": ["{} = LIB.sides()", "got = LIB.sides()\n{} = got"],
    "def _sides():\n    got = {}\n    return got\ndef sides(): return _sides()": ["[{}] = LIB.sides()"],
    "async def sides():\n    return {}": ["import asyncio\n{} = asyncio.run(LIB.sides())"],
    "def sides():\n    yield {}": ["{} = next(LIB.sides())", "for _, ({}) in enumerate(LIB.sides()): ..."],
}


def _tuple_case(random):
    lengths = random.randint(2, 4), random.randint(2, 4)
    source, callers = random.choice(list(RESULTS.items()))
    targets = ["result", *"_" * (lengths[0] - 1), *random.choice([[], ["*_"]])]
    sources = (source.format(tuple(range(length))) for length in lengths)
    return Case(*sources, random.choice(callers).format(", ".join(targets)))


def _parameter(random, name):
    return Parameter(name, random.choices(KINDS, [1, 8, 1, 2, 1])[0], random.random() < 0.5)


def _changed(random, parameters):
    place, unused = random.randint(0, len(parameters)), sorted(set("abcdefg") - {p.name for p in parameters})
    if place == len(parameters) or random.random() < 0.2:
        return [*parameters[:place], _parameter(random, unused[-1]), *parameters[place:]]
    was = parameters.pop(place)
    others = [
        was._replace(name=unused[-1]),
        was._replace(kind=random.choice(KINDS)),
        was._replace(is_optional=not was.is_optional),
    ]
    if now := random.choice([None, was, *others]):
        parameters.insert(random.randint(0, len(parameters)) if now is was else place, now)
    return parameters


def _in_order(parameters):
    """As Python allows them: sorted by kind, with one `*` and one `**`, and no gap among the defaults."""
    found, has_default = [], False
    for each in sorted(parameters, key=lambda each: KINDS.index(each.kind)):
        if each.kind in ("positional", "named"):
            has_default |= each.is_optional
            found.append(each._replace(is_optional=has_default))
        elif each.kind == "keyword" or each.kind not in (other.kind for other in found):
            found.append(each)
    return found


def _written(parameters):
    def of(kind):
        chosen = (each for each in parameters if each.kind == kind)
        if "*" in kind:
            return [kind + each.name for each in chosen]
        return [f"{each.name}=None" if each.is_optional else each.name for each in chosen]

    slash, star = ["/"] if of("positional") else [], of("*") or (["*"] if of("keyword") else [])
    return ", ".join([*of("positional"), *slash, *of("named"), *star, *of("keyword"), *of("**")])


def _body(parameters):
    """Which parameter got which argument."""
    pairs = ", ".join(f"({each.name!r}, {each.name})" for each in parameters)
    return f"sorted(pair for pair in [{pairs}] if pair[1])"


def _arguments(random, parameters):
    arguments, is_naming = [], False
    for number, (name, kind, is_optional) in enumerate(parameters, 1):
        if (is_optional or "*" in kind) and random.random() < 0.4:
            is_naming = True
        elif kind == "**":
            unused = sorted({"g", "z"} - {each.name for each in parameters})
            arguments.append(f"{random.choice(unused)}={number}")
        elif kind == "keyword" or (kind == "named" and (is_naming or random.random() < 0.3)):
            is_naming = True
            arguments.append(random.choice([f"{name}={number}"] * 4 + [f"**{{{name!r}: {number}}}"]))
        elif not is_naming:
            arguments.append(str(number))
    return ", ".join(sorted(arguments, key=lambda text: text.startswith("**")))


CLASS = """
import abc
from dataclasses import dataclass
class Door:
    def shut(self): return 1
class Lid:
    def lift(self): return 2
class Base(abc.ABC):
    def cool(self): return 3
class Oven(Base):
    heat = 4
    def __call__(self): return 5
    def __enter__(self): return self
    def __exit__(self, *_): ...
    def __iter__(self): return iter([6])
    def door(self): return Door()
    def sides(self): return 7, 8
@dataclass
class Plan:
    hours: int = 1
    cone: int = 6
def make(): return Oven()
"""
# Each edit has the callers that it bears on. Any caller may be given any edit.
EDITS = {
    ("def cool(self)", "def chill(self)"): [
        "result = LIB.make().cool()",
        "class Own(LIB.Oven): ...\nresult = Own().cool()",
        "class Own(LIB.Oven):\n    def cool(self): return 0\nresult = Own().cool()",
        "class Mix:\n    def cool(self): return 3\nclass Own(LIB.Oven, Mix): ...\nresult = Own().cool()",
    ],
    ("    def cool(self)", "    @abc.abstractmethod\n    def cool(self)"): [
        "result = LIB.Oven().heat",
        "class Own(LIB.Base): ...\nresult = bool(Own())",
        "class Own(LIB.Base):\n    def cool(self): return 0\nresult = Own().cool()",
    ],
    ("    def cool(self)", "    @property\n    def cool(self)"): ["result = LIB.Oven().cool()"],
    ("def cool(self)", "async def cool(self)"): ["result = LIB.Oven().cool() + 1"],
    ("heat = 4", "def __init__(self, heat): ..."): ["result = LIB.Oven().cool()", "result = LIB.Oven.heat"],
    ("__call__", "call"): ["result = LIB.Oven()()", "oven = LIB.make()\nresult = oven()"],
    ("__enter__", "enter"): ["with LIB.Oven() as oven:\n    result = oven.heat"],
    ("__iter__", "each"): ["for result in LIB.Oven(): ...", "oven = LIB.make()\nresult = [n for n in oven]"],
    ("return Door()", "return Lid()"): ["result = LIB.Oven().door().shut()"],
    ("door(self):", "door(self) -> object:"): ["door = LIB.Oven().door()\nresult = door.shut()"],
    ("door(self):", "door(self) -> 'Door | None':"): ["result = LIB.make().door().shut()"],
    ("make():", "make() -> Base:"): ["result = LIB.make().heat"],
    ("return 7, 8", "return 7, 8, 9"): ["result, _ = LIB.Oven().sides()"],
    ("def make()", "def build()"): ["from kiln.MODULE import make\nresult = make().heat"],
    ("    hours: int = 1\n", ""): ["result = LIB.Plan(hours=2).cone", "result = LIB.Plan(2, 3).cone"],
    ("    hours", "    fuel: str\n    hours"): [
        "result = LIB.Plan(cone=2).cone",
        "result = LIB.Plan(2).hours",
    ],
    ("@dataclass", "@dataclass(kw_only=True)"): ["result = LIB.Plan(2).hours"],
}


def _other_case(random):
    edit = random.choice(list(EDITS))
    callers = EDITS[edit if random.random() < 0.8 else random.choice(list(EDITS))]
    return Case(CLASS, CLASS.replace(*edit), random.choice(callers))
