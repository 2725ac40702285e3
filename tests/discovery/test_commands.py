import json
import random
import shutil

import polars as pl
import pytest

import conceptmine
from conceptmine import ConceptMineError, Library, discover
from conceptmine.cli import main
from conceptmine.storage import open_store
from streaming.topics import load_topic_classifier

FIELD_TEXTS = """
engine sedan diesel brake clutch piston tyre gearbox bumper radiator axle wheel
soup noodle garlic oven butter salad onion bread cheese pepper sauce rice
goal coach league striker referee stadium penalty trophy season defender pitch fan
"""
FIELDS = [line.split() for line in FIELD_TEXTS.strip().splitlines()]
CONCEPTS = ["diesel engine", "sedan brake", "clutch piston", "garlic soup", "noodle salad", "league coach"]


def articles():
    chance = random.Random(0)
    return [{"text": " ".join(chance.choices(field, k=40))} for field in FIELDS for _ in range(100)]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("discovery") / "store.db"
    with Library(path) as library:
        library.import_concepts([{"concept": name} for name in CONCEPTS])
    discover.vectors(articles(), store=path)
    return path


@pytest.fixture
def store(trained, tmp_path):
    return shutil.copy(trained, tmp_path / "store.db")


@pytest.fixture
def run(store, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(articles()).write_ndjson("articles.jsonl")

    def run(command, status=0):
        with pytest.raises(SystemExit) as exit_:
            main(["--store", str(store), *command.split()])
        printed = capsys.readouterr()
        assert exit_.value.code == status, printed.err
        return printed.out + printed.err

    return run


def test_words_that_replace_one_another_differ_from_words_that_go_together(tmp_path):
    chance = random.Random(0)
    frames = [(["tea", "coffee"], "cup"), (["sedan", "truck"], "wheel"), (["oak", "pine"], "leaf")]
    rows = [{"text": f"{chance.choice(nouns)} {other}"} for nouns, other in frames * 3_000]
    discover.vectors(rows, store=tmp_path / "store.db")
    related = discover.related("Tea", top=1, store=tmp_path / "store.db")
    assert (list(related.replacements), list(related.companions)) == (["coffee"], ["cup"])


def test_related_concepts_follow_the_library_without_new_training(store):
    with Library(store) as library:

        def related(name):
            return {each.concept for each in discover.related_concepts(library.store, library.get(name).id)}

        assert related("diesel engine") == {"sedan brake", "clutch piston"}
        library.block("sedan brake")
        library.rename("clutch piston", "pistons")
        library.import_concepts([{"concept": "onion bread"}])
        assert related("diesel engine") == {"pistons"}
        assert related("onion bread") == {"garlic soup", "noodle salad"}


def test_without_vectors_a_page_gets_no_related_concepts_and_a_command_says_why(tmp_path):
    with Library(tmp_path / "store.db") as library:
        library.import_concepts([{"concept": "garlic soup"}])
        assert discover.related_concepts(library.store, "garlic soup") == []
    with pytest.raises(ConceptMineError, match="discover vectors"):
        discover.related("soup", store=tmp_path / "store.db")


def test_a_path_joins_concepts_or_words(store, run):
    steps = discover.path("diesel engine", "sedan brake", store=store)
    assert [step.name for step in steps] == ["diesel engine", "sedan brake"]
    assert all(step.id for step in steps)
    by_words = discover.path("diesel engine", "tyre", store=store)
    assert (by_words[0].name, by_words[-1].name, by_words[-1].id) == ("diesel engine", "tyre", None)
    assert "'zeppelin' has no vector" in run("discover path engine zeppelin", status=1)


def test_themes_propose_topics_that_the_tagger_then_gives(run, tmp_path):
    run("discover themes --propose rules.txt --picture themes.svg --out themes.jsonl")
    members = pl.read_ndjson("themes.jsonl")["members"].to_list()
    assert sorted(map(sorted, members)) == sorted(map(sorted, FIELDS))
    assert members[0][0] in (tmp_path / "themes.svg").read_text()
    assert "exists" in run("discover themes --propose rules.txt", status=1)

    assert "100.0% of" in run("discover topics articles.jsonl --rules rules.txt --save")
    (tmp_path / "new.jsonl").write_text(json.dumps({"title": "Cheese and pepper sauce"}))
    run("tag new.jsonl --out tags.jsonl")
    topic = pl.read_ndjson("tags.jsonl")["topic"].item()
    assert topic in FIELDS[1]
    run("discover related rice --out related.jsonl")
    assert pl.read_ndjson("related.jsonl").filter(relation="topic")["name"][0] == topic


def test_articles_of_an_unnamed_topic_get_none(store):
    rules = ["seed cars: engine, brake", "seed food: soup, salad"]
    assert discover.topics(articles(), rules=rules, count=3, save=True, store=store).classified == [
        "cars",
        "food",
    ]
    titles = pl.Series(["tyre axle wheel", "striker penalty pitch"])
    with open_store(store) as opened:
        assert load_topic_classifier(opened).predict(titles, titles).to_list() == ["cars", None]


def test_a_concept_s_vocabulary_is_expanded_and_kept(store):
    found = discover.topics(articles(), concepts=["garlic soup"], count=3, save=True, store=store)
    assert set(found.topics[0].new_words[:10]) == set(FIELDS[1]) - {"garlic", "soup"}
    assert discover.related("garlic soup", store=store).vocabulary == found.topics[0].words
    with open_store(store) as opened:
        assert load_topic_classifier(opened) is None


def test_nothing_that_fewer_than_three_users_typed_is_learned_from_the_store(tmp_path):
    clicks = [
        {"query": f"{word} {thing}", "title": f"Blue {thing}", "user_id": f"user{user}"}
        for word, users in [("cordless", 3), ("secretname", 2)]
        for thing in FIELDS[0]
        for user in range(users)
    ]
    conceptmine.mine(clicks, store=tmp_path / "store.db")
    words = discover.vectors(store=tmp_path / "store.db").words["word"]
    assert set(words) == {"cordless", "blue"}
