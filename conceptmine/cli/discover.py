"""`conceptmine discover`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import (
    ROWS_SHOWN,
    Out,
    Top,
    WrongUsage,
    counted,
    emit,
    emit_records,
    file_option,
    is_for_a_person,
    progress_bar,
    protect,
    say,
    show_table,
)
from conceptmine.cli.reading import Columns, Encoding, read_options
from miner.errors import ConceptMineError

if TYPE_CHECKING:
    from conceptmine.discover import Topics

app = typer.Typer(help="Find a corpus's words, their relations, themes and topics.")

# How many words stand for a theme or a topic on the screen. `--out` has more.
WORDS_SHOWN = 12

Corpus = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="CORPUS...",
        help="Articles, or .txt files with a document on each line. Default: the store's queries and titles.",
    ),
]
Segmenter = Annotated[
    Literal["dictionary", "corpus"],
    typer.Option(metavar="NAME", help="For Chinese: dictionary, or corpus to cut by the corpus's own words."),
]
MinCount = Annotated[int, typer.Option(min=2, metavar="N", help="Leave out words that occur less often.")]


@app.command()
def words(
    context: typer.Context,
    corpus: Corpus = None,
    new: Annotated[bool, typer.Option("--new", help="Only the words that the segmenter lacks.")] = False,
    save: Annotated[
        bool, typer.Option("--save", help="Add the firm ones among the new words to the store's dictionary.")
    ] = False,
    segment: Annotated[
        bool, typer.Option("--segment", help="Write each document cut into words, in place of the list.")
    ] = False,
    top: Top = None,
    min_count: MinCount = 5,
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Find words with no dictionary, best first."""
    if segment and (new or save or top):
        raise WrongUsage("--segment writes documents, so it takes no --new, --save or --top.")
    from conceptmine import discover

    store, options = settings_of(context).store, read_options(columns=columns, encoding=encoding)
    with _working("Finding words", corpus, out):
        if segment:
            rows = discover.segment(corpus, min_count=min_count, store=store, options=options)
        else:
            rows = discover.words(
                corpus, new=new, top=top, min_count=min_count, save=save, store=store, options=options
            )
    if is_for_a_person(out) and not segment:
        shown = rows.select("word", "score", "count")
        show_table(shown.columns, (shown if top or save else shown.head(ROWS_SHOWN)).rows())
    else:
        emit(rows, out)
    if save:
        say(f"Added {counted(len(rows), 'word')} to the dictionary. `conceptmine dictionary` manages it.")
    elif not segment:
        say(f"Found {counted(len(rows), 'word')}.")


