"""What Pullbook knows of mkdocs-static-i18n.

That plugin runs MkDocs again for each further language, inside the first run and into the same folder.
The changelog is published once, by the first run, and the other languages link to it.
"""

from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File


def is_translated(config: MkDocsConfig) -> bool:
    """Tell whether the site uses the plugin."""
    return "i18n" in config.plugins


def language_folder(config: MkDocsConfig) -> str:
    """Return the folder that this run builds, as in `fr/`. It is empty in the first run."""
    plugin: Any = config.plugins.get("i18n")
    return f"{plugin.current_language}/" if plugin and plugin.building else ""


def mark_untranslated(file: File, config: MkDocsConfig) -> None:
    """Have the page's language switcher lead to each home page. It would keep the previous page's links."""
    plugin: Any = config.plugins.get("i18n")
    if plugin:
        language = plugin.current_language
        vars(file).update(locale=language, locale_alternate_of=language, alternates={})
