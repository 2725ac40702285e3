import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.keyphrases import Document, Extractor, Method, Segmenter, batches

PLAIN_METHODS = [method for method in Method if method is not Method.NEURAL]
RANKING_METHODS = [method for method in PLAIN_METHODS if method is not Method.SUBSTRINGS]

ENGLISH = Document(
    "Heat pumps for old houses",
    "A heat pump moves warmth from the outside air into a house. Old houses often have small radiators, "
    "so the heat pump must run at a high flow temperature. Underfloor heating lowers the flow temperature.",
)
CHINESE = Document(
    "锂离子电池的热失控研究",
    "本文分析了锂离子电池在高温下的热失控过程。结果表明，陶瓷隔膜可以推迟锂离子电池的热失控。",
)
JAPANESE = Document(
    "",
    "リーン・スタートアップは、仮説検証を繰り返す起業の手法である。リーン・スタートアップでは顧客開発を重視する。",
)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (ENGLISH, {"Heat pumps", "old houses"}),
        (CHINESE, {"锂离子电池", "热失控"}),
        (JAPANESE, {"リーン・スタートアップ", "仮説検証"}),
    ],
)
def test_the_subject_of_a_single_document_comes_first(phrases_of, document, expected):
    assert expected <= set(phrases_of(document.text, document.title, top=4))


@pytest.mark.parametrize("method", RANKING_METHODS)
def test_every_method_finds_the_subject(phrases_of, method):
    assert "Heat pumps" in phrases_of(ENGLISH.text, ENGLISH.title, top=4, method=method)


WORDS = "the|of|and|Neural|network|networks|X-ray|C++|3/4|don't|Blair's|İstanbul|ﬁle|ＡＩ|é|😀|e.g.|U.S."
UNSPACED = "电池|热失控|的|・|データ|ベース|は"
PIECES = [*f"{WORDS}|{UNSPACED}|http://a.example/b".split("|"), *"      \n\t.,-()。\x00\u00a0\u00ad\r"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=30)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.builds(Document, TEXTS, TEXTS), max_size=4), st.sampled_from(PLAIN_METHODS))
def test_phrases_are_slices_of_the_source_and_come_best_first(documents, method):
    extraction = Extractor(method, preferred=["of the"]).extract(documents, top=5)
    assert not extraction.problems
    for document, found in zip(documents, extraction.keyphrases, strict=True):
        assert len({each.phrase for each in found}) == len(found) <= 5
        assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
        for each in found:
            assert getattr(document, each.field)[each.start : each.end] == each.phrase == each.phrase.strip()
            assert each.phrase


def test_case_spaces_and_hyphens_survive(phrases_of):
    assert "Real-Time  PCR" in phrases_of("They trust Real-Time  PCR.")


def test_a_phrase_may_hold_words_other_than_nouns_and_adjectives(phrases_of):
    text = "Gone with the Wind is long. Critics admire Gone with the Wind. It is a theory of mind."
    found = phrases_of(text + " A theory of mind is rare. Few have a theory of mind.", top=4)
    assert "theory of mind" in found
    assert "Gone with the Wind" in found


def test_spellings_of_one_phrase_are_folded(phrases_of):
    text = "Non-linear filters are fast. A nonlinear filter is small. We like NON LINEAR FILTERS."
    assert phrases_of(text) == ["Non-linear filters"]


def test_fragments_of_a_better_phrase_are_dropped(phrases_of):
    assert phrases_of("It is a support vector machine.") == ["support vector machine"]


@pytest.mark.parametrize("gap", [". ", "\n", "\n\n", "\t", ", ", " http://a.example/b "])
def test_no_phrase_crosses_a_break(phrases_of, gap):
    assert set(phrases_of(f"solar panels{gap}wind turbines")) == {"solar panels", "wind turbines"}


def test_no_phrase_crosses_from_the_title_into_the_text(phrases_of):
    assert set(phrases_of("wind turbines", title="solar panels")) == {"solar panels", "wind turbines"}


def test_a_wrapped_line_does_not_split_a_phrase(phrases_of):
    assert "wind\nturbine" in phrases_of("All that we could see from there was a wind\nturbine.")


def test_a_word_is_a_noun_or_a_verb_by_its_context(phrases_of):
    assert set(phrases_of("Turbines pump seawater. We test heat pump systems.")) == {
        "Turbines",
        "seawater",
        "heat pump systems",
    }


def test_a_possessive_ending_is_left_off(phrases_of):
    assert "Tesla" in phrases_of("Tesla's cars are quick. Tesla's factory is new. Tesla's shares fell.")


def test_traditional_characters_are_read_like_simplified_ones(phrases_of):
    assert "鋰離子電池" in phrases_of("本文分析了鋰離子電池。結果表明，鋰離子電池很安全。", top=2)


