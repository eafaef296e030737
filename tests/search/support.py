"""Made-up catalogs, and a page with nothing on it but the search engine."""

import random
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

from pullbook import search
from pullbook.cache.store import Cache
from pullbook.model import KINDS, STATES, Catalog, Entry, Project, Verdict
from pullbook.progress import silent
from tests.support import record

RESULT = "[data-pullbook-result]"
SYLLABLES = ["ca", "co", "de", "lin", "mo", "ra", "te", "zu", "ño", "力"]
PROJECTS = (Project("The App", "app"), Project("Lib", "lib"))


def made_up_word(chance):
    return "".join(chance.choices(SYLLABLES, range(len(SYLLABLES), 0, -1), k=chance.randint(1, 3)))


def made_up_text(chance, length):
    def word():
        first, second = made_up_word(chance), made_up_word(chance)
        return chance.choice([first, first, f"{first}_{second}", first + second.title()])

    return " ".join(word() for _ in range(length))


def made_up_entry(number):
    """The same entry for the same number. Later numbers are newer."""
    chance = random.Random(number)
    project = chance.choice(PROJECTS)
    facts = record(
        repo=f"octo/{project.slug}",
        number=number,
        title=made_up_text(chance, 3),
        body=made_up_text(chance, 12),
        state=chance.choice(STATES),
        author=chance.choice(["Ada", "ada", "grace", None]),
        updated_at=str(date(2025, 1, 1) + timedelta(days=number // 3)),
    )
    return Entry(
        key=facts.key,
        facts=facts,
        project=project,
        verdict=Verdict(chance.choice(KINDS), "chance"),
        path=f"{number}.md",
        components=tuple(chance.sample(["io", "net", "ui"], chance.randint(0, 2))),
    )


def made_up_catalog(size):
    entries = map(made_up_entry, range(size, 0, -1))
    return Catalog(entries={entry.key: entry for entry in entries}, projects=PROJECTS)


def index_of(catalog, manual=(), cache=None):
    documents = (search.document(e, e.path, None, e.facts.body, None) for e in catalog.entries.values())
    return dict(search.index_files(catalog, documents, manual, silent, Cache(cache), str))


def bare_site(folder, catalog):
    shutil.copytree(Path(search.__file__).with_name("assets"), folder / "assets")
    for path, content in index_of(catalog).items():
        (folder / "assets" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "assets" / path).write_bytes(content)
    (folder / "index.html").write_text(
        '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><div id="pullbook-search"></div>'
        '<script src="assets/site.js" data-root="./"></script>'
    )
    return folder


def choose(page, menu, tag):
    """Choose a release from the menu whose button starts with those words."""
    page.get_by_role("button", name=re.compile(f"^{menu}")).click()
    options = page.get_by_role("group", name=menu)
    options.get_by_role("button", name=re.compile(rf"^{re.escape(tag)}( |$)")).click()
