"""What triples and verse need no model for."""

import json
import random
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptmine
from conceptmine import ConceptMineError
from conceptmine.triples.reading import read_groups
from discovery.gpt.verse import KnownLines, form_of, forms_for
from discovery.neural.batches import Batches
from discovery.triples.coverage import left_out
from discovery.triples.form import Triple, linearise, parse
from discovery.triples.pieces import PASSAGE_CHARACTERS, passages_of, small_groups
from discovery.triples.spellings import Spellings, spellings_in
from discovery.triples.stand_ins import StandIns

quick = settings(derandomize=True, max_examples=60, deadline=None)
names = (
    st.text("ab <>sé北", min_size=1, max_size=8)
    .map(str.strip)
    .filter(lambda name: name and "<s>" not in name)
)
ODD_WORDS = "Martín Martin Martìn Łódź 北京 a<b X1X 1½ the , 's í"
CIVIC, MAKER = Triple("Honda Civic", "type", "compact car"), Triple("Honda Civic", "maker", "Honda")


@quick
@given(st.lists(st.builds(Triple, names, names, names), unique=True, max_size=4))
def test_triples_come_back_from_their_linear_form(triples):
    assert parse(linearise(triples)) == (triples, 0)


def test_output_that_does_not_parse_is_counted_and_dropped():
    output = "well <s> a <p> b <s> a <o> c <p> b <s> <p> b <o> c <s> a <p> b <o> c <s> a <p> b <o> c <o>"
    assert parse(output) == ([Triple("a", "b", "c")], 5)


@quick
@given(st.lists(st.sampled_from(ODD_WORDS.split())))
def test_words_that_the_model_cannot_spell_come_back_as_written(words):
    def can_spell(character):
        return character.isascii() and character != "<"

    text = " ".join(words)
    stand_ins = StandIns([text], can_spell)
    assert all(map(can_spell, stand_ins.hide(text)))
    assert stand_ins.restore(stand_ins.hide(text)) == text


def test_what_the_training_data_names_is_spelled_its_way():
    learned = [Triple("Chelsea F.C.", "cityServed", "1.5"), Triple("Apple", "madeOf", "apple")]
    spellings = Spellings(spellings_in(learned, earlier={}))
    assert spellings.of(Triple("chelsea FC", "city serves", "15")) == ("Chelsea F.C.", "cityServed", "15")
    assert spellings.of(Triple("apple", "grown in", "Apple")) == ("apple", "grown in", "Apple")


def test_a_foreign_name_is_readable_and_a_foreign_text_is_not():
    assert StandIns(["The capital of China is 北京."], str.isascii).is_readable
    assert not StandIns(["中国的首都是北京 (BJ)。"], str.isascii).is_readable


@pytest.mark.parametrize(
    ("triple", "text", "is_stated"),
    [
        (("Oslo Airport", "length", "2950.0"), "Oslo airport's runway is 2,950 metres long.", True),
        (("Oslo Airport", "length", "2950.0"), "Oslo airport's runway is 2,951 metres long.", False),
        (("Ann Lee", "birthDate", "1955-03-02"), "Lee was born on 2 March 1955.", True),
        (("José Martí", "nationality", "Italy"), "Jose Marti is Italian.", True),
        (("Ann Lee", "country", "United Kingdom"), "Ann Lee lives in the U.K.", True),
        (("Tor", "material", "Rock (geology)"), "Tor is made of rock.", True),
        (("Tor", "material", "Rock (geology)"), "It is made of rock.", False),
    ],
)
def test_a_triple_is_left_out_unless_the_text_names_both_its_ends(triple, text, is_stated):
    assert left_out([Triple(*triple)], text) == ([] if is_stated else [triple])


def test_a_name_is_not_stated_by_the_words_that_it_shares_with_another():
    accord = CIVIC._replace(subject="Honda Accord")
    assert left_out([CIVIC, MAKER, accord], "Honda Civic is a compact car.") == [accord]


@quick
@given(st.lists(st.sampled_from(["A b.", "Dr. J. Lee", "word", "x" * 700, "\n\n", "北京。"]), max_size=150))
def test_passages_are_short_and_lose_nothing(words):
    passages = passages_of(" ".join(words))
    assert all(0 < len(passage) <= PASSAGE_CHARACTERS for passage in passages)
    assert "".join("".join(passages).split()) == "".join("".join(words).split())


def test_passages_end_with_sentences():
    sentence = "Alan B. Miller lives in St. Louis" + ", and so on" * 15 + "."
    assert passages_of(f"{sentence} {sentence}") == [sentence, sentence]


def test_many_triples_are_described_in_small_groups_by_subject():
    triples = [Triple("ab"[number % 2], "has", str(number)) for number in range(10)]
    assert small_groups(triples) == [triples[::2], triples[1::2]]


