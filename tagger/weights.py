"""The log-odds that each signal adds.

Those of a text are fitted by `benchmarks/tagging_weights.py`. The others were set by reading the tags of
shop titles and of headlines, for which there are no labels to fit.
"""

# A title that holds all the words of a name.
NAMED = 1.4
NAMED_AND_NEAR = 3.0
COMMON_WORD = -2.2
UNCLEAR, REORDERED, GAP, STRAY, SCATTERED = -3.0, -2.6, -1.6, -3.0, -1.0
# Queries have their words in any order: `ceiling fans hampton bay`. So the order counts for less as a product
# is more like those that were clicked, and for nothing if it is of their kind and this near.
ORDERLESS_COSINE = 0.7

# A title that lacks some, but is near the clicked titles.
TITLE, TITLE_COSINE = -3.5, 9.0
LACKING_WORD, LACKING_SHARE = -0.5, -4.0
# A product's title says all that it is, so a word that it lacks tells against it the more.
LACKING_IN_PRODUCT = -4.5
# A word in another form, as `vent` for `vented`, counts as this much of a lacking one.
OTHER_FORM = 0.5

# Known entities of the concept.
ENTITY, IN_FOCUS, MEMBER, MEMBERS_SHARE, ENTITY_AND_NEAR = -3.6, 2.6, 1.0, 3.0, 4.0
ENOUGH_MEMBERS = 3
# Where there is a text, it has to dwell on the entity that the title names.
IN_FOCUS_WITH_TEXT = 1.7

# A headline alone has few words, so each word or entity that it shares with the clicked ones says more.
HEADLINE = 0.35

# The name's words around a new entity.
INFERENCE, LOG_CHANCE, SALIENCE, SEVERAL_WORDS, AS_PHRASE, STATED = -3.4, 0.25, 2.2, 2.0, 1.0, 1.8

# With nothing else known of a concept, the words of its name that stand apart in a text may be chance.
APART = -3.0
# The fit is to an encyclopaedia. In news, a name outside title and definition is mostly said in passing.
MERELY_MENTIONED = -1.5
# A text that never uses a modifier which nearly all of the concept's articles do.
NO_MODIFIER = -1.5
# The part of a text's log-odds, where they are against the concept, that other signals lose.
UNLIKE_TEXT = 1.0

# From this cosine up, the words explain a tag without their meaning.
PLAINLY_NEAR = 0.2

MEANING_FEATURES = ("meaning of articles", "meaning of name")
# By whether the concept has articles, and whether meanings are compared.
TEXT = {
    (True, False): {
        "bias": 7.31,
        "log cosine": 4.62,
        "coherence": -4.4,
        "guessed": 1.18,
        "other kind": -0.43,
        "defined": 1.43,
        "name's weight": 0.14,
        "lacks modifier": -1.74,
    },
    (False, False): {"bias": -1.81, "kind": 1.41, "other kind": -0.68, "defined": 0.8, "name's weight": 6.25},
    (True, True): {
        "bias": 1.83,
        "log cosine": 2.4,
        "coherence": -6.83,
        "guessed": 0.93,
        "kind": 0.05,
        "other kind": -0.4,
        "defined": 1.74,
        "lacks modifier": -1.15,
        "meaning of articles": 3.98,
        "meaning of name": 3.43,
    },
    (False, True): {
        "bias": -4.55,
        "kind": 0.4,
        "defined": 2.46,
        "name's weight": 3.43,
        "meaning of name": 10.86,
    },
}
