"""Members that are gone, where the way to them is not plain."""

UPDATER = "class Updater:\n    def stop(self): ...\n"


def test_a_member_is_lost_though_its_class_moved_to_another_module(upgrade):
    before = {
        "kiln/__init__.py": "from kiln.updater import Updater\n",
        "kiln/updater.py": f"{UPDATER}    def __init__(self): self.dispatcher = 1\n    def idle(self): ...\n",
    }
    after = {
        "kiln/__init__.py": "from kiln._updater import Updater\n",
        "kiln/updater.py": None,
        "kiln/_updater.py": UPDATER,
    }
    code = """
        import kiln
        updater = kiln.Updater()
        updater.dispatcher  # may
        updater.idle()  # breaks
        updater.stop()
        """
    changes = upgrade(before, after, code)
    assert set(changes) == {"removed kiln.Updater.dispatcher", "removed kiln.Updater.idle"}
