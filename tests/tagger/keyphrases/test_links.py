import pytest

from conceptmine import keyphrases
from tagger.keyphrases.spellings import spelling_keys


@pytest.fixture
def links(tmp_path):
    def suggest(documents):
        return keyphrases.links(documents, store=tmp_path / "store.db").rows

    return suggest


def page(name, *phrases, **fields):
    return {"id": name, "text": " ".join(f"It is about {phrase}." for phrase in phrases), **fields}


def test_a_phrase_shared_by_n_documents_is_worth_one_nth(links):
    found = links(
        [
            page("a", "heat pumps", "wind turbines"),
            page("b", "heat pumps", "wind turbines"),
            page("c", "wind turbines"),
            page("d", "medieval poetry"),
        ]
    )
    assert found.select("source", "target", "phrase").rows() == [
        ("a", "b", "heat pumps"),
        ("a", "c", "wind turbines"),
        ("b", "c", "wind turbines"),
    ]
    assert found["score"].to_list() == pytest.approx([1 / 2 + 1 / 3, 1 / 3, 1 / 3], abs=1e-5)


def test_pairs_three_links_apart_come_first(links):
    chain = [
        page("a", "heat pumps", "solar panels", "wind turbines", "tidal power", links=["b"]),
        page("b", "heat pumps", "solar panels", links=["C page"]),
        page("c", "wind turbines", title="C page", links=["https://www.site.example/d/#top"]),
        page("d", "tidal power", url="http://site.example/d"),
    ]
    assert links(chain).select("target", "links_apart").rows() == [("d", 3), ("c", 2), ("b", 1)]


def test_pairs_far_apart_in_a_folder_tree_come_first(links, tmp_path):
    notes = {
        "work/energy/a.md": "On heat pumps, solar panels, tidal power. [It](../energy/d.md), [[e]].",
        "work/energy/b.md": "On heat pumps.",
        "home/garden/c.md": "On solar panels.",
        "work/energy/d.md": "On tidal power.",
        "home/e.md": "On tidal power.",
    }
    for name, text in notes.items():
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_text(text)
    found = links(tmp_path / "notes").select("phrase", "links_apart", "folders_apart").rows()
    assert found == [
        ("solar panels", 3, 4),
        ("heat pumps", 3, 0),
        ("tidal power", 2, 3),
        ("tidal power", 1, 3),
        ("tidal power", 1, 0),
    ]


def test_near_spellings_join_documents(links):
    (joined,) = links([page("a", "Colour Spaces"), page("b", "color-space")])["phrases"].to_list()
    assert [(each["phrase"], each["target_phrase"]) for each in joined] == [("Colour Spaces", "color-space")]


@pytest.mark.parametrize(
    ("one", "other", "match"),
    [
        ("query optimisation", "Query Optimization", True),
        ("photosynthesis", "photosynthesys", True),
        ("machine learning", "machine laerning", True),
        ("René Descartes", "Rene Descartes", True),
        ("サーバー", "サーバ", True),
        ("Iceland", "Ireland", False),
        ("vesicle", "vehicle", False),
        ("Windows 10", "Windows 11", False),
        ("type A", "type B", False),
    ],
)
def test_only_spellings_of_the_same_thing_match(one, other, match):
    first, second = spelling_keys([one, other])
    assert (first == second) == match


def test_documents_with_nothing_in_common_get_no_links(links):
    assert links([page("a", "the way"), page("b", "the way", "heat pumps"), page("c", "it")]).is_empty()
