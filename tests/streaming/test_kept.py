import pytest

from conceptmine import Library, keyphrase_store
from streaming import kept, parents

NAMES = ["ceiling fan", "outdoor ceiling fan", "water heater", "gas water heater"]


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "MIN_ITEMS", 1)
    with Library(tmp_path / "store.db") as opened:
        yield opened


def test_a_kept_hierarchy_is_reused_until_the_names_or_the_imported_edges_change(library, monkeypatch):
    assert parents.parents_of(library.store, NAMES, []) == [[], [0], [], [2]]
    with monkeypatch.context() as patch:
        patch.delattr(parents, "find_parents")
        assert parents.parents_of(library.store, NAMES, []) == [[], [0], [], [2]]
    assert parents.parents_of(library.store, NAMES, [(2, 0)]) == [[], [0], [0], [2]]
    assert parents.parents_of(library.store, NAMES[::-1], [(2, 0)]) == [[1], [], [0, 3], []]


def test_a_blocked_concept_is_preferred_as_a_keyphrase_no_longer(library):
    library.import_concepts([{"concept": "ceiling fan"}, {"concept": "water heater"}])
    assert sorted(keyphrase_store.library_phrases(library.store)) == ["ceiling fan", "water heater"]
    library.block("ceiling fan")
    assert keyphrase_store.library_phrases(library.store) == ["water heater"]
