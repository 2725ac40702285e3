import random
from itertools import product

import numpy as np
import polars as pl
import pytest

from discovery.topics import fit_topics, parse_rules
from discovery.topics.clauses import Selection
from discovery.topics.grounding import GroundClause, Variable
from discovery.topics.selection import TokenFinder
from miner.errors import ConceptMineError
from tagger.word_sequences import WordSequences

FIELDS = {
    "cars": ["engine", "sedan", "diesel", "brake", "clutch", "piston"],
    "food": ["soup", "noodle", "garlic", "oven", "butter", "salad"],
    "sport": ["goal", "coach", "league", "striker", "referee", "stadium"],
}
BASE = ["topics: cars, food, sport", "seed cars: engine", "seed food: soup", "seed sport: goal"]
CARS, FOOD, SPORT = range(3)


def fit(*lines):
    """Each document keeps to one field, but for the last few, whose sentences mix cars and food."""
    chance = random.Random(0)
    pools = [*(list(FIELDS.items()) * 20), *[("mixed", FIELDS["cars"] + FIELDS["food"])] * 6]
    texts = [". ".join(" ".join(chance.choices(pool, k=6)) for _ in range(4)) for _, pool in pools]
    rules = parse_rules([*BASE, *lines], "rules.txt")
    labels = pl.Series([label for label, _ in pools])
    model = fit_topics(WordSequences.of(pl.Series(texts)), labels, rules.topics, rules.rules)
    tokens = model.corpus
    word = tokens.vocabulary.gather(tokens.word)
    frame = {"word": word, "topic": model.assignments, "sentence": tokens.sentence}
    in_sentence = pl.col("word").shift(1).over("sentence"), pl.col("word").shift(-1).over("sentence")
    return model, pl.DataFrame(frame).with_columns(
        label=labels.gather(tokens.document), before=in_sentence[0], after=in_sentence[1]
    )


def topics_of(tokens, **conditions):
    return set(tokens.filter(**conditions)["topic"])


def sentences_with(tokens, topic):
    return set(tokens.filter(topic=topic)["sentence"])


@pytest.fixture(scope="module")
def unruled():
    return fit()[1]


def test_one_seed_draws_the_rest_of_its_field(unruled):
    for topic, words in enumerate(FIELDS.values()):
        assert all(topics_of(unruled, word=word) == {topic} for word in words)


def test_a_seed_word_moves_to_its_topic():
    model, tokens = fit("seed sport: Garlic")
    assert topics_of(tokens, word="garlic") == {SPORT}
    assert (model.reports[-1].cases, model.reports[-1].met) == (len(tokens.filter(word="garlic")), 1)


def test_a_light_rule_yields_to_the_text_and_is_reported_as_broken():
    model, tokens = fit("seed sport: garlic (weight 0.1)")
    assert topics_of(tokens, word="garlic") == {FOOD}
    assert model.reports[-1].met == 0


def test_a_label_keeps_a_topic_out_of_its_documents_or_gives_them_one(unruled):
    assert topics_of(unruled, label="mixed") == {CARS, FOOD}
    assert FOOD not in topics_of(fit("label mixed: not food (weight 30)")[1], label="mixed")
    assert topics_of(fit("label Mixed: sport (weight 30)")[1], label="mixed") == {SPORT}


def test_cannot_link_parts_two_words_of_one_field():
    model, tokens = fit("cannot-link: brake, clutch")
    assert not topics_of(tokens, word="brake") & topics_of(tokens, word="clutch")
    assert model.reports[-1].met == 1


def test_must_link_joins_two_words_of_different_fields():
    model, tokens = fit("must-link: brake, salad")
    assert len(topics_of(tokens, word="brake") | topics_of(tokens, word="salad")) == 1
    assert model.reports[-1].met == 1


@pytest.mark.parametrize(
    ("bigram", "word", "side", "other"),
    [("[brake] clutch", "brake", "after", "clutch"), ("brake [clutch]", "clutch", "before", "brake")],
)
def test_a_bigram_moves_only_the_marked_word_and_only_there(bigram, word, side, other):
    tokens = fit(f"bigram sport: {bigram}")[1]
    in_bigram = (pl.col("word") == word) & pl.col(side).eq_missing(other)
    assert set(tokens.filter(in_bigram)["topic"]) == {SPORT}
    assert topics_of(tokens.filter(~in_bigram), label="cars") == {CARS}


def test_a_topic_appears_only_in_sentences_with_the_topic_that_it_needs(unruled):
    assert not sentences_with(unruled, SPORT) & sentences_with(unruled, FOOD)
    model, tokens = fit("sentence sport: needs food")
    sport = sentences_with(tokens, SPORT)
    met = len(sport & sentences_with(tokens, FOOD)) / len(sport)
    assert met > 0.9
    assert model.reports[-1].met == pytest.approx(met)


