"""The articles and titles that some concepts are learned from, each read once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from tagger.batch import Batch
from tagger.examples import Example, Material, Source
from tagger.readings import Reading
from tagger.rows import Rows
from tagger.vocabulary import Vocabulary

# A title takes some 6 kB once read, and a text ten times that, so only so many are in memory at once.
SHELF_EXAMPLES = 3_000


@dataclass(frozen=True)
class Shelf:
    concepts: range
    examples: list[Example]
    batch: Batch
    clicked: list[list[int]]
    """For each concept, the rows of its clicked articles and titles."""
    articles: list[list[int]]
    """The rows of those with a text, and of its best text matches."""

    def pairs(self, members: list[list[int]]) -> pl.DataFrame:
        """Each `concept` with each `row` that these lists give it, and the number of those `members`."""
        rows = Rows.of_lists(members)
        concept, sizes = rows.owner + self.concepts.start, rows.sizes[rows.owner]
        return pl.DataFrame({"concept": concept, "row": rows.items, "members": sizes})


def shelves(
    taught: Sequence[list[Example]],
    guesses: Mapping[int, list[Example]],
    read: Mapping[Example, Reading],
    vocabulary: Vocabulary,
) -> Iterator[Shelf]:
    """At least one. `taught` has each concept's `clicked_examples`. Some are `read` already."""
    first, count = 0, len(taught)
    while True:
        rows: dict[Example, int] = {}
        clicked_rows, article_rows, number = [], [], first
        while number < count and len(rows) < SHELF_EXAMPLES:
            clicked = taught[number]
            with_text = [each for each in dict.fromkeys(clicked + guesses.get(number, [])) if each.text]
            clicked_rows.append([rows.setdefault(example, len(rows)) for example in clicked])
            article_rows.append([rows.setdefault(example, len(rows)) for example in with_text])
            number += 1
        batch = Batch([read.get(each) or Reading(each.title, each.text) for each in rows], vocabulary)
        yield Shelf(range(first, number), list(rows), batch, clicked_rows, article_rows)
        if (first := number) == count:
            return


def clicked_examples(source: Source, material: Material) -> list[Example]:
    """The articles that teach a concept. One whose text was never seen is its title alone."""
    found: dict[str, Example] = {}
    for click in source.clicks:
        if click.teaches and ((example := material.clicked.get(click.key)) or click.title):
            example = example or Example("", click.title or "", "")
            # An import names an article twice: by its id, which comes first, and by its title.
            found.setdefault(example.title or example.id, example)
    return list(found.values())
