import random

import pytest

from tagger.keyphrases import Document, Extractor

MODIFIERS = ["solar", "thermal", "magnetic", "optical", "acoustic", "hydraulic", "ceramic", "marine"]
HEADS = ["panel", "pump", "sensor", "valve", "turbine", "filter", "engine", "antenna", "reactor", "cable"]


@pytest.fixture
def phrases_of():
    """The keyphrases of one text, as strings."""

    def phrases(text, title="", top=10, **settings):
        (found,) = Extractor(**settings).extract([Document(title, text)], top).keyphrases
        return [keyphrase.phrase for keyphrase in found]

    return phrases


@pytest.fixture
def contrary_rows():
    """Documents whose user wants what the default likes least: the phrase mentioned once, at the very end."""

    def rows(count, seed):
        chance = random.Random(seed)
        made = []
        for number in range(count):
            pairs = zip(chance.sample(MODIFIERS, 4), chance.sample(HEADS, 4), strict=True)
            subject, second, third, wanted = map(" ".join, pairs)
            text = (
                f"The {subject} is cheap. The {subject} has a {second}. It is near the {third}. "
                f"We thank the {wanted}."
            )
            made.append({"id": f"{seed}-{number}", "title": f"The {subject}", "text": text, "gold": [wanted]})
        return made

    return rows
