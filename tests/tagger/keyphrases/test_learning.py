import io
import sys

import pytest

from conceptmine import ConceptMineError, Library, keyphrases


def share_right(rows, store):
    found = keyphrases.extract(rows, top=1, store=store).rows["keyphrases"].to_list()
    return sum(best["phrase"] in row["gold"] for (best,), row in zip(found, rows, strict=True)) / len(rows)


def phrases(row, store, **options):
    (found,) = keyphrases.extract([row], store=store, **options).rows["keyphrases"].to_list()
    return [each["phrase"] for each in found]


@pytest.mark.on_a_server
def test_training_learns_the_users_taste_until_it_is_forgotten(location, contrary_rows):
    unseen = contrary_rows(20, seed=2)
    assert share_right(unseen, location) == 0
    result = keyphrases.train(contrary_rows(300, seed=1), store=location)
    assert result.rows.rows() == [("en", 300, 300)]
    assert share_right(unseen, location) >= 0.9
    assert keyphrases.forget(filters=True, store=location) == 1
    assert share_right(unseen, location) == 0


def test_one_gold_document_does_not_undo_the_default(tmp_path, contrary_rows):
    row, store = contrary_rows(1, seed=2)[0], tmp_path / "store.db"
    before = phrases(row, store, top=1)
    keyphrases.train(contrary_rows(1, seed=1), store=store)
    assert phrases(row, store, top=1) == before


@pytest.mark.parametrize(
    ("gold", "message"), [(None, "No document has gold"), (["absent"], "nothing to learn")]
)
def test_training_without_usable_gold_stores_nothing(tmp_path, gold, message):
    with pytest.raises(ConceptMineError, match=message):
        keyphrases.train([{"id": "1", "text": "A heat pump.", "gold": gold}], store=tmp_path / "store.db")
    assert not list(tmp_path.iterdir())


def test_answers_carry_over_to_other_documents(tmp_path, contrary_rows):
    store = tmp_path / "store.db"
    unseen = {"title": "The quartz clock", "text": "The quartz clock is cheap. It has a brass pendulum."}
    assert phrases(unseen, store, top=1) == ["quartz clock"]

    def says_more_than_the_title(asked):
        return " " in asked.mention.phrase and asked.mention.phrase not in asked.title

    keyphrases.teach(contrary_rows(60, seed=1), says_more_than_the_title, questions=40, store=store)
    assert phrases(unseen, store, top=1) == ["brass pendulum"]


@pytest.mark.parametrize("verdict", [True, False])
@pytest.mark.on_a_server
def test_an_answer_is_final_for_its_document_and_never_asked_again(location, contrary_rows, verdict):
    (row,) = contrary_rows(1, seed=1)
    first, second = (
        keyphrases.teach([row], lambda asked: verdict, questions=1, store=location).rows["phrase"].item()
        for _ in range(2)
    )
    assert first != second
    found = phrases(row, location)
    assert set(found[:2]) == {first, second} if verdict else {first, second}.isdisjoint(found)


def test_answers_given_before_a_crash_are_kept(tmp_path, contrary_rows):
    replies = iter([True, False])
    with pytest.raises(StopIteration):
        keyphrases.teach(contrary_rows(3, seed=1), lambda asked: next(replies), store=tmp_path / "store.db")
    assert keyphrases.forget(answers=True, store=tmp_path / "store.db") == 2


def test_teaching_ends_when_no_phrase_is_left(tmp_path):
    result = keyphrases.teach([{"text": "Zeolite"}, {"text": "the"}], bool, store=tmp_path / "store.db")
    assert result.rows["phrase"].to_list() == ["Zeolite"]


def test_teach_asks_in_the_terminal(cli, write_lines, contrary_rows, monkeypatch):
    rows = [row | {"id": row["id"] + "\x1b[2J"} for row in contrary_rows(5, seed=1)]
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\nwhat?\nNo\ns\nq\ny\n"))
    run = cli("keyphrases", "teach", write_lines("docs.jsonl", rows))
    assert run.code == 0
    assert run.err.count("a keyphrase of this document?") == 5
    assert "Learned from 2 new answers" in run.err
    assert "\x1b" not in run.err


def test_the_librarys_concepts_are_preferred_unless_blocked(tmp_path, contrary_rows):
    (row,), store = contrary_rows(1, seed=1), tmp_path / "store.db"
    assert row["gold"][0] not in phrases(row, store, top=2)
    with Library(store) as library:
        library.import_concepts([{"concept": row["gold"][0] + "s"}])
        assert row["gold"][0] in phrases(row, store, top=2)
        library.block(row["gold"][0] + "s")
    assert row["gold"][0] not in phrases(row, store, top=2)
