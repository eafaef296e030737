"""A function loses a key only if all the keys that it now gives are known."""

import pytest

BEFORE = "def read(pot=None): return {'heat': 1, 'cone': 2}\n"


@pytest.mark.parametrize(
    "body",
    [
        "made = {'heat': 1}\n    for key in dir(pot): made[key] = 2\n    return made",
        "made = {'heat': 1}\n    made.update(vars(pot))\n    return made",
        "return {'heat': 1, **pot.marks}",
    ],
)
def test_a_key_may_be_among_those_that_are_computed(upgrade, body):
    upgrade(BEFORE, f"def read(pot=None):\n    {body}\n", "import kiln\nkiln.read()['cone']\n")


def test_a_table_that_is_filled_with_written_keys_still_loses_one(upgrade):
    after = "def read(pot=None):\n    made = {}\n    made['heat'] = 1\n    return made\n"
    upgrade(BEFORE, after, "import kiln\nkiln.read()['cone']  # may\n")
