"""Exports of totals that may count the same clicks."""

import pytest

from miner.errors import ConceptMineError


def export(first_day, last_day, clicks, query="red sofa"):
    return [
        {"Date": f"2026-03-{day:02}", "Query": query, "Clicks": clicks, "Impressions": 50}
        for day in range(first_day, last_day + 1)
    ]


FIRST_WEEK = export(1, 7, 10) + export(6, 6, 4, "desk lamp")
OVERLAPPING_WEEK = export(5, 11, 100)


def test_overlapping_exports_are_refused_with_the_way_out(store, new_store, ingest, stored_clicks):
    ingest(store, FIRST_WEEK)
    with pytest.raises(ConceptMineError, match=r"(?s)2026-03-05 to 2026-03-11.*--add.*--replace"):
        ingest(store, OVERLAPPING_WEEK)
    assert stored_clicks(store) == {"redsofa": 70, "desklamp": 4}

    empty = new_store()
    with pytest.raises(ConceptMineError, match="--replace"):
        ingest(empty, FIRST_WEEK, OVERLAPPING_WEEK)
    assert stored_clicks(empty) == {}


def test_exports_of_other_days_and_the_same_export_need_no_answer(store, ingest, stored_clicks):
    for rows in (FIRST_WEEK, export(8, 14, 100), FIRST_WEEK):
        ingest(store, rows)
    assert stored_clicks(store) == {"redsofa": 770, "desklamp": 4}


def test_adding_counts_both_once(store, ingest, stored_clicks):
    ingest(store, FIRST_WEEK)
    ingest(store, OVERLAPPING_WEEK, overlap="add")
    ingest(store, OVERLAPPING_WEEK)
    ingest(store, OVERLAPPING_WEEK, overlap="add")
    assert stored_clicks(store) == {"redsofa": 770, "desklamp": 4}


@pytest.mark.parametrize("in_one_command", [False, True])
@pytest.mark.on_a_server
def test_replacing_drops_the_days_covered_for_good(store, ingest, stored_clicks, contents, in_one_command):
    if not in_one_command:
        ingest(store, FIRST_WEEK)
    ingest(store, *[FIRST_WEEK] * in_one_command, OVERLAPPING_WEEK, overlap="replace")
    ingest(store, FIRST_WEEK, overlap="replace")
    assert stored_clicks(store) == {"redsofa": 4 * 10 + 7 * 100}
    assert [concept[1] for concept in contents(store)[1]] == ["red sofa"]


def test_undated_totals_replace_earlier_totals_but_no_click_log(store, ingest, stored_clicks):
    ingest(store, [{"query": "red sofa"}], [{"Top queries": "red sofa", "Clicks": 20, "Impressions": 90}])
    newer = [{"Top queries": "red sofa", "Clicks": 300, "Impressions": 900}]
    before = stored_clicks(store)["redsofa"]
    with pytest.raises(ConceptMineError, match="no dates"):
        ingest(store, newer)
    ingest(store, newer, overlap="replace")
    assert stored_clicks(store) == {"redsofa": before - 20 + 300}


def test_a_crash_while_replacing_is_made_good_by_running_again(store, ingest, interrupted, contents):
    def replace(store):
        ingest(store, OVERLAPPING_WEEK, overlap="replace")

    ingest(store, export(1, 4, 10) + OVERLAPPING_WEEK)
    for crashed in interrupted(lambda store: ingest(store, FIRST_WEEK), replace):
        replace(crashed)
        assert contents(crashed) == contents(store)