def test_a_topic_drives_the_one_it_excludes_from_its_sentences(unruled):
    assert len(sentences_with(unruled, CARS) & sentences_with(unruled, FOOD)) > 20
    model, tokens = fit("sentence cars: excludes food (weight 30)")
    assert not sentences_with(tokens, CARS) & sentences_with(tokens, FOOD)
    assert (model.reports[-1].cases, model.reports[-1].met) == (len(sentences_with(tokens, CARS)), 1)


@pytest.mark.parametrize(
    "line", ["must-link: a, b", "cannot-link: a, b", "sentence x: excludes y", "sentence x: needs y"]
)
def test_the_gradient_is_that_of_the_listed_groundings(line):
    clause = parse_rules([line], "rules").rules[0].clauses[0]
    chances = np.random.default_rng(0).dirichlet([1, 1, 1], size=6).astype(np.float32)
    sentence = np.array([0, 0, 0, 1, 1, 1])
    rows = [np.arange(6)] * 2 if clause.within_sentence else [np.arange(1), np.arange(1, 6)]
    topics = [slice(0, 1), slice(1, 2)] if clause.within_sentence else [slice(0, 3)] * 2
    variables = [
        Variable(literal, own, part, *np.unique_counts(sentence[own]), np.zeros_like(chances[own, part].T))
        for literal, own, part in zip(clause.literals, rows, topics, strict=True)
    ]

    def broken(z):
        pairs = list(product(*rows))
        if "needs" in line:
            return sum(z[i, 0] * np.prod(1 - z[sentence == sentence[i], 1]) for i in range(6))
        if "excludes" in line:
            return sum(z[i, 0] * z[j, 1] for i, j in pairs if sentence[i] == sentence[j])
        return sum(z[i] @ (z[j] if "cannot" in line else 1 - z[j]) for i, j in pairs)

    GroundClause(variables, clause.within_sentence, 1).step(chances.T, np.zeros(2), rate=1)
    pushes = np.zeros((6, 3))
    for variable in variables:
        pushes[variable.columns, variable.topics] += variable.push.T
    nudges = np.eye(18).reshape(18, 6, 3)
    assert pushes.ravel() == pytest.approx(
        [broken(chances) - broken(chances + each) for each in nudges], abs=1e-4
    )


def test_what_the_corpus_lacks_is_a_warning():
    model, _ = fit("seed cars: zeppelin, sedan", "label news: cars", "bigram food: [goal] soup")
    assert model.warnings == [
        "rules.txt line 5: the corpus lacks 'zeppelin'.",
        "rules.txt line 6: no document has the label 'news' in its topic column.",
        "rules.txt line 7: the corpus lacks 'goal soup'.",
    ]
    assert [report.met for report in model.reports[-3:]] == [1, None, None]


def test_a_phrase_is_found_however_it_was_cut_but_not_across_punctuation():
    corpus = WordSequences.of(pl.Series(["water, heater. Water Heater", "e-mail 省油的汽车"]))
    finder = TokenFinder(corpus, pl.Series([None, None], dtype=pl.String))
    assert finder.find(Selection(("water heater", "e-mail"))).tolist() == [2, 3, 4, 5]
    assert finder.find(Selection(("省油的汽车",))).tolist() == list(range(6, len(corpus.word)))


def test_rules_may_be_typed_with_full_width_signs_and_comments():
    typed = parse_rules(["# mine", "Seed 汽车：发动机，轮胎、c#（weight 2）  # why"], "rules").rules[0]
    assert (typed.weight, typed.literals[0].tokens.phrases) == (2, ("发动机", "轮胎", "c#"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sow cars: engine", "no kind of rule"),
        ("seed cars engine", "Write it as: seed TOPIC"),
        ("seed cars:", "Write it as"),
        ("seed cart: engine", "not among the topics"),
        ("seed cars: engine (weight -1)", "a weight is above 0"),
        ("seed cars: engine (5)", "Write it as"),
        ("must-link: engine", "Write it as"),
        ("bigram cars: diesel engine", r"\[WORD\] NEXT"),
        ("label news: cars, food", "Write it as"),
        ("sentence cars: likes food", "needs OTHER"),
    ],
)
def test_a_wrong_rule_is_an_error_with_its_line(line, cause):
    with pytest.raises(ConceptMineError, match=f"rules.txt line 3: .*{cause}"):
        parse_rules([BASE[0], "", line], "rules.txt")
