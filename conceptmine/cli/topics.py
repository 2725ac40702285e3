"""`conceptmine topics`."""

from typing import Annotated

import typer

from conceptmine.cli.context import settings_of
from conceptmine.cli.output import counted, progress_bar, say, show_table
from conceptmine.cli.reading import Columns, Encoding, read_options

app = typer.Typer(help="Teach the tagger your topics, for articles that have none.")


@app.command()
def train(
    context: typer.Context,
    articles: Annotated[
        list[str],
        typer.Argument(metavar="ARTICLES...", help="Rows of {title, text, topic}: files or folders."),
    ],
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn a topic classifier from articles that have a topic."""
    from conceptmine.topics import train_topics

    options = read_options(columns=columns, encoding=encoding)
    with progress_bar() as progress:
        progress("Training", 0, None)
        result = train_topics(articles, store=settings_of(context).store, options=options)
    show_table(["topic", "articles"], sorted(result.articles.items(), key=lambda row: -row[1]))
    if result.too_rare:
        examples = ", ".join(result.too_rare[:5])
        say(f"Left out {counted(len(result.too_rare), 'topic')} with too few articles, such as {examples}.")
    say(f"Accuracy by cross-validation: {result.accuracy:.3f}.")
    say(f"`conceptmine tag` now uses this classifier (version {result.version}).")


@app.command()
def forget(context: typer.Context) -> None:
    """Remove the classifier. Only articles with a topic of their own then have one."""
    from conceptmine.topics import forget_topics

    removed = forget_topics(store=settings_of(context).store)
    say("Removed the topic classifier." if removed else "The store has no topic classifier.")
