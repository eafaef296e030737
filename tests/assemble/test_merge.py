from hypothesis import given, settings
from hypothesis import strategies as st

from pullbook.assemble.merge import correct, merge
from pullbook.model import ORIGINS, STATES, Check
from tests.support import record

EARLY, LATE = "2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z"

records = st.builds(
    record,
    origin=st.sampled_from(ORIGINS),
    title=st.sampled_from([None, "One", "Two"]),
    state=st.sampled_from([None, *STATES]),
    state_reason=st.sampled_from([None, "A label says so."]),
    updated_at=st.sampled_from([None, EARLY, LATE]),
    merged_at=st.sampled_from([None, "2026-01-01", LATE]),
    commit=st.sampled_from([None, "abc1234", "def5678"]),
    labels=st.sampled_from([None, (), ("bug",)]),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(records, min_size=2, max_size=5), st.randoms())
def test_order_and_repeats_change_nothing(given_records, random):
    shuffled = random.sample(given_records, len(given_records))
    assert merge([*shuffled, shuffled[0]]) == merge(given_records)


@settings(derandomize=True, deadline=None)
@given(st.lists(records, min_size=2, max_size=5))
def test_no_fact_is_invented(given_records):
    merged = merge(given_records)
    for name in ("title", "state", "merged_at", "commit", "labels"):
        assert getattr(merged, name) in [None, *(getattr(r, name) for r in given_records)]


def test_githubs_merge_is_final():
    assert merge([record(origin="text"), record(state="open", updated_at=LATE)]).state == "merged"


def test_a_merge_inferred_from_a_label_yields_to_a_later_record():
    labelled = record(state_reason="Label.", updated_at=EARLY, merged_at=EARLY, closed_at=EARLY)
    reopened = merge([labelled, record(state="open", updated_at=LATE)])
    assert (reopened.state, reopened.state_reason, reopened.merged_at, reopened.closed_at) == (
        "open",
        None,
        None,
        None,
    )


def test_dated_beats_undated_and_undated_rank_closed_open_draft():
    assert merge([record(state="closed"), record(state="draft", updated_at=EARLY)]).state == "draft"
    assert merge([record(state="open"), record(state="closed", origin="text")]).state == "closed"
    assert merge([record(state="draft"), record(state="open", origin="text")]).state == "open"


def test_facts_come_from_json_then_html_then_text_then_history_the_latest_first():
    merged = merge(
        [
            record(origin="history", title="History", author_name="Ada"),
            record(origin="text", title="Text", head="text", base="text"),
            record(origin="html", title="Html", head="html"),
            record(title="Old", updated_at=EARLY),
            record(title="New", updated_at=LATE),
        ]
    )
    assert (merged.title, merged.head, merged.base, merged.author_name) == ("New", "html", "text", "Ada")


def test_history_decides_that_it_landed_and_as_which_commit():
    merged = merge([record(state="closed", commit="aaaaaaa"), record(origin="history", commit="bbbbbbb")])
    assert (merged.state, merged.commit) == ("merged", "bbbbbbb")


def test_checks_stay_with_the_commit_that_they_ran_on():
    checked = record(origin="text", checks=(Check("lint", "failed"),), checks_commit="aaaaaaa")
    assert merge([checked, record(origin="html", checks_commit="bbbbbbb")]).checks_commit == "aaaaaaa"


def test_a_note_outranks_a_merge():
    corrected = correct(record(merged_at=LATE), {"state": "closed"})
    assert (corrected.state, corrected.merged_at) == ("closed", None)