@app.command()
def vectors(
    context: typer.Context,
    corpus: Corpus = None,
    segmenter: Segmenter = "dictionary",
    min_count: MinCount = 5,
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train and store word vectors, for related, path and themes."""
    from conceptmine import discover

    store, options = settings_of(context).store, read_options(columns=columns, encoding=encoding)
    with _working("Training word vectors", corpus, out):
        result = discover.vectors(
            corpus, segmenter=segmenter, min_count=min_count, store=store, options=options
        )
    if out:
        emit(result.words, out)
    sizes = counted(len(result.words), "word"), counted(result.concepts, "concept")
    say(f"The store has vectors for {' and '.join(sizes)}.")


@app.command()
def related(
    context: typer.Context,
    phrase: Annotated[str, typer.Argument(help="A word, a phrase, or a concept's name or id.")],
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many of each kind.")] = 10,
    out: Out = None,
) -> None:
    """Show the words, concepts and topics near a phrase."""
    import polars as pl

    from conceptmine import discover

    found = discover.related(phrase, top=top, store=settings_of(context).store)
    kinds: Mapping[str, Mapping[str, float]] = {
        "replaces": found.replacements,
        "goes with": found.companions,
        "concept": {each.concept: each.score for each in found.concepts},
        "topic": found.topics,
        "vocabulary": dict(list(found.vocabulary.items())[:top]),
    }
    rows = [(kind, name, score) for kind, scores in kinds.items() for name, score in scores.items()]
    header = ["relation", "name", "score"]
    if out:
        emit(pl.DataFrame(rows, header, orient="row"), out)
    else:
        show_table(header, rows)


@app.command()
def path(
    context: typer.Context,
    start: Annotated[str, typer.Argument(metavar="A")],
    goal: Annotated[str, typer.Argument(metavar="B")],
    by_words: Annotated[
        bool, typer.Option("--words", help="Go through words, even between concepts.")
    ] = False,
    out: Out = None,
) -> None:
    """Show the chain of near neighbours between two words or concepts."""
    from conceptmine import discover

    steps = discover.path(start, goal, by_words=by_words, store=settings_of(context).store)
    if out:
        emit_records(steps, out)
    else:
        show_table(["step", "similarity"], [(step.name, step.similarity) for step in steps])


@app.command()
def themes(
    context: typer.Context,
    corpus: Corpus = None,
    of_concepts: Annotated[bool, typer.Option("--concepts", help="Group concepts, not words.")] = False,
    resolution: Annotated[
        float, typer.Option(metavar="X", help="Higher gives more and smaller themes.")
    ] = 1.0,
    picture: Annotated[Path | None, file_option(help="Draw the themes as SVG.")] = None,
    propose: Annotated[
        Path | None, file_option(help="Write them as new rules for `discover topics`.")
    ] = None,
    segmenter: Segmenter = "dictionary",
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Group words or concepts into themes, each named by its central members."""
    if picture and picture.suffix.lower() != ".svg":
        raise WrongUsage("The picture is SVG. Give --picture a name that ends in .svg.")
    if propose and propose.is_file():
        raise ConceptMineError(f"{propose} exists, and may hold your own rules. Give --propose another name.")
    import polars as pl

    from conceptmine import discover
    from conceptmine.export import atomic_file

    store, options = settings_of(context).store, read_options(columns=columns, encoding=encoding)
    with _working("Finding themes", corpus, out), ExitStack() as files:
        drawing, rules = (name and files.enter_context(atomic_file(name)) for name in (picture, propose))
        found = discover.themes(
            corpus,
            of_concepts=of_concepts,
            resolution=resolution,
            segmenter=segmenter,
            store=store,
            options=options,
        )
        if drawing:
            drawing.write(found.picture())
        if rules:
            rules.write("".join(f"{line}\n" for line in found.rules()).encode())
    if out:
        emit(pl.DataFrame([{"theme": each.name, "members": each.members} for each in found.themes]), out)
    else:
        show_table(
            ["size", "central members"], [(len(each.members), _listed(each.members)) for each in found.themes]
        )


@app.command()
def topics(
    context: typer.Context,
    corpus: Corpus = None,
    rules: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A rule on each line, such as `seed sport: match, coach`."),
    ] = None,
    concepts: Annotated[
        list[str] | None,
        typer.Option("--concept", metavar="NAME", help="Expand this concept's vocabulary. May be repeated."),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option("--topics", metavar="N", help="How many in all. Default: those of the rules."),
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Replace the tagger's topic classifier, and keep concepts' words.")
    ] = False,
    documents: Annotated[Path | None, file_option(help="Write each document's topic.")] = None,
    segmenter: Segmenter = "dictionary",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")] = 0,
    out: Out = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit topics to a corpus and to your rules, and report how well each rule is met."""
    import polars as pl

    from conceptmine import discover

    store, options = settings_of(context).store, read_options(columns=columns, encoding=encoding)
    with _working("Fitting topics", [*(corpus or []), *([rules] if rules else [])], out, documents):
        found = discover.topics(
            corpus,
            rules=rules,
            concepts=concepts or (),
            count=count,
            save=save,
            segmenter=segmenter,
            seed=seed,
            store=store,
            options=options,
        )
    if documents:
        emit(found.documents, documents)
    if out:
        rows = [
            vars(each) | {"words": list(each.words), "probabilities": list(each.words.values())}
            for each in found.topics
        ]
        emit(pl.DataFrame(rows, infer_schema_length=None), out)
    else:
        rows_shown = [(each.topic, each.documents, _listed(each.words)) for each in found.topics]
        show_table(["topic", "documents", "words"], rows_shown)
    _report(found)


def _report(found: "Topics") -> None:
    for each in found.rules:
        outcome = (
            "applies to nothing"
            if each.met is None
            else f"{each.met:.1%} of {counted(each.cases, 'case')} met"
        )
        say(f"{outcome}: {each.rule}")
    for warning in found.warnings:
        say(f"Warning: {warning}")
    if found.classified:
        say(f"`conceptmine tag` now gives these topics: {', '.join(found.classified)}.")


@contextmanager
def _working(step: str, inputs: list[str] | None, *outputs: Path | None) -> Iterator[None]:
    for output in outputs:
        protect(output, *inputs or [])
    with progress_bar() as progress:
        progress(step, 0, None)
        yield


def _listed(words: Iterable[str]) -> str:
    return ", ".join(list(words)[:WORDS_SHOWN])
