"""`conceptmine demo`."""

from typing import TYPE_CHECKING

from conceptmine.cli.concepts import show_concepts, show_explanation
from conceptmine.cli.mine import tell_summary
from conceptmine.cli.output import progress_bar, say, show, show_table
from conceptmine.cli.tag import tell_tagging
from conceptmine.cli.taxonomy import show_tree

if TYPE_CHECKING:
    import polars as pl

# Enough to see both languages and every topic of the sample.
CONCEPTS_SHOWN = 25
TAGS_SHOWN_BY_REASON = 4


def demo() -> None:
    """Mine and tag a bundled sample, in a store of its own."""
    from conceptmine import demonstration

    _heading(f"conceptmine mine {demonstration.CLICKS}")
    with progress_bar() as progress:
        result = demonstration.demo(progress)
    tell_summary(result.summary)

    _heading(f"conceptmine concepts list --limit {CONCEPTS_SHOWN}")
    show_concepts(result.concepts[:CONCEPTS_SHOWN])

    _heading(f"conceptmine concepts show '{result.example.concept.concept}'")
    show_explanation(result.example)

    _heading(f"conceptmine tag {demonstration.ARTICLES}")
    _show_tags(result.tagging.tags)
    tell_tagging(result.tagging.summary)

    _heading(f"conceptmine taxonomy show --limit {demonstration.BRANCHES}")
    show_tree(result.tree)

    say("\nNow try a log of your own: conceptmine mine LOG")


def _show_tags(articles: "pl.DataFrame") -> None:
    """A few tags for each reason."""
    tags = articles.select("title", "concepts").explode("concepts").drop_nulls().unnest("concepts")
    shown = tags.group_by("reason", maintain_order=True).head(TAGS_SHOWN_BY_REASON)
    columns = ["title", "concept", "score", "reason", "evidence"]
    show_table(columns, shown.select(columns).iter_rows())


def _heading(command: str) -> None:
    show(f"\n$ {command}")
