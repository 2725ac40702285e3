"""The articles and titles that some concepts are learned from, each read once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tagger.examples import Example, Material, Source
from tagger.readings import Reading


@dataclass
class Shelf:
    first: int
    """The number of its first concept."""
    examples: list[Example] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    clicked: list[list[int]] = field(default_factory=list)
    """For each concept, the rows of its clicked articles and titles."""
    articles: list[list[int]] = field(default_factory=list)
    """The rows of those with a text, and of its best text matches."""


# A reading takes some 6 kB, so only this many concepts' are in memory at once.
CONCEPTS_PER_SHELF = 5_000


def shelves(
    material: Material, sample: Sequence[Reading], guesses: Mapping[int, list[int]]
) -> Iterator[Shelf]:
    """`sample` is the material's sample as read, and `guesses` has places in it."""
    read = dict(zip(material.sample, sample, strict=True))
    for first in range(0, max(len(material.sources), 1), CONCEPTS_PER_SHELF):
        rows: dict[Example, int] = {}
        shelf = Shelf(first)
        for number, source in enumerate(material.sources[first : first + CONCEPTS_PER_SHELF], first):
            clicked = clicked_examples(source, material)
            guessed = [material.sample[place] for place in guesses.get(number, [])]
            with_text = [example for example in dict.fromkeys(clicked + guessed) if example.text]
            shelf.clicked.append([rows.setdefault(example, len(rows)) for example in clicked])
            shelf.articles.append([rows.setdefault(example, len(rows)) for example in with_text])
        shelf.examples = list(rows)
        shelf.readings = [read.get(example) or Reading(example.title, example.text) for example in rows]
        yield shelf


def clicked_examples(source: Source, material: Material) -> list[Example]:
    """The articles that teach a concept. One whose text was never seen is its title alone."""
    found: dict[str, Example] = {}
    for click in source.clicks:
        if click.teaches and ((example := material.clicked.get(click.key)) or click.title):
            example = example or Example("", click.title or "", "")
            # An import names an article twice: by its id, which comes first, and by its title.
            found.setdefault(example.title or example.id, example)
    return list(found.values())