@pytest.mark.parametrize("method", PLAIN_METHODS)
@pytest.mark.parametrize("text", ["", " \n", "the of and to it", "的 了 是", "?!", "12 34"])
def test_text_with_nothing_to_say_has_no_keyphrases(phrases_of, method, text):
    assert phrases_of(text, method=method) == []


@pytest.mark.parametrize("method", RANKING_METHODS)
@pytest.mark.parametrize("word", ["Photosynthesis", "电池", "カメラ", "running", "beautiful"])
def test_a_single_word_is_its_own_keyphrase(phrases_of, method, word):
    assert phrases_of(word, method=method) == [word]


def test_a_book_is_about_what_recurs_not_its_opening(phrases_of):
    chapter = (
        "The captain saw the white whale. It was a cold day. The white whale dived, and the sea was calm. "
    )
    book = ("A printer's apology. " + chapter * 21_000)[:2_000_000]
    assert phrases_of(book, top=1) == ["white whale"]


def test_parts_of_noun_phrases_compete_only_in_long_texts(phrases_of):
    text = "".join(f"It is a {kind} laser beam. " for kind in ("red", "green", "narrow", "blue"))
    assert "laser beam" not in phrases_of(text, method=Method.TFIDF)
    assert phrases_of(text * 30, top=1, method=Method.TFIDF) == ["laser beam"]


def test_one_bad_document_does_not_end_a_batch():
    bad = [Document("", "x" * 2_000_001), Document(None, 5), Document("", "half \ud800")]
    extraction = Extractor().extract([*bad, ENGLISH])
    assert sorted(extraction.problems) == [0, 1, 2]
    assert "2,000,000" in extraction.problems[0]
    assert [bool(found) for found in extraction.keyphrases] == [False, False, False, True]


def test_judged_alone_a_document_does_not_depend_on_its_batch():
    documents = [CHINESE, ENGLISH, JAPANESE, Document("Old houses", "Old houses have a heat pump.")]
    one_by_one = [Extractor().extract([each], together=False).keyphrases[0] for each in documents]
    assert Extractor().extract(documents, together=False).keyphrases == one_by_one


def test_the_size_of_batches_changes_nothing(monkeypatch, contrary_rows):
    documents = [Document(row["title"], row["text"]) for row in contrary_rows(12, seed=1)]
    at_once = Extractor().extract(documents)
    monkeypatch.setattr(batches, "BATCH_CHARACTERS", 400)
    monkeypatch.setattr(batches, "KEPT_CHARACTERS", 0)
    assert Extractor().extract(documents) == at_once


def test_words_that_every_document_has_count_for_less():
    documents = [Document("", f"The zeolite is by the {word}.") for word in ["garden", *["door"] * 200]]
    tfidf = Extractor(Method.TFIDF)
    assert tfidf.extract(documents, 1, together=False).keyphrases[0][0].phrase == "zeolite"
    assert tfidf.extract(documents, 1).keyphrases[0][0].phrase == "garden"


@pytest.mark.parametrize("method", PLAIN_METHODS)
def test_a_phrase_that_the_user_has_is_preferred_whatever_its_form(phrases_of, method):
    text = ENGLISH.text + " Ask how to bleed a radiator."
    assert "how to bleed a radiator" not in phrases_of(text, method=method)
    found = phrases_of(text, top=3, method=method, preferred=["How to bleed a Radiator", "absent phrase"])
    assert "how to bleed a radiator" in found


def test_japanese_without_its_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    extraction = Extractor().extract([JAPANESE, CHINESE])
    assert list(extraction.problems) == [0]
    assert 'pip install ".[ja]"' in extraction.problems[0]
    assert extraction.keyphrases[1]


def test_sentencepiece_finds_words_in_a_script_without_a_dictionary():
    subjects = ["มะม่วง", "ทุเรียน", "กล้วย", "สับปะรด", "มังคุด", "ลำไย"]
    frames = ["ฉันชอบ{}มาก", "เขาขาย{}ที่ตลาด", "{}อร่อย", "แม่ซื้อ{}ทุกวัน", "วันนี้มี{}"]
    documents = [Document("", " ".join(frame.format(each) for frame in frames)) for each in subjects]
    lists = Extractor(segmenter=Segmenter.SENTENCEPIECE).extract(documents, top=1).keyphrases
    assert [found[0].phrase for found in lists] == subjects
    for document, (found,) in zip(documents, lists, strict=True):
        assert document.text[found.start : found.end] == found.phrase


def test_sentencepiece_reads_japanese_without_the_extra(monkeypatch, phrases_of):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    assert "リーン・スタートアップ" in phrases_of(JAPANESE.text, top=3, segmenter=Segmenter.SENTENCEPIECE)
