"""The log-odds that each signal adds.

Those of a text are fitted by `benchmarks/tagging_weights.py`. The others were set by reading the tags of
shop titles and of headlines, for which there are no labels to fit.
"""

# A title that holds all the words of a name.
NAMED = 1.4
NAMED_AND_NEAR = 3.0
COMMON_WORD = -2.2
# By the fields of `agreement.Naming`.
FLAWS = {"is_unclear": -3.0, "is_reordered": -2.6, "gaps": -1.6, "strays": -3.0, "is_scattered": -1.0}

# A title that lacks some, but is near the clicked titles.
TITLE, TITLE_COSINE = -3.5, 9.0
LACKING_WORD, LACKING_SHARE = -0.5, -4.0
# A product's title says all that it is, so a word that it lacks tells against it the more.
LACKING_IN_PRODUCT = -4.5

# Known entities of the concept.
ENTITY, IN_FOCUS, MEMBER, MEMBERS_SHARE, ENTITY_AND_NEAR = -3.6, 2.6, 1.0, 3.0, 4.0
ENOUGH_MEMBERS = 3
# Where there is a text, it has to dwell on the entity that the title names.
IN_FOCUS_WITH_TEXT = 1.7

# The name's words around a new entity.
INFERENCE, LOG_CHANCE, SALIENCE, SEVERAL_WORDS, AS_PHRASE, STATED = -3.4, 0.25, 2.2, 2.0, 1.0, 1.8

# With nothing else known of a concept, the words of its name that stand apart in a text may be chance.
APART = -3.0
# The fit is to an encyclopaedia. In news, a name outside title and definition is mostly said in passing.
MERELY_MENTIONED = -1.5
# A text that never uses a modifier which nearly all of the concept's articles do.
NO_MODIFIER = -1.5

# From this cosine up, the words explain a tag without their meaning.
PLAINLY_NEAR = 0.2

MEANING_FEATURES = ("meaning of articles", "meaning of name")
# By whether the concept has articles, and whether meanings are compared.
TEXT = {
    (True, False): {
        "bias": 6.79,
        "log cosine": 4.39,
        "coherence": -3.54,
        "guessed": 0.84,
        "other kind": -0.58,
        "defined": 1.64,
        "name's weight": 1.04,
        "lacks modifier": -1.82,
    },
    (False, False): {"bias": -1.6, "kind": 1.39, "other kind": -0.58, "defined": 0.76, "name's weight": 6.06},
    (True, True): {
        "bias": -1.64,
        "log cosine": 1.15,
        "coherence": -2.64,
        "guessed": 0.8,
        "kind": 0.95,
        "other kind": -0.27,
        "defined": 1.6,
        "name's weight": 1.07,
        "lacks modifier": -1.51,
        "meaning of articles": 7.2,
        "meaning of name": 3.34,
    },
    (False, True): {
        "bias": -4.69,
        "kind": 0.64,
        "defined": 2.23,
        "name's weight": 4.23,
        "meaning of name": 11.85,
    },
}
