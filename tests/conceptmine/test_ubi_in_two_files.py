import pytest

import conceptmine


def test_an_undated_click_ahead_of_its_query_is_refused_and_later_counts_once(tmp_path, write_lines):
    store = tmp_path / "store.db"
    searches = [{"query_id": name, "user_query": f"{name} desks"} for name in ("oak", "pine", "glass")]
    clicks = [{"query_id": name, "action_name": "click"} for name in ("oak", "glass", "pine")]
    logs = [write_lines("queries.jsonl", searches[:2]), write_lines("events.jsonl", clicks)]
    with pytest.raises(conceptmine.ConceptMineError, match=r"events\.jsonl line 2.*timestamp"):
        conceptmine.mine(logs, store=store)

    write_lines("queries.jsonl", searches)
    assert conceptmine.mine(logs, store=store).summary.rows_new == 6
    assert conceptmine.mine(logs, store=store).summary.rows_new == 0
