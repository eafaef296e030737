"""A line is listed under the name that it uses, and not under another that changed in the same way."""

from tests.check.support import checked, write_marked

BOTS = """
class Bot:
    def send_video(self, video{}): ...
    sendVideo = send_video
class ABot(Bot):
    {}
"""


def test_a_method_is_named_for_its_own_class_and_not_for_an_alias_or_an_heir(project, upgrade):
    own = "def send_video(self, video): ...\n    sendVideo = send_video"
    top = {"kiln/__init__.py": "from kiln.bots import ABot, Bot\n"}
    before, after = (top | {"kiln/bots.py": BOTS.format(*p)} for p in ((", timeout=1", "..."), ("", own)))
    code = "import kiln\nkiln.Bot().send_video(1, timeout=2)  # breaks\n"
    assert set(upgrade(before, after, code)) == {"parameter_removed kiln.Bot.send_video(timeout)"}


def test_a_member_of_an_unknown_object_is_not_given_to_one_class_by_chance(upgrade):
    source = "class Guild:\n    {0}\nclass Invite:\n    {0}\n"
    code = """
        import kiln
        def show(guild, thing):
            guild.splash_url()  # may
            thing.splash_url()  # may
        """
    changes = upgrade(source.format("def splash_url(self): ..."), source.format("..."), code)
    assert {name: [each.location.line for each in change.findings] for name, change in changes.items()} == {
        "removed kiln.Guild.splash_url": [4, 5],
        "removed kiln.Invite.splash_url": [5],
    }


def test_an_unlisted_change_of_a_class_that_moved_has_its_exported_name_and_its_commit(project, tmp_path):
    source = "class Bot:\n    @logged\n    {} send(self): ...\n"
    old = project.commit({"kiln/__init__.py": "from .bot import Bot", "kiln/bot.py": source.format("def")})
    project.commit(
        {
            "kiln/__init__.py": "from ._bot import Bot",
            "kiln/bot.py": None,
            "kiln/_bot.py": source.format("def"),
        }
    )
    new = project.commit({"kiln/_bot.py": source.format("async def")})
    write_marked(tmp_path / "code", "import kiln\nkiln.Bot().send()\n")
    changes = checked(project, old, new, tmp_path / "code").report.changes
    assert [(each.qualified, each.commits) for each in changes if each.findings] == [
        ("kiln.Bot.send", (new,))
    ]
