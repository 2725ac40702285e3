import os
from importlib.util import find_spec

import numpy as np
import pytest

from conceptmine import ConceptMineError
from tagger.embeddings import ENGLISH_MODEL, embed
from tagger.keyphrases import Document, Extractor, Method

pytestmark = [
    pytest.mark.neural,
    pytest.mark.skipif(
        not find_spec("sentence_transformers") and not os.environ.get("CI"), reason="needs the neural extra"
    ),
]


@pytest.mark.parametrize(
    ("text", "subject", "aside"),
    [
        ("On a spare ladder we saw Jupiter, Saturn, a comet and a nebula.", "Saturn", "spare ladder"),
        ("木星、土星、彗星和星云，以及发票。", "土星", "发票"),
    ],
)
def test_meaning_lifts_the_subject_against_an_aside(text, subject, aside):
    def lead(method):
        (found,) = Extractor(method).extract([Document("", text)]).keyphrases
        scores = {each.phrase: each.score for each in found}
        return scores[subject] / scores[aside]

    assert lead(Method.NEURAL) > 1.2 * lead(Method.COMBINED)


def test_text_without_candidates_has_no_keyphrases(phrases_of):
    assert phrases_of("the of and", method=Method.NEURAL) == []


def test_vectors_have_length_one_and_keep_their_order():
    cat, engine, kitten, again = vectors = embed(["cat", "diesel engine", "kitten", "cat"], ENGLISH_MODEL)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert cat @ again > cat @ kitten > cat @ engine


def test_a_folder_without_a_model_gets_a_clear_error(tmp_path):
    with pytest.raises(ConceptMineError, match="Cannot load the model"):
        embed(["cat"], str(tmp_path))
