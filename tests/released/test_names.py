"""Programs that use the released Python names keep working."""

import inspect
from inspect import Parameter
from pathlib import Path
from pkgutil import resolve_name

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from pullbook.publish.plugin import PullbookPlugin
from tests.support import pull

LINES = Path(__file__).with_name("names.txt").read_text("utf-8").splitlines()
# pullbook.model:Key.of(host, repo, number, commit=..., title=...)
PARAMETERS = dict(line.removesuffix(")").split("(") for line in LINES if "(" in line)
NAMES = [line.partition("(")[0] for line in LINES]


def exists(name):
    module, _, path = name.partition(":")
    owner_name, _, last = path.rpartition(".")
    owner = resolve_name(f"{module}:{owner_name}")
    # A field need not be an attribute of its class.
    fields = [*getattr(owner, "__dataclass_fields__", ()), *getattr(owner, "model_fields", ())]
    return hasattr(owner, last) or last in fields


def test_every_name_field_and_property_is_where_it_was():
    assert [name for name in NAMES if not exists(name)] == []


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_call_that_was_valid_still_is(name):
    released = inspect.signature(eval(f"lambda {PARAMETERS[name]}: None")).parameters.values()
    target = resolve_name(name)
    getattr(target, "model_rebuild", lambda: None)()  # settings have no signature until they are built
    current = inspect.signature(getattr(target, "methods", [target])[0])  # a hook may be in steps
    unnamed = [p.name for p in released if p.kind is Parameter.POSITIONAL_ONLY]
    in_order = [p.name for p in released if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
    named = [p for p in released if p.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)]
    everything = {p.name: p.name for p in named}
    keywords = {key: key for key in everything if key not in in_order}

    by_name = current.bind(*unnamed, **everything)
    by_position = current.bind(*unnamed, *in_order, **keywords)
    assert by_position.arguments == by_name.arguments
    current.bind(*unnamed, **{p.name: p.name for p in named if p.default is Parameter.empty})
    if any(p.kind is Parameter.VAR_POSITIONAL for p in released):
        current.bind(*unnamed, *in_order, "one", "more", **keywords)


def test_a_subclass_of_the_plugin_can_call_its_hooks(site):
    class Extended(PullbookPlugin):
        def on_files(self, files, /, *, config):
            return super().on_files(files, config=config)

        def on_nav(self, nav, /, *, config, files):
            return PullbookPlugin.on_nav(self, nav, config=config, files=files)

        def on_post_build(self, *, config):
            super().on_post_build(config=config)

    site.seed(pull(1, "Add a cache"))
    config, plugin = load_config(str(site.root / "mkdocs.yml"), plugins=[]), Extended()
    plugin.load_config({}, config.config_file_path)
    config.plugins["pullbook"] = plugin
    build(config)
    assert "Add a cache" in site.read("site/changelog/octo-app/1-octo.app.html")
