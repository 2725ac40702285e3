"""What an article's text says for a concept: its words, its subject's kind, and the name's weight in it."""

from typing import NamedTuple

import numpy as np

from miner.arrays import Bools
from tagger import weights
from tagger.cases import Cases
from tagger.rows import Values, marked, maxima

# Below this, a cosine is chance.
LEAST_COSINE = 0.02
# Above this, texts follow one template, and being nearer still says nothing more.
TEMPLATE_COSINE = 0.5
# A definition by the name's own head counts as if this share of the concept's articles had it.
NAMED_KIND_SHARE = 0.6


class Kinds(NamedTuple):
    """For each case, how the kind of thing that the article's subject is fits the concept."""

    learned: Values
    """The share of the concept's articles that are of that kind."""
    share: Values
    """The same, or what the name's head is worth."""
    is_head: Bools
    """It is the head of a wording."""
    is_defined: Bools
    """The definition has the rest of that wording too."""


def find_kinds(cases: Cases) -> Kinds:
    batch, names, count = cases.batch, cases.knowledge.names, len(cases)
    case, wording = cases.wordings
    heads = batch.kinds.at(cases.row[case], names.heads[wording]) > 0
    case, wording = case[heads], wording[heads]
    is_head = marked(case, count)
    is_defined = marked(case[batch.definitions.holds_all(cases.row[case], names.roots, wording)], count)

    case, places = batch.kinds.spread(cases.row)
    share = maxima(case, cases.knowledge.kinds.at(cases.concept[case], batch.kinds.items[places]), count)
    return Kinds(share, np.maximum(share, NAMED_KIND_SHARE * is_head), is_head, is_defined)


def text_features(cases: Cases, kinds: Kinds) -> dict[str, Values | Bools]:
    """What the fitted weights multiply, by their names in `weights`."""
    knowledge = cases.knowledge
    features: dict[str, Values | Bools] = {
        "bias": np.ones(len(cases)),
        "log cosine": np.log(cases.text_cosine.clip(LEAST_COSINE, TEMPLATE_COSINE)),
        "coherence": np.minimum(knowledge.coherence[cases.concept], TEMPLATE_COSINE),
        "guessed": knowledge.is_guessed[cases.concept],
        "kind": np.sqrt(kinds.share),
        "other kind": (cases.batch.kinds.sizes[cases.row] > 0) & (kinds.share == 0),
        "defined": kinds.is_defined,
        "name's weight": np.sqrt(_name_weight(cases)),
        "lacks modifier": _modifier_lacking(cases),
    }
    if cases.meaning is not None:
        features.update(zip(weights.MEANING_FEATURES, cases.meaning.T, strict=True))
    return features


def text_log_odds(cases: Cases, kinds: Kinds, is_guess: bool) -> Values:
    features = text_features(cases, kinds)

    def fitted(*, has_articles: bool) -> Values:
        table = weights.TEXT[has_articles, cases.meaning is not None]
        return sum((weight * features[name] for name, weight in table.items()), np.zeros(len(cases)))

    by_articles = fitted(has_articles=True) + weights.NO_MODIFIER * (features["lacks modifier"] == 1)
    by_name = fitted(has_articles=False) + weights.APART * _is_apart(cases)
    if not is_guess:
        is_defined = cases.batch.definitions.holds_all(cases.row, cases.knowledge.names.roots, cases.name)
        by_name += weights.MERELY_MENTIONED * ~(cases.is_in_title | is_defined)
    return np.where(features["coherence"] > 0, by_articles, by_name)


def _name_weight(cases: Cases) -> Values:
    """The weight in the text of a wording's lightest root, for the wording in which that is highest."""
    roots, (case, wording) = cases.knowledge.names.roots, cases.wordings
    which, places = roots.spread(wording)
    lightest = np.full(len(wording), np.inf, np.float32)
    np.minimum.at(lightest, which, cases.batch.text_vectors.at(cases.row[case][which], roots.items[places]))
    return maxima(case, lightest, len(cases)).astype(np.float64)


def _modifier_lacking(cases: Cases) -> Values:
    """The largest share of its usual weight that a modifier of the name lacks in the text."""
    in_texts = cases.knowledge.in_texts
    case, places = in_texts.spread(cases.concept)
    root = in_texts.items[places]
    lacking = 1 - cases.batch.text_vectors.at(cases.row[case], root) / in_texts.values[places]
    return maxima(case, lacking * (root != cases.knowledge.names.heads[cases.name][case]), len(cases))


def _is_apart(cases: Cases) -> Bools:
    """Whether a name of several words stands neither together in the text, nor in its definition."""
    batch, roots, (case, wording) = cases.batch, cases.knowledge.names.roots, cases.wordings
    asked = (cases.is_long & cases.has_text)[case]
    case, wording = case[asked], wording[asked]
    is_said = batch.definitions.holds_all(cases.row[case], roots, wording)
    is_said[batch.find(cases.row[case], roots, wording)[0]] = True
    return cases.is_long & ~marked(case[is_said], len(cases))
