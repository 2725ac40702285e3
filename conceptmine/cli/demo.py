"""`conceptmine demo`."""

from conceptmine.cli.concepts import show_concepts, show_explanation
from conceptmine.cli.mine import tell_summary
from conceptmine.cli.output import progress_bar, say, show

# Enough to see both languages and every topic of the sample.
CONCEPTS_SHOWN = 25


def demo() -> None:
    """See conceptmine at work on a bundled sample, in a store of its own."""
    from conceptmine import demonstration

    _heading(f"conceptmine mine {demonstration.CLICKS}")
    with progress_bar() as progress:
        result = demonstration.demo(progress)
    tell_summary(result.summary)

    _heading(f"conceptmine concepts list --limit {CONCEPTS_SHOWN}")
    show_concepts(result.concepts[:CONCEPTS_SHOWN])

    _heading(f"conceptmine concepts show '{result.example.concept.concept}'")
    show_explanation(result.example)

    say("\nNow try a log of your own: conceptmine mine LOG")


def _heading(command: str) -> None:
    show(f"\n$ {command}")
