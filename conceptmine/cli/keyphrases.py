"""`conceptmine keyphrases`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conceptmine.cli import reading
from conceptmine.cli.context import settings_of
from conceptmine.cli.output import (
    ROWS_SHOWN,
    Out,
    Top,
    WrongUsage,
    counted,
    emit,
    is_for_a_person,
    protect,
    say,
    show,
    show_table,
)
from conceptmine.cli.reading import read_lines

if TYPE_CHECKING:
    from conceptmine.keyphrases import KeyphraseQuestion, KeyphraseResult

app = typer.Typer(help="Find the phrases that say what documents are about.")

# How much text stands on each side of a question.
CONTEXT_CHARACTERS = 120

Documents = Annotated[
    list[str], typer.Argument(metavar="DOCS...", help="Documents: files, folders, or - for standard input.")
]
Segmenter = Annotated[
    Literal["dictionary", "sentencepiece"],
    typer.Option(
        metavar="NAME",
        help="For text without spaces: dictionary, or sentencepiece to learn the words from the documents.",
    ),
]
Prefer = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Phrases that you already have, one a line, to prefer.")
]


@app.command()
def extract(
    context: typer.Context,
    documents: Documents,
    method: Annotated[
        Literal["combined", "textrank", "positionrank", "tfidf", "substrings", "neural"],
        typer.Option(metavar="NAME", help="combined, textrank, positionrank, tfidf, substrings or neural."),
    ] = "combined",
    top: Annotated[int, typer.Option(min=1, metavar="N", help="The most phrases for each document.")] = 10,
    prefer: Prefer = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Judge each document by itself, without counts from the others.")
    ] = False,
    segmenter: Segmenter = "dictionary",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The neural method's sentence-transformers model.")
    ] = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    out: Out = None,
) -> None:
    """List each document's keyphrases, best first. Needs no store."""
    from conceptmine import keyphrases

    protect(out, *documents, prefer or "-")
    result = keyphrases.extract(
        documents,
        method=method,
        top=top,
        prefer=read_lines(prefer) if prefer else (),
        alone=alone,
        segmenter=segmenter,
        model=model,
        options=reading.read_options(columns=columns, encoding=encoding),
        store=settings_of(context).store,
    )
    if _write(result, out, "document"):
        return
    for name, phrases in result.rows.iter_rows():
        show(name)
        for found in phrases:
            show(f"  {found['score']:.3f}  {' '.join(found['phrase'].split())}")


@app.command()
def repeats(
    documents: Documents,
    top: Top = None,
    min_words: Annotated[int, typer.Option(min=1, metavar="N", help="The fewest words in a phrase.")] = 2,
    segmenter: Segmenter = "dictionary",
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    out: Out = None,
) -> None:
    """List the phrases that recur, those in most documents first."""
    from conceptmine import keyphrases

    options = reading.read_options(columns=columns, encoding=encoding)
    protect(out, *documents)
    result = keyphrases.repeats(
        documents, top=_best(top, out), min_words=min_words, segmenter=segmenter, options=options
    )
    if not _write(result, out, "phrase"):
        show_table(
            ["phrase", "documents", "count"], result.rows.select("phrase", "documents", "count").rows()
        )


@app.command()
def links(
    context: typer.Context,
    documents: Documents,
    top: Top = None,
    prefer: Prefer = None,
    segmenter: Segmenter = "dictionary",
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    base_url: reading.BaseUrl = None,
    out: Out = None,
) -> None:
    """Propose links between documents that share phrases, those far apart first."""
    from conceptmine import keyphrases

    protect(out, *documents, prefer or "-")
    result = keyphrases.links(
        documents,
        top=_best(top, out),
        prefer=read_lines(prefer) if prefer else (),
        segmenter=segmenter,
        options=reading.read_options(columns=columns, encoding=encoding, base_url=base_url),
        store=settings_of(context).store,
    )
    if not _write(result, out, "link"):
        header = ["source", "target", "phrase", "score", "links apart", "folders apart"]
        show_table(header, result.rows.drop("phrases").rows())


@app.command()
def train(
    context: typer.Context,
    documents: Documents,
    segmenter: Segmenter = "dictionary",
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
) -> None:
    """Learn your kind of keyphrase from documents with gold phrases."""
    from conceptmine import keyphrases

    options = reading.read_options(columns=columns, encoding=encoding)
    result = keyphrases.train(
        documents, segmenter=segmenter, options=options, store=settings_of(context).store
    )
    reading.say_dropped(result.report)
    for language, size, gold in result.rows.iter_rows():
        source = f"{counted(gold, 'gold phrase')} in {counted(size, 'document')}"
        say(f"Learned a filter for {language} from {source}.")


@app.command()
def teach(
    context: typer.Context,
    documents: Documents,
    questions: Annotated[int, typer.Option(min=1, metavar="N", help="The most questions to ask.")] = 20,
    segmenter: Segmenter = "dictionary",
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
) -> None:
    """Answer yes or no about the phrases that are most in doubt. Each answer is kept and learned at once."""
    from conceptmine import keyphrases

    if "-" in documents:
        raise WrongUsage("Your answers come from standard input, so the documents must be in files.")
    options, store = reading.read_options(columns=columns, encoding=encoding), settings_of(context).store
    result = keyphrases.teach(
        documents, _ask, questions=questions, segmenter=segmenter, options=options, store=store
    )
    reading.say_dropped(result.report)
    say(f"Learned from {counted(result.rows.height, 'new answer')}.")


@app.command()
def forget(
    context: typer.Context,
    answers: Annotated[bool, typer.Option("--answers", help="The answers given to teach.")] = False,
    filters: Annotated[bool, typer.Option("--filters", help="The filters made by train.")] = False,
) -> None:
    """Remove what teach or train has stored."""
    from conceptmine import keyphrases

    if not answers and not filters:
        raise WrongUsage("Give --answers, --filters or both.")
    removed = keyphrases.forget(answers=answers, filters=filters, store=settings_of(context).store)
    say(f"Removed {counted(removed, 'record')}.")


def _ask(question: "KeyphraseQuestion") -> bool | None:
    mention = question.mention
    text = getattr(question, mention.field)
    before = text[max(0, mention.start - CONTEXT_CHARACTERS) : mention.start]
    after = text[mention.end : mention.end + CONTEXT_CHARACTERS]
    say("\n" + " ".join(f"{question.id}: {question.title if mention.field == 'text' else ''}".split()))
    say("  " + " ".join(f"{before}[[{mention.phrase}]]{after}".split()))
    phrase = " ".join(mention.phrase.split())
    verdicts = {"y": True, "yes": True, "n": False, "no": False, "s": None, "skip": None}
    while True:
        say(f'Is "{phrase}" a keyphrase of this document? (y)es, (n)o, (s)kip, (q)uit')
        try:
            reply = input().strip().lower()
        except KeyboardInterrupt:
            raise EOFError from None
        if reply in ("q", "quit"):
            raise EOFError
        if reply in verdicts:
            return verdicts[reply]


def _best(top: int | None, out: Path | None) -> int | None:
    return top or (ROWS_SHOWN if is_for_a_person(out) else None)


def _write(result: "KeyphraseResult", out: Path | None, noun: str) -> bool:
    """Write the rows for a program. False if a person at a terminal is to see them instead."""
    reading.say_dropped(result.report)
    if out:
        emit(result.rows, out)
        say(f"Wrote {counted(result.rows.height, noun)} to {out}")
    elif result.rows.is_empty():
        say(f"Found no {noun}s.")
    elif is_for_a_person(out):
        return False
    else:
        emit(result.rows, None)
    return True