def test_each_pass_has_every_example_once_and_any_step_can_come_first():
    lengths = random.Random(0).choices(range(50), k=103)
    steps = [Batches(lengths, 8, [1]).at(step) for step in range(26)]
    unbroken = Batches(lengths, 8, [1])
    assert steps == [unbroken.at(step) for step in range(26)]
    assert steps[:13] != steps[13:]
    for one_pass in steps[:13], steps[13:]:
        assert sorted(row for batch in one_pass for row in batch) == list(range(103))


def test_a_prefix_chooses_among_the_forms_that_it_fits():
    forms = {"7x4": 50, "5x4": 30, "free": 20}
    assert form_of("一二三四五，六七八九十。") == "5x2"
    assert forms_for("一二", forms) == {"7x4": 50, "5x4": 30}
    assert forms_for("一二三四五，", forms) == {"5x4": 30}
    assert forms_for("一二三，", forms) == forms_for("", forms | {"free": 90}) == {"free": 1}


def test_a_copied_line_is_found_unless_the_prefix_gave_it():
    known = KnownLines.of(["一二三四五，六七八九十。", "Well, the cat sat down."])
    assert known.copied_in("六七八九十，一二三四六。") == ["六七八九十"]
    assert known.copied_in("六七八九十，一二三四六。", prefix="六七八九十，") == []
    assert known.copied_in("Well. The cat sat down") == ["The cat sat down"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"triples": [CIVIC, MAKER]})),
        ("a.jsonl", json.dumps({"triples": [CIVIC._asdict(), MAKER._asdict()]})),
        ("a.jsonl", json.dumps({"triples": linearise([CIVIC, MAKER])})),
        ("a.txt", f"\n{linearise([CIVIC, MAKER])}\n"),
        ("a.csv", f'id,triples\n1,"{[list(CIVIC), list(MAKER)]}"\n'),
        ("a.csv", "Subject;Predicate;Object\nHonda Civic;type;compact car\nHonda Civic;maker;Honda\n"),
    ],
)
def test_triples_are_read_in_every_layout(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [group.triples for group in read_groups(tmp_path / name, None)] == [[CIVIC, MAKER]]


@pytest.mark.parametrize("as_given", [list, pl.DataFrame])
@pytest.mark.parametrize("texts", [{"text": "One,\ntwo."}, {"texts": ["One, two."]}])
def test_a_pair_keeps_its_text_whole(texts, as_given):
    (group,) = read_groups(as_given([{"triples": [list(CIVIC)]} | texts]), None)
    assert (group.triples, group.texts) == ([CIVIC], ["One, two."])


@pytest.mark.parametrize(
    "triples", [[["a", "b"], ["c", "d", "e", "f"]], [["a", "b", " "]], "<s> a <p> b", "abc"]
)
def test_a_broken_triple_is_refused_with_its_line(write_lines, triples):
    with pytest.raises(ConceptMineError, match=r"a\.jsonl line 2 needs whole triples"):
        read_groups(write_lines("a.jsonl", [{"triples": [CIVIC]}, {"triples": triples}]), None)


def test_only_triples_that_state_membership_enter_the_hierarchy(cli, write_lines, caplog):
    rows = [
        {"triples": [CIVIC, MAKER]},
        {"triples": []},
        {"triples": [["compact car", "subClassOf", "small car"]]},
    ]
    assert cli("taxonomy", "import", write_lines("triples.jsonl", rows)).code == 0
    assert "Left out 1 of 3 triples" in caplog.text
    edges = conceptmine.export_taxonomy().select("concept", "entity", "broader").rows()
    assert set(edges) == {
        ("compact car", "Honda Civic", None),
        ("compact car", None, "small car"),
        ("small car", None, None),
    }


def test_triples_without_membership_import_nothing(tmp_path):
    with pytest.raises(ConceptMineError, match="No triple states membership"):
        conceptmine.import_taxonomy(iter([MAKER._asdict()]), store=tmp_path / "store.db")


@pytest.mark.parametrize("name", ["edges.jsonl", "edges.csv"])
def test_a_concepts_exported_edges_are_one_group(cli, name):
    conceptmine.import_taxonomy({"concept": "compact car", "entity": car} for car in ("=Civic", "Golf"))
    cli("taxonomy", "export", "--out", name)
    (group,) = read_groups(name, None)
    assert group.id == "compact car"
    assert {triple[::2] for triple in group.triples} == {("=Civic", "compact car"), ("Golf", "compact car")}


@pytest.mark.parametrize(
    "command",
    ["generate train a", "generate sample", "triples train a", "triples extract a", "triples describe a"],
)
def test_without_the_extra_a_command_names_the_install_command(cli, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "torch", None)
    run = cli(*command.split())
    assert run.code == 1
    assert 'pip install ".[neural]"' in run.err
