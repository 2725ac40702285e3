import random
import subprocess
import sys

import polars as pl
import pytest

import conceptmine
from conceptmine.cli import main
from conceptmine.storage import open_store
from miner.errors import ConceptMineError
from streaming import stored_models
from streaming.models import MODELS
from streaming.topics import TOPIC_CLASSIFIER, load_topic_classifier, topic_classifier_version
from tagger.topics import TopicClassifier, train_topic_classifier
from tagger.topics.short_texts import ShortTextClassifier

WORDS = {
    "cars": ["engine", "sedan", "tyre", "diesel", "brake", "clutch", "汽车", "发动机"],
    "food": ["soup", "noodle", "garlic", "oven", "butter", "salad", "面条", "厨房"],
    "sport": ["goal", "coach", "league", "striker", "referee", "match", "足球", "教练"],
}


def articles(topics=tuple(WORDS), each=12, seed=0):
    chance = random.Random(seed)
    rows = [
        {"title": " ".join(["the", *chance.choices(WORDS[topic], k=5)]), "text": "", "topic": topic}
        for topic in topics
        for _ in range(each)
    ]
    return pl.DataFrame(rows)


def predict(classifier, *titles):
    titles = pl.Series(titles, dtype=pl.String)
    return classifier.predict(titles, titles.clear(len(titles))).to_list()


@pytest.fixture(scope="module")
def classifier():
    return train_topic_classifier(*articles()).classifier


def test_new_articles_get_their_topic_whatever_their_case_or_width(classifier):
    titles = "A DIESEL engine", "ｇａｒｌｉｃ soup", "足球教练"
    assert predict(classifier, *titles) == ["cars", "food", "sport"]


def test_an_article_that_says_nothing_known_gets_no_topic(classifier):
    assert predict(classifier, "", "the", "Wetterbericht für morgen", None) == [None] * 4
    assert predict(classifier) == []


def test_an_article_scores_the_same_alone_as_in_a_batch(classifier):
    new = articles(each=4, seed=1)
    together = classifier.probabilities(new["title"], new["text"])
    for row in range(len(new)):
        alone = classifier.probabilities(new["title"][row : row + 1], new["text"][row : row + 1])
        assert alone[0] == pytest.approx(together[row], abs=1e-6)


def test_the_order_of_the_articles_does_not_change_the_classifier(classifier):
    assert train_topic_classifier(*articles().reverse()).classifier.to_bytes() == classifier.to_bytes()


def test_two_topics_are_enough_and_rare_ones_are_named():
    training = train_topic_classifier(*pl.concat([articles(["cars", "food"]), articles(["sport"], each=2)]))
    assert training.too_rare == ["sport"]
    assert predict(training.classifier, "brake clutch", "salad butter") == ["cars", "food"]


def test_one_topic_is_refused():
    with pytest.raises(ConceptMineError, match="two topics"):
        train_topic_classifier(*articles(["cars"]))


def test_a_saved_classifier_predicts_without_the_training_libraries(classifier, tmp_path):
    (tmp_path / "model").write_bytes(classifier.to_bytes())
    assert predict(TopicClassifier.from_bytes(classifier.to_bytes()), "sedan tyre") == ["cars"]
    script = (
        "import sys, polars as pl; from tagger.topics import TopicClassifier as C;"
        "print(*C.from_bytes(open('model', 'rb').read()).predict(pl.Series(['oven soup']), pl.Series([''])),"
        "{'sklearn', 'gensim'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "food set()\n"


def test_the_store_keeps_only_the_latest_classifier(classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(stored_models, "BYTES_PER_PART", 100)
    path = tmp_path / "store.db"
    with open_store(path) as store:
        assert load_topic_classifier(store) is None
        TOPIC_CLASSIFIER.save(store, classifier)
        assert predict(load_topic_classifier(store), "league goal") == ["sport"]
        assert conceptmine.train_topics(articles(["cars", "food"]), store=path).version == 2
        assert sorted(load_topic_classifier(store).topics) == ["cars", "food"]
        assert conceptmine.forget_topics(store=path)
        assert load_topic_classifier(store) is None
        assert (topic_classifier_version(store), store.count(MODELS)) == (3, 0)


def test_the_command_trains_from_a_file(tmp_path, capsys):
    articles().rename({"topic": "aisle"}).write_csv(tmp_path / "articles.csv")
    command = ["--store", str(tmp_path / "store.db"), "topics", "train", str(tmp_path / "articles.csv")]
    with pytest.raises(SystemExit, match="1"):
        main(command)
    assert "--column topic=NAME" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--column", "topic=aisle"])
    assert "sport" in capsys.readouterr().out


def test_a_query_gets_the_topic_that_it_would_as_a_title(classifier):
    chance = random.Random(0)
    words = [
        *(word for each in WORDS.values() for word in each),
        "ＤＩＥＳＥＬ",
        "c++",
        "16a",
        "don't",
        "未知",
    ]
    queries = ["", *(" ".join(chance.choices(words, k=chance.randint(1, 4))) for _ in range(300))]
    assert list(map(ShortTextClassifier(classifier).predict, queries)) == predict(classifier, *queries)
