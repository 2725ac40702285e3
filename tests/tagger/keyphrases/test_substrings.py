from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptmine import keyphrases
from tagger.keyphrases import substrings
from tagger.keyphrases.keys import Tally
from tagger.suffixes import BREAK, SuffixArray

# Symbols of one, two and three bytes, since they are packed by their size.
SYMBOLS = st.sampled_from([[1, 2], [1, 2, 256, 257], [3, 65_536, 65_539]])
CORPORA = SYMBOLS.flatmap(
    lambda symbols: st.lists(
        st.lists(st.sampled_from([*symbols, *symbols, BREAK]), max_size=14), min_size=1, max_size=4
    )
)


def runs_in(document):
    spans = ((start, stop) for stop in range(len(document) + 1) for start in range(stop))
    return [run for start, stop in spans if BREAK not in (run := tuple(document[start:stop]))]


def brute_force(documents):
    counts = Counter(run for document in documents for run in runs_in(document))
    absorbed = {
        part for run in counts for part in runs_in(run) if part != run and counts[part] == counts[run]
    }
    return {
        run: (count, sum(run in runs_in(document) for document in documents))
        for run, count in counts.items()
        if count > 1 and run not in absorbed
    }


def joined(documents):
    return [symbol for document in documents for symbol in [*document, BREAK]]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(CORPORA)
def test_maximal_substrings_agree_with_brute_force(documents):
    symbols = joined(documents)
    starts = np.cumsum([0] + [len(document) + 1 for document in documents[:-1]])
    levels = substrings.maximal_substrings(np.array(symbols, dtype=np.int32), starts)
    found = [
        (tuple(symbols[first : first + words]), (count, holders))
        for level in levels
        for first, words, count, holders in level.rows()
    ]
    assert sorted(found) == sorted(brute_force(documents).items())


@settings(derandomize=True, deadline=None)
@given(CORPORA)
def test_every_repeat_is_listed_with_its_count(documents):
    symbols = joined(documents)
    suffixes = SuffixArray.of(np.array(symbols, dtype=np.int32))
    found = {
        tuple(symbols[start : start + level.length]): count
        for level in suffixes.repeats(20)
        for start, count in zip(suffixes.order[level.low], level.count, strict=True)
    }
    counts = Counter(run for document in documents for run in runs_in(document))
    assert found == {run: count for run, count in counts.items() if count > 1}


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1), max_size=60)] * 2)
def test_a_tally_counts_as_a_counter_does(keys, asked):
    tally = Tally.of(np.array(keys, dtype=np.uint64))
    assert tally[np.array(asked + keys, dtype=np.uint64)].tolist() == [
        keys.count(key) for key in asked + keys
    ]


def repeats_of(*texts):
    rows = keyphrases.repeats([{"id": str(number), "text": text} for number, text in enumerate(texts)]).rows
    return rows.select("phrase", "documents", "count").rows()


def test_a_running_header_does_not_win():
    book = "Annual Report\n" * 30 + "We built the medial temporal lobe."
    assert repeats_of(book, "See the Medial Temporal Lobe of rats.", "A medial temporal lobe!") == [
        ("medial temporal lobe", 3, 3),
        ("Annual Report", 1, 30),
    ]


def test_no_repeat_crosses_a_sentence_or_a_document():
    assert (
        repeats_of("A pump. Valves leak by the sea", "water was in a pump. Valves rust by the sea", "water")
        == []
    )


def test_a_part_is_listed_only_where_it_is_commoner_than_the_whole():
    texts = ["A deep neural network.", "The deep neural network.", "Neural networks."]
    assert repeats_of(*texts) == [("neural network", 3, 3), ("deep neural network", 2, 2)]


def test_slices_of_the_work_add_up(monkeypatch, contrary_rows):
    texts = [row["text"] for row in contrary_rows(20, seed=0)]
    at_once = repeats_of(*texts)
    monkeypatch.setattr(substrings, "ROWS_AT_ONCE", 40)
    assert at_once
    assert repeats_of(*texts) == at_once
