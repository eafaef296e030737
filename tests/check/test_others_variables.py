"""A project also reads variables that belong to other programs."""


def test_only_a_variable_that_is_named_like_the_projects_own_is_certain(upgrade):
    names = ("KILN_HEAT", "OVEN_DOOR", "OVEN_FAN", "HUB_OFFLINE")
    before = "import os\n" + "".join(f"os.getenv('{name}')\n" for name in names)
    script = """
        export KILN_HEAT=1  # breaks
        export OVEN_FAN=1  # breaks
        export HUB_OFFLINE=1  # may
        python -m kiln
    """
    assert len(upgrade(before, "import os\n", {"run.sh": script})) == 3
