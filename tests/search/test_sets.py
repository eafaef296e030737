from tests.search.support import bare_site, made_up_catalog

ADDED = """firsts => firsts.map(first => {
    const { empty, below, add, both, count, members } = pullbook.sets;
    const set = empty(first + 16);
    add(set, first, 0b1100_0000_0000_0101);
    return [[...members(set)], count(both(set, below(first + 16, first + 15)))];
})"""


def test_a_bitmap_may_start_at_any_document_as_the_manuals_does(visit, tmp_path):
    page = visit(bare_site(tmp_path, made_up_catalog(1)))
    page.get_by_text("1 entry").wait_for()

    found = page.evaluate(ADDED, list(range(66)))

    assert found == [[[first + 15, first + 14, first + 2, first], 3] for first in range(66)]
