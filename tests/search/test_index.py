import marshal
from dataclasses import replace

import pytest

from pullbook import search
from pullbook.model import Catalog
from pullbook.search import index
from tests.search.support import index_of, made_up_catalog, made_up_entry


def new_files(before, after):
    return {path for path, content in after.items() if before.get(path) != content}


def test_a_document_survives_being_cached():
    document = search.document(made_up_entry(1), "a.html", "Half a pair: \ud83d", "Half a pair: \ud83d", None)

    assert marshal.loads(marshal.dumps(document)) == document


def test_a_newer_entry_leaves_the_older_segment_alone():
    before, after = (index_of(made_up_catalog(size)) for size in (1030, 1031))

    assert len(after) > 75
    # The manifest, a column for each filter that varies, and the newest segment's shard, words and rows.
    assert len(new_files(before, after)) == 10


def test_only_the_manifest_changes_without_changing_its_name():
    catalog = made_up_catalog(200)
    oldest = made_up_entry(1)
    retitled = replace(oldest, facts=replace(oldest.facts, title="Another title", state="open"))

    before, after = (
        index_of(catalog),
        index_of(replace(catalog, entries={**catalog.entries, oldest.key: retitled})),
    )

    assert new_files(before, after) & before.keys() == {"index/manifest.js"}


def test_a_cached_dictionary_is_not_built_again(tmp_path, monkeypatch):
    catalog = made_up_catalog(200)
    cold = index_of(catalog, cache=tmp_path)
    monkeypatch.setattr(index, "dictionary", lambda _: pytest.fail("it was built again"))

    assert index_of(catalog, cache=tmp_path) == cold


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"ca", b"xx")]
)
def test_a_damaged_cache_gives_the_same_bytes_as_none(tmp_path, damage):
    catalog = made_up_catalog(200)
    index_of(catalog, cache=tmp_path)
    for file in tmp_path.glob("store/*"):
        file.write_bytes(damage(file.read_bytes()))

    assert index_of(catalog, cache=tmp_path) == index_of(catalog)


def test_the_cache_keeps_only_the_last_build(tmp_path):
    kept = []
    for size in (3, 4, 5):
        index_of(made_up_catalog(size), cache=tmp_path)
        kept.append(set(tmp_path.glob("store/*")))

    assert len(kept[0]) == 2  # the entries' words, and the index's tables
    assert kept == [kept[0]] * 3


def test_a_stray_folder_in_the_cache_is_passed_over(tmp_path):
    (tmp_path / "store/stray").mkdir(parents=True)

    assert index_of(made_up_catalog(3), cache=tmp_path) == index_of(made_up_catalog(3))


def test_an_empty_site_and_a_wordless_page_still_have_an_index():
    assert "index/manifest.js" in index_of(Catalog(entries={}), [search.ManualPage("", "a.html", "")])
