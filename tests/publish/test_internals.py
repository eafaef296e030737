"""What publish/internals.py assumes, tried on MkDocs and Material with no Pullbook plugin."""

import os
from pathlib import Path

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort, ConfigurationError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority

from pullbook.publish import internals
from pullbook.settings import load_workspace
from tests.sites import tree
from tests.support import Site

THEME = {"name": "material", "font": False, "palette": [{"scheme": "default"}, {"scheme": "slate"}]}


def config_of(site, plugin=None):
    site.configure(plugins=["search"], theme=THEME)
    site.write("docs/index.md", "# Home")
    config = load_config(str(site.root / "mkdocs.yml"))
    if plugin:
        config.plugins["trial"] = plugin
    return config


def built(config):
    internals.skip_hidden_folders(config.theme)
    build(config)
    return tree(Path(config.site_dir))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    config = config_of(Site(tmp_path_factory.mktemp("plain")))
    build(config)
    return tree(Path(config.site_dir))


@pytest.fixture
def server(site):
    def rebuild():
        raise ConfigurationError("a typo")

    server = LiveReloadServer(rebuild, "127.0.0.1", 0, str(site.root / "site"))
    yield server
    server.server_close()


@pytest.mark.parametrize("start", [*internals.SITEMAPS, internals.SEARCH_INDEX, *internals.MATERIALS_SEARCH])
def test_a_build_leaves_these_files(plain, start):
    assert any(path.startswith(start) for path in plain)


@pytest.mark.parametrize("page", ["index.html", "404.html"])
def test_every_page_names_its_generator_and_its_dark_scheme(plain, page):
    assert internals.GENERATOR_TAG.search(plain[page])
    assert internals.DARK_SCHEME.encode() in plain[page]


def test_skipping_hidden_folders_spares_the_icons_and_loses_no_file(site, plain):
    config = config_of(site)
    assert any(name.startswith(".icons/") for name in config.theme.get_env().list_templates())
    assert built(config).keys() == plain.keys()
    assert not any(name.startswith(".icons/") for name in config.theme.get_env().list_templates())


def test_a_skipped_sitemap_is_not_made_and_its_template_is_copied(site):
    config = config_of(site)
    internals.skip_sitemap(config.theme)
    files = built(config)
    assert "sitemap.xml.gz" not in files
    assert b"{%" in files[internals.SITEMAP]


def test_a_link_only_file_can_be_linked_to_and_is_neither_read_nor_written(site):
    class Plugin(BasePlugin):
        def on_files(self, files, config):
            files.append(internals.LinkOnlyFile("absent.md", "elsewhere.html", config))

    config = config_of(site, Plugin())
    config.strict = True
    site.write("docs/index.md", "[There](absent.md)")
    files = built(config)
    assert b'<a href="elsewhere.html">There</a>' in files["index.html"]
    assert not {"absent.md", "absent.html", "elsewhere.html"} & files.keys()


def test_a_hook_runs_before_even_the_earliest_plugin(site):
    calls = []

    class Plugin(BasePlugin):
        @event_priority(1000)
        def on_pre_build(self, config):
            calls.append("plugin")

    config = config_of(site, Plugin())
    internals.before_each_run(config, lambda config: calls.append("ours"))
    config.plugins.on_pre_build(config=config)
    assert calls == ["ours", "plugin"]


def test_a_failed_rebuild_becomes_an_abort(server):
    internals.explain_errors(server)
    with pytest.raises(Abort, match="error: a typo"):
        server.builder()


def test_the_server_keeps_its_watches_gains_the_seeds_and_cannot_see_the_output(site, server):
    workspace = load_workspace(site.root / "mkdocs.yml")
    manual = site.write("docs/manual.md", "")
    site.write("docs/changelog/index.md", "")
    seed = site.write("seeds/a.txt", "")
    server.watch(str(workspace.docs))
    internals.watch_sources(server, workspace)
    seen = {path for emitter in server.observer.emitters for path in emitter._take_snapshot().paths}
    assert set(filter(os.path.isfile, seen)) == {str(manual), str(seed)}
