"""Searches for articles in the user's index. Users' text goes only into `terms` and `match` values."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from conceptmine.search.layout import INTEGER_TYPES, Layout, Mappings
from conceptmine.search.server import Json
from streaming.changes import ConceptChange
from tagger.terms import spellings

# A URL is sought in 40 spellings at most, and a `terms` query takes 65,536 values.
DOCUMENTS_PER_QUERY = 1_000
# OpenSearch allows 1,024 clauses, and an analyser may make one of each character.
CLAUSES_PER_QUERY = 900
SEARCHABLE_TYPES = {"text", "match_only_text"}
LONGEST_INTEGER = 9_223_372_036_854_775_807


def any_of(queries: Sequence[Json]) -> Json:
    return {"bool": {"should": list(queries)}} if queries else {"match_none": {}}


def naming(documents: Sequence[str], layout: Layout, mappings: Mappings) -> Iterator[Json]:
    """For the articles that have these ids or canonical URLs."""
    id_field, url_field = mappings.exact_field(layout.id), mappings.exact_field(layout.url)
    for start in range(0, len(documents), DOCUMENTS_PER_QUERY):
        names = documents[start : start + DOCUMENTS_PER_QUERY]
        urls = [url for name in names for url in _urls_of(name)]
        # An `ids` query takes only as many values as a search may have hits.
        ways: list[Json] = [{"terms": {"_id": [*names, *urls]}}]
        if id_field:
            is_numeric = mappings.types(id_field) & INTEGER_TYPES
            ways.append({"terms": {id_field: list(filter(_is_integer, names)) if is_numeric else names}})
        if url_field and not mappings.types(url_field) & INTEGER_TYPES:
            ways.append({"terms": {url_field: urls}})
        yield any_of(ways)


def holding_words(changes: Sequence[ConceptChange], layout: Layout, mappings: Mappings) -> list[Json] | None:
    """For the articles that hold all the words of some group. None if the fields cannot be searched."""
    groups = sorted({group for change in changes for group in change.words})
    fields = [path for path in (layout.title, *layout.texts) if path]
    if groups and not all(mappings.types(field) <= SEARCHABLE_TYPES for field in fields):
        return None
    queries: list[list[Json]] = []
    room = 0
    for group in groups:
        forms = [spellings(word) for word in group]
        clauses = len(fields) * sum(_most_tokens(form) for word in forms for form in word)
        if clauses > CLAUSES_PER_QUERY:
            return None
        if clauses > room:
            queries.append([])
            room = CLAUSES_PER_QUERY
        room -= clauses
        queries[-1].append({"bool": {"filter": [_holding_any(word, fields) for word in forms]}})
    return [any_of(alternatives) for alternatives in queries]


def _holding_any(forms: Sequence[str], fields: Sequence[str]) -> Json:
    # A word that the index drops as a stop word may stand in any article.
    options = {"operator": "and", "zero_terms_query": "all"}
    return any_of([{"match": {field: {"query": form, **options}}} for field in fields for form in forms])


def _most_tokens(word: str) -> int:
    return 1 if word.isascii() and word.isalpha() else len(word)


def _is_integer(name: str) -> bool:
    return name.isascii() and name.isdigit() and len(name) < 20 and int(name) <= LONGEST_INTEGER


def _urls_of(canonical: str) -> list[str]:
    """The usual spellings of a URL that has lost its scheme, `www.`, closing slash and escapes."""
    if "/" not in canonical and "." not in canonical:
        return []
    starts = [""] if canonical.startswith("/") else ["", "https://", "https://www.", "http://", "http://www."]
    ends = [""] if "?" in canonical else ["", "/", "/index.html", "/index.php"]
    middles = {canonical, quote(canonical, safe="/?&=#:@!$'()*+,;%")}
    return [start + middle + end for start in starts for middle in middles for end in ends]
