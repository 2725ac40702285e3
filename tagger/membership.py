"""Which of an article's key entities belong to a concept that the article has."""

from tagger.entities import KeyMentions, stands_alone
from tagger.knowledge import Knowledge
from tagger.readings import Reading
from tagger.terms import HAS_HAN, root_of

# How often an entity belongs to its article's concept: if the title is its name, if the title is about it,
# and if the article lists the concept's members.
AS_SUBJECT, AS_FOCUS, AS_LISTED = 0.95, 0.85, 0.75
# What is left of that when there is only a title to tell a member from a maker, a place or a site.
WITHOUT_TEXT = 0.35


def members_of(concept: Knowledge, reading: Reading, found: KeyMentions) -> dict[str, float]:
    """The keys of those entities, each with the chance that it belongs if the article does."""
    if reading.is_product:
        says_more = len(reading.phrase.terms) > len(concept.phrases[0].terms)
        return {reading.title.key(): AS_SUBJECT} if says_more else {}
    title_roots = reading.title_roots
    is_list = any(title_roots.issuperset(phrase.roots) for phrase in concept.phrases)
    names = {}
    for key, mentions in (found.entities if is_list else found.in_title).items():
        is_the_concept = _is_the_concept(concept, key, mentions.name)
        if mentions.is_subject:
            return {} if is_the_concept else {key: AS_SUBJECT}
        if not is_the_concept:
            names[key] = mentions

    if is_list and reading.counts:
        return {key: AS_LISTED for key, mentions in names.items() if stands_alone(mentions, reading)}
    in_title = [key for key, mentions in names.items() if mentions.field == "title"]
    if reading.counts:
        return {key: AS_FOCUS for key in in_title[:1] if stands_alone(names[key], reading)}
    if is_list:
        return dict.fromkeys(in_title, AS_LISTED * WITHOUT_TEXT)
    # In a language with capitals, a name that opens the title is plain even without a text.
    is_plain = bool(in_title) and names[in_title[0]].first <= 1 and not HAS_HAN.search(in_title[0])
    return dict.fromkeys(in_title[:1], AS_FOCUS * (1 if is_plain else WITHOUT_TEXT))


def _is_the_concept(concept: Knowledge, key: str, name: str) -> bool:
    roots = set(map(root_of, key.split()))
    for spelling, phrase in zip(concept.names, concept.phrases, strict=True):
        if name in spelling or roots.issubset(phrase.roots):
            return True
    return False
