import random
from itertools import combinations, groupby

import networkx
import pytest

from tagger.keyphrases import Document
from tagger.keyphrases.graph import DAMPING, WINDOW, rank_words
from tagger.keyphrases.vocabulary import Language
from tagger.keyphrases.words import read_words

NOUNS = ["piston", "valve", "sensor", "engine", "cable", "battery", "turbine", "antenna", "crystal"]


def reference_ranks(words, by_position):
    graph = networkx.Graph()
    jumps = {}
    # An empty title takes up the first position.
    for position, word in enumerate(words, start=2):
        if word in NOUNS:
            graph.add_node(word)
            jumps[word] = jumps.get(word, 0) + 1 / position if by_position else 1
    for (here, word), (there, other) in combinations(enumerate(words), 2):
        near = there - here <= WINDOW and "." not in words[here:there]
        if near and word != other and word in NOUNS and other in NOUNS:
            graph.add_edge(word, other, weight=graph.get_edge_data(word, other, {"weight": 0})["weight"] + 1)
    ranks = networkx.pagerank(graph, DAMPING, jumps, max_iter=1000, tol=1e-10)
    return [ranks[word] * len(ranks) if word in NOUNS else 0 for word in words]


@pytest.mark.parametrize("seed", range(5))
def test_ranks_of_many_documents_at_once_agree_with_networkx(seed):
    chance = random.Random(seed)
    texts = [
        ["piston", *chance.choices([*NOUNS, "and", "and", ".", "."], k=chance.randrange(60))]
        for _ in range(8)
    ]
    # A word three times running would end its sentence.
    texts = [[word for word, _ in groupby(text)] for text in texts]
    words = read_words([Document("", " ".join(text)) for text in texts], Language.ENGLISH, None, ())
    ranks = rank_words(words)
    for number, text in enumerate(texts):
        in_text = words.field == 2 * number + 1
        assert ranks.textrank[in_text][:-1] == pytest.approx(reference_ranks(text, False), abs=2e-3)
        assert ranks.positionrank[in_text][:-1] == pytest.approx(reference_ranks(text, True), abs=2e-3)
