from conceptmine.storage import open_store
from streaming import parents

NAMES = ["ceiling fan", "outdoor ceiling fan", "water heater", "gas water heater"]


def test_a_kept_hierarchy_is_reused_until_the_names_or_the_imported_edges_change(tmp_path, monkeypatch):
    monkeypatch.setattr(parents, "MIN_KEPT_NAMES", 1)
    with open_store(tmp_path / "store.db") as store:
        assert parents.parents_of(store, NAMES, []).rows() == [(1, 0), (3, 2)]
        with monkeypatch.context() as patch:
            patch.delattr(parents, "find_parents")
            assert parents.parents_of(store, NAMES, []).rows() == [(1, 0), (3, 2)]
        assert parents.parents_of(store, NAMES, [(2, 0)]).rows() == [(1, 0), (2, 0), (3, 2)]
        assert parents.parents_of(store, NAMES[::-1], [(2, 0)]).rows() == [(0, 1), (2, 0), (2, 3)]
