"""The served concepts in the forms that a search server takes: completion suggestions and synonyms."""

import json
import os
import re
from pathlib import Path
from typing import Literal

from conceptmine.concepts import Concept
from conceptmine.export import atomic_file
from conceptmine.library import Library
from conceptmine.storage import StoreLocation
from miner.errors import ConceptMineError

# The server keeps a suggestion's weight in 32 bits.
GREATEST_WEIGHT = 2**31 - 1
# An analyser keeps nothing of the rest, so `c++` would become a synonym of any `c`, and `++` an error.
PLAIN_WORDS = re.compile(r"""[^\W_](?:[^\W_]|[ '"./,&-])*""")


def export_for_search(
    form: Literal["suggestions", "synonyms"], path: str | os.PathLike[str], *, store: StoreLocation = None
) -> int:
    """Write the served concepts in their public spellings. Returns how many the file has."""
    writers = {"suggestions": _suggestion, "synonyms": _synonyms}
    if form not in writers:
        raise ConceptMineError(f"There is no format {form!r}. Choose from: {', '.join(writers)}.")
    with atomic_file(Path(path)) as file, Library(store) as library:
        entries = list(filter(None, map(writers[form], library.list_concepts())))
        file.write("".join(entries).encode())
    return len(entries)


def _suggestion(concept: Concept) -> str:
    """A part of a bulk request, for an index whose field `suggest` has the type `completion`."""
    suggest = {"input": _spellings(concept), "weight": min(max(concept.audience, 1), GREATEST_WEIGHT)}
    lines = {"index": {"_id": concept.id}}, {"id": concept.id, "concept": concept.concept, "suggest": suggest}
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _synonyms(concept: Concept) -> str:
    """A rule in the Solr format, if the concept has several spellings."""
    spellings = [each.replace(",", "\\,") for each in _spellings(concept) if PLAIN_WORDS.fullmatch(each)]
    return ", ".join(spellings) + "\n" if len(spellings) > 1 else ""


def _spellings(concept: Concept) -> list[str]:
    return list(dict.fromkeys(spelling.lower() for spelling in [concept.concept, *concept.variants]))
