"""People's decisions last."""

import csv

import polars as pl
import pytest

from conceptmine import ConceptMineError, Library, mine
from conceptmine.export import write_table
from streaming.decisions import follow_merges


def summary(library, status="all"):
    return [(each.concept, each.status, each.audience) for each in library.list_concepts(status=status)]


@pytest.mark.on_a_server
def test_approvals_and_blocks_outlast_mining_and_a_new_model(library, searched):
    searched({"red sofa": 5, "desk lamp": 1})
    library.block("Red Sofas")
    library.approve(library.get("desk lamp").id)
    searched({"red sofa": 5, "desk lamp": 1, "oak table": 3, "oak bed": 4})
    library.add_to_dictionary("ikea")
    expected = [("red sofa", "blocked", 10), ("desk lamp", "approved", 2)]
    assert summary(library, ["blocked", "approved"]) == expected
    library.reset("red sofa", "desk lamp")
    assert [library.get(name).status for name in ("red sofa", "desk lamp")] == ["published", "candidate"]


def test_an_approved_concept_stays_when_its_queries_leave(library, location, plain_miner):
    mine([{"query": "desk lamp"}], store=location)
    library.approve("desk lamp")
    mine([{"query": "desk lamp", "title": "see: floor lamp"}], store=location)
    assert summary(library, "approved") == [("desk lamp", "approved", 0)]


@pytest.mark.on_a_server
def test_merged_concepts_share_their_counts_and_ids_until_reset(library, searched):
    searched({"red couch": 6, "red sofa": 4, "red settee": 3})
    couch, sofa, settee = (each.id for each in library.list_concepts())
    library.merge(settee, couch)
    library.merge(couch, sofa)
    searched({"red settee": 2})
    assert summary(library) == [("red sofa", "published", 6 + 2)]
    assert (library.get(settee).id, library.get(settee).searches) == (sofa, 15)
    assert library.merge(sofa, settee).id == sofa

    library.reset(couch)
    assert [(each.id, each.searches) for each in library.list_concepts()] == [(couch, 11), (sofa, 4)]


def test_merging_keeps_an_approval(library, searched):
    searched({"red couch": 1, "red sofa": 1})
    library.approve("red couch")
    assert library.merge("red couch", "red sofa").status == "approved"


def test_merges_in_opposite_directions_end_at_one_concept():
    decisions = pl.DataFrame({"key": ["b", "c", "a"], "merged_into": ["c", "b", "c"]})
    assert follow_merges(decisions) == {"a": "b", "b": "b", "c": "b"}


def test_a_renamed_concept_keeps_its_id_and_gains_queries_for_the_new_name(library, searched):
    searched({"red sofa": 3})
    old = library.get("red sofa")
    library.rename(old.id, " Crimson  Couches ")
    searched({"red sofa": 1, "crimson couch": 2})
    renamed = library.get("crimson couches")
    assert (renamed.id, renamed.concept, renamed.searches) == (old.id, "Crimson Couches", 6)
    assert library.list_concepts(search="couches") == [renamed]
    assert library.reset("crimson couches")[0].concept == "red sofa"


def test_mistakes_change_nothing(library, searched):
    searched({"red sofa": 4, "desk lamp": 3})
    before = library.export()
    for mistake, cause in [
        (lambda: library.block("red sofa", "red soffa"), "no concept 'red soffa'"),
        (lambda: library.merge("red sofa", "red sofas"), "one concept already"),
        (lambda: library.rename("red sofa", "desk lamps"), "concepts merge"),
        (lambda: library.rename("red sofa", " "), "1 to 1,000"),
        (lambda: library.import_concepts([{"concept": "oak bed"}, {"concept": ""}]), "line 2"),
        (lambda: library.add_to_block_list("sofa", "*"), "block everything"),
        (lambda: library.remove_from_block_list("sofa"), "not in the block list"),
    ]:
        with pytest.raises(ConceptMineError, match=cause):
            mistake()
    assert library.export().equals(before)


@pytest.mark.on_a_server
def test_the_block_list_covers_old_and_new_concepts_but_yields_to_an_approval(library, searched):
    searched({"red sofa": 6, "blue sofas": 5, "desk lamp": 4})
    library.approve("red sofa")
    library.add_to_block_list("Sofa", "free * download")
    searched({"free film download": 3})
    assert [name for name, *_ in summary(library, "blocked")] == ["blue sofas", "free film download"]
    library.remove_from_block_list("sofa")
    assert [name for name, *_ in summary(library, "blocked")] == ["free film download"]
    assert library.block_list() == ["free * download"]


@pytest.mark.on_a_server
def test_imports_are_approved_keep_their_evidence_and_lift_no_block(library, searched):
    searched({"red sofa": 3, "desk lamp": 1})
    library.block("red sofa")
    rows = [
        {"concept": "Birds", "titles": ["Swan"], "doc_ids": ["7"]},
        {"concept": "bird", "titles": ["Galah", "Swan"]},
        {"concept": "red sofa"},
        {"concept": "desk lamp"},
    ]
    imported = library.import_concepts(rows)
    assert (imported.rows, imported.approved, imported.blocked) == (4, 2, 1)
    assert library.import_concepts(pl.DataFrame(rows)) == imported
    assert summary(library) == [
        ("red sofa", "blocked", 3),
        ("desk lamp", "approved", 1),
        ("Birds", "approved", 0),
    ]
    evidence = [(each.title, each.document) for each in library.show("birds").titles]
    assert evidence == [("Galah", None), ("Swan", None), (None, "7")]


@pytest.mark.parametrize("name", ["concepts.jsonl", "concepts.csv", "concepts.tsv"])
def test_an_export_imports_again_and_runs_no_formula(library, tmp_path, name):
    phrases = [
        "=1+2 cells",
        "'=quoted cell",
        "-20 freezers",
        "@home gear",
        'a "b", c',
        "省油的汽车",
        "007 films",
    ]
    library.import_concepts({"concept": phrase, "titles": [f"={phrase}", "x;y"]} for phrase in phrases)
    library.block("@home gear")
    write_table(library.export(), tmp_path / name)
    with Library(tmp_path / "other.db") as other:
        other.import_concepts(tmp_path / name)
        assert other.export().equals(library.export())
    assert sorted(library.export()["concept"]) == sorted(phrases)
    if name.endswith(".csv"):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
